#include "vm/runtime/options.h"

#include "common/text.h"

Options options;

static Property *find_property(const char *key) {
  vec_each (property, &options.properties) {
    if (text_equals(property->key, key)) return property;
  }
  return NULL;
}

const char *options_property(const char *key) {
  const Property *property = find_property(key);
  return property ? property->value : NULL;
}

void options_set_property(const char *key, const char *value) {
  Property *property = find_property(key);
  if (property)
    property->value = value;
  else
    vec_push(&options.properties, (Property){key, value});
}

void options_print_arguments(Buffer *out) {
  vec_each (argument, &options.vm_arguments)
    buffer_printf(out, "%s%s", argument == options.vm_arguments.items ? "" : " ", *argument);
}
