#include "vm/jdk/builtins.h"

#include "vm/classes/loader.h"

// The linker marks the ends of the section.
extern const BuiltinTable *const first_table[] __asm__("__start_vm_builtins");
extern const BuiltinTable *const tables_end[] __asm__("__stop_vm_builtins");

static Builtin find_in_table(const BuiltinTable *table, const Method *method) {
  for (const BuiltinEntry *entry = table->entries; entry < table->entries + table->count; entry++)
    if ((!entry->name || strcmp(entry->name, method->name->text) == 0) &&
        (!entry->descriptor || strcmp(entry->descriptor, method->descriptor->text) == 0))
      return entry->function;
  return NULL;
}

Builtin builtin_find(const Method *method) {
  if (method->holder->loader != boot_loader) return NULL;
  for (const BuiltinTable *const *table = first_table; table < tables_end; table++) {
    if (strcmp((*table)->class_name, method->holder->name->text) != 0) continue;
    Builtin found = find_in_table(*table, method);
    if (found) return found;
  }
  return NULL;
}

Value builtin_nothing(Thread *t, Value *args) {
  (void)t;
  (void)args;
  return NO_VALUE;
}
