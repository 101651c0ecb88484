// What -ea, -da, -esa and -dsa tell the class library.
#include "vm/classes/loader.h"
#include "vm/heap/heap.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/string_arrays.h"
#include "vm/runtime/access.h"
#include "vm/runtime/call.h"
#include "vm/runtime/options.h"

#include "common/text.h"

// How closely an option names a class, or -1 if it does not apply. The unnamed package has no subpackages.
static int closeness(const AssertionOption *option, const char *class_name) {
  if (!option->is_package) return text_equals(option->name, class_name) ? INT32_MAX : -1;
  size_t length = strlen(option->name);
  if (!length) return strchr(class_name, '/') ? -1 : 0;
  return text_starts_with(class_name, option->name) && class_name[length] == '/' ? (int)length : -1;
}

JVM_EXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv *env, jclass unused UNUSED, jclass mirror) {
  ENTER_VM(env);
  const Class *cls = class_of_jclass(mirror);
  if (class_is_array(cls) || class_is_primitive(cls)) return false;
  bool enabled = cls->loader == boot_loader ? options.system_assertions : options.user_assertions;
  int best = 0;
  vec_each (option, &options.assertions) {
    int score = closeness(option, cls->name->text);
    if (score < best) continue;
    best = score;
    enabled = option->enabled;
  }
  return enabled;
}

static bool set_field(Handle directives, const char *name, Object *value) {
  if (value) field_set(known_field(object_class(*directives), name), *directives, ref_value(value));
  return value;
}

static bool set_directives(Thread *t, Handle directives, bool packages, const char *names_field,
                           const char *settings_field) {
  VEC(char *) names = {0};
  VEC(bool) settings = {0};
  vec_each (option, &options.assertions) {
    if (option->is_package != packages) continue;
    vec_push(&names, xstrdup(option->name));
    text_replace(vec_last(&names), '/', '.');
    vec_push(&settings, option->enabled);
  }
  Object *array = NULL;
  if (set_field(directives, names_field, string_array_new(t, (const char *const *)names.items, names.count)))
    array = heap_allocate_array(t, class_of_primitive_array(TYPE_BOOLEAN), (int32_t)settings.count);
  if (array && settings.count) memcpy(array_data(array), settings.items, settings.count);
  vec_each (name, &names) free(*name);
  vec_destroy(&names);
  vec_destroy(&settings);
  return set_field(directives, settings_field, array);
}

JVM_EXPORT jobject JVM_AssertionStatusDirectives(JNIEnv *env, jclass unused UNUSED) {
  ENTER_VM(env);
  Class *cls = class_load_boot(t, "java/lang/AssertionStatusDirectives");
  Handle directives = handle_new(t, cls ? call_new(t, cls, "()V") : NULL);
  if (!*directives || !set_directives(t, directives, false, "classes", "classEnabled") ||
      !set_directives(t, directives, true, "packages", "packageEnabled"))
    return NULL;
  field_set(known_field(cls, "deflt"), *directives, int_value(options.user_assertions));
  return (jobject)directives;
}
