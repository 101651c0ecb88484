// Looking up the members of a class, and the facts in its attributes.
#include "common/alloc.h"
#include "common/text.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/loader.h"
#include "vm/classes/pool.h"

#include <stdlib.h>

// Classes with no more methods than this are searched in order.
enum { MAX_UNINDEXED_METHODS = 6 };

static uint32_t method_hash(const Symbol *name, const Symbol *descriptor) {
  return (((uint32_t)(uintptr_t)name * 0x9e3779b1U) ^ (uint32_t)(uintptr_t)descriptor) * 0x85ebca6bU >> 14;
}

void class_index_methods(Class *cls) {
  if (cls->method_count <= MAX_UNINDEXED_METHODS) return;
  cls->method_index_mask = (UINT32_MAX >> __builtin_clz(cls->method_count)) * 2 + 1;
  cls->method_index = loader_alloc(cls->owner, (cls->method_index_mask + 1) * sizeof *cls->method_index);
  for (uint32_t i = 0; i < cls->method_count; i++) {
    uint32_t at = method_hash(cls->methods[i].name, cls->methods[i].descriptor);
    while (cls->method_index[at & cls->method_index_mask]) at++;
    cls->method_index[at & cls->method_index_mask] = (uint16_t)(i + 1);
  }
}

Method *class_declared_method(const Class *cls, const Symbol *name, const Symbol *descriptor) {
  if (!cls->method_index) {
    each_method (method, cls)
      if (method->name == name && method->descriptor == descriptor) return method;
    return NULL;
  }
  for (uint32_t at = method_hash(name, descriptor), number;
       (number = cls->method_index[at & cls->method_index_mask]); at++) {
    Method *method = &cls->methods[number - 1];
    if (method->name == name && method->descriptor == descriptor) return method;
  }
  return NULL;
}

Method *class_find_method(const Class *cls, const Symbol *name, const Symbol *descriptor) {
  for (const Class *holder = cls; holder; holder = holder->super) {
    Method *method = class_declared_method(holder, name, descriptor);
    bool hidden_from_interface = method && holder != cls && class_is_interface(cls) &&
                                 (method->access & (ACC_PUBLIC | ACC_STATIC)) != ACC_PUBLIC;
    if (method && !hidden_from_interface) return method;
  }
  return method_most_specific(cls, name, descriptor).method;
}

static Field *declared_field(const Class *cls, const Symbol *name, const Symbol *descriptor) {
  each_field (field, cls) {
    if (field->name == name && field->descriptor == descriptor && !(field->flags & FIELD_INJECTED))
      return field;
  }
  return NULL;
}

Field *class_find_field(const Class *cls, const Symbol *name, const Symbol *descriptor) {
  for (; cls; cls = cls->super) {
    Field *field = declared_field(cls, name, descriptor);
    // The secondaries list the superinterfaces depth first, as JVMS 5.4.3.2 searches them, and each only
    // once.
    for (uint32_t i = 0; i < cls->interface_count && !field; i++)
      for (uint32_t j = 0; j < cls->interfaces[i]->secondary_count && !field; j++)
        field = declared_field(cls->interfaces[i]->secondaries[j], name, descriptor);
    if (field) return field;
  }
  return NULL;
}

static uint32_t find_modifiers(const Class *cls) {
  if (class_is_array(cls))
    return (class_modifiers(cls->component) & (ACC_PUBLIC | ACC_PROTECTED | ACC_PRIVATE)) | ACC_FINAL |
           ACC_ABSTRACT;
  if (!cls->pool) return cls->access;
  Cursor in = attribute_cursor(attribute_find(cls->pool, cls->attributes, "InnerClasses"));
  for (uint32_t left = cursor_u16(&in); left; left--) {
    const uint8_t *entry = cursor_take(&in, 8);
    if (!entry || !load_be16(entry) || pool_class_name(cls->pool, load_be16(entry)) != cls->name) continue;
    uint32_t access = load_be16(entry + 6) & INNER_CLASS_ACCESS_FLAGS;
    return access & ACC_INTERFACE ? access | ACC_ABSTRACT : access;
  }
  return cls->access & ~(uint32_t)ACC_SUPER;
}

uint32_t class_modifiers(const Class *cls) {
  enum { FOUND = 1 << 16 };
  if (!load_relaxed(&cls->modifiers)) store_relaxed(&((Class *)cls)->modifiers, find_modifiers(cls) | FOUND);
  return load_relaxed(&cls->modifiers) & ~FOUND;
}

const Symbol *class_source_file(const Class *cls) {
  if (!cls->pool) return NULL;
  Attribute attribute = attribute_find(cls->pool, cls->attributes, "SourceFile");
  return attribute.data ? pool_utf8(cls->pool, load_be16(attribute.data)) : NULL;
}

bool class_attribute_lists(const Class *cls, const char *attribute, const Symbol *class_name) {
  Cursor in = attribute_cursor(attribute_find(cls->pool, cls->attributes, attribute));
  for (uint32_t left = cursor_u16(&in); left; left--)
    if (pool_class_name(cls->pool, cursor_u16(&in)) == class_name) return true;
  return false;
}

const Symbol *class_java_name(const Class *cls) {
  const Symbol *name = load_acquire(&cls->java_name);
  if (name) return name;
  char *text = text_replace(xstrdup(cls->name->text), '/', '.');
  if (class_element(cls)->flags & CLASS_HIDDEN) *strrchr(text, '+') = '/';
  name = symbol_of(text);
  free(text);
  store_release(&((Class *)cls)->java_name, name);
  return name;
}

bool class_same_package(const Class *a, const Class *b) { return a->package == b->package; }

bool field_is_trusted_final(const Field *field) {
  return (field->access & ACC_FINAL) &&
         (field_is_static(field) || (field->holder->flags & (CLASS_HIDDEN | CLASS_RECORD)));
}

bool method_names_local(const Method *method, uint32_t slot, uint32_t bci) {
  if (slot < method->argument_slots) return true;
  for (AttributeReader reader = attributes_open(method->code_attributes); attributes_next(&reader);) {
    if (pool_utf8(method->pool, reader.name) != SYM("LocalVariableTable")) continue;
    Cursor in = attribute_cursor(reader.contents);
    for (uint32_t left = cursor_u16(&in); left; left--) {
      uint32_t start = cursor_u16(&in), length = cursor_u16(&in);
      cursor_u32(&in); // The name and the descriptor.
      if (cursor_u16(&in) == slot && bci >= start && bci < start + length) return true;
    }
  }
  return false;
}

int32_t method_line_at(const Method *method, uint32_t bci) {
  if (method_is_native(method)) return -2;
  int32_t line = -1;
  uint32_t best_start = 0;
  for (AttributeReader reader = attributes_open(method->code_attributes); attributes_next(&reader);) {
    if (pool_utf8(method->pool, reader.name) != SYM("LineNumberTable")) continue;
    Cursor in = attribute_cursor(reader.contents);
    for (uint32_t left = cursor_u16(&in); left; left--) {
      uint16_t start = cursor_u16(&in), number = cursor_u16(&in);
      if (start == bci) return number;
      if (start > bci || start < best_start) continue;
      best_start = start;
      line = number;
    }
  }
  return line;
}
