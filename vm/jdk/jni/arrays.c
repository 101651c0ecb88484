// Arrays. Get<Type>ArrayElements always copies. A critical region lends the array itself, unless a debugger
// must see every write.
#include "vm/heap/heap.h"
#include "vm/jdk/jni/functions.h"
#include "vm/runtime/access.h"

#define OUT_OF_BOUNDS JAVA_LANG "ArrayIndexOutOfBoundsException"

static uint32_t shift_of(const Object *array) { return object_class(array)->element_shift; }
static size_t content_bytes(const Object *array) { return (size_t)array_length(array) << shift_of(array); }

static jsize get_length(JNIEnv *env, jarray array) {
  ENTER_VM(env);
  return array_length(object_of(array));
}

static jobjectArray new_object_array(JNIEnv *env, jsize length, jclass element, jobject initial) {
  ENTER_JNI(env);
  Class *array_class = class_array_of(t, class_of_jclass(element));
  Object *array = array_class ? heap_allocate_array(t, array_class, length) : NULL;
  if (array && object_of(initial))
    for (jsize i = 0; i < length; i++) array_set_ref(array, i, object_of(initial));
  return JNI_RESULT(array);
}

static bool check_index(Thread *t, const Object *array, jsize index) {
  return (uint32_t)index < (uint32_t)array_length(array) || throw_array_index(t, index, array_length(array));
}

static jobject get_element(JNIEnv *env, jobjectArray array, jsize index) {
  ENTER_JNI(env);
  return check_index(t, object_of(array), index) ? JNI_RESULT(array_ref(object_of(array), index)) : NULL;
}

static void set_element(JNIEnv *env, jobjectArray array, jsize index, jobject element) {
  ENTER_JNI(env);
  if (!check_index(t, object_of(array), index)) return;
  Object *value = object_of(element);
  Class *component = object_class(object_of(array))->component;
  if (!value || object_is_a(value, component)) {
    array_set_ref(object_of(array), index, value);
    return;
  }
  throw_new(t, JAVA_LANG "ArrayStoreException", "type mismatch: can not store %s to %s[%d]",
            class_java_name(object_class(value))->text, class_java_name(component)->text, index);
}

static jarray new_primitive_array(JNIEnv *env, BasicType type, jsize length) {
  ENTER_JNI(env);
  return JNI_RESULT(heap_allocate_array(t, class_of_primitive_array(type), length));
}

static void *copy_elements(const Object *array, jboolean *is_copy) {
  void *copy = malloc(MAX(content_bytes(array), 1));
  if (copy) memcpy(copy, array_data(array), content_bytes(array));
  if (is_copy) *is_copy = true;
  return copy;
}

static void *get_elements(JNIEnv *env, jarray array, jboolean *is_copy) {
  ENTER_VM(env);
  return copy_elements(object_of(array), is_copy);
}

static void release_elements(JNIEnv *env, jarray reference, void *elements, jint mode) {
  ENTER_VM(env);
  Object *array = object_of(reference);
  if (mode != JNI_ABORT)
    access_write_bytes(array, array_offset(shift_of(array), 0), elements, content_bytes(array));
  if (mode != JNI_COMMIT) free(elements);
}

static void *get_critical(JNIEnv *env, jarray array, jboolean *is_copy) {
  ENTER_VM(env);
  if (UNLIKELY(hooks.heap_write)) return copy_elements(object_of(array), is_copy);
  heap_enter_critical(t);
  if (is_copy) *is_copy = false;
  return array_data(object_of(array));
}

static void release_critical(JNIEnv *env, jarray array, void *elements, jint mode) {
  ENTER_VM(env);
  // As on HotSpot, any mode ends the region; libraries pass JNI_COMMIT and never call again.
  if (elements == array_data(object_of(array)))
    heap_leave_critical(t);
  else
    release_elements(env, array, elements, mode == JNI_ABORT ? JNI_ABORT : 0);
}

static bool check_region(Thread *t, const Object *array, jsize start, jsize length) {
  if (length < 0) return throw_new(t, OUT_OF_BOUNDS, "Length %d is negative", length);
  if (start >= 0 && start <= array_length(array) - length) return true;
  return throw_new(t, OUT_OF_BOUNDS, "Array region %d..%lld out of bounds for length %d", start,
                   (long long)start + length, array_length(array));
}

static void get_region(JNIEnv *env, jarray reference, jsize start, jsize length, void *out) {
  ENTER_JNI(env);
  Object *array = object_of(reference);
  if (!check_region(t, array, start, length) || !length) return;
  memcpy(out, object_at(array, array_offset(shift_of(array), start)), (size_t)length << shift_of(array));
}

static void set_region(JNIEnv *env, jarray reference, jsize start, jsize length, const void *elements) {
  ENTER_JNI(env);
  Object *array = object_of(reference);
  if (!check_region(t, array, start, length) || !length) return;
  access_write_bytes(array, array_offset(shift_of(array), start), elements,
                     (size_t)length << shift_of(array));
}

#define X(Name, Type, type, member)                             \
  static jarray new_##Type##_array(JNIEnv *env, jsize length) { \
    return new_primitive_array(env, type, length);              \
  }
JNI_PRIMITIVES(X)
#undef X

// These differ only in the type that a pointer has.
#define ADD_PRIMITIVE_ARRAY(Name, Type, ...)                      \
  table->New##Name##Array = new_##Type##_array;                   \
  table->Get##Name##ArrayElements = (void *)get_elements;         \
  table->Release##Name##ArrayElements = (void *)release_elements; \
  table->Get##Name##ArrayRegion = (void *)get_region;             \
  table->Set##Name##ArrayRegion = (void *)set_region;

void jni_add_arrays(JniFunctions *table) {
  table->GetArrayLength = get_length;
  table->NewObjectArray = new_object_array;
  table->GetObjectArrayElement = get_element;
  table->SetObjectArrayElement = set_element;
  table->GetPrimitiveArrayCritical = get_critical;
  table->ReleasePrimitiveArrayCritical = release_critical;
  JNI_PRIMITIVES(ADD_PRIMITIVE_ARRAY)
}
