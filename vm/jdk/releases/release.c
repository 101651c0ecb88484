#include "vm/runtime/release.h"

#include "vm/os/java_home.h"
#include "vm/runtime/options.h"

static const JdkRelease releases[] = {
    {.number = 17, .jni_version = 0xa0000, .management_version = 0x20030000, .links_with_pool_index = true},
    {.number = 21,
     .jni_version = 0x150000,
     .management_version = 0x20040000,
     .wide_buffer_capacity = true,
     .describes_missing_fields = true},
    {.number = 25,
     .jni_version = 0x180000,
     .management_version = 0x20040000,
     .wide_buffer_capacity = true,
     .describes_missing_fields = true,
     .checks_native_access = true},
};

const JdkRelease *jdk_release;

bool jdk_release_select(Error *error) {
  char *version = java_home_version(options.java_home, error);
  if (!version) return false;
  options.jdk_release = strtoul(version, NULL, 10);
  for (size_t i = 0; i < COUNT_OF(releases); i++)
    if (releases[i].number == options.jdk_release) jdk_release = &releases[i];
  if (!jdk_release)
    error_set(error, "%s is JDK %s, and cjvm runs on JDK 17, 21 and 25. Set JAVA_HOME to one of those.",
              options.java_home, version);
  free(version);
  return jdk_release;
}
