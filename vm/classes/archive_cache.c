#include "vm/classes/archive_cache.h"

#include "common/text.h"
#include "vm/os/library.h"
#include "vm/runtime/options.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { KEPT_FILES = 8, RETRY_SECONDS = 600 };

static bool is_only_mine(const char *folder) {
  struct stat status;
  return stat(folder, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

// Under sudo, HOME may be another user's, where nothing of root's should be left.
static void make_folder_in(const char *parent, const char *path) {
  struct stat status;
  if (stat(parent, &status) == 0 && status.st_uid == geteuid()) mkdir(path, 0700);
}

static char *find_folder(bool create) {
  const char *given = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
  bool is_given = given && *given == '/';
  if (!is_given && (!home || *home != '/')) return NULL;
  char *caches = is_given ? xstrdup(given) : xasprintf("%s/.cache", home);
  char *folder = xasprintf("%s/cjvm", caches);
  if (create && !is_given) make_folder_in(home, caches);
  if (create) make_folder_in(caches, folder);
  free(caches);
  if (is_only_mine(folder)) return folder;
  free(folder);
  return NULL;
}

static char *path_in(const char *folder, uint64_t key) {
  return xasprintf("%s/classes-%u-%016" PRIx64 ".archive", folder, options.jdk_release, key);
}

char *archive_cache_path(uint64_t key) {
  char *folder = find_folder(false), *path = folder ? path_in(folder, key) : NULL;
  free(folder);
  return path;
}

// An empty file holds the place while the archive is written. After a failure it stays, and delays the next
// try.
static bool claim(const char *path) {
  struct stat status;
  if (lstat(path, &status) == 0 && (status.st_size || time(NULL) - status.st_mtime > RETRY_SECONDS))
    unlink(path);
  int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return fd >= 0 && close(fd) == 0;
}

typedef struct CachedFile {
  time_t modified;
  char name[NAME_MAX + 1];
} CachedFile;

static int newest_first(const void *a, const void *b) {
  return COMPARE(((const CachedFile *)b)->modified, ((const CachedFile *)a)->modified);
}

static void remove_oldest(const char *folder) {
  DIR *listing = opendir(folder);
  if (!listing) return;
  VEC(CachedFile) files = {0};
  struct stat status;
  for (const struct dirent *entry; (entry = readdir(listing));) {
    if (!text_starts_with(entry->d_name, "classes-") || fstatat(dirfd(listing), entry->d_name, &status, 0))
      continue;
    vec_push(&files, (CachedFile){.modified = status.st_mtime});
    stpcpy(vec_last(&files).name, entry->d_name);
  }
  vec_sort(&files, newest_first);
  for (size_t i = KEPT_FILES; i < files.count; i++) unlinkat(dirfd(listing), files.items[i].name, 0);
  vec_destroy(&files);
  closedir(listing);
}

// It gets nothing of this process's: no options, no descriptors and no terminal.
static void start_detached(char *const *argv) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  posix_spawn(&(pid_t){0}, argv[0], &actions, &attributes, argv, (char *[]){"LC_ALL=C.UTF-8", NULL});
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
}

static void start_writer(const char *path) {
  char *java = xasprintf("%s/bin/java", options.java_home), *vm_folder = library_sibling("");
  char *vm = xasprintf("-XXaltjvm=%s", vm_folder), *file = xasprintf("-XX:SharedArchiveFile=%s", path);
  start_detached((char *[]){java, vm, "-Xint", "-Xshare:dump", file, NULL});
  free(java);
  free(vm_folder);
  free(vm);
  free(file);
}

void archive_cache_fill(uint64_t key) {
  char *folder = find_folder(true), *path = folder ? path_in(folder, key) : NULL;
  if (path && claim(path)) {
    remove_oldest(folder);
    start_writer(path);
  }
  free(path);
  free(folder);
}
