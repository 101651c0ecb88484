// Format checking (JVMS 4.8). A file that passes can be decoded without further care: each index that the VM
// follows has the right kind of constant, names and descriptors are well formed, and predefined attributes
// have the right length. Annotations, StackMapTable and the bytecode itself are left to their readers.
#pragma once

#include "common/classfile.h"

// `name` is what errors call the file. Takes time in proportion to the file's size.
bool classfile_check(const ClassFile *file, const char *name, Error *error);
// Whether the file is a module-info.class, which is no class and fails the check.
static inline bool classfile_is_module(const ClassFile *file) {
  return (file->access & ACC_MODULE) && file->major_version >= CLASSFILE_VERSION(9);
}
