// The conversions that reflection applies to arguments and array elements (JLS 5.1.2, 5.1.7 and 5.1.8).
#pragma once

#include "vm/runtime/types.h"

// Both throw IllegalArgumentException unless the value is of the type `to`, or widens to it.
bool value_widen(Thread *t, BasicType from, BasicType to, Value *value);
bool value_unbox(Thread *t, const Object *box, BasicType to, Value *value);
// A reference stays as it is, and void becomes null.
Object *value_box(Thread *t, BasicType type, Value value);

bool throw_illegal_argument(Thread *t, const char *message);
