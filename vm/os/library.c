#include "vm/os/library.h"

#include "common/map.h"
#include "vm/os/fatal.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

// The linker defines it.
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

uint64_t library_build_id(void) {
  const char *base = (const char *)&__ehdr_start;
  const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(base + __ehdr_start.e_phoff);
  uint64_t id = 0;
  for (size_t i = 0; i < __ehdr_start.e_phnum; i++)
    if (segments[i].p_type == PT_NOTE) id ^= hash_bytes(base + segments[i].p_vaddr, segments[i].p_filesz);
  return id;
}

char *library_sibling(const char *name) {
  Dl_info self;
  const char *slash = dladdr(&__ehdr_start, &self) ? strrchr(self.dli_fname, '/') : NULL;
  return xasprintf("%.*s%s", slash ? (int)(slash + 1 - self.dli_fname) : 0, slash ? self.dli_fname : "",
                   name);
}

void *library_open_in_jdk(const char *java_home, const char *name) {
  char *path = xasprintf("%s/lib/lib%s.so", java_home, name);
  void *library = dlopen(path, RTLD_LAZY);
  free(path);
  if (!library) cannot_continue("cannot load a library of the JDK: %s", dlerror());
  return library;
}
