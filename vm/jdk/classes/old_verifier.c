// The JDK's libverify checks class files that have no stack maps. It reads a class through these functions,
// and numbers its methods and fields as Class does.
#include "vm/classes/linkage_error.h"
#include "vm/classes/pool.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/jni/libraries.h"
#include "vm/runtime/upcalls.h"

enum { VERIFY_FAILED, VERIFY_PASSED, VERIFY_OUT_OF_MEMORY, VERIFY_BAD_FORMAT };

typedef struct HandlerEntry {
  jint start_pc, end_pc, handler_pc, catch_type;
} HandlerEntry;

bool class_verify_by_inference(Thread *t, Class *cls) {
  HANDLE_SCOPE(t);
  jclass mirror = local_class(t, cls);
  char message[1024] = "";
  jboolean verdict;
  {
    NATIVE_SCOPE(t);
    jboolean (*verify)(JNIEnv *, jclass, char *, jint, jint) =
        jdk_library_symbol("verify", "VerifyClassForMajorVersion");
    verdict = verify(env_of_thread(t), mirror, message, sizeof message, cls->major_version);
  }
  if (t->exception || verdict == VERIFY_PASSED) return !t->exception;
  const char *error = verdict == VERIFY_OUT_OF_MEMORY ? "OutOfMemoryError"
                      : verdict == VERIFY_BAD_FORMAT  ? "ClassFormatError"
                                                      : "VerifyError";
  return throw_linkage(t, error, "%s", message);
}

// Metadata stays where it is, so only this step needs the running state.
static const Class *class_at(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  return class_of_jclass(mirror);
}

static const Method *method_at(JNIEnv *env, jclass mirror, jint index) {
  return &class_at(env, mirror)->methods[index];
}
static const ConstantPool *pool_at(JNIEnv *env, jclass mirror) { return class_at(env, mirror)->pool; }

JVM_EXPORT void JVM_ReleaseUTF(const char *text UNUSED) {}
JVM_EXPORT const char *JVM_GetClassNameUTF(JNIEnv *env, jclass cls) { return class_at(env, cls)->name->text; }
JVM_EXPORT jint JVM_GetClassCPEntriesCount(JNIEnv *env, jclass cls) {
  return (jint)pool_count(pool_at(env, cls));
}
JVM_EXPORT jint JVM_GetClassFieldsCount(JNIEnv *env, jclass cls) {
  return (jint)class_at(env, cls)->field_count;
}
JVM_EXPORT jint JVM_GetClassMethodsCount(JNIEnv *env, jclass cls) {
  return (jint)class_at(env, cls)->method_count;
}
JVM_EXPORT jint JVM_GetFieldIxModifiers(JNIEnv *env, jclass cls, jint index) {
  return class_at(env, cls)->fields[index].access;
}

JVM_EXPORT void JVM_GetClassCPTypes(JNIEnv *env, jclass cls, unsigned char *tags) {
  const ConstantPool *pool = pool_at(env, cls);
  for (uint32_t i = 0; i < pool_count(pool); i++) tags[i] = pool_tag(pool, i);
}

JVM_EXPORT jboolean JVM_IsSameClassPackage(JNIEnv *env, jclass a, jclass b) {
  return class_same_package(class_at(env, a), class_at(env, b));
}

#define METHOD_QUERY(Type, function, answer)                      \
  JVM_EXPORT Type function(JNIEnv *env, jclass cls, jint index) { \
    const Method *method UNUSED = method_at(env, cls, index);     \
    return answer;                                                \
  }

static Attribute declared_exceptions(const Method *method) {
  return attribute_find(method->pool, method->attributes, "Exceptions");
}

METHOD_QUERY(jint, JVM_GetMethodIxModifiers, method->access)
METHOD_QUERY(jint, JVM_GetMethodIxLocalsCount, method->max_locals)
METHOD_QUERY(jint, JVM_GetMethodIxArgsSize, method->argument_slots)
METHOD_QUERY(jint, JVM_GetMethodIxMaxStack, method->max_stack)
METHOD_QUERY(jint, JVM_GetMethodIxByteCodeLength, (jint)method->code_length)
METHOD_QUERY(jint, JVM_GetMethodIxExceptionTableLength, method->handler_count)
METHOD_QUERY(jint, JVM_GetMethodIxExceptionsCount,
             declared_exceptions(method).data ? load_be16(declared_exceptions(method).data) : 0)
METHOD_QUERY(const char *, JVM_GetMethodIxNameUTF, method->name->text)
METHOD_QUERY(const char *, JVM_GetMethodIxSignatureUTF, method->descriptor->text)
METHOD_QUERY(jboolean, JVM_IsConstructorIx, method->name == SYM("<init>"))
METHOD_QUERY(jboolean, JVM_IsVMGeneratedMethodIx, JNI_FALSE)

JVM_EXPORT void JVM_GetMethodIxByteCode(JNIEnv *env, jclass cls, jint index, unsigned char *code) {
  const Method *method = method_at(env, cls, index);
  if (method->code) memcpy(code, method->code, method->code_length);
}

JVM_EXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv *env, jclass cls, jint index,
                                                unsigned short *classes) {
  Cursor in = attribute_cursor(declared_exceptions(method_at(env, cls, index)));
  for (uint32_t left = cursor_u16(&in); left; left--) *classes++ = cursor_u16(&in);
}

JVM_EXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv *env, jclass cls, jint index, jint number,
                                                   HandlerEntry *entry) {
  const ExceptionHandler *handler = &method_at(env, cls, index)->handlers[number];
  *entry = (HandlerEntry){handler->start_bci, handler->end_bci, handler->handler_bci, handler->catch_type};
}

static const Symbol *member_class_name(const ConstantPool *pool, uint32_t index) {
  return pool_class_name(pool, pool_member_class(pool, index));
}

// libverify asks for some of these before it has looked at the constant's tag, and takes NULL for a failure.
#define CONSTANT_QUERY(function, first_tag, last_tag, query)                      \
  JVM_EXPORT const char *function(JNIEnv *env, jclass cls, jint index) {          \
    const ConstantPool *pool = pool_at(env, cls);                                 \
    uint8_t tag = pool_tag(pool, index);                                          \
    return tag >= first_tag && tag <= last_tag ? query(pool, index)->text : NULL; \
  }

CONSTANT_QUERY(JVM_GetCPClassNameUTF, CONSTANT_Class, CONSTANT_Class, pool_class_name)
CONSTANT_QUERY(JVM_GetCPFieldClassNameUTF, CONSTANT_Fieldref, CONSTANT_Fieldref, member_class_name)
CONSTANT_QUERY(JVM_GetCPFieldNameUTF, CONSTANT_Fieldref, CONSTANT_Fieldref, pool_member_name)
CONSTANT_QUERY(JVM_GetCPFieldSignatureUTF, CONSTANT_Fieldref, CONSTANT_Fieldref, pool_member_descriptor)
CONSTANT_QUERY(JVM_GetCPMethodClassNameUTF, CONSTANT_Methodref, CONSTANT_InterfaceMethodref,
               member_class_name)
CONSTANT_QUERY(JVM_GetCPMethodNameUTF, CONSTANT_Methodref, CONSTANT_InterfaceMethodref, pool_member_name)
CONSTANT_QUERY(JVM_GetCPMethodSignatureUTF, CONSTANT_Methodref, CONSTANT_InterfaceMethodref,
               pool_member_descriptor)

// These two give the flags of the constant's member if `holder` itself declares it, and otherwise -1.
JVM_EXPORT jint JVM_GetCPFieldModifiers(JNIEnv *env, jclass cls, jint index, jclass holder) {
  const ConstantPool *pool = pool_at(env, cls);
  const Field *field = class_find_field(class_at(env, holder), pool_member_name(pool, index),
                                        pool_member_descriptor(pool, index));
  return field && field->holder == class_at(env, holder) ? field->access : -1;
}

JVM_EXPORT jint JVM_GetCPMethodModifiers(JNIEnv *env, jclass cls, jint index, jclass holder) {
  const ConstantPool *pool = pool_at(env, cls);
  const Method *method = class_declared_method(class_at(env, holder), pool_member_name(pool, index),
                                               pool_member_descriptor(pool, index));
  return method ? method->access : -1;
}
