#pragma once

#include "common/buffer.h"
#include "vm/runtime/types.h"

// Appends each class loader's count of classes and bytes of metadata, for jmap -clstats.
void loader_report_print(Thread *t, Buffer *out);
