#include "vm/heap/pages.h"

#include "common/clock.h"
#include "vm/heap/spaces.h"
#include "vm/os/memory.h"
#include "vm/runtime/options.h"

#include <sys/mman.h>

enum {
  HUGE_PAGE_SHIFT = 21,
  // A program that ends soon should pay only for the small pages that it touches.
  LAZY_CHUNKS = 4,
  CHUNKS_PER_RETRY = 24, // Of the kind that was dearer.
  CHEAP_NANOS = NANOS_PER_MILLI,
};

static bool *prepared; // For each huge page's worth.
static uint32_t prepared_count;
static int64_t small_cost_nanos, huge_cost_nanos;

void pages_init(void) { prepared = spaces_new_table(sizeof *prepared, HUGE_PAGE_SHIFT); }

static bool prefers_huge(bool retry) {
  int64_t huge_nanos = load_relaxed(&huge_cost_nanos);
  if (huge_nanos < CHEAP_NANOS) return true;
  // They also spare the TLB, which is worth paying more for.
  return (huge_nanos <= 2 * load_relaxed(&small_cost_nanos)) != retry;
}

static void populate(char *chunk) {
  uint32_t number = fetch_add(&prepared_count, 1);
  if (number < LAZY_CHUNKS || !flags.UseTransparentHugePages) return;
  bool huge = prefers_huge(number % CHUNKS_PER_RETRY == 0);
  int64_t start_nanos = clock_nanos(CLOCK_THREAD_CPUTIME_ID);
  madvise(chunk, HUGE_PAGE_BYTES, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  madvise(chunk, HUGE_PAGE_BYTES, MADV_POPULATE_WRITE);
  store_relaxed(huge ? &huge_cost_nanos : &small_cost_nanos,
                clock_nanos(CLOCK_THREAD_CPUTIME_ID) - start_nanos);
}

void pages_prepare(const char *start, size_t size_bytes) {
  uintptr_t end = (uintptr_t)start + size_bytes;
  for (uintptr_t chunk = align_down((uintptr_t)start, HUGE_PAGE_BYTES); chunk < end;
       chunk += HUGE_PAGE_BYTES) {
    bool *is_prepared = &prepared[chunk >> HUGE_PAGE_SHIFT];
    if (UNLIKELY(!load_relaxed(is_prepared)) && !exchange(is_prepared, true)) populate((char *)chunk);
  }
}

void pages_release(char *start, const char *end) {
  memory_discard(start, end - start);
  memset(&prepared[(uintptr_t)start >> HUGE_PAGE_SHIFT], false, (end - start) >> HUGE_PAGE_SHIFT);
}
