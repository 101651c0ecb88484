// A class's run-time constant pool, and the resolution of its entries (JVMS 5.4.3). Results and failures are
// remembered, so each resolve_ function is cheap the second time. None of them initialises a class.
#pragma once

#include "common/opcodes.h"
#include "vm/classes/class.h"

// Leaves that read the class file's facts. Tags are the CONSTANT_ values of common/classfile.h.
const Constants *pool_constants(const ConstantPool *pool);
uint32_t pool_count(const ConstantPool *pool);
uint8_t pool_tag(const ConstantPool *pool, uint32_t index);
const Symbol *pool_utf8(const ConstantPool *pool, uint32_t index);
const Symbol *pool_class_name(const ConstantPool *pool, uint32_t index);
// For a field, method, dynamic-constant or call-site entry.
const Symbol *pool_member_name(const ConstantPool *pool, uint32_t index);
const Symbol *pool_member_descriptor(const ConstantPool *pool, uint32_t index);
// The class entry of a field or method entry.
uint32_t pool_member_class(const ConstantPool *pool, uint32_t index);
// The entry of BootstrapMethods that a constant names: a method handle, a count, and that many arguments.
const uint8_t *pool_bootstrap_entry(ConstantPool *pool, uint32_t index);
// The type that ldc pushes for a loadable entry.
BasicType pool_constant_type(const ConstantPool *pool, uint32_t index);
// Returns false unless the entry is an Integer, Float, Long or Double.
bool pool_number(const ConstantPool *pool, uint32_t index, Value *value);

// The slots that an invoke instruction takes from the stack, with the receiver.
static inline uint32_t invoke_argument_slots(const ConstantPool *pool, const Bytecode *invoke,
                                             const char **return_type) {
  return (invoke->op != OP_INVOKESTATIC && invoke->op != OP_INVOKEDYNAMIC) +
         descriptor_argument_slots(pool_member_descriptor(pool, invoke->index)->text, return_type);
}

// What an invoke instruction calls.
typedef struct CallTarget {
  // For invokespecial, the selected method. For invokedynamic and signature-polymorphic calls, the static
  // invoker or the linker (Method.linker) with the call's own descriptor. Otherwise the resolved method.
  Method *method;
  Handle appendix; // If not NULL, passed as one more argument.
  bool dispatches; // The receiver's class selects the method.
  // If not NULL, the receiver must be a subtype of it: the named interface for invokeinterface
  // (IncompatibleClassChangeError), the calling interface for invokespecial (IllegalAccessError).
  Class *receiver_bound;
} CallTarget;

Class *resolve_class(Thread *t, ConstantPool *pool, uint32_t index);
// These two make every check of the instruction in `caller`: static or not, final, access, loader
// constraints.
Field *resolve_field(Thread *t, Method *caller, const Bytecode *instruction);
bool resolve_call(Thread *t, Method *caller, const Bytecode *instruction, CallTarget *target);
// Any loadable entry. A reference is returned as a Handle that lasts as long as the class; a primitive in
// `value`.
typedef struct Constant {
  Handle handle;
  Value value;
} Constant;
bool resolve_constant(Thread *t, ConstantPool *pool, uint32_t index, Constant *constant);

// Leaves for the compiler's thread: the same answers if they are known without loading a class or running
// Java code, else NULL or false.
Class *peek_class(ConstantPool *pool, uint32_t index);
Field *peek_field(Method *caller, const Bytecode *instruction);
bool peek_call(Method *caller, const Bytecode *instruction, CallTarget *target);
bool peek_constant(ConstantPool *pool, uint32_t index, Constant *constant);
