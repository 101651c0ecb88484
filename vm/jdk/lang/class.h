// What a class's mirror holds for the library.
#pragma once

#include "vm/runtime/access.h"

// Class.getName, which the mirror remembers.
Object *class_name_string(Thread *t, const Class *cls);

// Leaf. Null for the boot loader's classes.
static inline Object *class_protection_domain(const Class *cls) {
  return field_ref(class_mirror(cls), OFFSET(Class, protectionDomain));
}
