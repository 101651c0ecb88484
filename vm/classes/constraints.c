#include "vm/classes/constraints.h"

#include "common/text.h"
#include "common/vec.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/linkage_error.h"
#include "vm/classes/unloading.h"

// Loaders that must give the same class for one name.
typedef struct Constraint {
  Class *cls; // NULL until one of them has loaded it.
  VEC(const Loader *) loaders;
  struct Constraint *next;
} Constraint;

// By name, each the head of a list that holds no loaders itself.
static Map constraints;

static Constraint *find(const Symbol *name, const Loader *loader) {
  const Constraint *head = map_get(&constraints, (uintptr_t)name);
  for (Constraint *constraint = head ? head->next : NULL; constraint; constraint = constraint->next)
    vec_each (member, &constraint->loaders)
      if (*member == loader) return constraint;
  return NULL;
}

static Constraint *constraint_new(const Symbol *name) {
  Constraint *head = map_get(&constraints, (uintptr_t)name);
  if (!head) map_put(&constraints, (uintptr_t)name, head = xcalloc(1, sizeof *head));
  Constraint *constraint = xcalloc(1, sizeof *constraint);
  constraint->next = head->next;
  return head->next = constraint;
}

static Class *expected_class(const Symbol *name, const Loader *loader, const Constraint *constraint) {
  return constraint && constraint->cls ? constraint->cls : map_get(&loader->classes, (uintptr_t)name);
}

// An emptied constraint stays in its list until classes are next unloaded.
static void absorb(Constraint *into, Constraint *other, const Loader *loader) {
  if (!other) vec_push(&into->loaders, loader);
  if (!other || other == into) return;
  vec_each (member, &other->loaders) vec_push(&into->loaders, *member);
  vec_destroy(&other->loaders);
}

static bool impose(const Symbol *name, const Loader *a, const Loader *b) {
  LOCK_SCOPE(&classes_lock);
  Class *loaded = map_get(&a->classes, (uintptr_t)name);
  if (loaded && loaded == map_get(&b->classes, (uintptr_t)name)) return true;
  Constraint *of_a = find(name, a), *of_b = find(name, b);
  Class *for_a = expected_class(name, a, of_a), *for_b = expected_class(name, b, of_b);
  if (for_a && for_b && for_a != for_b) return false;
  Constraint *merged = of_a ? of_a : of_b ? of_b : constraint_new(name);
  absorb(merged, of_a, a);
  absorb(merged, of_b, b);
  merged->cls = for_a ? for_a : for_b;
  return true;
}

// The next class name in a descriptor that loaders could disagree on. Only the JDK's loaders define java/*.
static const char *next_disputable_name(const char *at) {
  while ((at = strchr(at, 'L')) && text_starts_with(at + 1, "java/")) at = strchr(at, ';');
  return at ? at + 1 : NULL;
}

const Symbol *constraints_impose(const Symbol *descriptor, Loader *a, Loader *b) {
  if (a == b) return NULL;
  for (const char *at = descriptor->text; (at = next_disputable_name(at));) {
    const Symbol *name = symbol_intern(at, strcspn(at, ";"));
    if (!impose(name, a, b)) return name;
    at += name->length;
  }
  return NULL;
}

Class *constraints_admit(const Loader *loader, Class *cls) {
  Constraint *constraint = find(cls->name, loader);
  if (!constraint) return NULL;
  if (!constraint->cls) constraint->cls = cls;
  return constraint->cls == cls ? NULL : constraint->cls;
}

void constraints_forget_dying(void) {
  map_each (entry, &constraints) {
    for (Constraint **link = &((Constraint *)entry->value)->next; *link;) {
      Constraint *constraint = *link;
      size_t kept = 0;
      vec_each (member, &constraint->loaders)
        if (!loader_is_dying(*member)) constraint->loaders.items[kept++] = *member;
      constraint->loaders.count = kept;
      if (constraint->cls && loader_is_dying(constraint->cls->owner)) constraint->cls = NULL;
      if (kept > 1) {
        link = &constraint->next;
      } else {
        *link = constraint->next;
        vec_destroy(&constraint->loaders);
        free(constraint);
      }
    }
  }
}

static bool impose_for_superclass(Thread *t, Class *cls) {
  for (uint32_t i = 0; i < cls->super->vtable_length; i++) {
    if (cls->vtable[i] == cls->super->vtable[i]) continue;
    const Class *super = cls->super->vtable[i]->holder;
    const Symbol *name = constraints_impose(cls->vtable[i]->descriptor, cls->loader, super->loader);
    if (name)
      return throw_linkage(
          t, "LinkageError",
          "loader constraint violation for class %C: when selecting overriding method '%M' the "
          "class loader %O of the selected method's type %C and the class loader %O for its super "
          "type %C have different Class objects for the type %N used in the signature (%P; %P)",
          cls, cls->vtable[i], cls->loader, cls, super->loader, super, name, cls, super);
  }
  return true;
}

static bool impose_for_interface(Thread *t, Class *cls, Class *interface) {
  each_method (method, interface) {
    if (method_binds_statically(method) || !next_disputable_name(method->descriptor->text)) continue;
    const Method *selected = class_find_method(cls, method->name, method->descriptor);
    if (!selected || (selected->access & (ACC_PUBLIC | ACC_STATIC | ACC_ABSTRACT)) != ACC_PUBLIC) continue;
    const Class *holder = selected->holder;
    const Symbol *name = constraints_impose(method->descriptor, holder->loader, interface->loader);
    if (name)
      return throw_linkage(
          t, "LinkageError",
          "loader constraint violation in interface itable initialization for class %C: when "
          "selecting method '%M' the class loader %O for super interface %C, and the class loader "
          "%O of the selected method's %K, %C have different Class objects for the type %N used in "
          "the signature (%P; %P)",
          cls, method, interface->loader, interface, holder->loader, holder, holder, name, interface, holder);
  }
  return true;
}

// Whether a method from another loader than the interface's might implement one of its methods.
static bool may_mix_loaders(const Class *cls, const Class *interface) {
  for (const Class *super = cls; super->super; super = super->super)
    if (super->loader != interface->loader) return true;
  for (uint32_t i = 0; i < cls->secondary_count; i++)
    if (cls->secondaries[i]->loader != interface->loader &&
        (cls->secondaries[i]->flags & CLASS_DECLARES_DEFAULTS))
      return true;
  return false;
}

bool constraints_impose_overriding(Thread *t, Class *cls) {
  if (cls->loader == boot_loader || class_is_interface(cls) || (cls->flags & CLASS_TRUSTED)) return true;
  if (!impose_for_superclass(t, cls)) return false;
  for (uint32_t i = 0; i < cls->secondary_count; i++) {
    Class *interface = cls->secondaries[i];
    if (class_is_interface(interface) && may_mix_loaders(cls, interface) &&
        !impose_for_interface(t, cls, interface))
      return false;
  }
  return true;
}
