// Native methods of the class library that the VM implements itself, without the cost of JNI. A builtin wins
// over both the library's own function and RegisterNatives, so `registerNatives` may be left to libjava.
//
//   BUILTINS(object, "java/lang/Object",
//            {"hashCode", "()I", hash_code},
//            {"clone", NULL, clone});
//
// Tables gather in a section of the library, so there is no list to keep and nothing runs at start-up. A
// class may have several.
#pragma once

#include "vm/classes/class.h"

typedef struct BuiltinEntry {
  const char *name, *descriptor; // NULL for any.
  Builtin function;
} BuiltinEntry;

typedef struct BuiltinTable {
  const char *class_name; // A class of the boot loader.
  const BuiltinEntry *entries;
  size_t count;
} BuiltinTable;

#define BUILTINS(id, class_name, ...)                                                  \
  static const BuiltinEntry id##_entries[] = {__VA_ARGS__};                            \
  static const BuiltinTable id##_table = {class_name, id##_entries,                    \
                                          sizeof id##_entries / sizeof *id##_entries}; \
  static const BuiltinTable *const id##_listing __attribute__((section("vm_builtins"), used)) = &id##_table

// Leaf. NULL if the method has none.
Builtin builtin_find(const Method *method);

// For natives such as registerNatives, which have nothing to do here. Returns zero, false or null.
Value builtin_nothing(Thread *t, Value *args);
