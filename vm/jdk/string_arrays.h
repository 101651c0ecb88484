#pragma once

#include "vm/runtime/types.h"

// A String[] of these texts, which are UTF-8.
Object *string_array_new(Thread *t, const char *const *texts, size_t count);
