// Giving loaded classes new method bodies, for debuggers and agents alike. Methods and fields keep their
// identity. A frame goes on in the new body if that has the same instructions, and else finishes in the old
// one.
#pragma once

#include "common/jdwp.h"
#include "vm/classes/loader.h"

typedef struct Redefinition {
  Class *cls;
  const uint8_t *bytes;
  size_t size_bytes;
  bool is_retransformation; // The bytes are the class's original ones, for agents to transform again.
} Redefinition;

// Leaf.
bool class_is_modifiable(const Class *cls);
// The classes must be modifiable. Changes all of them or none, and leaves no exception pending. The errors
// are also JVMTI's.
JdwpError redefine_classes(Thread *t, const Redefinition *redefinitions, size_t count);
