#include "vm/interp/code.h"

#include "vm/classes/loader.h"
#include "vm/interp/journal.h"
#include "vm/interp/translate.h"

Compiler compiler;
Mutex code_lock;

const Insn code_entering[] = {{.op = I_ENTER_UNTRANSLATED}};
static const Insn enter_synchronized[] = {{.op = I_ENTER_SYNCHRONIZED}},
                  enter_native[] = {{.op = I_ENTER_NATIVE}}, enter_intrinsic[] = {{.op = I_ENTER_INTRINSIC}},
                  enter_compiled[] = {{.op = I_ENTER_COMPILED}}, enter_basic[] = {{.op = I_ENTER_BASIC}},
                  enter_linker[] = {{.op = I_ENTER_LINKER}};

static bool has_subroutines(const Method *method) {
  Bytecode in;
  for (uint32_t bci = 0; bytecode_decode(method->code, method->code_length, bci, &in); bci += in.length)
    if (in.op == OP_JSR) return true;
  return false;
}

void method_init_entry(Method *method) {
  enum { FIRST_VERSION_WITHOUT_JSR = 51 };
  bool tagged =
      method->code && method->holder->major_version < FIRST_VERSION_WITHOUT_JSR && has_subroutines(method);
  method->compiled_entry = compiler.initial_entry;
  method->tag_slots = tagged ? (method->max_locals + 63) / 64 : 0;
  if (method->linker == LINKER_INVOKE_BASIC)
    method->entry = enter_basic;
  else if (method->linker != LINKER_NONE && method->linker != LINKER_TO_NATIVE)
    method->entry = enter_linker;
  else
    method->entry = method_is_native(method) ? enter_native : code_entering;
}

const Insn *code_interpreted_entry(const Method *method) {
  if (method_is_native(method)) return enter_native;
  const Insn *body = load_acquire(&method->translations->body);
  if (!body) return code_entering;
  return method_is_synchronized(method) ? enter_synchronized : body;
}

void code_route(Method *method) {
  struct Translation *translation = method->translations;
  bool debugged = translation->trap_count > 0;
  const Code *code = debugged || method->tag_slots ? translation->exact : translation->fast;
  store_release(&translation->body, code ? code->insns : NULL);
  const Insn *entry = code_interpreted_entry(method);
  if (translation->use_compiled && !translation->logged) entry = enter_compiled;
  if (!debugged && translation->intrinsic) entry = enter_intrinsic;
  store_release(&method->entry, entry);
}

// Under code_lock.
static struct Translation *translation_of(Method *method) {
  if (method->translations) return method->translations;
  struct Translation *translation = loader_alloc(method->holder->owner, sizeof *translation);
  const IntrinsicEntry *entry = intrinsic_for(method);
  translation->intrinsic = entry ? entry->function : NULL;
  translation->always_intrinsic = entry && entry->kind == INTRINSIC_ALWAYS;
  translation->wants_profile = entry && entry->kind == INTRINSIC_SMALL && compiler.method_is_hot;
  translation->intrinsic_writes = entry && entry->kind == INTRINSIC_WRITES;
  translation->logged = journal.active;
  store_release(&method->translations, translation);
  return translation;
}

static Code *ensure_code(Method *method, bool exact) {
  LOCK_SCOPE(&code_lock);
  struct Translation *translation = translation_of(method);
  Code **code = exact ? &translation->exact : &translation->fast;
  Code *archived = exact || translation->logged ? NULL : (Code *)(uintptr_t)method->archived_code;
  if (!*code) store_release(code, archived ? archived : translate(method, exact));
  code_route(method);
  return *code;
}

void code_archive(Method *method) { method->archived_code = (uint32_t)(uintptr_t)translate(method, false); }

// Subroutines return to a bci, which only exact code can find.
Code *code_for_calls(Method *method) { return ensure_code(method, method->tag_slots > 0); }

Code *code_exact(Method *method) {
  const struct Translation *translation = load_acquire(&method->translations);
  Code *code = translation ? load_acquire(&translation->exact) : NULL;
  return code ? code : ensure_code(method, true);
}

void interp_use_compiled(Method *method, bool compiled) {
  LOCK_SCOPE(&code_lock);
  translation_of(method)->use_compiled = compiled;
  code_route(method);
}
