// Who is calling: the stack walks behind caller-sensitive methods, the security manager and deserialisation.
#include "vm/jdk/builtins.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/lang/class.h"
#include "vm/jdk/library.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/frames.h"

// Frame 0 is getCallerClass, and frame 1 the method that wants to know.
static Value get_caller_class(Thread *t, Value *args UNUSED) {
  int depth = 0;
  each_frame (frame, t) {
    if (depth >= 2 && !method_only_forwards(frame.method))
      return ref_value(class_mirror(frame.method->holder));
    if (depth == 1 && !(frame.method->flags & METHOD_CALLER_SENSITIVE)) {
      throw_new(t, JAVA_LANG "InternalError", "CallerSensitive annotation expected at frame 1");
      break;
    }
    depth++;
  }
  return NO_VALUE;
}

BUILTINS(reflection, "jdk/internal/reflect/Reflection", {"getCallerClass", NULL, get_caller_class});

JVM_EXPORT jclass JVM_GetCallerClass(JNIEnv *env) {
  ENTER_VM(env);
  return local_ref(t, get_caller_class(t, NULL).ref);
}

JVM_EXPORT jobjectArray JVM_GetClassContext(JNIEnv *env) {
  ENTER_VM(env);
  size_t count = 0;
  each_frame (frame, t) count += !method_is_native(frame.method) && !method_only_forwards(frame.method);
  Handle classes = library_new_array(t, known.Class, count);
  if (!classes) return NULL;
  count = 0;
  each_frame (frame, t) {
    if (!method_is_native(frame.method) && !method_only_forwards(frame.method))
      array_set_ref(*classes, count++, class_mirror(frame.method->holder));
  }
  return (jobjectArray)classes;
}

JVM_EXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv *env) {
  ENTER_VM(env);
  each_frame (frame, t) {
    const Class *cls = frame.method->holder;
    Object *loader = loader_object(cls->loader);
    if (!loader || class_is_method_accessor(cls) ||
        extends_boot_class(cls, SYM("jdk/internal/reflect/ConstructorAccessorImpl")) ||
        is_boot_class(object_class(loader), SYM("jdk/internal/loader/ClassLoaders$PlatformClassLoader")))
      continue;
    return local_ref(t, loader);
  }
  return NULL;
}

// Every doPrivileged goes through executePrivileged(action, context, caller), which keeps its arguments
// alive.
static bool is_privileged_frame(const Method *method) {
  return method->name == SYM("executePrivileged") &&
         is_boot_class(method->holder, SYM("java/security/AccessController"));
}

// Pushes a handle to each protection domain down to the newest doPrivileged, leaving out repeats. Returns
// whether there is such a call, and stores the context that it was given.
static bool push_domains(Thread *t, Handle privileged_context) {
  const Object *previous = NULL;
  each_frame (frame, t) {
    const Class *cls = frame.method->holder;
    bool privileged = is_privileged_frame(frame.method);
    Value local;
    if (privileged && frame_read_local(&frame, 1, TYPE_REF, &local)) *privileged_context = local.ref;
    if (privileged && frame_read_local(&frame, 2, TYPE_REF, &local) && local.ref)
      cls = class_of_mirror(local.ref);
    Object *domain = class_protection_domain(cls);
    if (domain && domain != previous) previous = *handle_new(t, domain);
    if (privileged) return true;
  }
  return false;
}

JVM_EXPORT jobject JVM_GetStackAccessControlContext(JNIEnv *env, jclass cls UNUSED) {
  ENTER_VM_SCOPED(env);
  Handle privileged_context = handle_new(t, NULL), domains = handle_new(t, NULL), first = t->handles_top;
  bool privileged = push_domains(t, privileged_context), only_system_code = t->handles_top == first;
  if (only_system_code && privileged && !*privileged_context) return NULL;
  if (!only_system_code) { // The first call comes before ProtectionDomain can be initialised.
    Class *domain_class = BOOT_CLASS(t, "java/security/ProtectionDomain");
    if (!domain_class || !(*domains = library_array_of_handles(t, domain_class, first))) return NULL;
  }

  Handle context = library_new(t, BOOT_CLASS(t, "java/security/AccessControlContext"));
  if (!context) return NULL;
  SET_REF(*context, context, *domains);
  SET_REF(*context, privilegedContext, *privileged_context);
  SET_BOOLEAN(*context, isPrivileged, privileged);
  SET_BOOLEAN(*context, isAuthorized, true);
  RETURN_REF(*context);
}

JVM_EXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv *env, jclass cls UNUSED) {
  ENTER_VM(env);
  return local_ref(t, field_get(known_field(known.Thread, "inheritedAccessControlContext"), t->object).ref);
}

BUILTINS(access_controller, "java/security/AccessController",
         {"ensureMaterializedForStackWalk", NULL, builtin_nothing});
