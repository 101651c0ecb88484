// How classes relate to one another: inner and enclosing classes, nests, and permitted subclasses.
#include "vm/jdk/entry.h"
#include "vm/jdk/library.h"
#include "vm/jdk/reflect/attributes.h"
#include "vm/runtime/exceptions.h"

// An entry of the InnerClasses attribute (JVMS 4.7.6). Each is a constant; the last two may be 0.
typedef struct InnerClass {
  uint16_t inner, outer, simple_name;
} InnerClass;

static Cursor inner_classes(const Class *cls) {
  Cursor cursor = attribute_cursor(class_attribute(cls, "InnerClasses"));
  cursor_u16(&cursor);
  return cursor;
}

static bool next_inner_class(Cursor *cursor, InnerClass *entry) {
  entry->inner = cursor_u16(cursor);
  entry->outer = cursor_u16(cursor);
  entry->simple_name = cursor_u16(cursor);
  cursor_u16(cursor);
  return !cursor->overrun;
}

// Whether a class constant, or 0, stands for this class. Loads nothing that has another name.
static bool constant_names(Thread *t, ConstantPool *pool, uint16_t index, const Class *cls) {
  if (!index || t->exception) return false;
  if (pool_class_name(pool, index) == cls->name) return resolve_class(t, pool, index) == cls;
  return (cls->flags & CLASS_HIDDEN) && peek_class(pool, index) == cls;
}

// Finds the entry in which a class describes itself.
static bool own_entry(Thread *t, const Class *cls, InnerClass *entry) {
  for (Cursor cursor = inner_classes(cls); next_inner_class(&cursor, entry);)
    if (constant_names(t, cls->pool, entry->inner, cls)) return true;
  return false;
}

// The outer class must list the inner one too, or any class could claim to be another's member.
static bool check_listed(Thread *t, const Class *outer, const Class *inner, bool as_member) {
  InnerClass entry;
  for (Cursor cursor = inner_classes(outer); next_inner_class(&cursor, &entry);) {
    bool placed = as_member ? constant_names(t, outer->pool, entry.outer, outer) : !entry.outer;
    if (placed && constant_names(t, outer->pool, entry.inner, inner)) return true;
  }
  if (t->exception) return false;
  return throw_new(t, JAVA_LANG "IncompatibleClassChangeError",
                   "%s and %s disagree on InnerClasses attribute", class_java_name(outer)->text,
                   class_java_name(inner)->text);
}

JVM_EXPORT jclass JVM_GetDeclaringClass(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  InnerClass entry;
  if (!own_entry(t, cls, &entry)) return NULL;
  Cursor enclosing = attribute_cursor(class_attribute(cls, "EnclosingMethod"));
  uint16_t index = entry.outer ? entry.outer : cursor_u16(&enclosing);
  Class *outer = index ? resolve_class(t, cls->pool, index) : NULL;
  if (!outer || !check_listed(t, outer, cls, entry.outer != 0)) return NULL;
  return entry.outer ? local_class(t, outer) : NULL;
}

JVM_EXPORT jstring JVM_GetSimpleBinaryName(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  InnerClass entry;
  if (!own_entry(t, cls, &entry) || !entry.simple_name) return NULL;
  return local_ref(t, library_string(t, pool_utf8(cls->pool, entry.simple_name)));
}

JVM_EXPORT jobjectArray JVM_GetDeclaredClasses(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  Handle first = t->handles_top;
  InnerClass entry;
  for (Cursor cursor = inner_classes(cls); next_inner_class(&cursor, &entry);) {
    if (!entry.inner || !constant_names(t, cls->pool, entry.outer, cls)) continue;
    Class *inner = resolve_class(t, cls->pool, entry.inner);
    if (inner) handle_new(t, class_mirror(inner));
  }
  return t->exception ? NULL : local_ref(t, library_array_of_handles(t, known.Class, first));
}

// Returns the enclosing class, and the method's name and descriptor unless the class is in an initialiser.
JVM_EXPORT jobjectArray JVM_GetEnclosingMethodInfo(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  Cursor cursor = attribute_cursor(class_attribute(cls, "EnclosingMethod"));
  uint16_t enclosing = cursor_u16(&cursor), method = cursor_u16(&cursor);
  Handle info = enclosing ? library_new_array(t, known.Object, 3) : NULL;
  if (!info || !PUT_ELEMENT(t, info, 0, library_mirror(resolve_class(t, cls->pool, enclosing)))) return NULL;
  return !method || constant_put_name_and_type(t, cls->pool, method, info, 1) ? (jobjectArray)info : NULL;
}

JVM_EXPORT jclass JVM_GetNestHost(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  return local_class(t, class_nest_host(t, class_of_jclass(mirror)));
}

JVM_EXPORT jboolean JVM_AreNestMates(JNIEnv *env, jclass one, jclass other) {
  ENTER_VM(env);
  Class *host = class_nest_host(t, class_of_jclass(one));
  return host && host == class_nest_host(t, class_of_jclass(other));
}

// Pushes a handle to each class in an attribute that lists classes, leaving out those that cannot be loaded
// and, given a host, those in other nests. Only a VirtualMachineError makes it fail.
static bool push_listed_classes(Thread *t, const Class *cls, Attribute list, const Class *host) {
  Cursor cursor = attribute_cursor(list);
  for (uint16_t count = cursor_u16(&cursor); count > 0; count--) {
    Class *listed = resolve_class(t, cls->pool, cursor_u16(&cursor));
    if (listed && !class_is_array(listed) && (!host || class_nest_host(t, listed) == host))
      handle_new(t, class_mirror(listed));
    if (t->exception && exception_pending_is(t, JAVA_LANG "VirtualMachineError")) return false;
    exception_take(t);
  }
  return true;
}

JVM_EXPORT jobjectArray JVM_GetNestMembers(JNIEnv *env, jclass mirror) {
  ENTER_VM(env);
  const Class *host = class_nest_host(t, class_of_jclass(mirror));
  if (!host) return NULL;
  Handle first = handle_new(t, class_mirror(host));
  if (!push_listed_classes(t, host, class_attribute(host, "NestMembers"), host)) return NULL;
  return local_ref(t, library_array_of_handles(t, known.Class, first));
}

JVM_EXPORT jobjectArray JVM_GetPermittedSubclasses(JNIEnv *env, jclass mirror) {
  enum { FIRST_SEALED_VERSION = 61 };
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  Attribute list = class_attribute(cls, "PermittedSubclasses");
  Handle first = t->handles_top;
  if (!list.data || cls->major_version < FIRST_SEALED_VERSION || !push_listed_classes(t, cls, list, NULL))
    return NULL;
  return local_ref(t, library_array_of_handles(t, known.Class, first));
}
