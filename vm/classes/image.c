#include "vm/classes/image.h"

#include "common/map.h"
#include "vm/os/fatal.h"
#include "vm/os/library.h"
#include "vm/os/memory.h"
#include "vm/os/sync.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define IMAGE_MAGIC 0xcafedadaU
enum { IMAGE_VERSION = 0x10000, HASH_MULTIPLIER = 0x01000193 };

// The header is followed by a perfect hash table (redirects, then offsets), the locations, their strings and
// the resources. Numbers are in the machine's byte order, except in locations.
typedef struct ImageHeader {
  uint32_t magic, version, flags, resource_count, table_length, locations_bytes, strings_bytes;
} ImageHeader;

// The facts about one resource. The first four are offsets of strings.
enum { AT_MODULE = 1, AT_PARENT, AT_BASE, AT_EXTENSION, AT_OFFSET, AT_COMPRESSED_SIZE, AT_SIZE, AT_COUNT };
typedef uint64_t Location[AT_COUNT];

static struct {
  const char *java_home;
  char *path;
  uint32_t table_length;
  const int32_t *redirects;
  const uint32_t *offsets;
  const uint8_t *locations, *resources;
  const char *strings;
  size_t resources_bytes;
  uint64_t identity;
  bool is_in_place;
} image;

static bool read_index(const ImageHeader *header, size_t size_bytes) {
  if (size_bytes < sizeof *header || header->magic != IMAGE_MAGIC || header->version != IMAGE_VERSION)
    return false;
  size_t index_bytes =
      sizeof *header + (size_t)header->table_length * 8 + header->locations_bytes + header->strings_bytes;
  if (!header->table_length || index_bytes > size_bytes) return false;
  image.table_length = header->table_length;
  image.redirects = (const int32_t *)(header + 1);
  image.offsets = (const uint32_t *)(image.redirects + header->table_length);
  image.locations = (const uint8_t *)(image.offsets + header->table_length);
  image.strings = (const char *)image.locations + header->locations_bytes;
  image.resources = (const uint8_t *)header + index_bytes;
  image.resources_bytes = size_bytes - index_bytes;
  return true;
}

bool image_open(const char *java_home, Error *error) {
  image.java_home = java_home;
  image.path = xasprintf("%s/lib/modules", java_home);
  int fd = open(image.path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return error_set_errno(error, "cannot open %s", image.path);
  struct stat status;
  // Archived classes point into it, so it asks for the same place each time.
  void *memory = fstat(fd, &status)
                     ? MAP_FAILED
                     : mmap((void *)HEAP_MEMORY_END, status.st_size, PROT_READ, MAP_SHARED, fd, 0);
  close(fd);
  if (memory == MAP_FAILED) return error_set_errno(error, "cannot map %s", image.path);
  if (!read_index(memory, status.st_size)) return error_set(error, "%s is not a run-time image", image.path);
  uint64_t facts[] = {(uintptr_t)memory, status.st_size, status.st_mtime,
                      hash_bytes(memory, sizeof(ImageHeader))};
  image.is_in_place = memory == (void *)HEAP_MEMORY_END;
  image.identity = hash_bytes(facts, sizeof facts);
  return true;
}

uint64_t image_identity(void) { return image.identity; }
bool image_is_in_place(void) { return image.is_in_place; }

static uint32_t path_slot(const char *path, uint32_t hash) {
  for (; *path; path++) hash = (hash * HASH_MULTIPLIER) ^ (uint8_t)*path;
  return (hash & INT32_MAX) % image.table_length;
}

static void read_location(const uint8_t *at, Location location) {
  for (uint32_t kind; (kind = *at >> 3);) {
    uint64_t value = 0;
    for (uint32_t length = (*at++ & 7) + 1; length; length--) value = value << 8 | *at++;
    if (kind < AT_COUNT) location[kind] = value;
  }
}

// The table has no keys, so any path leads to some location. Paths are /MODULE/PARENT/BASE.EXTENSION.
static bool location_is(const Location location, const char *path) {
  for (int part = AT_MODULE; part <= AT_EXTENSION; part++) {
    const char *text = image.strings + location[part];
    size_t length = strlen(text);
    if (!length) continue;
    if (*path++ != (part == AT_EXTENSION ? '.' : '/') || strncmp(path, text, length) != 0) return false;
    path += length;
  }
  return !*path;
}

static bool find_location(const char *path, Location location) {
  int32_t redirect = image.redirects[path_slot(path, HASH_MULTIPLIER)];
  if (!redirect) return false;
  uint32_t slot = redirect < 0 ? (uint32_t)(-1 - redirect) : path_slot(path, (uint32_t)redirect);
  read_location(image.locations + image.offsets[slot], location);
  return location_is(location, path);
}

// The JDK's own reader knows jlink's compressors. It is only loaded for an image that uses them.
static ClassBytes decompress(const char *module, const char *resource) {
  static Mutex lock;
  static void *library, *reader;
  LOCK_SCOPE(&lock);
  if (!library) {
    // libjimage asks for libzip by its bare name, and does not check that it was found.
    library_open_in_jdk(image.java_home, "zip");
    library = library_open_in_jdk(image.java_home, "jimage");
    reader = ((void *(*)(const char *, int32_t *))dlsym(library, "JIMAGE_Open"))(image.path, &(int32_t){0});
    if (!reader) cannot_continue("libjimage cannot read %s", image.path);
  }
  int64_t (*find)(void *, const char *, const char *, const char *, int64_t *) =
      dlsym(library, "JIMAGE_FindResource");
  int64_t (*get)(void *, int64_t, void *, int64_t) = dlsym(library, "JIMAGE_GetResource");
  int64_t size_bytes = 0, location = find(reader, module, "9.0", resource, &size_bytes);
  uint8_t *data = xmalloc(size_bytes);
  get(reader, location, data, size_bytes);
  return (ClassBytes){data, size_bytes, true};
}

ClassBytes image_find_class(const char *module, const char *class_name) {
  char path[PATH_MAX];
  size_t module_length = strlen(module);
  if (module_length + strlen(class_name) + sizeof "//.class" > sizeof path) return (ClassBytes){0};
  stpcpy(stpcpy(stpcpy(stpcpy(stpcpy(path, "/"), module), "/"), class_name), ".class");
  Location location = {0};
  if (!find_location(path, location)) return (ClassBytes){0};
  if (location[AT_COMPRESSED_SIZE]) return decompress(module, path + module_length + 2);
  if (location[AT_OFFSET] + location[AT_SIZE] > image.resources_bytes)
    cannot_continue("%s is cut short", image.path);
  return (ClassBytes){image.resources + location[AT_OFFSET], location[AT_SIZE], false};
}
