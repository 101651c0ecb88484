// The natives of Object and String, and the bit casts of Float and Double.
#include "vm/jdk/builtins.h"
#include "vm/jdk/entry.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/strings.h"

#include <math.h>

static Value get_class(Thread *t UNUSED, Value *args) {
  return ref_value(class_mirror(object_class(args[0].ref)));
}

// Serves System.identityHashCode too, whose argument may be null.
static Value hash_code(Thread *t UNUSED, Value *args) {
  return int_value(args[0].ref ? object_hash(args[0].ref) : 0);
}

static Value shallow_copy(Thread *t, Value *args) { return ref_value(object_clone(t, &args[0].ref)); }

static Value await(Thread *t, Value *args) {
  if (args[1].j < 0)
    throw_new(t, JAVA_LANG "IllegalArgumentException", "timeout value is negative");
  else
    monitor_wait(t, &args[0].ref, args[1].j);
  return NO_VALUE;
}

static Value notify(Thread *t, Value *args) {
  monitor_notify(t, args[0].ref, false);
  return NO_VALUE;
}

static Value notify_all(Thread *t, Value *args) {
  monitor_notify(t, args[0].ref, true);
  return NO_VALUE;
}

BUILTINS(object, "java/lang/Object", {"getClass", NULL, get_class}, {"hashCode", NULL, hash_code},
         {"clone", NULL, shallow_copy}, {"wait", NULL, await}, {"wait0", NULL, await},
         {"notify", NULL, notify}, {"notifyAll", NULL, notify_all});
BUILTINS(identity, "java/lang/System", {"identityHashCode", NULL, hash_code});

JVM_EXPORT jint JVM_IHashCode(JNIEnv *env, jobject object) {
  ENTER_VM(env);
  return hash_code(t, &(Value){.ref = object_of(object)}).i;
}

static Value intern(Thread *t UNUSED, Value *args) { return ref_value(string_intern(args[0].ref)); }

BUILTINS(string, "java/lang/String", {"intern", NULL, intern});

JVM_EXPORT jstring JVM_InternString(JNIEnv *env, jstring string) {
  ENTER_VM(env);
  return string ? local_ref(t, string_intern(object_of(string))) : NULL;
}

static Value same_bits(Thread *t UNUSED, Value *args) { return args[0]; }
static Value square_root(Thread *t UNUSED, Value *args) { return double_value(sqrt(args[0].d)); }

BUILTINS(float_bits, "java/lang/Float", {"floatToRawIntBits", NULL, same_bits},
         {"intBitsToFloat", NULL, same_bits});
BUILTINS(double_bits, "java/lang/Double", {"doubleToRawLongBits", NULL, same_bits},
         {"longBitsToDouble", NULL, same_bits});
BUILTINS(strict_math, "java/lang/StrictMath", {"sqrt", NULL, square_root});
