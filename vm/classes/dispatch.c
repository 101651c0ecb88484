#include "vm/classes/dispatch.h"

#include "vm/classes/linkage_error.h"
#include "vm/classes/loader.h"

enum { FIRST_ITABLE_CAPACITY = 4 };

static Mutex itables_lock;

Itable *itable_empty(void) {
  static union {
    Itable table;
    uint64_t room[2];
  } empty;
  return &empty.table;
}

static void itable_put(Itable *table, uint64_t entry) {
  uint32_t at = itable_home((const Method *)(uintptr_t)(uint32_t)entry);
  while (table->entries[at & table->mask]) at++;
  store_release(&table->entries[at & table->mask], entry);
  table->count++;
}

static void itable_add(Class *receiver, const Method *resolved, const Method *selected) {
  LOCK_SCOPE(&itables_lock);
  if (itable_lookup(receiver, resolved)) return;
  Itable *table = receiver->itable;
  if (2 * table->count >= table->mask) {
    const Itable *old = table;
    uint32_t capacity = MAX(FIRST_ITABLE_CAPACITY, (old->mask + 1) * 4);
    table = loader_alloc(receiver->owner, sizeof *table + capacity * sizeof *table->entries);
    table->mask = capacity - 1;
    for (uint32_t at = 0; at <= old->mask; at++)
      if (old->entries[at]) itable_put(table, old->entries[at]);
  }
  itable_put(table, (uint64_t)(uintptr_t)selected << 32 | (uintptr_t)resolved);
  store_release(&receiver->itable, table);
}

static Method *instance_method(const Class *cls, const Symbol *name, const Symbol *descriptor) {
  Method *method = class_declared_method(cls, name, descriptor);
  return method && !(method->access & (ACC_PRIVATE | ACC_STATIC)) ? method : NULL;
}

static bool is_redeclared(const Class *cls, const Method *method) {
  for (uint32_t i = 0; i < cls->secondary_count; i++) {
    const Class *other = cls->secondaries[i];
    if (other != method->holder && class_is_interface(other) && class_is_subtype(other, method->holder) &&
        instance_method(other, method->name, method->descriptor))
      return true;
  }
  return false;
}

InterfaceMatch method_most_specific(const Class *cls, const Symbol *name, const Symbol *descriptor) {
  InterfaceMatch match = {0};
  for (uint32_t i = 0; i < cls->secondary_count; i++) {
    Method *method = class_is_interface(cls->secondaries[i])
                         ? instance_method(cls->secondaries[i], name, descriptor)
                         : NULL;
    if (!method || is_redeclared(cls, method)) continue;
    if (!match.method || ((match.method->access & ACC_ABSTRACT) && !(method->access & ACC_ABSTRACT)))
      match.method = method;
    else if (!(method->access & ACC_ABSTRACT))
      match.rival = method;
  }
  return match;
}

static Method *throw_abstract(Thread *t, const Class *receiver, const Method *resolved,
                              const Method *selected) {
  if (!t) return NULL;
  Buffer detail = {0};
  if (selected && selected != resolved)
    linkage_format(&detail, " Selected method is 'abstract %M'.", selected);
  throw_linkage(t, "AbstractMethodError",
                "Receiver class %C does not define or inherit an implementation of the resolved method "
                "'%s%G' of %K %C.%s",
                receiver, resolved->access & ACC_ABSTRACT ? "abstract " : "", resolved, resolved->holder,
                resolved->holder, buffer_text(&detail));
  buffer_destroy(&detail);
  return NULL;
}

bool throw_conflicting_defaults(Thread *t, InterfaceMatch match) {
  return throw_linkage(t, "IncompatibleClassChangeError", "Conflicting default methods: %S.%S %S.%S",
                       match.method->holder->name, match.method->name, match.rival->holder->name,
                       match.rival->name);
}

static Method *select_for_interface(Thread *t, Class *receiver, Method *resolved) {
  if (!class_is_subtype(receiver, resolved->holder)) {
    throw_linkage(t, "IncompatibleClassChangeError", "Class %C does not implement the requested interface %C",
                  receiver, resolved->holder);
    return NULL;
  }
  InterfaceMatch match = {0};
  for (const Class *cls = receiver; cls && !match.method; cls = cls->super)
    match.method = instance_method(cls, resolved->name, resolved->descriptor);
  if (!match.method) match = method_most_specific(receiver, resolved->name, resolved->descriptor);
  if (match.rival) {
    throw_conflicting_defaults(t, match);
    return NULL;
  }
  if (match.method && !(match.method->access & ACC_PUBLIC)) {
    throw_linkage(t, "IllegalAccessError", "'%D'", receiver, resolved->name, resolved->descriptor);
    return NULL;
  }
  if (!match.method || (match.method->access & ACC_ABSTRACT))
    return throw_abstract(t, receiver, resolved, match.method);
  itable_add(receiver, resolved, match.method);
  return match.method;
}

Method *method_select(Thread *t, Class *receiver, Method *resolved) {
  Method *selected = resolved;
  if (resolved->vtable_index >= 0) {
    selected = receiver->vtable[resolved->vtable_index];
  } else if (!method_binds_statically(resolved)) {
    selected = itable_lookup(receiver, resolved);
    return LIKELY(selected) ? selected : select_for_interface(t, receiver, resolved);
  }
  return UNLIKELY(selected->access & ACC_ABSTRACT) ? throw_abstract(t, receiver, resolved, selected)
                                                   : selected;
}

Method *method_try_select(Class *receiver, Method *resolved) {
  return class_is_subtype(receiver, resolved->holder) ? method_select(NULL, receiver, resolved) : NULL;
}
