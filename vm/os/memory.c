#include "vm/os/memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static void *map(uintptr_t address, size_t size_bytes, int flags) {
  void *memory = mmap((void *)address, size_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

void *memory_reserve(size_t size_bytes) { return map(0, size_bytes, 0); }

void *memory_reserve_between(size_t size_bytes, uintptr_t low, uintptr_t high) {
  for (uintptr_t at = align_up(low, 2 * MIB); at + size_bytes <= high; at += 32 * MIB) {
    void *memory = map(at, size_bytes, MAP_FIXED_NOREPLACE);
    if (memory || errno != EEXIST) return memory;
  }
  return NULL;
}

void memory_discard(void *start, size_t size_bytes) { madvise(start, size_bytes, MADV_DONTNEED); }
void memory_release(void *start, size_t size_bytes) { munmap(start, size_bytes); }
size_t memory_page_bytes(void) { return (size_t)sysconf(_SC_PAGESIZE); }
