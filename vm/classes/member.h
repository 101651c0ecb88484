// Fields and methods. Both lie in low memory and keep their address for the life of their class, so they
// serve as JNI and JDWP identifiers and fit 32 bits in instructions and stack traces.
#pragma once

#include "common/classfile.h"
#include "vm/classes/symbol.h"

// Rarely needed attributes (Signature, annotations, InnerClasses, LineNumberTable, ...) stay unparsed.
// Returns the first of this name in the table.
Attribute attribute_find(const ConstantPool *pool, Attribute table, const char *name);

enum {
  FIELD_INJECTED = 1, // Added by the VM; invisible to Java code and debuggers.
  FIELD_STABLE = 2,
};

struct Field {
  Class *holder;
  const Symbol *name, *descriptor;
  uint32_t offset; // Into the instance, or for a static field into the holder's mirror.
  uint16_t access;
  BasicType type;
  uint8_t flags;
  Attribute attributes;
};

typedef struct ExceptionHandler {
  uint16_t start_bci, end_bci, handler_bci;
  uint16_t catch_type; // A constant, or 0 for any.
} ExceptionHandler;

enum {
  METHOD_HIDDEN = 1 << 0, // Left out of stack traces: @Hidden, or in a hidden class.
  METHOD_CALLER_SENSITIVE = 1 << 1,
  METHOD_LAMBDA_FORM = 1 << 2,
  METHOD_FORCE_INLINE = 1 << 3,
  METHOD_DONT_INLINE = 1 << 4,
  METHOD_SCOPED = 1 << 5,
  METHOD_OBSOLETE = 1 << 6, // A replaced body, kept for the frames that still run it.
};

// The method-handle primitives (classes/polymorphic.h). They have no frames: the caller jumps straight on.
typedef enum __attribute__((packed)) Linker {
  LINKER_NONE,
  LINKER_INVOKE_BASIC,
  LINKER_TO_STATIC,
  LINKER_TO_SPECIAL,
  LINKER_TO_VIRTUAL,
  LINKER_TO_INTERFACE,
  LINKER_TO_NATIVE,
} Linker;

// A native method that the VM implements in the running state. `args` are the frame's own slots, so
// &args[i].ref is a Handle. Handles that it makes are released for it.
typedef Value (*Builtin)(Thread *t, Value *args);

struct Method {
  // The interpreter's. Zero is their initial state, except that method_init_entry sets `entry`.
  const union Insn *entry;
  int32_t countdown;    // Calls until the interpreter next looks up from its work.
  uint32_t invocations; // Counted in steps, as the countdown runs out.
  struct Translation *translations;
  uint16_t tag_slots;
  uint16_t revision;      // How many bodies it had before this one.
  uint32_t archived_code; // The address of a translation from the class archive, or 0.

  // The compiler's.
  void *compiled_entry; // Starts as Compiler.initial_entry.
  struct MethodJit *jit;

  Class *holder;
  ConstantPool *pool; // The holder's, unless the class was redefined.
  Method *previous;   // The obsolete copy that has its last body, if it was redefined.
  const Symbol *name, *descriptor;
  uint16_t access, flags;
  uint16_t argument_slots; // With the receiver.
  BasicType return_type;
  Linker linker;
  int32_t vtable_index; // Negative unless a class declares the method and it can be selected virtually.
  bool has_caught;      // One of its exception handlers has run.
  bool overridden;      // Some linked class selects another method in its place.

  uint16_t max_stack, max_locals; // max_locals is argument_slots when there is no bytecode.
  uint16_t handler_count;
  uint32_t code_length;
  const uint8_t *code;
  const ExceptionHandler *handlers;
  Attribute attributes, code_attributes;

  // Bound at the first call of a native method, or by RegisterNatives.
  Builtin builtin;
  void *native_function;
  const BasicType *parameter_types; // Ends with 0. NULL until JNI needs it.
};

static inline bool method_is_static(const Method *method) { return method->access & ACC_STATIC; }
static inline bool method_is_native(const Method *method) { return method->access & ACC_NATIVE; }
static inline bool method_is_synchronized(const Method *method) { return method->access & ACC_SYNCHRONIZED; }
static inline bool field_is_static(const Field *field) { return field->access & ACC_STATIC; }

static inline bool handler_covers(const ExceptionHandler *handler, uint32_t bci) {
  return bci >= handler->start_bci && bci < handler->end_bci;
}
#define each_handler(handler, method)                        \
  for (const ExceptionHandler *handler = (method)->handlers; \
       handler && handler < (method)->handlers + (method)->handler_count; handler++)

// Whether a final field keeps its value even against reflection: static, or in a hidden class or record.
bool field_is_trusted_final(const Field *field);
// Sets the descriptor and what follows from it and `access`.
void method_set_descriptor(Method *method, const Symbol *descriptor);
// Whether a debugger can ask for the local there: it is a parameter, or the LocalVariableTable has it.
bool method_names_local(const Method *method, uint32_t slot, uint32_t bci);
// Returns -1 without line numbers, and -2 for a native method.
int32_t method_line_at(const Method *method, uint32_t bci);

// Steps over one type in a descriptor. For parameters:
//   for (const char *p = descriptor + 1; *p != ')'; p = descriptor_next(p))
static inline const char *descriptor_next(const char *type) {
  while (*type == '[') type++;
  return (*type == 'L' ? strchr(type, ';') : type) + 1;
}

// The result type of a method descriptor. A class's name may hold a parenthesis.
static inline const char *descriptor_result(const char *descriptor) {
  for (descriptor++; *descriptor != ')';) descriptor = descriptor_next(descriptor);
  return descriptor + 1;
}

// Returns the slots that a method descriptor's parameters take, and where its return type starts.
static inline uint32_t descriptor_argument_slots(const char *descriptor, const char **return_type) {
  uint32_t slots = 0;
  const char *type = descriptor + 1;
  for (; *type != ')'; type = descriptor_next(type)) slots += type_slots(type_of_descriptor(type));
  *return_type = type + 1;
  return slots;
}
