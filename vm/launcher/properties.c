#include "vm/launcher/properties.h"

#include "common/text.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/string_arrays.h"
#include "vm/os/java_home.h"
#include "vm/runtime/options.h"

#include <inttypes.h>

// Where the JDK's own VM looks for JNI libraries. Debian and Ubuntu add their folders; an image made by jlink
// does not say whose it is, and gets them too.
static const char *system_library_path(void) {
  char *maker = java_home_fact(options.java_home, "IMPLEMENTOR", &(Error){0});
  bool is_debian = !maker || text_equals(maker, "Debian") || text_equals(maker, "Ubuntu");
  free(maker);
  return is_debian ? "/usr/java/packages/lib:/usr/lib/" CJ_MULTIARCH "/jni:/lib/" CJ_MULTIARCH
                     ":/usr/lib/" CJ_MULTIARCH ":/usr/lib/jni:/lib:/usr/lib"
                   : "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib";
}

static void set_default(const char *key, const char *value) {
  if (!options_property(key)) options_set_property(key, value);
}

static const char *execution_mode(void) {
  if (!flags.UseCompiler) return "interpreted mode";
  return flags.CompileThreshold ? "mixed mode" : "compiled mode";
}

static void define_paths(void) {
  options_set_property("java.home", options.java_home);
  const char *more = options_property("sun.boot.library.path");
  options_set_property("sun.boot.library.path",
                       xasprintf("%s/lib%s%s", options.java_home, more ? ":" : "", more ?: ""));
  const char *first = getenv("LD_LIBRARY_PATH");
  set_default("java.library.path", xasprintf("%s%s%s", first ?: "", first ? ":" : "", system_library_path()));
  set_default("java.class.path", getenv("CLASSPATH") ?: "");
  if (options.boot_class_path_append)
    options_set_property("jdk.boot.class.path.append", options.boot_class_path_append);
}

void properties_define(void) {
  define_paths();
  options_set_property("java.vm.specification.name", "Java Virtual Machine Specification");
  options_set_property("java.vm.specification.vendor", "Oracle Corporation");
  options_set_property("java.vm.specification.version", xasprintf("%u", options.jdk_release));
  options_set_property("java.vm.name", "cjvm");
  options_set_property("java.vm.vendor", "The cjvm project");
  options_set_property("java.vm.version", CJ_VERSION);
  options_set_property("jdk.debug", "release");
  set_default("java.vm.info", execution_mode());
  if (flags.UseCompiler) options_set_property("sun.management.compiler", "cjvm compiler");
  options_set_property("sun.nio.MaxDirectMemorySize", FLAG_IS_SET(MaxDirectMemorySize)
                                                          ? xasprintf("%" PRIu64, flags.MaxDirectMemorySize)
                                                          : "-1");
}

JVM_EXPORT jobjectArray JVM_GetProperties(JNIEnv *env) {
  ENTER_VM(env);
  static_assert(sizeof(Property) == 2 * sizeof(char *), "the library takes keys and values by turns");
  return local_ref(
      t, string_array_new(t, (const char *const *)options.properties.items, 2 * options.properties.count));
}

JVM_EXPORT jobjectArray JVM_GetVmArguments(JNIEnv *env) {
  ENTER_VM(env);
  return local_ref(
      t, string_array_new(t, (const char *const *)options.vm_arguments.items, options.vm_arguments.count));
}
