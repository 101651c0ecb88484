// The program's names in text for a terminal, with control characters escaped. All are leaves.
#pragma once

#include "common/buffer.h"
#include "vm/runtime/types.h"

void print_symbol(Buffer *out, const Symbol *symbol);
void print_class_name(Buffer *out, const Class *cls);
// "java.base@17.0.2" between the two texts, or nothing for an unnamed module.
void print_module_of(Buffer *out, const Class *cls, const char *before, const char *after);
// A java.lang.String, or nothing for null.
void print_string(Buffer *out, const Object *string);
