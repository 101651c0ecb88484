#include "vm/classes/known.h"

#include "common/text.h"
#include "vm/classes/archive.h"
#include "vm/classes/define.h"
#include "vm/classes/registry.h"
#include "vm/os/fatal.h"
#include "vm/runtime/options.h"

Known known;
bool mirrors_possible;

enum {
#define X(name, path) KNOWN_##name,
  KNOWN_CLASSES(X)
#undef X
};

static const struct {
  Class **cls;
  const char *name;
} known_classes[] = {
#define X(name, path) {&known.name, path},
    KNOWN_CLASSES(X)
#undef X
};

static const struct {
  uint32_t class_index;
  uint32_t *offset;
  InjectedField field;
} known_fields[] = {
#define X(cls, name, injected) {KNOWN_##cls, &known.cls##_##name, {#name, injected}},
    KNOWN_FIELDS(X)
#undef X
};

uint32_t known_injected_fields(const Symbol *class_name, InjectedField *fields) {
  uint32_t count = 0;
  for (size_t i = 0; i < COUNT_OF(known_fields); i++) {
    if (known_fields[i].field.descriptor &&
        text_equals(known_classes[known_fields[i].class_index].name, class_name->text))
      fields[count++] = known_fields[i].field;
  }
  assert(count <= MAX_INJECTED_FIELDS);
  return count;
}

Field *optional_field(const Class *cls, const char *name) {
  const Symbol *symbol = symbol_find(name, strlen(name));
  for (; cls; cls = cls->super)
    each_field (field, cls)
      if (field->name == symbol) return field;
  return NULL;
}

Field *known_field(const Class *cls, const char *name) {
  Field *field = optional_field(cls, name);
  if (!field) cannot_continue("this JDK's %s has no field %s", cls->name->text, name);
  return field;
}

Method *known_method(const Class *cls, const char *name, const char *descriptor) {
  Method *method = class_find_method(cls, symbol_of(name), symbol_of(descriptor));
  if (!method) cannot_continue("this JDK's %s has no method %s%s", cls->name->text, name, descriptor);
  return method;
}

static void find_offsets(void) {
  for (size_t i = 0; i < COUNT_OF(known_fields); i++) {
    const Field *field =
        optional_field(*known_classes[known_fields[i].class_index].cls, known_fields[i].field.name);
    *known_fields[i].offset = field ? field->offset : 0;
  }
}

void classes_load_known(Thread *t) {
  Error error;
  if (!image_open(options.java_home, &error)) cannot_continue("%s", error.message);
  archive_map();
  loaders_init();
  boot_path_init();
  for (size_t i = 0; i < COUNT_OF(known_classes); i++) {
    *known_classes[i].cls = class_try_boot(t, symbol_of(known_classes[i].name));
    if (!*known_classes[i].cls) cannot_continue("this JDK has no class %s", known_classes[i].name);
  }
}

void classes_init(Thread *t) {
  classes_load_known(t);
  Class *early_classes = boot_loader->first_class;
  for (Class *cls = early_classes; cls; cls = cls->next_in_loader) class_lay_out_statics(cls);
  find_offsets();
  mirrors_possible = true;
  // The constant values of static fields need byte[].
  primitives_init(t);
  for (Class *cls = early_classes; cls; cls = cls->next_in_loader)
    if (!class_make_mirror(t, cls, NULL, NULL)) cannot_continue("the heap is too small to start");
  known.ObjectArray = class_array_of(t, known.Object);
}
