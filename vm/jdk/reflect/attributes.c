// Annotations and generic signatures.
#include "vm/jdk/reflect/attributes.h"

#include "vm/heap/heap.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/library.h"
#include "vm/jdk/reflect/members.h"

Object *attribute_bytes(Thread *t, const ConstantPool *pool, Attribute table, const char *name) {
  Attribute found = table.data ? attribute_find(pool, table, name) : table;
  if (!found.data) return NULL;
  Object *bytes = heap_allocate_array(t, class_of_primitive_array(TYPE_BYTE), (int32_t)found.size_bytes);
  if (bytes) memcpy(array_data(bytes), found.data, found.size_bytes);
  return bytes;
}

Object *attribute_signature(Thread *t, const ConstantPool *pool, Attribute table) {
  Attribute found = table.data ? attribute_find(pool, table, "Signature") : table;
  return found.data && found.size_bytes == 2 ? library_string(t, pool_utf8(pool, load_be16(found.data)))
                                             : NULL;
}

JVM_EXPORT jstring JVM_GetClassSignature(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  return local_ref(t, attribute_signature(t, cls->pool, cls->attributes));
}

JVM_EXPORT jbyteArray JVM_GetClassAnnotations(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  return local_ref(t, attribute_bytes(t, cls->pool, cls->attributes, ANNOTATIONS));
}

JVM_EXPORT jbyteArray JVM_GetClassTypeAnnotations(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  return local_ref(t, attribute_bytes(t, cls->pool, cls->attributes, TYPE_ANNOTATIONS));
}

JVM_EXPORT jbyteArray JVM_GetMethodTypeAnnotations(JNIEnv *env, jobject executable) {
  ENTER_VM(env);
  const Method *method = reflect_to_method(object_of(executable));
  return local_ref(t, attribute_bytes(t, method->pool, method->attributes, TYPE_ANNOTATIONS));
}

JVM_EXPORT jbyteArray JVM_GetFieldTypeAnnotations(JNIEnv *env, jobject reflected) {
  ENTER_VM(env);
  const Field *field = reflect_to_field(object_of(reflected));
  return local_ref(t, attribute_bytes(t, field->holder->pool, field->attributes, TYPE_ANNOTATIONS));
}
