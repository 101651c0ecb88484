#include "vm/jdk/reflect/members.h"

#include "vm/jdk/library.h"
#include "vm/jdk/reflect/attributes.h"
#include "vm/runtime/handles.h"

// The flags that JVMS 4.5 and 4.6 define.
enum { FIELD_MODIFIERS = 0x50df, METHOD_MODIFIERS = 0x1dff };

static Object *load_parameter_types(Thread *t, Loader *loader, const char *descriptor) {
  HANDLE_SCOPE(t);
  Handle first = t->handles_top;
  for (const char *p = descriptor + 1; *p != ')'; p = descriptor_next(p)) {
    Handle mirror = handle_new(t, NULL);
    HANDLE_SCOPE(t);
    *mirror = library_mirror(class_load_descriptor(t, loader, p));
    if (!*mirror) return NULL;
  }
  return library_array_of_handles(t, known.Class, first);
}

static Class *load_return_type(Thread *t, Loader *loader, const char *descriptor) {
  const char *p = descriptor + 1;
  while (*p != ')') p = descriptor_next(p);
  return class_load_descriptor(t, loader, p + 1);
}

static Object *exception_types(Thread *t, const Method *method) {
  Cursor cursor = attribute_cursor(attribute_find(method->pool, method->attributes, "Exceptions"));
  uint16_t count = cursor_u16(&cursor);
  Handle types = library_new_array(t, known.Class, count);
  for (uint16_t i = 0; types && i < count; i++)
    if (!PUT_ELEMENT(t, types, i, library_mirror(resolve_class(t, method->pool, cursor_u16(&cursor)))))
      return NULL;
  return handle_get(types);
}

static Object *method_bytes(Thread *t, const Method *method, const char *attribute) {
  return attribute_bytes(t, method->pool, method->attributes, attribute);
}

// The fields that Method and Constructor both declare.
static bool fill_executable(Thread *t, Handle object, const Method *method) {
  const Class *holder = method->holder;
  SET_REF(*object, clazz, class_mirror(holder));
  SET_INT(*object, slot, (int32_t)(method - holder->methods));
  SET_INT(*object, modifiers, method->access & METHOD_MODIFIERS);
  return PUT_REF(t, object, parameterTypes,
                 load_parameter_types(t, holder->loader, method->descriptor->text)) &&
         PUT_REF(t, object, exceptionTypes, exception_types(t, method)) &&
         PUT_REF(t, object, signature, attribute_signature(t, method->pool, method->attributes)) &&
         PUT_REF(t, object, annotations, method_bytes(t, method, ANNOTATIONS)) &&
         PUT_REF(t, object, parameterAnnotations,
                 method_bytes(t, method, "RuntimeVisibleParameterAnnotations"));
}

static bool fill_method(Thread *t, Handle object, const Method *method) {
  Loader *loader = method->holder->loader;
  return PUT_REF(t, object, name, library_string(t, method->name)) &&
         PUT_REF(t, object, returnType,
                 library_mirror(load_return_type(t, loader, method->descriptor->text))) &&
         PUT_REF(t, object, annotationDefault, method_bytes(t, method, "AnnotationDefault"));
}

Object *reflect_method_new(Thread *t, Method *method) {
  HANDLE_SCOPE(t);
  bool constructs = method->name->text[0] == '<';
  Handle object = library_new(t, constructs ? BOOT_CLASS(t, "java/lang/reflect/Constructor")
                                            : BOOT_CLASS(t, "java/lang/reflect/Method"));
  bool filled =
      object && fill_executable(t, object, method) && (constructs || fill_method(t, object, method));
  return filled ? *object : NULL;
}

Object *reflect_field_new(Thread *t, Field *field) {
  HANDLE_SCOPE(t);
  const Class *holder = field->holder;
  Handle object = library_new(t, BOOT_CLASS(t, "java/lang/reflect/Field"));
  if (!object) return NULL;
  SET_REF(*object, clazz, class_mirror(holder));
  SET_INT(*object, slot, (int32_t)(field - holder->fields));
  SET_INT(*object, modifiers, field->access & FIELD_MODIFIERS);
  SET_BOOLEAN(*object, trustedFinal, field_is_trusted_final(field));
  bool filled =
      PUT_REF(t, object, name, library_string(t, field->name)) &&
      PUT_REF(t, object, type,
              library_mirror(class_load_descriptor(t, holder->loader, field->descriptor->text))) &&
      PUT_REF(t, object, signature, attribute_signature(t, holder->pool, field->attributes)) &&
      PUT_REF(t, object, annotations, attribute_bytes(t, holder->pool, field->attributes, ANNOTATIONS));
  return filled ? *object : NULL;
}

// The branches are alike so that each kind has its own remembered offsets.
Method *reflect_to_method(const Object *executable) {
  if (object_class(executable)->name == SYM("java/lang/reflect/Method"))
    return &class_of_mirror(GET_REF(executable, clazz))->methods[GET_INT(executable, slot)];
  return &class_of_mirror(GET_REF(executable, clazz))->methods[GET_INT(executable, slot)];
}

Field *reflect_to_field(const Object *field) {
  return &class_of_mirror(GET_REF(field, clazz))->fields[GET_INT(field, slot)];
}
