// Makes a Type, without a target or a lineage, from a class file.
#pragma once

#include "common/classfile.h"
#include "debugger/target/methods.h"

// Returns NULL if the file is malformed. `super_name` becomes NULL if there is no superclass.
Type *class_file_type(Arena *arena, const Buffer *bytes, const char **super_name);

// These two tolerate any index: they return "?" for an entry of another kind.
const char *constant_text(const Constants *constants, uint32_t index, Arena *arena);
const char *constant_class_signature(const Constants *constants, uint32_t index, Arena *arena);
