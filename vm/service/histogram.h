#pragma once

#include "common/buffer.h"
#include "vm/runtime/types.h"

// Appends the instances and bytes of each class, as jmap -histo shows them. `live_only` collects first.
void histogram_print(Thread *t, bool live_only, Buffer *out);
