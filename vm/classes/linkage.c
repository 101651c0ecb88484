#include "vm/classes/linkage.h"

#include "common/text.h"
#include "vm/classes/access_control.h"
#include "vm/classes/constraints.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/known.h"
#include "vm/classes/linkage_error.h"
#include "vm/runtime/release.h"
#include "vm/runtime/upcalls.h"

#define ICCE "IncompatibleClassChangeError"

static const char *const linker_names[] = {
    [LINKER_INVOKE_BASIC] = "invokeBasic",     [LINKER_TO_STATIC] = "linkToStatic",
    [LINKER_TO_SPECIAL] = "linkToSpecial",     [LINKER_TO_VIRTUAL] = "linkToVirtual",
    [LINKER_TO_INTERFACE] = "linkToInterface", [LINKER_TO_NATIVE] = "linkToNative",
};

static const Symbol *disputed_type(const MemberReference *reference, const Class *holder) {
  if (!reference->from || reference->skip_constraints || (reference->from->flags & CLASS_TRUSTED))
    return NULL;
  return constraints_impose(reference->descriptor, reference->from->loader, holder->loader);
}

static bool checks_access(const MemberReference *reference) {
  return reference->from && !reference->skip_access;
}

static bool check_field(Thread *t, const MemberReference *reference, const Field *field) {
  if (!field && !jdk_release->describes_missing_fields)
    return throw_linkage(t, "NoSuchFieldError", "%S", reference->name);
  if (!field)
    return throw_linkage(t, "NoSuchFieldError", "Class %C does not have member field '%T %S'",
                         reference->named, reference->descriptor, reference->name);
  Class *from = reference->from, *holder = field->holder;
  if (checks_access(reference) && !check_field_access(t, from, reference->named, field)) return false;
  const Symbol *type = disputed_type(reference, holder);
  return !type ||
         throw_linkage(
             t, "LinkageError",
             "loader constraint violation: when resolving field \"%S\" of type %N, the class loader %O of "
             "the "
             "current class, %C, and the class loader %O for the field's defining %K, %C, have different "
             "Class objects for type %N (%P; %P)",
             field->name, type, from->loader, from, holder->loader, holder, holder, type, from, holder);
}

Field *link_field(Thread *t, const MemberReference *reference) {
  Field *field = class_find_field(reference->named, reference->name, reference->descriptor);
  return check_field(t, reference, field) ? field : NULL;
}

static bool has_polymorphic_methods(const Class *cls) {
  return cls == known.MethodHandle ||
         (cls->name == SYM("java/lang/invoke/VarHandle") && cls->loader == boot_loader);
}

bool method_is_polymorphic(const Method *method) {
  return (method->access & (ACC_NATIVE | ACC_VARARGS)) == (ACC_NATIVE | ACC_VARARGS) &&
         has_polymorphic_methods(method->holder);
}

// One linker for each name and descriptor. Descriptors are only text, so all loaders share them.
static Method *linker_for(const Method *declared, Linker linker, const Symbol *descriptor) {
  static Mutex lock;
  static Map linkers;
  LOCK_SCOPE(&lock);
  uint64_t key = (uintptr_t)descriptor | linker;
  Method *method = map_get(&linkers, key);
  if (method) return method;
  method = loader_alloc(boot_loader, sizeof *method);
  *method = (Method){.holder = declared->holder,
                     .pool = declared->pool,
                     .name = declared->name,
                     .linker = linker,
                     .access = (declared->access & ACC_STATIC) | ACC_NATIVE | ACC_FINAL | ACC_SYNTHETIC,
                     .flags = METHOD_HIDDEN,
                     .vtable_index = -1};
  method_set_descriptor(method, descriptor);
  method_init_entry(method);
  map_put(&linkers, key, method);
  return method;
}

static Method *find_polymorphic(const MemberReference *reference) {
  const Class *cls = reference->named;
  while (cls && !has_polymorphic_methods(cls)) cls = cls->super;
  if (!cls) return NULL;
  each_method (method, cls) {
    if (method->name != reference->name || !method_is_polymorphic(method)) continue;
    for (int linker = LINKER_INVOKE_BASIC; linker <= LINKER_TO_NATIVE; linker++)
      if (text_equals(method->name->text, linker_names[linker]))
        return linker_for(method, linker, reference->descriptor);
    return method;
  }
  return NULL;
}

static bool check_method(Thread *t, const MemberReference *reference, const Method *method) {
  if (method && method->name->text[0] == '<' && method->holder != reference->named)
    return throw_linkage(t, "NoSuchMethodError", "%C: method '%G' not found", reference->named, method);
  if (!method)
    return throw_linkage(t, "NoSuchMethodError", "'%D'", reference->named, reference->name,
                         reference->descriptor);
  Class *from = reference->from, *holder = method->holder;
  if (checks_access(reference) && !check_method_access(t, from, reference->named, method)) return false;
  const Symbol *type =
      method->linker || method_is_polymorphic(method) ? NULL : disputed_type(reference, holder);
  return !type ||
         throw_linkage(
             t, "LinkageError",
             "loader constraint violation: when resolving %smethod '%D' the class loader %O of the current "
             "class, %S, and the class loader %O for the method's defining class, %S, have different Class "
             "objects for the type %S used in the signature (%P; %P)",
             class_is_interface(reference->named) ? "interface " : "", reference->named, method->name,
             method->descriptor, from->loader, from->name, holder->loader, holder->name, type, from, holder);
}

Method *link_method(Thread *t, const MemberReference *reference, bool via_interface) {
  if (class_is_interface(reference->named) != via_interface) {
    throw_linkage(t, ICCE,
                  via_interface ? "Found class %C, but interface was expected"
                                : "Found interface %C, but class was expected",
                  reference->named);
    return NULL;
  }
  Method *method = class_find_method(reference->named, reference->name, reference->descriptor);
  if (!method || method_is_polymorphic(method)) method = find_polymorphic(reference);
  return check_method(t, reference, method) ? method : NULL;
}

static bool is_same_or_direct_interface(const Class *cls, const Class *interface) {
  for (uint32_t i = 0; i < cls->interface_count; i++)
    if (cls->interfaces[i] == interface) return true;
  return cls == interface;
}

static bool check_special(Thread *t, const MemberReference *reference, const Method *selected) {
  const Class *from = reference->from, *named = reference->named;
  if (from && class_is_interface(named) && !(from->flags & CLASS_TRUSTED) &&
      !is_same_or_direct_interface(from, named))
    return throw_linkage(t, ICCE, "Interface method reference: '%D', is in an indirect superinterface of %C",
                         named, reference->name, reference->descriptor, from);
  if (method_is_static(selected)) return throw_linkage(t, ICCE, "Expecting non-static method '%M'", selected);
  if (class_is_interface(selected->holder) && selected->holder != named) {
    const Class *start =
        from && !class_is_interface(named) && from != named && from->super ? from->super : named;
    InterfaceMatch match = method_most_specific(start, selected->name, selected->descriptor);
    if (match.rival) return throw_conflicting_defaults(t, match);
  }
  return !(selected->access & ACC_ABSTRACT) ||
         throw_linkage(t, "AbstractMethodError", "'%D'", named, selected->name, selected->descriptor);
}

// A call through `super` begins its search at the direct superclass, whichever class it names.
static Method *select_special(Thread *t, const MemberReference *reference, Method *resolved) {
  const Class *from = reference->from, *named = reference->named;
  Method *selected = resolved;
  if (from && from != named && resolved->name->text[0] != '<' && !class_is_interface(named) &&
      class_is_subtype(from, named))
    selected = class_find_method(from->super, resolved->name, resolved->descriptor);
  if (!selected) selected = resolved;
  return check_special(t, reference, selected) ? selected : NULL;
}

Method *link_invocation(Thread *t, const MemberReference *reference, Method *resolved, ReferenceKind kind) {
  if (method_is_static(resolved) != (kind == REF_invokeStatic)) {
    const char *expected = kind == REF_invokeStatic    ? "Expected static"
                           : kind == REF_invokeVirtual ? "Expecting non-static"
                                                       : "Expected instance not static";
    throw_linkage(t, ICCE, "%s method '%D'", expected, reference->named, resolved->name,
                  resolved->descriptor);
    return NULL;
  }
  return kind == REF_invokeSpecial ? select_special(t, reference, resolved) : resolved;
}
