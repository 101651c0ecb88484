#include "vm/os/java_home.h"

#include "common/alloc.h"
#include "common/buffer.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

char *java_home_of_file(const char *path) {
  char *file = realpath(path, NULL);
  if (!file) return NULL;
  char *home = xstrdup(dirname(dirname(file)));
  free(file);
  return home;
}

static char *find_on_path(void) {
  char *folders = xstrdup(getenv("PATH") ?: ""), *rest = folders, *home = NULL;
  while (rest && !home) {
    const char *folder = strsep(&rest, ":");
    char *java = xasprintf("%s/java", *folder ? folder : ".");
    if (access(java, X_OK) == 0) home = java_home_of_file(java);
    free(java);
  }
  free(folders);
  return home;
}

char *java_home_find(Error *error) {
  const char *given = getenv("JAVA_HOME");
  if (given && *given) {
    char *home = realpath(given, NULL);
    if (!home) error_set_errno(error, "JAVA_HOME is %s", given);
    return home;
  }
  char *home = find_on_path();
  if (!home) error_set(error, "no JDK found: set JAVA_HOME, or put a JDK's java on PATH");
  return home;
}

char *java_home_fact(const char *home, const char *name, Error *error) {
  char *path = xasprintf("%s/release", home), *key = xasprintf("\n%s=\"", name), *value = NULL;
  Buffer release = {0};
  buffer_puts(&release, "\n");
  if (buffer_read_file(&release, path, error)) {
    const char *line = strstr(buffer_text(&release), key);
    if (line)
      value = xstrndup(line + strlen(key), strcspn(line + strlen(key), "\""));
    else
      error_set(error, "%s has no %s", path, name);
  }
  buffer_destroy(&release);
  free(key);
  free(path);
  return value;
}

char *java_home_version(const char *home, Error *error) {
  char *version = java_home_fact(home, "JAVA_VERSION", error);
  if (!version) error_prefix(error, "%s is not a JDK that cjvm can use (17, 21 or 25; see JAVA_HOME)", home);
  return version;
}
