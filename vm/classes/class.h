// A loaded class, interface, array class or primitive type. It lies in low memory, and its address is the
// first word of each of its instances. Static fields lie in its mirror, the java.lang.Class object.
#pragma once

#include "vm/classes/member.h"

typedef enum __attribute__((packed)) ClassState {
  CLASS_LOADED,
  CLASS_LINKED, // Verified and prepared.
  CLASS_INITIALIZING,
  CLASS_ERRONEOUS,
  CLASS_INITIALIZED, // Array classes and primitive types start here.
} ClassState;

// How the collector sizes and scans an instance.
typedef enum __attribute__((packed)) Shape {
  SHAPE_INSTANCE,
  SHAPE_REFERENCE, // A java.lang.ref.Reference. Its referent is left out of reference_offsets.
  SHAPE_MIRROR,    // Longer than instance_bytes by the static fields of the class that it stands for.
  SHAPE_OBJECT_ARRAY,
  SHAPE_PRIMITIVE_ARRAY,
  SHAPE_PRIMITIVE, // int, void and so on: there are no instances.
} Shape;

typedef enum __attribute__((packed)) Strength {
  STRENGTH_STRONG,
  STRENGTH_SOFT,
  STRENGTH_WEAK,
  STRENGTH_FINAL,
  STRENGTH_PHANTOM,
} Strength;

enum {
  CLASS_HIDDEN = 1 << 0,
  CLASS_FINALIZABLE = 1 << 1, // Has a finalize method that does something.
  CLASS_CLONEABLE = 1 << 2,
  CLASS_RECORD = 1 << 3,
  CLASS_TRUSTED = 1 << 4, // Exempt from verification and access checks: reflection's generated accessors.
  CLASS_SEALED = 1 << 5,
  CLASS_FROM_IMAGE = 1 << 6,        // Exactly as the JDK has it, so it needs no format check or verification.
  CLASS_DECLARES_DEFAULTS = 1 << 7, // An interface with instance methods that are not abstract.
  CLASS_HAS_DEFAULTS = 1 << 8,      // It or a supertype is such an interface.
};

enum { DISPLAY_DEPTH = 8, SECONDARY_CACHE_SIZE = 16, SECONDARY_HASH_SHIFT = 26 };
#define SECONDARY_HASH_FACTOR 0x9e3779b1U

// Remembers which method a class selects for each interface method called on it so far. Open addressing from
// itable_home; entries are written whole and never change. A full table is replaced, not grown in place.
typedef struct Itable {
  uint32_t mask, count;
  uint64_t entries[]; // The resolved Method in the low half, the selected one in the high half; 0 when free.
} Itable;

struct Class {
  // What allocation, collection and type checks read comes first.
  uint32_t instance_bytes; // A multiple of 8.
  Shape shape;
  ClassState state;
  BasicType element_type; // Of an array's elements, or the primitive type itself.
  uint8_t element_shift;
  uint16_t flags;
  Strength strength;
  // This class's place in the displays of its subclasses, or DISPLAY_DEPTH for a secondary type: an
  // interface, an array of them, or a class too deep.
  uint8_t depth;
  uint32_t reference_count;
  const uint32_t *reference_offsets; // Ascending, inherited ones included.
  Itable *itable;                    // Never NULL once linked.
  Class *component;                  // Of an array class.
  // Superclasses by depth, itself included; unused entries and the last are NULL.
  Class *display[DISPLAY_DEPTH + 1];
  // Every secondary supertype, itself included, and the union of their class_secondary_bit.
  uint64_t secondary_bits;
  Class **secondaries;
  uint32_t secondary_count;
  uint32_t secondary_cache[SECONDARY_CACHE_SIZE]; // Some that compiled code has found among them.

  // Static references lie side by side in the mirror.
  uint32_t mirror_bytes, static_references_offset, static_reference_count;
  Handle mirror; // The same Handle for the life of the class.

  const Symbol *name; // In internal form: java/lang/String, [I; "int" for a primitive type.
  Loader *loader;     // The defining loader.
  // Holds the class's metadata and references. It is `loader`, except that a hidden class that can be
  // unloaded alone has a Loader to itself.
  Loader *owner;
  Module *module;
  Package *package;   // That of the elements for an array class; java/lang for primitive types.
  Class *super;       // Object for an interface, as in its class file.
  Class *array_class; // NULL until needed.
  // Direct subclasses, for the compiler's analysis of the hierarchy. Interfaces are not listed.
  Class *first_subclass, *next_sibling;
  Class *next_in_loader;
  ConstantPool *pool;
  Class **interfaces; // The direct ones.
  Field *fields;      // The declared ones in class-file order, then the injected ones.
  Method *methods;    // The declared ones in class-file order.
  uint32_t interface_count, field_count, method_count;
  uint16_t access; // As in the class file's header.
  uint16_t major_version, minor_version;
  Attribute attributes;
  Attribute class_file; // The bytes that defined it, before any agent that can retransform changed them.
  Thread *initializer;  // While CLASS_INITIALIZING.

  // For vm/classes alone. Names and hosts are NULL until needed.
  uint32_t modifiers; // 0 until needed, and then with a bit set above the flags.
  const Symbol *java_name;
  Class *nest_host;
  const Symbol *nest_error;    // Why the class is its own host although it names another.
  Handle initialization_error; // While CLASS_ERRONEOUS; may be NULL.
  uint16_t *method_index;      // A hash table of places in `methods`, counted from 1; NULL if there are few.
  uint32_t method_index_mask;
  uint32_t gaps[3];          // The offsets of an unused byte, short and int in an instance, or 0.
  bool announced;            // hooks.hierarchy_changed has run.
  bool defaults_initialized; // So is every interface with default methods among it and its supertypes.

  uint32_t vtable_length;
  Method *vtable[]; // Filled at definition. Methods that only interfaces declare go through the itable.
};

#define each_method(method, cls) \
  for (Method *method = (cls)->methods; method && method < (cls)->methods + (cls)->method_count; method++)
#define each_field(field, cls) \
  for (Field *field = (cls)->fields; field && field < (cls)->fields + (cls)->field_count; field++)

static inline bool class_is_interface(const Class *cls) { return cls->access & ACC_INTERFACE; }
static inline bool class_is_primitive(const Class *cls) { return cls->shape == SHAPE_PRIMITIVE; }
static inline bool class_is_array(const Class *cls) {
  return cls->shape == SHAPE_OBJECT_ARRAY || cls->shape == SHAPE_PRIMITIVE_ARRAY;
}
static inline bool class_is_initialized(const Class *cls) {
  return load_acquire(&cls->state) == CLASS_INITIALIZED;
}
// The innermost component of an array class; any other class itself.
static inline const Class *class_element(const Class *cls) {
  while (cls->component) cls = cls->component;
  return cls;
}
static inline Object *class_mirror(const Class *cls) { return *cls->mirror; }

static inline uint64_t class_secondary_bit(const Class *cls) {
  return (uint64_t)1 << ((uint32_t)(uintptr_t)cls * SECONDARY_HASH_FACTOR >> SECONDARY_HASH_SHIFT);
}

// Whether an instance of `cls` may be cast to `target`. An array class lists its covariant supertypes in its
// display and secondaries like any other class, so this one test covers all.
static inline bool class_is_subtype(const Class *cls, const Class *target) {
  if (cls->display[target->depth] == target) return true;
  if (target->depth < DISPLAY_DEPTH || !(cls->secondary_bits & class_secondary_bit(target))) return false;
  for (uint32_t i = 0; i < cls->secondary_count; i++)
    if (cls->secondaries[i] == target) return true;
  return false;
}

// Leaves. "Declared" looks at the class alone; "find" at its supertypes too, in the order of JVMS 5.4.3.
Method *class_declared_method(const Class *cls, const Symbol *name, const Symbol *descriptor);
Method *class_find_method(const Class *cls, const Symbol *name, const Symbol *descriptor);
Field *class_find_field(const Class *cls, const Symbol *name, const Symbol *descriptor);
// Builds the index that class_declared_method uses. Call it again if `methods` has changed.
void class_index_methods(Class *cls);
// Whether an attribute that is a list of classes, such as NestMembers, has this name.
bool class_attribute_lists(const Class *cls, const char *attribute, const Symbol *class_name);
// What Class.getModifiers returns, and the SourceFile attribute or NULL.
uint32_t class_modifiers(const Class *cls);
const Symbol *class_source_file(const Class *cls);
// The name as Class.getName gives it: java.lang.String, [Ljava.lang.String;, Foo$$Lambda$1/0x1234.
const Symbol *class_java_name(const Class *cls);
bool class_same_package(const Class *a, const Class *b);

// NULL for TYPE_REF and any letter that is no type.
Class *class_of_primitive(BasicType type);
Class *class_of_primitive_array(BasicType element_type);
Class *class_array_of(Thread *t, Class *component);
// Never fails for want of a valid host: the class is then its own. NULL only for a VirtualMachineError.
Class *class_nest_host(Thread *t, Class *cls);
// Leaf. The Class behind a java.lang.Class object.
Class *class_of_mirror(const Object *mirror);

bool class_link(Thread *t, Class *cls);
bool class_initialize_slowly(Thread *t, Class *cls);
// JVMS 5.5. Also succeeds while this thread is initialising the class.
static inline bool class_initialize(Thread *t, Class *cls) {
  return LIKELY(class_is_initialized(cls)) || class_initialize_slowly(t, cls);
}
