// The lists that reflection makes of a class's members, a record's components and a method's parameters.
#include "vm/jdk/entry.h"
#include "vm/jdk/library.h"
#include "vm/jdk/reflect/attributes.h"
#include "vm/jdk/reflect/members.h"

static bool is_listed(uint16_t access, bool public_only) { return !public_only || (access & ACC_PUBLIC); }

JVM_EXPORT jobjectArray JVM_GetClassDeclaredFields(JNIEnv *env, jclass mirror, jboolean public_only) {
  ENTER_VM_SCOPED(env);
  Class *cls = class_of_jclass(mirror), *element = BOOT_CLASS(t, "java/lang/reflect/Field");
  if (!element || !class_link(t, cls)) return NULL;
  Handle first = t->handles_top;
  each_field (field, cls) {
    if ((field->flags & FIELD_INJECTED) || !is_listed(field->access, public_only)) continue;
    if (!*handle_new(t, reflect_field_new(t, field))) return NULL;
  }
  RETURN_REF(library_array_of_handles(t, element, first));
}

static Object *declared_methods(Thread *t, Class *cls, Class *element, bool constructors, bool public_only) {
  HANDLE_SCOPE(t);
  if (!element || !class_link(t, cls)) return NULL;
  Handle first = t->handles_top;
  each_method (method, cls) {
    bool wanted = constructors ? method->name == SYM("<init>") : method->name->text[0] != '<';
    if (!wanted || !is_listed(method->access, public_only)) continue;
    if (!*handle_new(t, reflect_method_new(t, method))) return NULL;
  }
  return library_array_of_handles(t, element, first);
}

JVM_EXPORT jobjectArray JVM_GetClassDeclaredMethods(JNIEnv *env, jclass mirror, jboolean public_only) {
  ENTER_VM(env);
  Class *element = BOOT_CLASS(t, "java/lang/reflect/Method");
  return local_ref(t, declared_methods(t, class_of_jclass(mirror), element, false, public_only));
}

JVM_EXPORT jobjectArray JVM_GetClassDeclaredConstructors(JNIEnv *env, jclass mirror, jboolean public_only) {
  ENTER_VM(env);
  Class *element = BOOT_CLASS(t, "java/lang/reflect/Constructor");
  return local_ref(t, declared_methods(t, class_of_jclass(mirror), element, true, public_only));
}

static Object *component_accessor(Thread *t, const Class *cls, const Symbol *name, const Symbol *type) {
  char *descriptor = xasprintf("()%s", type->text);
  Method *method = class_find_method(cls, name, symbol_of(descriptor));
  free(descriptor);
  return method ? reflect_method_new(t, method) : NULL;
}

// Reads one record_component_info (JVMS 4.7.30).
static Object *record_component(Thread *t, Class *element, const Class *cls, Cursor *cursor) {
  HANDLE_SCOPE(t);
  const Symbol *name = pool_utf8(cls->pool, cursor_u16(cursor));
  const Symbol *type = pool_utf8(cls->pool, cursor_u16(cursor));
  Attribute table = attributes_read(cursor);
  Handle object = library_new(t, element);
  bool filled = object && PUT_REF(t, object, clazz, class_mirror(cls)) &&
                PUT_REF(t, object, name, library_string(t, name)) &&
                PUT_REF(t, object, type, library_mirror(class_load_descriptor(t, cls->loader, type->text))) &&
                PUT_REF(t, object, accessor, component_accessor(t, cls, name, type)) &&
                PUT_REF(t, object, signature, attribute_signature(t, cls->pool, table)) &&
                PUT_REF(t, object, annotations, attribute_bytes(t, cls->pool, table, ANNOTATIONS)) &&
                PUT_REF(t, object, typeAnnotations, attribute_bytes(t, cls->pool, table, TYPE_ANNOTATIONS));
  return filled ? *object : NULL;
}

JVM_EXPORT jobjectArray JVM_GetRecordComponents(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  if (!(cls->flags & CLASS_RECORD)) return NULL;
  Cursor cursor = attribute_cursor(class_attribute(cls, "Record"));
  uint16_t count = cursor_u16(&cursor);
  Class *element = BOOT_CLASS(t, "java/lang/reflect/RecordComponent");
  Handle components = library_new_array(t, element, count);
  for (uint16_t i = 0; components && i < count; i++)
    if (!PUT_ELEMENT(t, components, i, record_component(t, element, cls, &cursor))) return NULL;
  return (jobjectArray)components;
}

// The parser leaves the names in MethodParameters unchecked, as JVMS 4.8 allows.
static Object *parameter_name(Thread *t, const ConstantPool *pool, uint16_t index) {
  if (!index) return NULL;
  return constant_is_tagged(t, pool, index, CONSTANT_Utf8) ? library_string(t, pool_utf8(pool, index)) : NULL;
}

JVM_EXPORT jobjectArray JVM_GetMethodParameters(JNIEnv *env, jobject executable) {
  ENTER_VM(env);
  const Method *method = reflect_to_method(object_of(executable));
  Attribute attribute = attribute_find(method->pool, method->attributes, "MethodParameters");
  if (!attribute.data) return NULL;
  Cursor cursor = attribute_cursor(attribute);
  uint8_t count = cursor_u8(&cursor);
  Class *element = BOOT_CLASS(t, "java/lang/reflect/Parameter");
  Handle parameters = library_new_array(t, element, count);
  for (uint8_t i = 0; parameters && i < count; i++) {
    Handle parameter = library_new(t, element);
    if (!parameter || !PUT_REF(t, parameter, name, parameter_name(t, method->pool, cursor_u16(&cursor))))
      return NULL;
    SET_INT(*parameter, modifiers, cursor_u16(&cursor));
    SET_INT(*parameter, index, i);
    SET_REF(*parameter, executable, object_of(executable));
    array_set_ref(*parameters, i, *parameter);
  }
  return (jobjectArray)parameters;
}
