#include "vm/classes/access_control.h"

#include "vm/classes/linkage_error.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/classes/pool.h"
#include "vm/runtime/access.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/strings.h"

enum { NESTMATES_VERSION = 55 };

bool class_can_access(const Class *from, const Class *target) {
  target = class_element(target);
  if (class_same_package(from, target) || (from->flags & CLASS_TRUSTED)) return true;
  if (!(target->access & ACC_PUBLIC)) return false;
  if (from->module == target->module || class_is_primitive(target)) return true;
  return module_reads(from->module, target->module) && package_is_exported_to(target->package, from->module);
}

bool throw_module_access(Thread *t, const char *prefix, const Class *from, const Class *target) {
  if (!module_reads(from->module, target->module))
    return throw_linkage(t, "IllegalAccessError",
                         "%sclass %C (in %U) cannot access class %C (in %U) because %U does not read %U",
                         prefix, from, from->module, target, target->module, from->module, target->module);
  return throw_linkage(
      t, "IllegalAccessError",
      "%sclass %C (in %U) cannot access class %C (in %U) because %U does not export %N to %U", prefix, from,
      from->module, target, target->module, target->module, target->package->name, from->module);
}

bool check_class_access(Thread *t, const Class *from, const Class *target) {
  if (class_can_access(from, target)) return true;
  target = class_element(target);
  if (target->access & ACC_PUBLIC) return throw_module_access(t, "", from, target);
  return throw_linkage(t, "IllegalAccessError", "failed to access class %C from class %C (%L)", target, from,
                       target, from);
}

static void note_nest_error(Thread *t, Class *cls, uint32_t host_index, const Class *host) {
  Buffer text = {0};
  if (host) {
    linkage_format(&text, "Type %C (loader: %O) is not a nest member of type %C (loader: %O): %s", cls,
                   cls->loader, host, host->loader,
                   class_same_package(cls, host) ? "current type is not listed as a nest member"
                                                 : "types are in different packages");
  } else {
    Object *exception = exception_take(t), *message = field_ref(exception, OFFSET(Throwable, detailMessage));
    linkage_format(&text, "Nest host resolution of %C with host %N failed: %C%s", cls,
                   pool_class_name(cls->pool, host_index), object_class(exception), message ? ": " : "");
    if (message) string_append(&text, message, UTF8_MODIFIED);
  }
  cls->nest_error = symbol_of(buffer_text(&text));
  buffer_destroy(&text);
}

Class *class_nest_host(Thread *t, Class *cls) {
  Class *host = load_acquire(&cls->nest_host);
  if (host) return host;
  Attribute attribute = {0};
  if (cls->major_version >= NESTMATES_VERSION)
    attribute = attribute_find(cls->pool, cls->attributes, "NestHost");
  host = cls;
  if (attribute.data) {
    if (!t) return NULL;
    uint32_t index = load_be16(attribute.data);
    host = resolve_class(t, cls->pool, index);
    if (!host && exception_pending_is(t, JAVA_LANG "VirtualMachineError")) return NULL;
    if (!host || !class_same_package(cls, host) || host->major_version < NESTMATES_VERSION ||
        !class_attribute_lists(host, "NestMembers", cls->name)) {
      note_nest_error(t, cls, index, host);
      host = cls;
    }
  }
  store_release(&cls->nest_host, host);
  return host;
}

static bool is_subclass(const Class *cls, const Class *super) {
  return !class_is_interface(super) && class_is_subtype(cls, super);
}

static bool can_access_member(Thread *t, Class *from, const Class *named, Class *holder, uint16_t access) {
  if ((access & ACC_PUBLIC) || from == holder || (from->flags & CLASS_TRUSTED)) return true;
  if (access & ACC_PRIVATE) {
    const Class *host = class_nest_host(t, from);
    return host && host == class_nest_host(t, holder);
  }
  if (class_same_package(from, holder)) return true;
  return (access & ACC_PROTECTED) && is_subclass(from, holder) &&
         ((access & ACC_STATIC) || is_subclass(from, named) || is_subclass(named, from));
}

// `member` is as in "field a.B.f"; it is destroyed.
static bool throw_member_access(Thread *t, const Class *from, const Class *holder, uint16_t access,
                                Buffer *member) {
  linkage_format(member, " (%L)", from, holder);
  if ((access & ACC_PRIVATE) && from->nest_error) linkage_format(member, ", (%S)", from->nest_error);
  if ((access & ACC_PRIVATE) && holder->nest_error) linkage_format(member, ", (%S)", holder->nest_error);
  throw_linkage(t, "IllegalAccessError", "class %C tried to access %s%s%s", from,
                access & ACC_ABSTRACT ? "abstract " : "",
                access & ACC_PROTECTED ? "protected "
                : access & ACC_PRIVATE ? "private "
                                       : "",
                buffer_text(member));
  buffer_destroy(member);
  return false;
}

bool check_field_access(Thread *t, Class *from, const Class *named, const Field *field) {
  if (can_access_member(t, from, named, field->holder, field->access)) return true;
  if (!t || t->exception) return false;
  Buffer member = {0};
  linkage_format(&member, "field %C.%S", field->holder, field->name);
  return throw_member_access(t, from, field->holder, field->access, &member);
}

bool check_method_access(Thread *t, Class *from, const Class *named, const Method *method) {
  if (class_is_array(named) && method->name == SYM("clone")) return true;
  if (can_access_member(t, from, named, method->holder, method->access)) return true;
  if (!t || t->exception) return false;
  Buffer member = {0};
  linkage_format(&member, "method '%M'", method);
  return throw_member_access(t, from, method->holder, method->access, &member);
}

bool check_package_access(Thread *t, const Loader *loader, const Class *from, const Class *target) {
  if (loader == boot_loader || !OFFSET(System, security) ||
      !field_ref(class_mirror(known.System), OFFSET(System, security)))
    return true;
  HANDLE_SCOPE(t);
  Handle domain = handle_new(t, field_ref(class_mirror(from), OFFSET(Class, protectionDomain)));
  target = class_element(target);
  if (!*domain || class_is_primitive(target) ||
      *domain == field_ref(class_mirror(target), OFFSET(Class, protectionDomain)))
    return true;
  call_exact(t,
             known_method(known.ClassLoader, "checkPackageAccess",
                          "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V"),
             loader->object, target->mirror, domain);
  return !t->exception;
}
