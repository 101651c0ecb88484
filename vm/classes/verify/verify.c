// Walks each method once, in the order of its code, and matches the frame wherever control may go
// (JVMS 4.10.1.6).
#include "vm/classes/verify/verify.h"

#include "vm/classes/linkage_error.h"
#include "vm/classes/loader.h"
#include "vm/classes/pool.h"
#include "vm/classes/verify/verifier.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/options.h"
#include "vm/runtime/upcalls.h"

#include <ctype.h>

static void describe_types(Buffer *out, const char *label, const VType *types, uint32_t count) {
  enum { MAX_SHOWN = 256 };
  buffer_printf(out, "    %s: {", label);
  for (uint32_t i = 0; i < MIN(count, MAX_SHOWN); i++) {
    buffer_puts(out, i ? ", " : " ");
    vtype_describe(out, types[i]);
  }
  buffer_puts(out, count > MAX_SHOWN ? ", ... }\n" : " }\n");
}

const char *verifier_mnemonic(Verifier *v) {
  uint8_t code = v->method->code[v->instruction.bci];
  char *name = arena_strdup(&v->method_arena, code < OPCODE_COUNT ? opcode_table[code].name : "<illegal>");
  for (char *c = name; *c; c++) *c = (char)tolower(*c);
  return name;
}

bool verifier_fail(Verifier *v, const char *problem, const char *reason) {
  const Method *method = v->method;
  uint32_t bci = v->instruction.bci;
  Buffer text = {0};
  linkage_format(&text, "%s\nException Details:\n  Location:\n    %S.%S%S @%u: ", problem, v->cls->name,
                 method->name, method->descriptor, bci);
  buffer_puts(&text, verifier_mnemonic(v));
  buffer_printf(&text, "\n  Reason:\n    %s\n  Current Frame:\n    bci: @%u\n    flags: { %s}\n",
                reason ? reason : "Error exists in the bytecode", bci,
                v->frame.this_uninitialized ? "flagThisUninit " : "");
  describe_types(&text, "locals", v->frame.locals, v->frame.local_count);
  describe_types(&text, "stack", v->frame.stack, v->frame.stack_count);
  throw_new(v->t, JAVA_LANG "VerifyError", "%s", buffer_text(&text));
  buffer_destroy(&text);
  return false;
}

bool verifier_fail_type(Verifier *v, const char *problem, VType found, VType wanted) {
  if (v->t->exception) return false;
  Buffer reason = {0};
  buffer_puts(&reason, "Type ");
  vtype_describe(&reason, found);
  buffer_puts(&reason, wanted ? " is not assignable to " : " is not assignable to reference type");
  if (wanted) vtype_describe(&reason, wanted);
  verifier_fail(v, problem, buffer_text(&reason));
  buffer_destroy(&reason);
  return false;
}

static const char *at_target(Verifier *v, const char *problem, int32_t bci) {
  return arena_printf(&v->method_arena, "%s %d", problem, bci);
}

static bool match_types(Verifier *v, const VType *from, uint32_t from_count, const VType *to,
                        uint32_t to_count, const char *problem, int32_t bci) {
  for (uint32_t i = 0; i < to_count; i++) {
    VType found = i < from_count ? from[i] : V_TOP;
    if (!vtype_is_assignable(v, found, to[i]))
      return verifier_fail_type(v, at_target(v, problem, bci), found, to[i]);
  }
  return true;
}

// Checks that the frame may flow into the stack map's frame at the bci.
static bool match_frame(Verifier *v, const VFrame *from, int32_t bci, const char *problem) {
  const VFrame *to = v->targets[bci];
  if (from->stack_count != to->stack_count)
    return verifier_fail(v, at_target(v, problem, bci), "Current frame's stack size doesn't match stackmap.");
  if (from->this_uninitialized && !to->this_uninitialized)
    return verifier_fail(v, at_target(v, problem, bci),
                         "Current frame's flags are not assignable to stack map frame's.");
  return match_types(v, from->locals, from->local_count, to->locals, to->local_count, problem, bci) &&
         match_types(v, from->stack, from->stack_count, to->stack, to->stack_count, problem, bci);
}

static bool expect_frame(Verifier *v, int32_t bci, const char *problem) {
  return ((uint32_t)bci < v->method->code_length && v->targets[bci]) ||
         verifier_fail(v, at_target(v, problem, bci), "Expected stackmap frame at this location.");
}

bool verify_branch(Verifier *v, int32_t target) {
  return expect_frame(v, target, "Expecting a stackmap frame at branch target") &&
         match_frame(v, &v->frame, target, "Inconsistent stackmap frames at branch target");
}

static VType caught_type(const Verifier *v, const ExceptionHandler *handler) {
  return vtype_named(handler->catch_type ? pool_class_name(v->method->pool, handler->catch_type)
                                         : SYM("java/lang/Throwable"));
}

// A handler is matched again only when the locals have changed, which `matched_versions` tells.
static bool match_handlers(Verifier *v, uint32_t *matched_versions, bool this_uninitialized) {
  for (uint32_t i = 0; i < v->method->handler_count; i++) {
    const ExceptionHandler *handler = &v->method->handlers[i];
    if (v->instruction.bci < handler->start_bci || v->instruction.bci >= handler->end_bci ||
        matched_versions[i] == v->locals_version)
      continue;
    matched_versions[i] = v->locals_version;
    VType exception = caught_type(v, handler);
    VFrame frame = {v->frame.locals, &exception, v->frame.local_count, 1, this_uninitialized};
    if (!expect_frame(v, handler->handler_bci, "Expecting a stackmap frame at exception handler") ||
        !match_frame(v, &frame, handler->handler_bci,
                     "Stack map does not match the one at exception handler"))
      return false;
  }
  return true;
}

static bool check_handler_table(Verifier *v) {
  const Method *method = v->method;
  for (const ExceptionHandler *handler = method->handlers;
       handler && handler < method->handlers + method->handler_count; handler++) {
    if (!v->starts[handler->start_bci] || !v->starts[handler->end_bci] || !v->starts[handler->handler_bci])
      return throw_linkage(v->t, "ClassFormatError",
                           "Illegal exception table range or handler in method '%M'", method);
    VType throwable = vtype_named(SYM("java/lang/Throwable"));
    if (!vtype_is_assignable(v, caught_type(v, handler), throwable))
      return verifier_fail_type(v,
                                at_target(v, "Catch type is not a subclass of Throwable in exception handler",
                                          handler->handler_bci),
                                caught_type(v, handler), throwable);
  }
  return true;
}

// A debugger relies on each variable's range beginning and ending with an instruction.
static bool check_variable_ranges(Verifier *v) {
  enum { ENTRY_BYTES = 10 };
  const Method *method = v->method;
  for (AttributeReader reader = attributes_open(method->code_attributes); attributes_next(&reader);) {
    if (pool_utf8(method->pool, reader.name) != SYM("LocalVariableTable")) continue;
    for (uint32_t at = 2; at < reader.contents.size_bytes; at += ENTRY_BYTES) {
      uint32_t start = load_be16(reader.contents.data + at),
               length = load_be16(reader.contents.data + at + 2);
      if (v->starts[start] && v->starts[start + length]) continue;
      return throw_linkage(v->t, "ClassFormatError", "Illegal local variable table %s %u in method '%M'",
                           v->starts[start] ? "length" : "start_pc", v->starts[start] ? length : start,
                           method);
    }
  }
  return true;
}

// Returns the method's instructions in order, with their number in *count.
static const Bytecode *decode_all(Verifier *v, uint32_t *count) {
  const Method *method = v->method;
  vec_reserve(&v->instructions, method->code_length);
  *count = 0;
  for (uint32_t bci = 0; bci < method->code_length; bci += v->instructions.items[(*count)++].length) {
    v->starts[bci] = true;
    if (bytecode_decode(method->code, method->code_length, bci, &v->instructions.items[*count])) continue;
    v->instruction.bci = bci;
    verifier_fail(v, "Bad instruction", NULL);
    return NULL;
  }
  v->starts[method->code_length] = true;
  return v->instructions.items;
}

static void add_argument(VFrame *frame, VType type) {
  frame->locals[frame->local_count++] = type;
  if (vtype_is_wide(type)) frame->locals[frame->local_count++] = vtype_half(type);
}

static void begin_method(Verifier *v, const Method *method) {
  Arena *arena = &v->method_arena;
  v->method = method;
  v->instruction.bci = 0;
  v->starts = arena_array(arena, uint8_t, method->code_length + 1);
  v->targets = arena_array(arena, VFrame *, method->code_length);
  v->frame = (VFrame){.locals = arena_array(arena, VType, method->max_locals),
                      .stack = arena_array(arena, VType, method->max_stack)};
  v->frame.this_uninitialized = method->name == SYM("<init>") && v->cls->super;
  if (!method_is_static(method))
    add_argument(&v->frame, v->frame.this_uninitialized ? V_UNINITIALIZED_THIS : v->this_type);
  const VSignature *signature = verifier_signature(v, method->descriptor);
  for (uint32_t i = 0; i < signature->parameter_count; i++) add_argument(&v->frame, signature->parameters[i]);
  v->result_type = signature->result;
  v->locals_version++;
}

// Takes on the stack map's frame for the current instruction, if there is one.
static bool enter_instruction(Verifier *v, bool falls_through) {
  int32_t bci = (int32_t)v->instruction.bci;
  const VFrame *declared = v->targets[bci];
  if (!declared)
    return falls_through ||
           verifier_fail(v, "Expecting a stack map frame", "Expected stackmap frame at this location.");
  if (falls_through && !match_frame(v, &v->frame, bci, "Instruction type does not match stack map at"))
    return false;
  VFrame *frame = &v->frame;
  *frame = (VFrame){frame->locals, frame->stack, declared->local_count, declared->stack_count,
                    declared->this_uninitialized};
  memcpy(frame->locals, declared->locals, frame->local_count * sizeof(VType));
  memcpy(frame->stack, declared->stack, frame->stack_count * sizeof(VType));
  v->locals_version++;
  return true;
}

static bool verify_method(Verifier *v, const Method *method) {
  begin_method(v, method);
  uint32_t count, *matched_versions = arena_array(&v->method_arena, uint32_t, method->handler_count);
  const Bytecode *instructions = decode_all(v, &count);
  if (!instructions || !check_handler_table(v) || !check_variable_ranges(v) || !verifier_read_stack_map(v))
    return false;
  bool falls_through = true;
  for (uint32_t i = 0; i < count; i++) {
    v->instruction = instructions[i];
    if (!enter_instruction(v, falls_through)) return false;
    bool this_uninitialized = v->frame.this_uninitialized;
    if (!match_handlers(v, matched_versions, this_uninitialized) || !verify_instruction(v)) return false;
    // A constructor may throw before or after it has done its work, so a handler must suit both.
    if (v->instruction.op == OP_INVOKESPECIAL && !match_handlers(v, matched_versions, this_uninitialized))
      return false;
    falls_through = !(opcode_table[v->instruction.op].flags & OPF_ENDS);
  }
  return !falls_through || verifier_fail(v, "Control flow falls through code end", NULL);
}

static bool check_types(Thread *t, Class *cls, const Class *version) {
  // Small methods share an arena, so that each does not cost a block of its own.
  enum { ARENA_REUSE_BYTES = 64 * KIB };
  Verifier v = {t, cls, version->major_version, .this_type = vtype_named(cls->name)};
  each_method (method, version) {
    if (method->code && !verify_method(&v, method)) break;
    if (v.method_arena.reserved_bytes > ARENA_REUSE_BYTES) arena_destroy(&v.method_arena);
  }
  arena_destroy(&v.method_arena);
  arena_destroy(&v.arena);
  map_destroy(&v.signatures);
  map_destroy(&v.proven);
  vec_destroy(&v.instructions);
  return !t->exception;
}

static bool needs_verification(const Class *cls) {
  if (cls->flags & CLASS_TRUSTED) return false;
  if (cls->loader != boot_loader && !(cls->flags & CLASS_FROM_IMAGE)) return flags.BytecodeVerificationRemote;
  return flags.BytecodeVerificationLocal;
}

bool class_verify(Thread *t, Class *cls) {
  if (!needs_verification(cls)) return true;
  if (cls->major_version < CLASSFILE_VERSION(6)) return class_verify_by_inference(t, cls);
  if (check_types(t, cls, cls)) return true;
  bool may_fall_back =
      cls->major_version == CLASSFILE_VERSION(6) && (exception_pending_is(t, JAVA_LANG "VerifyError") ||
                                                     exception_pending_is(t, JAVA_LANG "ClassFormatError"));
  if (!may_fall_back) return false;
  HANDLE_SCOPE(t);
  Handle first_error = handle_new(t, exception_take(t));
  if (class_verify_by_inference(t, cls)) return true;
  if (exception_pending_is(t, JAVA_LANG "VerifyError")) t->exception = *first_error;
  return false;
}

bool class_verify_revision(Thread *t, Class *cls, const Class *revision) {
  return !flags.BytecodeVerificationRemote || (cls->flags & CLASS_TRUSTED) ||
         revision->major_version <= CLASSFILE_VERSION(6) || check_types(t, cls, revision);
}
