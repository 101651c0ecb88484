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
// into huge pages costs a third of what faulting it in does.
#define EAGER_BYTES (2 * MIB)

typedef struct ArchivedClass {
  const Symbol *name; // NULL in a free entry.
  Class *cls;         // NULL once claimed.
} ArchivedClass;

// The first bytes of the file, and of its mapping.
typedef struct ArchiveHeader {
  uint64_t key;
  size_t size_bytes;
  struct SymbolTable *symbols;
  Cursor module_graph;
  uint32_t mask;
  ArchivedClass *classes; // Open addressing by the hash of the name.
} ArchiveHeader;

static ArchiveHeader *archive;

static uint64_t suitable_key(void) { return hash_u64(library_build_id()) ^ image_identity(); }

static char *default_path(void) {
  char name[32];
  snprintf(name, sizeof name, "classes-%u.archive", options.jdk_release);
  return library_sibling(name);
}

static bool is_suitable(int fd, ArchiveHeader *header) {
  struct stat status;
  return pread(fd, header, sizeof *header, 0) == sizeof *header && header->key == suitable_key() &&
         fstat(fd, &status) == 0 && (size_t)status.st_size == header->size_bytes;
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
  ArchiveHeader header;
  if (is_suitable(fd, &header)) archive = load(fd, header.size_bytes);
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

static ArchivedClass *find_entry(const ArchiveHeader *header, const Symbol *name) {
  for (uint32_t at = name->hash;; at++) {
    ArchivedClass *entry = &header->classes[at & header->mask];
    if (!entry->name || entry->name == name) return entry;
  }
}

Class *archive_claim(const Symbol *name) {
  ArchivedClass *entry = archive ? find_entry(archive, name) : NULL;
  return entry && entry->name ? exchange(&entry->cls, NULL) : NULL;
}

Cursor archive_module_graph(void) { return archive ? archive->module_graph : (Cursor){0}; }

bool archive_begin(Error *error) {
  char *start = reserve(ARCHIVE_LIMIT_BYTES);
  if (!start) return error_set(error, "The archive's place in the address space is taken");
  if (options.patch_modules.count) return error_set(error, "A patched module cannot be archived");
  metaspace_use_region(start + memory_page_bytes(), start + ARCHIVE_LIMIT_BYTES);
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
  header->mask = (UINT32_MAX >> __builtin_clz(boot_loader->classes.count | 1)) * 2 + 1;
  header->classes = loader_alloc(boot_loader, (header->mask + 1) * sizeof *header->classes);
  for (Class *cls = boot_loader->first_class, *next; cls; cls = next) {
    next = cls->next_in_loader;
    strip(cls);
    *find_entry(header, cls->name) = (ArchivedClass){cls->name, cls};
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

bool archive_write(Cursor module_graph, Error *error) {
  ArchiveHeader *header = (ArchiveHeader *)ARCHIVE_ADDRESS;
  if (boot_loader->adopted) return error_set(error, "The classes of a compressed image cannot be archived");
  size_t graph_bytes = cursor_left(&module_graph);
  if (graph_bytes)
    header->module_graph = cursor_over(
        memcpy(loader_alloc(boot_loader, graph_bytes), module_graph.at, graph_bytes), graph_bytes);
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
