// What a class takes from its supertypes.
#include "common/vec.h"
#include "vm/classes/access_control.h"
#include "vm/classes/define.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/linkage_error.h"
#include "vm/classes/module.h"
#include "vm/classes/pool.h"
#include "vm/runtime/object.h"

enum { INHERITED_FLAGS = CLASS_FINALIZABLE | CLASS_CLONEABLE | CLASS_TRUSTED | CLASS_HAS_DEFAULTS };

void class_set_display(Class *cls, const Class *super, bool is_secondary) {
  cls->itable = itable_empty();
  if (super) memcpy(cls->display, super->display, sizeof cls->display);
  cls->depth = is_secondary ? DISPLAY_DEPTH : super ? MIN(super->depth + 1, DISPLAY_DEPTH) : 0;
  if (cls->depth < DISPLAY_DEPTH) cls->display[cls->depth] = cls;
}

// No one list has duplicates, so a deep hierarchy costs no searching.
static void gather_secondaries(Class *cls) {
  const Class *super = cls->super;
  if (cls->depth == DISPLAY_DEPTH) class_add_secondary(cls, cls);
  for (uint32_t i = 0; i < cls->interface_count; i++) {
    for (uint32_t j = 0; j < cls->interfaces[i]->secondary_count; j++) {
      Class *other = cls->interfaces[i]->secondaries[j];
      if (!class_is_subtype(super, other) && (!i || !class_is_subtype(cls, other)))
        class_add_secondary(cls, other);
    }
  }
  for (uint32_t i = 0; i < super->secondary_count; i++) class_add_secondary(cls, super->secondaries[i]);
}

static void set_secondaries(Class *cls) {
  const Class *super = cls->super;
  if (!cls->interface_count && cls->depth < DISPLAY_DEPTH) {
    cls->secondaries = super->secondaries;
    cls->secondary_count = super->secondary_count;
    cls->secondary_bits = super->secondary_bits;
    return;
  }
  size_t room = super->secondary_count + 1;
  for (uint32_t i = 0; i < cls->interface_count; i++) room += cls->interfaces[i]->secondary_count;
  Class **gathered = cls->secondaries = xmalloc(room * sizeof(Class *));
  gather_secondaries(cls);
  size_t size_bytes = cls->secondary_count * sizeof(Class *);
  cls->secondaries = memcpy(loader_alloc(cls->owner, size_bytes), gathered, size_bytes);
  free(gathered);
}

static bool is_permitted(const Class *cls, const Class *super) {
  if (!(super->flags & CLASS_SEALED)) return true;
  if (cls->module != super->module || !((cls->access & ACC_PUBLIC) || class_same_package(cls, super)))
    return false;
  return class_attribute_lists(super, "PermittedSubclasses", cls->name);
}

static bool check_supertype_access(Thread *t, const Class *cls, const Class *super, const char *role) {
  if (class_can_access(cls, super)) return true;
  if (!(super->access & ACC_PUBLIC))
    return throw_linkage(t, "IllegalAccessError", "class %C cannot access its %s%s %C (%L)", cls,
                         (super->access & (ACC_ABSTRACT | ACC_INTERFACE)) == ACC_ABSTRACT ? "abstract " : "",
                         role, super, cls, super);
  return throw_module_access(
      t,
      class_is_interface(super) ? "superinterface check failed: " : "superclass access check failed: ", cls,
      super);
}

// Only the library's reflection may extend the classes that bypass all checks.
static bool may_be_trusted(const Class *cls) {
  return cls->loader == boot_loader || loader_serves_reflection(cls->loader);
}

static bool check_supertypes(Thread *t, const Class *cls) {
  const Class *super = cls->super;
  if (super->access & ACC_FINAL)
    return throw_linkage(t, "IncompatibleClassChangeError", "class %C cannot inherit from final class %C",
                         cls, super);
  if (!is_permitted(cls, super))
    return throw_linkage(t, "IncompatibleClassChangeError", "class %C cannot inherit from sealed class %C",
                         cls, super);
  if ((super->flags & CLASS_TRUSTED) && !may_be_trusted(cls))
    return throw_linkage(t, "IllegalAccessError",
                         "class %C loaded by %O cannot access jdk/internal/reflect superclass %C", cls,
                         cls->loader, super);
  if (!check_supertype_access(t, cls, super, "superclass")) return false;
  for (uint32_t i = 0; i < cls->interface_count; i++) {
    const Class *interface = cls->interfaces[i];
    if (!is_permitted(cls, interface))
      return throw_linkage(t, "IncompatibleClassChangeError", "class %C cannot %s sealed interface %C", cls,
                           class_is_interface(cls) ? "extend" : "implement", interface);
    if (!check_supertype_access(t, cls, interface, "superinterface")) return false;
  }
  return true;
}

static bool is_virtual(const Method *method) {
  return !(method->access & (ACC_PRIVATE | ACC_STATIC)) && method->name->text[0] != '<';
}

static bool is_package_private(const Method *method) {
  return !(method->access & (ACC_PUBLIC | ACC_PROTECTED));
}

// JVMS 5.4.5: overriding is transitive, so any method that has held the slot counts.
static bool may_override(const Class *cls, uint32_t slot) {
  for (const Class *super = cls->super; super && slot < super->vtable_length; super = super->super)
    if (!is_package_private(super->vtable[slot]) || class_same_package(cls, super->vtable[slot]->holder))
      return true;
  return false;
}

static bool override_slots(Thread *t, Class *cls) {
  for (uint32_t slot = 0; slot < cls->super->vtable_length; slot++) {
    Method *inherited = cls->vtable[slot] = cls->super->vtable[slot];
    Method *method = class_declared_method(cls, inherited->name, inherited->descriptor);
    if (!method || !is_virtual(method) || !may_override(cls, slot)) continue;
    if (inherited->access & ACC_FINAL)
      return throw_linkage(t, "IncompatibleClassChangeError", "class %C overrides final method %C.%S%S", cls,
                           inherited->holder, method->name, method->descriptor);
    cls->vtable[slot] = method;
    // Two methods share a slot only if whatever overrides one overrides the other.
    if (inherited->vtable_index == (int32_t)slot &&
        is_package_private(method) == is_package_private(inherited))
      method->vtable_index = (int32_t)slot;
  }
  cls->vtable_length = cls->super->vtable_length;
  return true;
}

static bool build_vtable(Thread *t, Class *cls) {
  if (cls->super && !override_slots(t, cls)) return false;
  each_method (method, cls) {
    if (!is_virtual(method) || method->vtable_index >= 0) continue;
    method->vtable_index = (int32_t)cls->vtable_length;
    cls->vtable[cls->vtable_length++] = method;
  }
  return true;
}

// Which class implements an interface's method is not tracked, so all count as overridden.
static bool prepare_interface(Thread *t, Class *cls) {
  each_method (method, cls) {
    if (!method_is_static(method) && !(method->access & ACC_ABSTRACT))
      cls->flags |= CLASS_DECLARES_DEFAULTS | CLASS_HAS_DEFAULTS;
    if (!is_virtual(method)) continue;
    method->overridden = true;
    const Method *inherited = class_declared_method(cls->super, method->name, method->descriptor);
    if (inherited && (inherited->access & ACC_FINAL) && is_virtual(inherited))
      return throw_linkage(t, "IncompatibleClassChangeError", "class %C overrides final method %C.%S%S", cls,
                           cls->super, method->name, method->descriptor);
  }
  return true;
}

// The boot classes that the collector, or the checks, treat specially.
static void note_special_class(Class *cls) {
  if (cls->name == SYM("java/lang/Class")) cls->shape = SHAPE_MIRROR;
  if (cls->name == SYM("java/lang/Cloneable")) cls->flags |= CLASS_CLONEABLE;
  if (cls->name == SYM("jdk/internal/reflect/MagicAccessorImpl")) cls->flags |= CLASS_TRUSTED;
  if (cls->name == SYM("java/lang/ref/Reference")) cls->shape = SHAPE_REFERENCE;
  if (cls->shape != SHAPE_REFERENCE) return;
  if (cls->name == SYM("java/lang/ref/SoftReference")) cls->strength = STRENGTH_SOFT;
  if (cls->name == SYM("java/lang/ref/WeakReference")) cls->strength = STRENGTH_WEAK;
  if (cls->name == SYM("java/lang/ref/FinalReference")) cls->strength = STRENGTH_FINAL;
  if (cls->name == SYM("java/lang/ref/PhantomReference")) cls->strength = STRENGTH_PHANTOM;
}

static void inherit_traits(Class *cls) {
  if (cls->super) {
    cls->flags |= cls->super->flags & INHERITED_FLAGS;
    cls->shape = cls->super->shape;
    cls->strength = cls->super->strength;
  }
  for (uint32_t i = 0; i < cls->interface_count; i++)
    cls->flags |= cls->interfaces[i]->flags & INHERITED_FLAGS;
  if (cls->loader == boot_loader) note_special_class(cls);
  const Method *finalize = class_declared_method(cls, SYM("finalize"), SYM("()V"));
  if (!finalize || !is_virtual(finalize) || class_is_interface(cls)) return;
  cls->flags &= ~CLASS_FINALIZABLE;
  if (finalize->code_length != 1 || finalize->code[0] != OP_RETURN) cls->flags |= CLASS_FINALIZABLE;
}

bool class_inherit(Thread *t, Class *cls) {
  inherit_traits(cls);
  if (cls->super && !(cls->flags & CLASS_FROM_IMAGE) && !check_supertypes(t, cls)) return false;
  class_set_display(cls, cls->super, class_is_interface(cls));
  if (cls->super) set_secondaries(cls);
  return class_is_interface(cls) ? prepare_interface(t, cls) : build_vtable(t, cls);
}

void class_join_hierarchy(Class *cls) {
  Class *super = cls->super;
  if (!super || class_is_interface(cls)) return;
  for (uint32_t slot = 0; slot < super->vtable_length; slot++)
    if (cls->vtable[slot] != super->vtable[slot] && !super->vtable[slot]->overridden)
      store_ordered(&super->vtable[slot]->overridden, true);
  cls->next_sibling = super->first_subclass;
  store_release(&super->first_subclass, cls);
}
