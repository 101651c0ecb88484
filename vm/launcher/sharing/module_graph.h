// The default boot layer, as objects in the class archive. Building it is a third of the work of starting,
// and the library skips that when it finds the finished layer and its class loaders in two static fields.
//
// The encoding holds, each after its count:
//   classes   their names
//   objects   a GraphObject, then what it says; other objects are numbered from 1, and 0 is null
//   modules   the VM's own records: object, version, location, flags and packages; then reads and exports
#pragma once

#include "common/buffer.h"
#include "vm/runtime/object.h"

typedef enum GraphObject {
  GRAPH_COPY,     // Class, identity hash, array length, then the contents as in the heap, with numbers as
                  // references.
  GRAPH_CONSTANT, // Class, identity hash, field name: an object that a class's initialiser makes, such as an
                  // enum's.
  GRAPH_MIRROR,   // Class, identity hash.
  GRAPH_INTERNED, // Text.
} GraphObject;

enum { GRAPH_OPEN = 1, GRAPH_TO_ALL = 1, GRAPH_TO_UNNAMED = 2 };

// The static fields that hold objects 1 and 2.
static const struct {
  const char *class_name, *field;
} graph_roots[] = {{"jdk/internal/loader/ArchivedClassLoaders", "archivedClassLoaders"},
                   {"jdk/internal/module/ArchivedBootLayer", "archivedBootLayer"}};

static inline uint32_t graph_reference_count(const Object *object) {
  const Class *cls = object_class(object);
  return cls->shape == SHAPE_OBJECT_ARRAY ? (uint32_t)array_length(object) : cls->reference_count;
}
static inline size_t graph_reference_offset(const Class *cls, uint32_t index) {
  return cls->shape == SHAPE_OBJECT_ARRAY ? array_offset(cls->element_shift, index)
                                          : cls->reference_offsets[index];
}

// Whether the options leave the boot layer as it is by default.
bool module_graph_is_default(void);
// Leaf, right after the module system has started. Appends nothing if this JDK's graph cannot be archived.
void module_graph_write(Buffer *out);
// Right before. Does nothing unless the archive has a graph that suits the options.
bool module_graph_restore(Thread *t);
