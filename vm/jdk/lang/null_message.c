// The message of a NullPointerException that an instruction threw, worded as HotSpot words it (JEP 358):
//   Cannot invoke "String.length()" because "this.names[i]" is null
#include "vm/jdk/entry.h"
#include "vm/jdk/lang/origins.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/options.h"
#include "vm/runtime/strings.h"

enum { MAX_DETAIL = 5 }; // How many steps of an access path are shown.

typedef struct Message {
  Buffer text;
  const Method *method;
  Origins **origins;
} Message;

static Bytecode instruction_at(const Method *method, uint32_t bci) {
  Bytecode instruction = {0};
  bytecode_decode(method->code, method->code_length, bci, &instruction);
  return instruction;
}

// Object and String lose their package. Among parameters, so does any name that begins like them.
static void put_class_name(Buffer *out, const char *name, size_t length, bool is_parameter) {
  const size_t package_length = strlen("java/lang/"), short_length = strlen("java/lang/Object");
  bool well_known = text_starts_with(name, "java/lang/Object") || text_starts_with(name, "java/lang/String");
  for (size_t i = well_known && (is_parameter || length == short_length) ? package_length : 0; i < length;
       i++)
    buffer_u8(out, name[i] == '/' ? '.' : name[i]);
}

static void put_parameter_type(Buffer *out, const char *type) {
  size_t dimensions = strspn(type, "[");
  const char *element = type + dimensions;
  if (*element == TYPE_REF)
    put_class_name(out, element + 1, strcspn(element + 1, ";"), true);
  else
    buffer_puts(out, class_of_primitive((BasicType)*element)->name->text);
  while (dimensions--) buffer_puts(out, "[]");
}

// A static field or a method, with its class.
static void put_member(Message *message, uint32_t index) {
  const ConstantPool *pool = message->method->pool;
  const Symbol *holder = pool_class_name(pool, pool_member_class(pool, index));
  put_class_name(&message->text, holder->text, holder->length, false);
  buffer_printf(&message->text, ".%s", pool_member_name(pool, index)->text);
  const char *descriptor = pool_member_descriptor(pool, index)->text;
  if (*descriptor != '(') return;
  buffer_puts(&message->text, "(");
  for (const char *p = descriptor + 1; *p != ')'; p = descriptor_next(p)) {
    if (p > descriptor + 1) buffer_puts(&message->text, ", ");
    put_parameter_type(&message->text, p);
  }
  buffer_puts(&message->text, ")");
}

static const Symbol *local_name(const Method *method, uint32_t slot, uint32_t bci) {
  Cursor table =
      attribute_cursor(attribute_find(method->pool, method->code_attributes, "LocalVariableTable"));
  for (uint16_t count = cursor_u16(&table); count > 0; count--) {
    uint32_t start = cursor_u16(&table), length = cursor_u16(&table), name = cursor_u16(&table);
    cursor_u16(&table);
    if (cursor_u16(&table) == slot && bci >= start && bci <= start + length)
      return pool_utf8(method->pool, name);
  }
  return NULL;
}

// Counts from 1. Returns 0 for the receiver and for a slot that is no parameter's.
static uint32_t parameter_number(const Method *method, uint32_t slot) {
  uint32_t end = !method_is_static(method), number = 0;
  for (const char *p = method->descriptor->text + 1; *p != ')' && end <= slot; p = descriptor_next(p)) {
    end += type_slots(type_of_descriptor(p));
    number++;
  }
  return slot < end ? number : 0;
}

static void put_local(Message *message, const Bytecode *load, const Origins *at_use) {
  const Method *method = message->method;
  uint32_t slot = load->index, number = parameter_number(method, slot);
  bool unchanged = slot < 64 && !(at_use->written_locals >> slot & 1);
  const Symbol *name = local_name(method, slot, load->bci);
  if (name)
    buffer_puts(&message->text, name->text);
  else if (unchanged && slot == 0 && !method_is_static(method))
    buffer_puts(&message->text, "this");
  else if (unchanged && number)
    buffer_printf(&message->text, "<parameter%u>", number);
  else
    buffer_printf(&message->text, "<local%u>", slot);
}

static bool is_named_call(Opcode op) { return opcode_is_invoke(op) && op != OP_INVOKEDYNAMIC; }

// Appends the expression that gave the instruction at `bci` this slot of its stack. Returns false, appending
// nothing, if it cannot be told.
static bool put_expression(Message *message, uint32_t bci, uint32_t slot, int detail) {
  int32_t origin = origin_of(message->origins[bci], slot);
  if (detail == 0 || origin == NO_ORIGIN) return false;
  Buffer *out = &message->text;
  Bytecode source = instruction_at(message->method, origin);
  if (source.op == OP_ALOAD || source.op == OP_ILOAD) {
    put_local(message, &source, message->origins[bci]);
  } else if (source.op == OP_ACONST_NULL) {
    buffer_puts(out, "null");
  } else if (source.op >= OP_ICONST_M1 && source.op <= OP_ICONST_5) {
    buffer_printf(out, "%d", (int)source.op - OP_ICONST_0);
  } else if (source.op == OP_BIPUSH || source.op == OP_SIPUSH) {
    buffer_printf(out, "%d", source.value);
  } else if (source.op == OP_AALOAD || source.op == OP_IALOAD) {
    buffer_puts(out, put_expression(message, origin, 1, detail - 1) ? "[" : "<array>[");
    buffer_puts(out, put_expression(message, origin, 0, detail) ? "]" : "...]");
  } else if (source.op == OP_GETFIELD) {
    if (put_expression(message, origin, 0, detail - 1)) buffer_puts(out, ".");
    buffer_puts(out, pool_member_name(message->method->pool, source.index)->text);
  } else if (source.op == OP_GETSTATIC || is_named_call(source.op)) {
    put_member(message, source.index);
  } else {
    return false;
  }
  return true;
}

// Returns false for an instruction that does not throw on null, as when the program made the exception
// itself.
static bool put_action(Message *message, const Bytecode *instruction) {
  static const char *const elements[] = {"int",    "long",         "float", "double",
                                         "object", "byte/boolean", "char",  "short"};
  const ConstantPool *pool = message->method->pool;
  Buffer *out = &message->text;
  Opcode op = instruction->op;
  switch (op) {
  case OP_IALOAD ... OP_SALOAD:
    buffer_printf(out, "Cannot load from %s array", elements[op - OP_IALOAD]);
    break;
  case OP_IASTORE ... OP_SASTORE:
    buffer_printf(out, "Cannot store to %s array", elements[op - OP_IASTORE]);
    break;
  case OP_ARRAYLENGTH: buffer_puts(out, "Cannot read the array length"); break;
  case OP_ATHROW: buffer_puts(out, "Cannot throw exception"); break;
  case OP_MONITORENTER: buffer_puts(out, "Cannot enter synchronized block"); break;
  case OP_MONITOREXIT: buffer_puts(out, "Cannot exit synchronized block"); break;
  case OP_GETFIELD:
  case OP_PUTFIELD:
    buffer_printf(out, "Cannot %s field \"%s\"", op == OP_GETFIELD ? "read" : "assign",
                  pool_member_name(pool, instruction->index)->text);
    break;
  case OP_INVOKEVIRTUAL:
  case OP_INVOKESPECIAL:
  case OP_INVOKEINTERFACE:
    if (pool_member_name(pool, instruction->index) == SYM("<init>")) return false;
    buffer_puts(out, "Cannot invoke \"");
    put_member(message, instruction->index);
    buffer_puts(out, "\"");
    break;
  default: return false;
  }
  return true;
}

// The null is always the instruction's deepest operand.
static void put_cause(Message *message, const Bytecode *instruction) {
  uint32_t slot = instruction_popped_slots(message->method, instruction) - 1;
  int32_t origin = origin_of(message->origins[instruction->bci], slot);
  if (origin == NO_ORIGIN) return;
  size_t length = message->text.length;
  bool returned = is_named_call(instruction_at(message->method, origin).op);
  buffer_puts(&message->text, returned ? " because the return value of \"" : " because \"");
  if (put_expression(message, instruction->bci, slot, MAX_DETAIL))
    buffer_puts(&message->text, "\" is null");
  else
    message->text.length = length;
}

JVM_EXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv *env, jthrowable exception) {
  ENTER_VM(env);
  const Object *backtrace = field_ref(object_of(exception), OFFSET(Throwable, backtrace));
  if (!flags.ShowCodeDetailsInExceptionMessages || !backtrace ||
      field_int(object_of(exception), OFFSET(Throwable, depth)) == 0 || backtrace_top_is_hidden(backtrace))
    return NULL;
  BacktraceEntry top = backtrace_entry(backtrace, 0);
  if (top.bci >= top.method->code_length) return NULL;

  Message message = {.method = top.method};
  Bytecode instruction = instruction_at(top.method, top.bci);
  if (!put_action(&message, &instruction)) return NULL;
  Arena arena = {0};
  message.origins = origins_analyze(&arena, top.method);
  put_cause(&message, &instruction);
  arena_destroy(&arena);
  Object *text = string_new(t, buffer_text(&message.text));
  buffer_destroy(&message.text);
  return local_ref(t, text);
}
