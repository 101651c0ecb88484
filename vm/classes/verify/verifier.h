// The type checker's state (JVMS 4.10.1). Its functions return false once it has thrown.
#pragma once

#include "common/buffer.h"
#include "common/map.h"
#include "common/opcodes.h"
#include "common/vec.h"
#include "vm/classes/class.h"

// A verification type. A class or array type is the address of its name's Symbol, which is a multiple of 8.
// A long or double takes two slots, on the stack too.
typedef uint32_t VType;

enum {
  V_TOP = 0,
  V_INT = 0x01,
  V_FLOAT = 0x09,
  V_LONG = 0x11,
  V_DOUBLE = 0x19,
  V_LONG_HALF = 0x21,
  V_DOUBLE_HALF = 0x29,
  V_NULL = 0x31,
  V_UNINITIALIZED_THIS = 0x04,
  V_UNINITIALIZED = 0x02, // Plus 8 times the bci of its `new`.
};

static inline VType vtype_named(const Symbol *name) { return (VType)(uintptr_t)name; }
static inline const Symbol *vtype_name(VType type) { return (const Symbol *)(uintptr_t)type; }
static inline VType vtype_uninitialized(uint32_t bci) { return bci << 3 | V_UNINITIALIZED; }
static inline bool vtype_is_named(VType type) { return type && !(type & 7); }
static inline bool vtype_is_array(VType type) {
  return vtype_is_named(type) && vtype_name(type)->text[0] == '[';
}
static inline bool vtype_is_wide(VType type) { return type == V_LONG || type == V_DOUBLE; }
static inline bool vtype_is_half(VType type) { return type == V_LONG_HALF || type == V_DOUBLE_HALF; }
static inline VType vtype_half(VType wide) { return wide + (V_LONG_HALF - V_LONG); }
// Initialised or not.
static inline bool vtype_is_reference(VType type) { return type == V_NULL || (type && !(type & 1)); }

typedef struct VFrame {
  VType *locals, *stack;
  uint32_t local_count, stack_count; // Later locals are V_TOP.
  bool this_uninitialized;
} VFrame;

// The types in a descriptor: one for each parameter, and the result or the field's type, which is V_TOP for
// void.
typedef struct VSignature {
  VType result;
  uint32_t parameter_count, parameter_slots;
  VType parameters[];
} VSignature;

typedef struct Verifier {
  Thread *t;
  Class *cls;
  uint16_t major_version; // Of the code, which may be a revision's.
  VType this_type;
  Arena arena;
  Map signatures; // By descriptor.
  Map proven;     // The pairs of named types that were found assignable.
  VEC(Bytecode) instructions;

  // The method being checked.
  const Method *method;
  VType result_type;
  Arena method_arena;
  uint8_t *starts;  // By bci: whether an instruction starts there.
  VFrame **targets; // By bci: the StackMapTable's frame, or NULL.
  VFrame frame;
  uint32_t locals_version; // Changes whenever the frame's locals do.
  Bytecode instruction;
} Verifier;

// verify.c. Throws VerifyError with the place and the current frame. `reason` may be NULL.
bool verifier_fail(Verifier *v, const char *problem, const char *reason) __attribute__((cold));
// The same for a type that does not fit, unless finding that out has thrown already.
bool verifier_fail_type(Verifier *v, const char *problem, VType found, VType wanted) __attribute__((cold));
// The current instruction's name.
const char *verifier_mnemonic(Verifier *v);
// Checks that the current frame may flow to the bci.
bool verify_branch(Verifier *v, int32_t target);

// types.c
const VSignature *verifier_signature(Verifier *v, const Symbol *descriptor);
// The type at the start of a descriptor.
VType vtype_of_descriptor(const char *descriptor);
void vtype_describe(Buffer *out, VType type);
// The class that the type names; NULL with an exception pending.
Class *verifier_load(Verifier *v, VType type);
// False may also mean that loading a class threw.
bool vtype_is_assignable_slowly(Verifier *v, VType from, VType to);
static inline bool vtype_is_assignable(Verifier *v, VType from, VType to) {
  return from == to || to == V_TOP || vtype_is_assignable_slowly(v, from, to);
}

// stack_map.c. Fills `targets`, given the method's first frame.
bool verifier_read_stack_map(Verifier *v);

// instructions.c. Applies the current instruction to the frame.
bool verify_instruction(Verifier *v);
bool verifier_push(Verifier *v, VType type);
// Pops a value that is assignable to `wanted`.
bool verifier_pop(Verifier *v, VType wanted);
// Pops a reference, initialised or not.
bool verifier_pop_reference(Verifier *v, VType *found);
// Checks that the instruction's constant has one of the tags, given as a bit mask.
bool verify_constant_tag(Verifier *v, uint32_t tags);
// Replaces one type with another throughout the frame.
void verifier_substitute(Verifier *v, VType old, VType type);

// members.c
bool verify_field_access(Verifier *v);
bool verify_invocation(Verifier *v);
