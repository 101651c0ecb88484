#include "vm/classes/archive.h"

#include "vm/classes/image.h"
#include "vm/classes/loader.h"
#include "vm/os/library.h"
#include "vm/os/memory.h"
#include "vm/runtime/options.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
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

// The first bytes of the file, and of its mapping.
typedef struct ArchiveHeader {
  uint64_t key, size_bytes;
  struct SymbolTable *symbols;
  Cursor module_graph;
  ArchivedClass classes[INDEX_CAPACITY]; // Open addressing by the hash of the name.
} ArchiveHeader;

static ArchiveHeader *archive;

static uint64_t suitable_key(void) { return hash_u64(library_build_id()) ^ image_identity(); }

static char *default_path(void) {
  char name[32];
  snprintf(name, sizeof name, "classes-%u.archive", options.jdk_release);
  return library_sibling(name);
}

// Returns 0 unless the file suits.
static size_t suitable_size(int fd) {
  struct stat status;
  uint64_t key_and_size[2];
  bool suits = pread(fd, key_and_size, sizeof key_and_size, 0) == sizeof key_and_size &&
               fstat(fd, &status) == 0 && key_and_size[0] == suitable_key() &&
               key_and_size[1] == (uint64_t)status.st_size;
  return suits ? key_and_size[1] : 0;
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

static void try_file(const char *path) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return;
  size_t size_bytes = suitable_size(fd);
  if (size_bytes) archive = load(fd, size_bytes);
  close(fd);
}

void archive_map(void) {
  if (!flags.UseSharedSpaces || flags.DumpSharedSpaces || options.patch_modules.count || symbols_table())
    return;
  if (flags.SharedArchiveFile) try_file(flags.SharedArchiveFile);
  if (!archive) {
    char *path = default_path();
    try_file(path);
    free(path);
  }
  if (archive) symbols_adopt_table(archive->symbols);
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

// A VM that has the old file mapped keeps it.
static bool replace_file(const char *path, const void *data, size_t size_bytes, Error *error) {
  char *temporary = xasprintf("%s.%d", path, getpid());
  FILE *file = fopen(temporary, "wbxe");
  bool complete = file && fwrite(data, size_bytes, 1, file) == 1;
  bool done = (file && fclose(file) == 0 && complete && rename(temporary, path) == 0) ||
              error_set_errno(error, "Cannot write %s", path);
  if (file && !done) unlink(temporary);
  free(temporary);
  return done;
}

bool archive_write(Error *error) {
  ArchiveHeader *header = (ArchiveHeader *)ARCHIVE_ADDRESS;
  if (boot_loader->adopted) return error_set(error, "The classes of a compressed image cannot be archived");
  if (boot_loader->classes.count >= INDEX_CAPACITY)
    return error_set(error, "An archive holds fewer than %d classes", INDEX_CAPACITY);
  list_classes(header);
  header->key = suitable_key();
  header->symbols = symbols_table();
  header->size_bytes = (uintptr_t)metaspace_region_used_end() - ARCHIVE_ADDRESS;
  if (header->size_bytes > ARCHIVE_LIMIT_BYTES)
    return error_set(error, "The classes take more than the %zu MiB that an archive holds",
                     ARCHIVE_LIMIT_BYTES / MIB);
  char *path = flags.SharedArchiveFile ? xstrdup(flags.SharedArchiveFile) : default_path();
  bool written = replace_file(path, header, header->size_bytes, error);
  free(path);
  return written;
}
