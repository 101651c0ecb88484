// C functions that compiled code calls for what is too rare or too long to emit.
#pragma once

#include "vm/runtime/thread.h"

// Builtins that return the exception of a failed check, given the two operands of its test.
Value make_null_pointer(Thread *t, Value *args);
Value make_array_index(Thread *t, Value *args);
Value make_divide_by_zero(Thread *t, Value *args);
Value make_class_cast(Thread *t, Value *args);
Value make_array_store(Thread *t, Value *args);
Value make_negative_array_size(Thread *t, Value *args);
Value throw_argument(Thread *t, Value *args);
// A builtin for multianewarray. The arguments are the class, the number of dimensions, and the lengths.
Value make_nested_arrays(Thread *t, Value *args);

// The rest are leaves.

// Gives the locks of an interpreter frame to the compiled frame that replaces it.
void adopt_locks(Thread *t, const void *from, const void *to);
// System.arraycopy. Returns false, having done nothing, if that would throw.
bool try_array_copy(Object *from, int32_t from_index, Object *to, int32_t to_index, int32_t length);
int32_t identity_hash(Object *object);
bool is_assignable_from(const Class *target, const Class *cls);
