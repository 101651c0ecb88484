#include "analyzer/store/folder.h"

#include "common/io.h"
#include "common/map.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static char *volatile open_drafts[4];

// dump.hprof.gz gives dump.
static const char *stem_of(Arena *arena, const char *path) {
  static const char *const extensions[] = {".gz", ".zip", ".hprof"};
  char *stem = arena_strdup(arena, path);
  for (size_t i = 0; i < COUNT_OF(extensions); i++) {
    if (text_ends_with(stem, extensions[i])) stem[strlen(stem) - strlen(extensions[i])] = '\0';
  }
  return stem;
}

static bool make_folder(const char *path) { return mkdir(path, 0700) == 0 || errno == EEXIST; }

static bool make_folders(Arena *arena, const char *path) {
  for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
    make_folder(arena_strndup(arena, path, (size_t)(slash - path)));
  }
  return make_folder(path);
}

// In a place like /tmp, another user may have put a folder or a link there first.
static bool is_own_folder(const char *path) {
  struct stat info;
  return lstat(path, &info) == 0 && S_ISDIR(info.st_mode) && info.st_uid == geteuid() &&
         access(path, W_OK) == 0;
}

const char *absolute_path(Arena *arena, const char *path) {
  char *resolved = realpath(path, NULL);
  const char *copy = arena_strdup(arena, resolved ? resolved : path);
  free(resolved);
  return copy;
}

static const char *folder_in_cache(Arena *arena, const char *dump_path) {
  const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME"),
             *dump = absolute_path(arena, dump_path);
  if (!cache || !*cache) cache = arena_printf(arena, "%s/.cache", home ? home : "");
  return arena_printf(arena, "%s/cjmat/%.100s-%08" PRIx32 ".cjmat", cache, stem_of(arena, basename(dump)),
                      (uint32_t)hash_bytes(dump, strlen(dump)));
}

const char *folder_for_dump(Arena *arena, const char *dump_path, const char *wanted, Error *error) {
  const char *folder = wanted;
  if (!wanted) {
    bool nameless = text_equals(dump_path, "-") || text_starts_with(dump_path, "/dev/fd/") ||
                    text_equals(dump_path, "/dev/stdin") || text_starts_with(dump_path, "/proc/");
    folder = arena_printf(arena, "%s.cjmat", nameless ? "stdin" : stem_of(arena, dump_path));
    if (make_folder(folder) && is_own_folder(folder)) return absolute_path(arena, folder);
    folder = folder_in_cache(arena, dump_path);
  }
  if (make_folders(arena, folder)) return absolute_path(arena, folder);
  error_set_errno(error, "cannot make the folder %s (-o names another)", folder);
  return NULL;
}

int folder_lock(const char *folder, Error *error) {
  int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0) error_set_errno(error, "cannot open the folder %s", folder);
  // Where the file system has no locks, drafts still keep two runs apart.
  if (fd >= 0) (void)TEMP_FAILURE_RETRY(flock(fd, LOCK_EX));
  return fd;
}

// A draft's name ends in the number of the process that writes it.
static void remove_orphaned_drafts(const char *final_path) {
  Buffer pattern = {0};
  for (const char *at = final_path; *at; at++) buffer_printf(&pattern, *at == '/' ? "%c" : "\\%c", *at);
  buffer_puts(&pattern, ".partial-*");
  glob_t found;
  if (glob(buffer_text(&pattern), GLOB_NOSORT, NULL, &found) == 0) {
    for (size_t i = 0; i < found.gl_pathc; i++) {
      pid_t writer = (pid_t)strtol(strrchr(found.gl_pathv[i], '-') + 1, NULL, 10);
      if (writer == getpid() || (writer > 0 && getpgid(writer) < 0)) unlink(found.gl_pathv[i]);
    }
  }
  globfree(&found);
  buffer_destroy(&pattern);
}

static void replace_open_draft(const char *old, char *new) {
  for (size_t i = 0; i < COUNT_OF(open_drafts); i++) {
    if (open_drafts[i] != old) continue;
    open_drafts[i] = new;
    return;
  }
}

Draft draft_begin(const char *final_path) {
  remove_orphaned_drafts(final_path);
  Draft draft = {xasprintf("%s.partial-%d", final_path, getpid()), xstrdup(final_path)};
  replace_open_draft(NULL, draft.path);
  return draft;
}

int draft_create(const Draft *draft, Error *error) {
  int fd = open(draft->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0) error_set_errno(error, "cannot create %s", draft->final_path);
  return fd;
}

bool draft_end(Draft *draft, bool complete, Error *error) {
  if (complete && rename(draft->path, draft->final_path) != 0) {
    complete = error_set_errno(error, "cannot create %s", draft->final_path);
  }
  if (!complete) unlink(draft->path);
  replace_open_draft(draft->path, NULL);
  free(draft->path);
  free(draft->final_path);
  return complete;
}

void drafts_abandon(void) {
  for (size_t i = 0; i < COUNT_OF(open_drafts); i++) {
    const char *path = open_drafts[i];
    if (path) unlink(path);
  }
}

bool draft_write_file(const char *path, const void *data, size_t size_bytes, Error *error) {
  Draft draft = draft_begin(path);
  int fd = draft_create(&draft, error);
  bool ok = fd >= 0 && (write_all(fd, data, size_bytes) || error_set_errno(error, "cannot write %s", path));
  if (fd >= 0 && close(fd) != 0 && ok) ok = error_set_errno(error, "cannot write %s", path);
  return draft_end(&draft, ok, error);
}
