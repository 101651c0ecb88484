// A method's translations, and the choice of where a call enters it.
#pragma once

#include "vm/interp/insn.h"
#include "vm/interp/interp.h"
#include "vm/interp/intrinsics/intrinsics.h"

#define NO_UNIT UINT32_MAX

typedef struct Code {
  Insn *insns;
  uint32_t unit_count;
  bool exact;
  const uint16_t *bcis;          // For each unit.
  const uint32_t *handler_units; // For each entry of the exception table.
  const uint32_t *starts;        // In exact code, the first unit for each bci, or NO_UNIT.
  // Both are made when first needed.
  const struct ReferenceMaps *maps;
  const uint32_t *profile_units;
} Code;

struct Translation {
  const Insn *body; // Where interpretation begins, once any lock is taken.
  Code *fast, *exact;
  bool logged;                    // Those two write the journal.
  Code *spare_fast, *spare_exact; // The other kind.
  Intrinsic intrinsic;
  bool intrinsic_writes;
  uint32_t trap_count;
  bool use_compiled;
  bool always_intrinsic;
  bool wants_profile; // The compiler uses its bytecode, not its intrinsic.
};

// Guards changes to translations and their instructions. No safepoint comes while it is held.
extern Mutex code_lock;

// Leaves. They translate if need be, and return NULL if the method has more slots than an instruction can
// name.
Code *code_for_calls(Method *method);
Code *code_exact(Method *method);
// Translates for the class archive. Until it is linked, a translation depends on nothing but the class file.
void code_archive(Method *method);

// Under code_lock. Sets Method.entry and Translation.body from the rest.
void code_route(Method *method);
// Where to go instead of compiled code or an intrinsic.
const Insn *code_interpreted_entry(const Method *method);
// The pc of a frame that holds only its arguments.
extern const Insn code_entering[];

static inline bool code_contains(const Code *code, const Insn *pc) {
  return code && pc >= code->insns && pc < code->insns + code->unit_count;
}

// NULL if `pc` is one of the ways in.
static inline Code *code_at(const Method *method, const Insn *pc) {
  const struct Translation *translation = load_acquire(&method->translations);
  if (!translation) return NULL;
  Code *code = load_acquire(&translation->fast);
  if (!code_contains(code, pc)) code = load_acquire(&translation->exact);
  return code_contains(code, pc) ? code : NULL;
}

static inline uint32_t code_bci(const Code *code, const Insn *pc) { return code->bcis[pc - code->insns]; }
