// The steps from a class file to a Class (JVMS 5.3.5), for use within vm/classes. class_define runs them in
// the order in which they stand here.
#pragma once

#include "vm/classes/boot_path.h"
#include "vm/classes/loader.h"

// load.c. Loads a direct supertype of the class that is being defined. Throws ClassCircularityError.
Class *class_load_supertype(Thread *t, Loader *loader, const Symbol *subclass, const Symbol *name);

// parse.c. Leaf. Makes the Class with its pool, fields and methods, in the owner's metaspace. It borrows the
// file's bytes and offsets.
Class *class_parse(const ClassFile *file, const Symbol *name, Loader *owner, Class *super, bool hidden,
                   bool privileged);

// hierarchy.c. Checks the class against its supertypes, then fills in what it inherits, its display, its
// secondaries and its vtable.
bool class_inherit(Thread *t, Class *cls);
// Leaves that array classes share. `super` is the superclass, or an array's covariant counterpart of it. The
// second needs room in `secondaries`.
void class_set_display(Class *cls, const Class *super, bool is_secondary);
static inline void class_add_secondary(Class *cls, Class *secondary) {
  cls->secondaries[cls->secondary_count++] = secondary;
  cls->secondary_bits |= class_secondary_bit(secondary);
}
// Leaf, under classes_lock. Enters the class among its superclass's subclasses and marks what it overrides.
void class_join_hierarchy(Class *cls);

// layout.c. Leaves. Statics can only be laid out once java.lang.Class is.
void class_lay_out_instance(Class *cls);
void class_lay_out_statics(Class *cls);

// mirror.c. Makes the mirror, with the constant values of static fields. Either Handle may be NULL.
bool class_make_mirror(Thread *t, Class *cls, Handle protection_domain, Handle class_data);
// Leaf. For a class that will not be published after all.
void class_drop_mirror(Class *cls);

// define.c. If another thread defines the class meanwhile, returns that one.
Class *class_define_boot(Thread *t, const Symbol *name, const BootClassFile *found);
// The same for a class from the archive. Returns NULL without an exception if there is none to be had.
Class *class_define_archived(Thread *t, const Symbol *name);

// array.c. Makes the primitive types and their array classes.
void primitives_init(Thread *t);

// known.c. The fields that the VM adds to a boot class. Returns how many there are.
typedef struct InjectedField {
  const char *name, *descriptor;
} InjectedField;
enum { MAX_INJECTED_FIELDS = 8 };
uint32_t known_injected_fields(const Symbol *class_name, InjectedField *fields);
// False until java.lang.Class is laid out. Classes get their mirrors afterwards.
extern bool mirrors_possible;
