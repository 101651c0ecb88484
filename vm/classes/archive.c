#include "vm/classes/archive.h"

#include "common/io.h"
#include "vm/classes/archive_cache.h"
#include "vm/classes/image.h"
#include "vm/classes/loader.h"
#include "vm/os/library.h"
#include "vm/os/memory.h"
#include "vm/runtime/options.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// Below the rest of low memory.
#define ARCHIVE_ADDRESS (32 * MIB)
#define ARCHIVE_LIMIT_BYTES (32 * MIB)
// Classes lie in the order of their first use, and every start writes to most pages of this much. Copying it
// into huge pages makes Hello World a quarter faster than faulting it in does.
#define EAGER_BYTES (4 * MIB)

// Every start searches the symbols, so they lie together in that part.
#define SYMBOLS_BYTES (1 * MIB)
// More than java.base has classes.
enum { INDEX_CAPACITY = 1 << 13 };

// Two addresses.
typedef struct ArchivedClass {
  uint32_t name; // 0 in a free entry.
  uint32_t cls;  // 0 once claimed.
} ArchivedClass;

// The first bytes of the file.
typedef struct ArchiveLabel {
  uint64_t key, size_bytes;
  // The file's modification time. While it has that, nobody has changed it, and it need not all be read.
  int64_t sealed_seconds;
  uint64_t checksum; // Of all that follows.
} ArchiveLabel;

typedef struct ArchiveHeader {
  ArchiveLabel label;
  struct SymbolTable *symbols;
  Cursor module_graph;
  ArchivedClass classes[INDEX_CAPACITY]; // Open addressing by the hash of the name.
} ArchiveHeader;

static ArchiveHeader *archive;
static bool is_missing; // None suits, though one could.

static uint64_t suitable_key(void) { return hash_u64(library_build_id()) ^ image_identity(); }

static char *default_path(void) {
  char name[32];
  snprintf(name, sizeof name, "classes-%u.archive", options.jdk_release);
  return library_sibling(name);
}

// Four independent lanes keep up with memory.
static uint64_t checksum(const ArchiveHeader *header) {
  uint64_t lanes[4] = {0}, words[COUNT_OF(lanes)];
  const char *at = (const char *)(&header->label + 1), *end = (const char *)header + header->label.size_bytes;
  for (; at + sizeof words <= end; at += sizeof words) {
    memcpy(words, at, sizeof words);
    for (size_t i = 0; i < COUNT_OF(lanes); i++) lanes[i] = hash_u64(lanes[i] ^ words[i]);
  }
  return hash_bytes(lanes, sizeof lanes) ^ hash_bytes(at, (size_t)(end - at));
}

static char *reserve(size_t size_bytes) {
  return memory_reserve_between(size_bytes, ARCHIVE_ADDRESS, ARCHIVE_ADDRESS + ARCHIVE_LIMIT_BYTES);
}

static ArchiveHeader *load(int fd, size_t size_bytes) {
  char *start = reserve(size_bytes);
  if (!start) return NULL;
  size_t eager_bytes = MIN(size_bytes, EAGER_BYTES), lazy_bytes = size_bytes - eager_bytes;
  madvise(start, eager_bytes, MADV_HUGEPAGE);
  if (pread(fd, start, eager_bytes, 0) == (ssize_t)eager_bytes &&
      (!lazy_bytes || mmap(start + eager_bytes, lazy_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED,
                           fd, (off_t)eager_bytes) != MAP_FAILED))
    return (ArchiveHeader *)start;
  memory_release(start, size_bytes);
  return NULL;
}

static bool suits(int fd, const struct stat *status) {
  ArchiveLabel label;
  return pread(fd, &label, sizeof label, 0) == sizeof label && label.key == suitable_key() &&
         label.size_bytes == (uint64_t)status->st_size;
}

static bool is_intact(const ArchiveHeader *header, const struct stat *status) {
  bool is_sealed = status->st_mtime == header->label.sealed_seconds && !flags.VerifySharedSpaces;
  return is_sealed || checksum(header) == header->label.checksum;
}

// Returns whether the file is a sound archive for this VM, even if there is no room to map it. Frees the
// path, which may be NULL.
static bool try_file(char *path, bool must_be_mine) {
  int fd = path ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
  struct stat status;
  bool sound = fd >= 0 && fstat(fd, &status) == 0 && (!must_be_mine || status.st_uid == geteuid()) &&
               suits(fd, &status);
  if (sound) archive = load(fd, status.st_size);
  if (sound && archive && !is_intact(archive, &status)) {
    fprintf(stderr, "cjvm: warning: the class archive %s is damaged, and is not used\n", path);
    memory_release(archive, status.st_size);
    archive = NULL;
    sound = false;
  }
  if (fd >= 0) close(fd);
  free(path);
  return sound;
}

void archive_map(void) {
  if (!flags.UseSharedSpaces || flags.DumpSharedSpaces || options.patch_modules.count || symbols_table() ||
      !image_is_in_place())
    return;
  is_missing = !(flags.SharedArchiveFile && try_file(xstrdup(flags.SharedArchiveFile), false)) &&
               !try_file(default_path(), false) && !try_file(archive_cache_path(suitable_key()), true);
  if (archive) symbols_adopt_table(archive->symbols);
}

void archive_supply_if_missing(void) {
  // An embedding program would be left with a child that it knows nothing of.
  if (is_missing && flags.AutoCreateSharedArchive && options_property("sun.java.launcher"))
    archive_cache_fill(suitable_key());
}

static ArchivedClass *find_entry(ArchiveHeader *header, const Symbol *name) {
  for (uint32_t at = name->hash;; at++) {
    ArchivedClass *entry = &header->classes[at % INDEX_CAPACITY];
    if (!entry->name || entry->name == (uintptr_t)name) return entry;
  }
}

Class *archive_claim(const Symbol *name) {
  ArchivedClass *entry = archive ? find_entry(archive, name) : NULL;
  return entry && entry->name ? (Class *)(uintptr_t)exchange(&entry->cls, 0) : NULL;
}

Cursor archive_module_graph(void) { return archive ? archive->module_graph : (Cursor){0}; }

bool archive_begin(Cursor module_graph, Error *error) {
  char *start = reserve(ARCHIVE_LIMIT_BYTES);
  if (!start) return error_set(error, "The archive's place in the address space is taken");
  if (options.patch_modules.count) return error_set(error, "A patched module cannot be archived");
  ArchiveHeader *header = (ArchiveHeader *)start;
  size_t graph_bytes = cursor_left(&module_graph);
  if (graph_bytes)
    header->module_graph = cursor_over(memcpy(header + 1, module_graph.at, graph_bytes), graph_bytes);
  metaspace_use_region(start + align_up(sizeof *header + graph_bytes, 8), start + ARCHIVE_LIMIT_BYTES);
  symbols_reserve(SYMBOLS_BYTES);
  return true;
}

// Undoes what loading added to parsing. Nothing that is left points into libjvm.so or malloc's memory.
static void strip(Class *cls) {
  cls->loader = cls->owner = NULL;
  cls->module = NULL;
  cls->package = NULL;
  cls->itable = NULL;
  cls->first_subclass = cls->next_sibling = cls->next_in_loader = NULL;
  cls->announced = false;
  each_method (method, cls) {
    method->entry = method->compiled_entry = NULL;
    method->overridden &= class_is_interface(cls);
  }
}

static void list_classes(ArchiveHeader *header) {
  for (Class *cls = boot_loader->first_class, *next; cls; cls = next) {
    next = cls->next_in_loader;
    strip(cls);
    *find_entry(header, cls->name) =
        (ArchivedClass){(uint32_t)(uintptr_t)cls->name, (uint32_t)(uintptr_t)cls};
  }
  *boot_loader = (Loader){0};
}

// It is on the disk before it gets its name, so that a power failure cannot leave it sealed but hollow.
static bool write_sealed(int fd, const ArchiveHeader *header) {
  struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = header->label.sealed_seconds}};
  return write_all(fd, header, header->label.size_bytes) && futimens(fd, times) == 0 && fsync(fd) == 0;
}

// A VM that has the old file mapped keeps it.
static bool replace_file(const char *path, const ArchiveHeader *header, Error *error) {
  char *temporary = xasprintf("%s.%d", path, getpid());
  int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
  bool done = (fd >= 0 && write_sealed(fd, header) && rename(temporary, path) == 0) ||
              error_set_errno(error, "Cannot write %s", path);
  if (fd >= 0) close(fd);
  if (fd >= 0 && !done) unlink(temporary);
  free(temporary);
  return done;
}

bool archive_write(Error *error) {
  ArchiveHeader *header = (ArchiveHeader *)ARCHIVE_ADDRESS;
  if (boot_loader->adopted) return error_set(error, "The classes of a compressed image cannot be archived");
  if (boot_loader->classes.count >= INDEX_CAPACITY)
    return error_set(error, "An archive holds fewer than %d classes", INDEX_CAPACITY);
  list_classes(header);
  header->symbols = symbols_table();
  // The seal lies in the past, so that even a change within the same second breaks it.
  header->label = (ArchiveLabel){.key = suitable_key(),
                                 .size_bytes = (uintptr_t)metaspace_region_used_end() - ARCHIVE_ADDRESS,
                                 .sealed_seconds = time(NULL) - 2};
  if (header->label.size_bytes > ARCHIVE_LIMIT_BYTES)
    return error_set(error, "The classes take more than the %zu MiB that an archive holds",
                     ARCHIVE_LIMIT_BYTES / MIB);
  header->label.checksum = checksum(header);
  char *path = flags.SharedArchiveFile ? xstrdup(flags.SharedArchiveFile) : default_path();
  bool written = replace_file(path, header, error);
  free(path);
  return written;
}
