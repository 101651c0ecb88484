// C functions that compiled code calls for what is too rare or too long to emit.
#pragma once

#include "vm/classes/member.h"
#include "vm/runtime/thread.h"

// A check of the JVMS.
typedef struct Check {
  const char *thrown;
  // Is given the two operands of the test that failed, and the class `thrown`. Returns an instance of exactly
  // that class, or throws what kept it from making one.
  Builtin make_exception;
} Check;
extern const Check null_check, index_check, divisor_check, cast_check, array_store_check, array_size_check;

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
