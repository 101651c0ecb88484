#include "tests/support/jdks.h"

#include "common/text.h"
#include "common/vec.h"
#include "tests/support/process.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

static const unsigned supported[] = {17, 21, 25};
static VEC(Jdk) jdks;

static unsigned release_of(const char *home) {
  static const char key[] = "JAVA_VERSION=\"";
  const char *path = format_text("%s/release", home);
  if (access(path, R_OK) != 0 || access(format_text("%s/bin/javac", home), X_OK) != 0) return 0;
  const char *line = strstr(read_text(path), key);
  return line ? strtoul(line + strlen(key), NULL, 10) : 0;
}

static void consider(const char *path) {
  char *resolved = realpath(path, NULL);
  if (!resolved) return;
  const char *home = format_text("%s", resolved);
  free(resolved);
  vec_each (jdk, &jdks) {
    if (text_equals(jdk->home, home)) return;
  }
  unsigned release = release_of(home);
  for (size_t i = 0; i < COUNT_OF(supported); i++)
    if (release == supported[i]) vec_push(&jdks, (Jdk){home, format_text("%s/bin/java", home), release});
}

static void report_missing(void) {
  for (size_t i = 0; i < COUNT_OF(supported); i++) {
    bool found = false;
    vec_each (jdk, &jdks) found |= jdk->release == supported[i];
    if (!found) printf("Skipping JDK %u: none in /usr/lib/jvm or CJ_TEST_JDKS\n", supported[i]);
  }
}

const Jdk *installed_jdks(void) {
  if (jdks.count) return jdks.items;
  consider(JDK_HOME);
  glob_t homes = {0};
  glob("/usr/lib/jvm/*", 0, NULL, &homes);
  for (size_t i = 0; i < homes.gl_pathc; i++) consider(homes.gl_pathv[i]);
  globfree(&homes);
  for (char *rest = (char *)format_text("%s", getenv("CJ_TEST_JDKS") ?: ""); rest;)
    consider(strsep(&rest, ":"));
  report_missing();
  vec_push(&jdks, (Jdk){0});
  return jdks.items;
}
