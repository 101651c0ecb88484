#include "debugger/cli/files.h"

#include "common/alloc.h"
#include "common/io.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

char *user_file(const char *variable, const char *fallback, const char *name) {
  const char *base = getenv(variable), *home = getenv("HOME");
  if (base && *base == '/') return xasprintf("%s/cjdb/%s", base, name);
  return home && *home ? xasprintf("%s/%s/cjdb/%s", home, fallback, name) : NULL;
}

static bool write_file(const char *path, int flags, mode_t mode, const Buffer *contents) {
  int fd = open(path, O_WRONLY | O_CLOEXEC | flags, mode);
  if (fd < 0) return false;
  bool written = write_all(fd, contents->data, contents->length);
  return close(fd) == 0 && written;
}

bool file_replace(const char *path, const Buffer *contents, mode_t mode, Error *error) {
  struct stat old;
  bool exists = stat(path, &old) == 0;
  if (exists && !S_ISREG(old.st_mode))
    return write_file(path, 0, 0, contents) || error_set_errno(error, "Cannot write %s", path);
  char *real = realpath(path, NULL), *draft = xasprintf("%s.%d.part", real ? real : path, getpid());
  bool ok = (!exists || access(path, W_OK) == 0) &&
            write_file(draft, O_CREAT | O_EXCL, exists ? old.st_mode & ACCESSPERMS : mode, contents) &&
            rename(draft, real ? real : path) == 0;
  if (!ok) {
    error_set_errno(error, "Cannot write %s", path);
    unlink(draft);
  }
  free(draft);
  free(real);
  return ok;
}
