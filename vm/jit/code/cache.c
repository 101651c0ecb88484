#include "vm/jit/code/cache.h"

#include "vm/jit/x86/stubs.h"
#include "vm/os/memory.h"
#include "vm/runtime/options.h"

#include <sys/mman.h>

enum { GRANULE_BYTES = 64, SMALLEST_CACHE_BYTES = 64 * KIB, LARGEST_CACHE_BYTES = 2040 * MIB };

enum { SMALL_PAGES_BYTES = 256 * KIB };

static struct {
  uint8_t *start;
  size_t granule_count;
  CompiledCode **owners; // By granule.
  size_t rover;          // Where the search for room goes on.
} cache;

bool cache_init(void) {
  size_t size_bytes = MIN(MAX(flags.ReservedCodeCacheSize, SMALLEST_CACHE_BYTES), LARGEST_CACHE_BYTES);
  // The first huge page starts just after the small ones.
  uint8_t *memory = memory_reserve(size_bytes + HUGE_PAGE_BYTES);
  if (memory)
    memory = (uint8_t *)align_up((uintptr_t)memory + SMALL_PAGES_BYTES, HUGE_PAGE_BYTES) - SMALL_PAGES_BYTES;
  cache.owners = memory_reserve(size_bytes / GRANULE_BYTES * sizeof(CompiledCode *));
  if (!memory || !cache.owners || mprotect(memory, size_bytes, PROT_READ | PROT_WRITE | PROT_EXEC))
    return false;
  // Large programs jump about in far more code than the processor has small pages for.
  if (size_bytes > SMALL_PAGES_BYTES)
    madvise(memory + SMALL_PAGES_BYTES, size_bytes - SMALL_PAGES_BYTES, MADV_HUGEPAGE);
  stubs_generate(memory);
  cache.start = memory + STUBS_BYTES;
  store_release(&cache.granule_count, (size_bytes - STUBS_BYTES) / GRANULE_BYTES);
  return true;
}

// A return address may lie just past the last instruction.
static size_t granules_of(const CompiledCode *code) { return code->size_bytes / GRANULE_BYTES + 1; }

static void set_owner(size_t first, size_t count, CompiledCode *owner) {
  for (size_t i = first; i < first + count; i++) cache.owners[i] = owner;
}

bool cache_place(CompiledCode *code) {
  size_t needed = granules_of(code), first = cache.rover;
  for (size_t next = first; next - first < needed;) {
    if (next == cache.granule_count) return false;
    if (cache.owners[next])
      first = next += granules_of(cache.owners[next]);
    else
      next++;
  }
  set_owner(first, needed, code);
  code->start = cache.start + first * GRANULE_BYTES;
  cache.rover = first + needed;
  return true;
}

void cache_release(const CompiledCode *code) {
  size_t first = (size_t)(code->start - cache.start) / GRANULE_BYTES;
  set_owner(first, granules_of(code), NULL);
  cache.rover = MIN(cache.rover, first);
}

CompiledCode *compiled_code_at(const void *pc) {
  size_t granule = ((uintptr_t)pc - (uintptr_t)cache.start) / GRANULE_BYTES;
  return granule < load_acquire(&cache.granule_count) ? cache.owners[granule] : NULL;
}

const Site *compiled_site_at(const CompiledCode *code, const uint8_t *return_address) {
  uint32_t offset = (uint32_t)(return_address - code->start);
  const Site *site = code->sites.items;
  for (uint32_t count = offset <= code->body_bytes ? code->call_count : code->sites.count; count > 1;
       count -= count / 2)
    site += site[count / 2].return_offset <= offset ? count / 2 : 0;
  assert(site->return_offset == offset);
  return site;
}
