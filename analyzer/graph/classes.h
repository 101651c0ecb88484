// The classes of a dump. They are read from the dump while a database is built, and from the database after
// that.
#pragma once

#include "analyzer/graph/graph.h"
#include "common/map.h"
#include "heapdump/format.h"

typedef struct Field {
  const char *name;
  HprofType type;
  // An instance field's is from the first value that its class declares; a static's from the class's item
  // data.
  uint32_t offset;
} Field;

typedef enum Trait {
  TRAIT_LIBRARY = 1, // From the JDK or a library of collections: never the answer to "whose fault is it?".
  TRAIT_THREAD = 2,  // This one and the next are inherited.
  TRAIT_LOADER = 4,
  TRAIT_NODE = 8, // An inner part of a library's collection, such as HashMap$Node.
} Trait;

typedef struct Totals {
  uint64_t objects, bytes;
  uint64_t retained_bytes; // Of those objects that no other of them retains.
} Totals;

// Every name is safe to print on a terminal.
typedef struct JavaClass {
  uint32_t number;
  const char *name; // As in Java source, but with $: java.util.HashMap$Node, byte[].
  ObjectId object;  // NO_OBJECT if the dump has only the name, or not even that.
  uint64_t address, super_address, loader_address;
  Field *fields, *statics; // Constant-pool entries count as statics.
  uint32_t field_count, static_count;
  uint32_t instance_bytes;
  Totals reachable, unreachable;
  // While a database is built: whether its instances have an edge to it. One to a root would change no
  // dominator and no path.
  bool has_edges;

  // Set by classes_link.
  struct JavaClass *super;
  bool is_array, linked;
  uint8_t traits;
  uint16_t depth;             // How many superclasses it has.
  Strength referent_strength; // STRONG unless it is a java.lang.ref.Reference.
  uint32_t own_value_bytes;   // In an instance's record, the values of the superclass follow these.
  uint64_t value_bytes;
  uint32_t *reference_offsets; // Of its own fields, except the referent.
  uint32_t reference_count;
  const Field *referent;
} JavaClass;

typedef VEC(const JavaClass *) ClassList;

typedef struct Classes {
  Arena arena;
  VEC(JavaClass *) all; // By number.
  Map by_address;
  // These always exist once linked, if only as names.
  JavaClass *class_class, *loader_class, *unknown, *unknown_array, *primitive_arrays[HPROF_TYPE_LIMIT];
} Classes;

#define UNKNOWN_CLASS_NAME "<unknown class>"

// `name` must live as long as the table. `address` is 0 for a class that has none.
JavaClass *classes_add(Classes *classes, const char *name, uint64_t address);
// Fails if classes inherit in a circle.
bool classes_link(Classes *classes, unsigned id_bytes, Error *error);
void classes_destroy(Classes *classes);
// The first of that name, preferring the boot loader's. Takes linear time.
JavaClass *classes_find(const Classes *classes, const char *name);

// Copies text in a form that is safe to print; see text_append_printable.
const char *arena_printable(Arena *arena, const char *text, size_t length);
// Turns a name from a dump, such as [Ljava/lang/String;, into the form of JavaClass.name.
const char *class_name_from_dump(Arena *arena, const char *name, size_t length);
// Lends the end of the name, after its package.
const char *class_simple_name(const char *name);
bool class_name_is_library(const char *name);

bool class_extends(const JavaClass *class, const char *name);
// Whether a reference between instances of these classes can say whose the held one is. Not so inside a
// library's structure, nor between two of a kind.
static inline bool class_may_own(const Classes *classes, const JavaClass *holder, const JavaClass *held) {
  if (holder == classes->class_class || holder->traits & TRAIT_THREAD) return true;
  return holder != held && (holder->referent_strength || !(holder->traits & TRAIT_LIBRARY));
}

// Whether its instances each hold many unrelated things: classes, threads and class loaders.
static inline bool class_is_hub(const Classes *classes, const JavaClass *class) {
  return class == classes->class_class || class->traits & (TRAIT_THREAD | TRAIT_LOADER);
}

// Searches superclasses too. Adds to `*offset` where the value is among those of an instance.
const Field *class_find_field(const JavaClass *class, const char *name, uint64_t *offset);
