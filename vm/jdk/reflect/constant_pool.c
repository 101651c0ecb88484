// jdk.internal.reflect.ConstantPool, through which the library parses annotations. Its constantPoolOop is the
// class's mirror.
#include "vm/jdk/entry.h"
#include "vm/jdk/library.h"
#include "vm/jdk/reflect/attributes.h"
#include "vm/jdk/reflect/convert.h"
#include "vm/jdk/reflect/members.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

// Sets of tags.
enum {
  METHODS = 1 << CONSTANT_Methodref | 1 << CONSTANT_InterfaceMethodref,
  MEMBERS = METHODS | 1 << CONSTANT_Fieldref,
  NAMED = MEMBERS | 1 << CONSTANT_InvokeDynamic,
  ANY = -1,
};

static bool check_entry(Thread *t, const ConstantPool *pool, int32_t index, int32_t tags) {
  if (index <= 0 || (uint32_t)index >= pool_count(pool))
    return throw_illegal_argument(t, "Constant pool index out of bounds");
  return (tags >> pool_tag(pool, index) & 1) ||
         throw_illegal_argument(t, "Wrong type at constant pool index");
}

bool constant_is_tagged(Thread *t, const ConstantPool *pool, int32_t index, uint8_t tag) {
  return check_entry(t, pool, index, 1 << tag);
}

bool constant_put_name_and_type(Thread *t, const ConstantPool *pool, uint32_t index, Handle array,
                                size_t position) {
  const Constants *constants = pool_constants(pool);
  return PUT_ELEMENT(t, array, position,
                     library_string(t, pool_utf8(pool, constant_first(constants, index)))) &&
         PUT_ELEMENT(t, array, position + 1,
                     library_string(t, pool_utf8(pool, constant_second(constants, index))));
}

// Begins a function that reads one entry: declares `t` and `pool`, and returns zero unless the tag is in the
// set.
#define ENTER_POOL(tags)                              \
  ENTER_VM(env);                                      \
  ConstantPool *pool = class_of_jclass(mirror)->pool; \
  if (!check_entry(t, pool, index, tags)) return 0
#define ENTRY_PARAMETERS JNIEnv *env, jobject self UNUSED, jobject mirror, jint index

JVM_EXPORT jobject JVM_GetClassConstantPool(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  if (class_is_array(cls) || class_is_primitive(cls)) return NULL;
  Handle pool = library_new(t, BOOT_CLASS(t, "jdk/internal/reflect/ConstantPool"));
  if (pool) SET_REF(*pool, constantPoolOop, object_of(mirror));
  return (jobject)pool;
}

JVM_EXPORT jint JVM_ConstantPoolGetSize(JNIEnv *env, jobject self UNUSED, jobject mirror) {
  ENTER_VM(env);
  return (jint)pool_count(class_of_jclass(mirror)->pool);
}

JVM_EXPORT jbyte JVM_ConstantPoolGetTagAt(ENTRY_PARAMETERS) {
  ENTER_POOL(ANY);
  return (jbyte)pool_tag(pool, index);
}

static Value number_at(JNIEnv *env, jobject mirror, jint index, uint8_t tag) {
  ENTER_VM(env);
  const ConstantPool *pool = class_of_jclass(mirror)->pool;
  Value value = NO_VALUE;
  if (constant_is_tagged(t, pool, index, tag)) pool_number(pool, index, &value);
  return value;
}

JVM_EXPORT jint JVM_ConstantPoolGetIntAt(ENTRY_PARAMETERS) {
  return number_at(env, mirror, index, CONSTANT_Integer).i;
}
JVM_EXPORT jlong JVM_ConstantPoolGetLongAt(ENTRY_PARAMETERS) {
  return number_at(env, mirror, index, CONSTANT_Long).j;
}
JVM_EXPORT jfloat JVM_ConstantPoolGetFloatAt(ENTRY_PARAMETERS) {
  return number_at(env, mirror, index, CONSTANT_Float).f;
}
JVM_EXPORT jdouble JVM_ConstantPoolGetDoubleAt(ENTRY_PARAMETERS) {
  return number_at(env, mirror, index, CONSTANT_Double).d;
}

JVM_EXPORT jstring JVM_ConstantPoolGetUTF8At(ENTRY_PARAMETERS) {
  ENTER_POOL(1 << CONSTANT_Utf8);
  Utf8 text = constant_utf8(pool_constants(pool), index);
  return local_ref(t, string_from_utf8(t, text.text, text.length));
}

JVM_EXPORT jstring JVM_ConstantPoolGetStringAt(ENTRY_PARAMETERS) {
  ENTER_POOL(1 << CONSTANT_String);
  Constant constant;
  return resolve_constant(t, pool, index, &constant) ? local_ref(t, handle_get(constant.handle)) : NULL;
}

JVM_EXPORT jclass JVM_ConstantPoolGetClassAt(ENTRY_PARAMETERS) {
  ENTER_POOL(1 << CONSTANT_Class);
  return local_class(t, resolve_class(t, pool, index));
}

JVM_EXPORT jclass JVM_ConstantPoolGetClassAtIfLoaded(ENTRY_PARAMETERS) {
  ENTER_POOL(1 << CONSTANT_Class);
  return local_class(t, peek_class(pool, index));
}

JVM_EXPORT jint JVM_ConstantPoolGetClassRefIndexAt(ENTRY_PARAMETERS) {
  ENTER_POOL(MEMBERS);
  return (jint)pool_member_class(pool, index);
}

JVM_EXPORT jint JVM_ConstantPoolGetNameAndTypeRefIndexAt(ENTRY_PARAMETERS) {
  ENTER_POOL(NAMED);
  return constant_second(pool_constants(pool), index);
}

JVM_EXPORT jobjectArray JVM_ConstantPoolGetNameAndTypeRefInfoAt(ENTRY_PARAMETERS) {
  ENTER_POOL(1 << CONSTANT_NameAndType);
  Handle info = library_new_array(t, known.String, 2);
  return info && constant_put_name_and_type(t, pool, index, info, 0) ? (jobjectArray)info : NULL;
}

JVM_EXPORT jobjectArray JVM_ConstantPoolGetMemberRefInfoAt(ENTRY_PARAMETERS) {
  ENTER_POOL(MEMBERS);
  Handle info = library_new_array(t, known.String, 3);
  bool filled =
      info &&
      PUT_ELEMENT(t, info, 0, library_string(t, pool_class_name(pool, pool_member_class(pool, index)))) &&
      constant_put_name_and_type(t, pool, constant_second(pool_constants(pool), index), info, 1);
  return filled ? (jobjectArray)info : NULL;
}

static jobject member_at(JNIEnv *env, jobject mirror, jint index, int32_t tags, bool load) {
  ENTER_POOL(tags);
  uint32_t holder_index = pool_member_class(pool, index);
  Class *holder = load ? resolve_class(t, pool, holder_index) : peek_class(pool, holder_index);
  if (!holder) return NULL;
  const Symbol *name = pool_member_name(pool, index), *descriptor = pool_member_descriptor(pool, index);
  Method *method = tags == METHODS ? class_find_method(holder, name, descriptor) : NULL;
  Field *field = tags == METHODS ? NULL : class_find_field(holder, name, descriptor);
  if (method || field)
    return local_ref(t, method ? reflect_method_new(t, method) : reflect_field_new(t, field));
  throw_new(t, JAVA_LANG "RuntimeException", "Unable to look up %s in target class",
            tags == METHODS ? "method" : "field");
  return NULL;
}

JVM_EXPORT jobject JVM_ConstantPoolGetMethodAt(ENTRY_PARAMETERS) {
  return member_at(env, mirror, index, METHODS, true);
}
JVM_EXPORT jobject JVM_ConstantPoolGetMethodAtIfLoaded(ENTRY_PARAMETERS) {
  return member_at(env, mirror, index, METHODS, false);
}
JVM_EXPORT jobject JVM_ConstantPoolGetFieldAt(ENTRY_PARAMETERS) {
  return member_at(env, mirror, index, 1 << CONSTANT_Fieldref, true);
}
JVM_EXPORT jobject JVM_ConstantPoolGetFieldAtIfLoaded(ENTRY_PARAMETERS) {
  return member_at(env, mirror, index, 1 << CONSTANT_Fieldref, false);
}
