// Makes the records of a class from a file that is known to be well formed.
#include "vm/classes/define.h"
#include "vm/classes/pool_entries.h"
#include "vm/runtime/upcalls.h"

#include <stdio.h>
#include <stdlib.h>

// The versions that brought these attributes.
enum { RECORD_VERSION = 60, SEALED_VERSION = 61 };

static const struct {
  const char *type;
  uint16_t method_flags;
} vm_annotations[] = {
    {"Ljdk/internal/vm/annotation/ForceInline;", METHOD_FORCE_INLINE},
    {"Ljdk/internal/vm/annotation/DontInline;", METHOD_DONT_INLINE},
    {"Ljdk/internal/vm/annotation/Hidden;", METHOD_HIDDEN},
    {"Ljdk/internal/reflect/CallerSensitive;", METHOD_CALLER_SENSITIVE},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", METHOD_LAMBDA_FORM},
    {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", METHOD_SCOPED},
};

static void note_method_annotation(Utf8 type, void *method) {
#pragma GCC unroll 8
  for (size_t i = 0; i < COUNT_OF(vm_annotations); i++)
    if (utf8_is(type, vm_annotations[i].type)) ((Method *)method)->flags |= vm_annotations[i].method_flags;
}

static void note_field_annotation(Utf8 type, void *field) {
  if (utf8_is(type, "Ljdk/internal/vm/annotation/Stable;")) ((Field *)field)->flags |= FIELD_STABLE;
}

static void field_init(Field *field, Class *holder, const Symbol *name, const Symbol *descriptor) {
  field->holder = holder;
  field->name = name;
  field->descriptor = descriptor;
  field->type = type_of_descriptor(descriptor->text);
}

static void inject_field(Class *cls, const InjectedField *injected) {
  const Symbol *name = symbol_of(injected->name);
  each_field (field, cls)
    if (field->name == name) return;
  Field *field = &cls->fields[cls->field_count++];
  field_init(field, cls, name, symbol_of(injected->descriptor));
  field->access = ACC_PRIVATE;
  field->flags = FIELD_INJECTED;
}

static void parse_fields(Class *cls, const ClassFile *file, bool privileged) {
  InjectedField injected[MAX_INJECTED_FIELDS];
  uint32_t injected_count = mirrors_possible ? 0 : known_injected_fields(cls->name, injected);
  cls->fields = loader_alloc(cls->owner, (file->field_count + injected_count) * sizeof(Field));
  cls->field_count = file->field_count;
  Cursor in = file->fields;
  each_field (field, cls) {
    MemberInfo info = member_info_read(&in);
    field_init(field, cls, pool_utf8(cls->pool, info.name), pool_utf8(cls->pool, info.descriptor));
    field->access = info.access & FIELD_ACCESS_FLAGS;
    field->attributes = info.attributes;
    if (privileged && load_be16(info.attributes.data))
      annotations_each(&file->constants,
                       attribute_find(cls->pool, info.attributes, "RuntimeVisibleAnnotations"),
                       note_field_annotation, field);
  }
  for (uint32_t i = 0; i < injected_count; i++) inject_field(cls, &injected[i]);
}

static void parse_code(Method *method, Attribute attribute) {
  Cursor in = attribute_cursor(attribute);
  CodeInfo info = code_info_read(&in);
  method->max_stack = info.max_stack;
  method->max_locals = MAX(info.max_locals, method->argument_slots);
  method->code = info.code;
  method->code_length = info.code_length;
  method->code_attributes = info.attributes;
  method->handler_count = info.handler_count;
  if (!info.handler_count) return;
  ExceptionHandler *handlers = loader_alloc(method->holder->owner, info.handler_count * sizeof *handlers);
  for (size_t i = 0; i < info.handler_count; i++) {
    const uint8_t *at = info.handlers + i * 8;
    handlers[i] = (ExceptionHandler){load_be16(at), load_be16(at + 2), load_be16(at + 4), load_be16(at + 6)};
  }
  method->handlers = handlers;
}

void method_set_descriptor(Method *method, const Symbol *descriptor) {
  uint32_t slots = !method_is_static(method);
  const char *at = descriptor->text + 1;
  for (; *at != ')'; at = descriptor_next(at)) slots += 1 + type_is_wide((BasicType)*at);
  method->descriptor = descriptor;
  method->argument_slots = method->max_locals = (uint16_t)slots;
  method->return_type = type_of_descriptor(at + 1);
}

static void parse_method(Method *method, Class *cls, MemberInfo info, bool privileged) {
  method->holder = cls;
  method->pool = cls->pool;
  method->name = pool_utf8(cls->pool, info.name);
  method->access = info.access & METHOD_ACCESS_FLAGS;
  if (method->name == SYM("<clinit>")) method->access = ACC_STATIC | (info.access & ACC_STRICT);
  method_set_descriptor(method, pool_utf8(cls->pool, info.descriptor));
  method->flags = cls->flags & CLASS_HIDDEN ? METHOD_HIDDEN : 0;
  method->vtable_index = -1;
  method->attributes = info.attributes;
  for (AttributeReader reader = attributes_open(info.attributes); attributes_next(&reader);) {
    const Symbol *name = pool_utf8(cls->pool, reader.name);
    if (name == SYM("Code")) parse_code(method, reader.contents);
    if (privileged && name == SYM("RuntimeVisibleAnnotations"))
      annotations_each(&cls->pool->constants, reader.contents, note_method_annotation, method);
  }
  method_init_entry(method);
}

static void parse_methods(Class *cls, const ClassFile *file, bool privileged) {
  cls->methods = loader_alloc(cls->owner, file->method_count * sizeof(Method));
  cls->method_count = file->method_count;
  Cursor in = file->methods;
  each_method (method, cls) parse_method(method, cls, member_info_read(&in), privileged);
  class_index_methods(cls);
}

static void parse_attributes(Class *cls) {
  for (AttributeReader reader = attributes_open(cls->attributes); attributes_next(&reader);) {
    const Symbol *name = pool_utf8(cls->pool, reader.name);
    if (name == SYM("BootstrapMethods")) cls->pool->bootstrap_methods = reader.contents;
    if (name == SYM("PermittedSubclasses") && cls->major_version >= SEALED_VERSION)
      cls->flags |= CLASS_SEALED;
    if (name == SYM("Record") && cls->major_version >= RECORD_VERSION && (cls->access & ACC_FINAL) &&
        cls->super->name == SYM("java/lang/Record"))
      cls->flags |= CLASS_RECORD;
  }
}

static ConstantPool *pool_new(Class *cls, const ClassFile *file) {
  ConstantPool *pool = loader_alloc(cls->owner, sizeof *pool + file->constants.count * sizeof *pool->slots);
  pool->holder = cls;
  pool->constants = file->constants;
  pool->this_class = file->this_class;
  pool->slots[file->this_class] = slot_of(cls);
  return pool;
}

static const Symbol *hidden_name(const Symbol *name, const Class *cls) {
  char *text = xasprintf("%s+0x%016lx", name->text, (unsigned long)cls);
  const Symbol *unique = symbol_of(text);
  free(text);
  return unique;
}

Class *class_parse(const ClassFile *file, const Symbol *name, Loader *owner, Class *super, bool hidden,
                   bool privileged) {
  size_t vtable_room =
      (super ? super->vtable_length : 0) + (file->access & ACC_INTERFACE ? 0 : file->method_count);
  Class *cls = loader_alloc(owner, sizeof *cls + vtable_room * sizeof(Method *));
  cls->name = hidden ? hidden_name(name, cls) : name;
  cls->flags = hidden ? CLASS_HIDDEN : 0;
  cls->owner = owner;
  cls->loader = owner->host;
  cls->super = super;
  cls->access = file->access & CLASS_ACCESS_FLAGS;
  if (class_is_interface(cls)) cls->access |= ACC_ABSTRACT; // Old compilers left it out.
  cls->major_version = file->major_version;
  cls->minor_version = file->minor_version;
  cls->attributes = file->attributes;
  cls->pool = pool_new(cls, file);
  parse_fields(cls, file, privileged);
  parse_methods(cls, file, privileged);
  parse_attributes(cls);
  return cls;
}
