#include "vm/service/counter_file.h"

#include "common/alloc.h"
#include "common/map.h"
#include "common/text.h"
#include "vm/os/fatal.h"
#include "vm/os/memory.h"
#include "vm/os/sync.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_BYTES = 64 * KIB, SUPPORTED_FLAG = 1 };

typedef struct FileHeader {
  uint8_t magic[4];
  uint8_t little_endian, major_version, minor_version, ready;
  int32_t used_bytes, overflow_bytes;
  int64_t modified_ticks;
  int32_t first_entry_offset, entry_count;
} FileHeader;

// Its name follows, and then its value. Offsets are from the entry's start.
typedef struct Entry {
  int32_t size_bytes, name_offset, vector_length;
  uint8_t type, flags, unit, change;
  int32_t value_offset;
} Entry;

static Mutex lock;
static FileHeader *header;
static TextMap names;
static char *published_path;
static bool removed;

static void make_header(void) {
  header = memory_reserve(FILE_BYTES);
  if (!header) cannot_continue("there is no memory for counters");
  *header = (FileHeader){.magic = {0xca, 0xfe, 0xc0, 0xc0},
                         .little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
                         .major_version = 2,
                         .ready = true,
                         .used_bytes = sizeof *header,
                         .first_entry_offset = sizeof *header};
}

static void *append_entry(const char *name, Entry entry, size_t value_bytes) {
  size_t value_offset = align_up(sizeof entry + strlen(name) + 1, sizeof(int64_t));
  size_t size_bytes = align_up(value_offset + value_bytes, sizeof(int64_t));
  if (size_bytes > (size_t)(FILE_BYTES - header->used_bytes)) return xcalloc(1, value_bytes);
  char *at = (char *)header + header->used_bytes;
  entry.size_bytes = (int32_t)size_bytes;
  entry.name_offset = sizeof entry;
  entry.value_offset = (int32_t)value_offset;
  memcpy(at, &entry, sizeof entry);
  memcpy(at + sizeof entry, name, strlen(name) + 1);
  header->used_bytes += entry.size_bytes;
  store_release(&header->entry_count, header->entry_count + 1);
  header->modified_ticks++;
  return at + value_offset;
}

void *counter_add(const char *name, CounterUnit unit, CounterChange change, size_t text_bytes) {
  LOCK_SCOPE(&lock);
  if (text_map_get(&names, name)) return NULL;
  if (!header) make_header();
  Entry entry = {.vector_length = (int32_t)text_bytes,
                 .type = text_bytes ? 'B' : 'J',
                 .flags = text_starts_with(name, "sun.") ? 0 : SUPPORTED_FLAG,
                 .unit = unit,
                 .change = change};
  void *value = append_entry(name, entry, text_bytes ?: sizeof(int64_t));
  text_map_put(&names, name, value);
  return value;
}

// Anyone may have made the folder, so it is used only if it is a real one that nobody else can write to.
static DIR *open_folder(const char *path) {
  mkdir(path, 0755);
  int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (fd < 0) return NULL;
  struct stat status;
  if (fstat(fd, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)))
    return fdopendir(fd);
  close(fd);
  return NULL;
}

// A live VM locks its file, which protects it from VMs in other containers that share the folder.
static void remove_files_of_dead_vms(DIR *folder) {
  for (const struct dirent *entry; (entry = readdir(folder));) {
    char *end;
    long process = strtol(entry->d_name, &end, 10);
    if (*end || process <= 0 || process > INT32_MAX) continue;
    if (process != getpid() && (kill((pid_t)process, 0) == 0 || errno != ESRCH)) continue;
    int fd = openat(dirfd(folder), entry->d_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) continue;
    if (flock(fd, LOCK_EX | LOCK_NB) == 0) unlinkat(dirfd(folder), entry->d_name, 0);
    close(fd);
  }
}

// The mapping keeps the lock. Writing the whole file first means that a full disk cannot fault a later store.
static bool map_file(DIR *folder, const char *name) {
  int fd = openat(dirfd(folder), name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0) return false;
  bool mapped = flock(fd, LOCK_EX | LOCK_NB) == 0 && write(fd, header, FILE_BYTES) == FILE_BYTES &&
                mmap(header, FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) != MAP_FAILED;
  if (!mapped) unlinkat(dirfd(folder), name, 0);
  close(fd);
  return mapped;
}

void counter_file_publish(void) {
  struct passwd entry, *user = NULL;
  char strings[4 * KIB];
  getpwuid_r(geteuid(), &entry, strings, sizeof strings, &user);
  LOCK_SCOPE(&lock);
  if (!user || removed) return;
  char *folder_path = xasprintf("/tmp/hsperfdata_%s", user->pw_name), name[16];
  snprintf(name, sizeof name, "%d", getpid());
  DIR *folder = open_folder(folder_path);
  if (folder) {
    remove_files_of_dead_vms(folder);
    if (map_file(folder, name)) published_path = xasprintf("%s/%s", folder_path, name);
    closedir(folder);
  }
  free(folder_path);
}

void counter_file_remove(void) {
  LOCK_SCOPE(&lock);
  if (published_path && !removed) unlink(published_path);
  removed = true;
}
