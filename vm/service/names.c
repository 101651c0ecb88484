#include "vm/service/names.h"

#include "vm/classes/module.h"
#include "vm/runtime/strings.h"

#include <stdlib.h>

void print_symbol(Buffer *out, const Symbol *symbol) {
  text_append_printable(out, symbol->text, symbol->length);
}

void print_class_name(Buffer *out, const Class *cls) { print_symbol(out, class_java_name(cls)); }

void print_module_of(Buffer *out, const Class *cls, const char *before, const char *after) {
  const Module *module = cls->module;
  if (!module || !module->name) return;
  buffer_puts(out, before);
  print_symbol(out, module->name);
  if (module->version) {
    buffer_puts(out, "@");
    print_symbol(out, module->version);
  }
  buffer_puts(out, after);
}

void print_string(Buffer *out, const Object *string) {
  if (!string) return;
  char *text = string_to_utf8(string);
  text_append_printable(out, text, strlen(text));
  free(text);
}
