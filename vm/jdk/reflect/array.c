// java.lang.reflect.Array.
#include "vm/heap/heap.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/reflect/convert.h"
#include "vm/runtime/access.h"
#include "vm/runtime/exceptions.h"

enum { MAX_DIMENSIONS = 255 };

static bool check_array(Thread *t, const Object *array) {
  if (!array) return throw_null_pointer(t);
  return class_is_array(object_class(array)) || throw_illegal_argument(t, "Argument is not an array");
}

static bool check_primitive_array(Thread *t, const Object *array) {
  if (!check_array(t, array)) return false;
  return object_class(array)->shape == SHAPE_PRIMITIVE_ARRAY ||
         throw_illegal_argument(t, "Argument is not an array of primitive type");
}

static bool check_index(Thread *t, const Object *array, int32_t index) {
  return (uint32_t)index < (uint32_t)array_length(array) ||
         throw_new(t, JAVA_LANG "ArrayIndexOutOfBoundsException", NULL);
}

static BasicType element_type(const Object *array) { return object_class(array)->element_type; }

static Value load_element(const Object *array, int32_t index) {
  return access_load(array, array_offset(object_class(array)->element_shift, index), element_type(array));
}

static void store_element(Object *array, int32_t index, Value value) {
  access_store(array, array_offset(object_class(array)->element_shift, index), element_type(array), value);
}

static int32_t length_of(Thread *t, const Object *array) {
  return check_array(t, array) ? array_length(array) : 0;
}

static Object *get_element(Thread *t, const Object *array, int32_t index) {
  if (!check_array(t, array) || !check_index(t, array, index)) return NULL;
  return value_box(t, element_type(array), load_element(array, index));
}

static bool set_element(Thread *t, Object *array, int32_t index, Object *element) {
  if (!check_array(t, array)) return false;
  bool primitive = element_type(array) != TYPE_REF;
  if (primitive && !element) return throw_illegal_argument(t, NULL);
  if (!check_index(t, array, index)) return false;
  Value value = ref_value(element);
  if (primitive && !value_unbox(t, element, element_type(array), &value)) return false;
  if (!primitive && element && !object_is_a(element, object_class(array)->component))
    return throw_illegal_argument(t, "array element type mismatch");
  store_element(array, index, value);
  return true;
}

// The class with so many more dimensions than `component`.
static Class *nested_array_class(Thread *t, Class *component, int32_t dimensions) {
  size_t total = strspn(component->name->text, "[") + dimensions;
  if (total > MAX_DIMENSIONS || component == class_of_primitive(TYPE_VOID)) {
    throw_illegal_argument(t, NULL);
    return NULL;
  }
  while (component && dimensions-- > 0) component = class_array_of(t, component);
  return component;
}

static bool check_length(Thread *t, int32_t length) {
  return length >= 0 || throw_new(t, JAVA_LANG "NegativeArraySizeException", "%d", length);
}

static Object *new_array(Thread *t, const Object *component, int32_t length) {
  if (!(component ? check_length(t, length) : throw_null_pointer(t))) return NULL;
  Class *cls = class_of_mirror(component);
  Class *array_class = cls->array_class ? cls->array_class : nested_array_class(t, cls, 1);
  return array_class ? heap_allocate_array(t, array_class, length) : NULL;
}

static Value get_length(Thread *t, Value *args) { return int_value(length_of(t, args[0].ref)); }
static Value get(Thread *t, Value *args) { return ref_value(get_element(t, args[0].ref, args[1].i)); }
static Value set(Thread *t, Value *args) {
  return int_value(set_element(t, args[0].ref, args[1].i, args[2].ref));
}
static Value create(Thread *t, Value *args) { return ref_value(new_array(t, args[0].ref, args[1].i)); }

BUILTINS(array, "java/lang/reflect/Array", {"getLength", NULL, get_length}, {"get", NULL, get},
         {"set", NULL, set}, {"newArray", NULL, create});

JVM_EXPORT jint JVM_GetArrayLength(JNIEnv *env, jobject array) {
  ENTER_VM(env);
  return length_of(t, object_of(array));
}

JVM_EXPORT jobject JVM_GetArrayElement(JNIEnv *env, jobject array, jint index) {
  ENTER_VM(env);
  return local_ref(t, get_element(t, object_of(array), index));
}

JVM_EXPORT void JVM_SetArrayElement(JNIEnv *env, jobject array, jint index, jobject element) {
  ENTER_VM(env);
  set_element(t, object_of(array), index, object_of(element));
}

JVM_EXPORT jobject JVM_NewArray(JNIEnv *env, jclass component, jint length) {
  ENTER_VM(env);
  return local_ref(t, new_array(t, object_of(component), length));
}

// In these two, a type is given by the code that newarray has for it.
JVM_EXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv *env, jobject reference, jint index, jint type_code) {
  ENTER_VM(env);
  const Object *array = object_of(reference);
  if (!check_primitive_array(t, array) || !check_index(t, array, index)) return (jvalue){0};
  Value value = load_element(array, index);
  value_widen(t, element_type(array), type_of_array_code(type_code), &value);
  return (jvalue){.j = value.j};
}

JVM_EXPORT void JVM_SetPrimitiveArrayElement(JNIEnv *env, jobject reference, jint index, jvalue element,
                                             unsigned char type_code) {
  ENTER_VM(env);
  Object *array = object_of(reference);
  BasicType type = type_of_array_code(type_code);
  Value value = access_load(NULL, (uintptr_t)&element, type);
  if (check_primitive_array(t, array) && check_index(t, array, index) &&
      value_widen(t, type, element_type(array), &value))
    store_element(array, index, value);
}

static bool read_lengths(Thread *t, const Object *array, int32_t *lengths) {
  int32_t dimensions = array_length(array);
  if (dimensions == 0 || dimensions > MAX_DIMENSIONS) return throw_illegal_argument(t, NULL);
  memcpy(lengths, array_data(array), dimensions * sizeof *lengths);
  for (int32_t i = 0; i < dimensions; i++)
    if (!check_length(t, lengths[i])) return false;
  return true;
}

JVM_EXPORT jobject JVM_NewMultiArray(JNIEnv *env, jclass component, jintArray length_array) {
  ENTER_VM(env);
  int32_t lengths[MAX_DIMENSIONS];
  if (!(component && length_array ? read_lengths(t, object_of(length_array), lengths)
                                  : throw_null_pointer(t)))
    return NULL;
  int32_t dimensions = array_length(object_of(length_array));
  Class *array_class = nested_array_class(t, class_of_jclass(component), dimensions);
  return array_class ? local_ref(t, array_new_nested(t, array_class, lengths, dimensions)) : NULL;
}
