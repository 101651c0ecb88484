// Changing between plain and logged code. A method keeps the translations that it is not using.
#include "vm/interp/journal.h"

#include "vm/classes/loader.h"
#include "vm/interp/stack.h"

Journal journal;

static Insn *insn_at(const Code *exact, uint32_t bci) { return &exact->insns[exact->starts[bci]]; }

static void move_traps(const Method *method, const Code *from, const Code *to) {
  for (uint32_t bci = 0; bci < method->code_length; bci++) {
    if (from->starts[bci] == NO_UNIT) continue;
    insn_at(to, bci)->op |= insn_at(from, bci)->op & TRAP_BIT;
    insn_at(from, bci)->op &= ~TRAP_BIT;
  }
}

static void convert_method(Method *method) {
  struct Translation *translation = method->translations;
  if (!translation || translation->logged == journal.active) return;
  Code *fast = translation->fast, *exact = translation->exact;
  translation->fast = translation->spare_fast;
  translation->exact = translation->spare_exact;
  translation->spare_fast = fast;
  translation->spare_exact = exact;
  translation->logged = journal.active;
  if (translation->trap_count) move_traps(method, exact, code_exact(method));
  LOCK_SCOPE(&code_lock);
  code_route(method);
}

typedef VEC(Method *) MethodList;

static void list_translated_methods(Class *cls, void *list) {
  each_method (method, cls)
    if (method->translations) vec_push((MethodList *)list, method);
}

void journal_activate(Thread *t, bool active) {
  VEC(StackFrame) frames = {0};
  each_thread (thread) {
    each_frame (frame, thread) {
      if (frame.activation->kind->compiled || !journal_covers(&frame)) continue;
      frame_make_exact(frame.position, frame_pc(&frame));
      vec_push(&frames, frame);
    }
    if (active && compiler.deoptimize_thread) compiler.deoptimize_thread(t, thread);
  }
  journal.active = active;
  MethodList methods = {0};
  classes_each(list_translated_methods, &methods);
  vec_each (method, &methods) convert_method(*method);
  vec_each (frame, &frames) {
    convert_method(frame->method); // It may be obsolete.
    *frame_pc(frame) = insn_at(code_exact(frame->method), frame->bci);
  }
  vec_destroy(&methods);
  vec_destroy(&frames);
}
