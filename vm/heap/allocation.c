// The slow path of allocation. A thread's buffer is zeroed a step at a time, so that new objects are still in
// the cache when the program writes to them. `limit` stops at the end of the step, or at the next sample.
#include "common/random.h"
#include "vm/heap/collection.h"
#include "vm/heap/heap.h"
#include "vm/heap/spaces.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/options.h"
#include "vm/runtime/safepoint.h"

#include <math.h>

enum {
  ZEROING_STEP_BYTES = 8 * KIB,
  SMALLEST_TLAB_BYTES = 2 * KIB,
  LARGEST_TLAB_BYTES = 256 * KIB,
  TLABS_PER_THREAD = 32, // In eden, if all threads allocate.
  MAX_ARRAY_LENGTH = INT32_MAX - 2,
};

#define HEAP_SPACE "Java heap space"

static size_t sample_mean_bytes; // 0 while nothing is sampled.

uint64_t heap_allocated_bytes(const Thread *t) {
  return load_relaxed(&t->tlab.retired_bytes) + (load_relaxed(&t->tlab.next) - load_relaxed(&t->tlab.start));
}

void heap_retire_tlab(Thread *t) {
  Tlab *tlab = &t->tlab;
  spaces_fill(tlab->next, tlab->end);
  tlab->retired_bytes += tlab->next - tlab->start;
  tlab->start = tlab->next = tlab->limit = tlab->zeroed = tlab->end = NULL;
}

void heap_retire_all_tlabs(void) {
  each_thread (thread) heap_retire_tlab(thread);
}

// Threads start small, since many allocate next to nothing.
static size_t tlab_bytes(const Thread *t) {
  size_t share =
      space_capacity_bytes(&spaces.eden) / TLABS_PER_THREAD / (load_relaxed(&thread_counts.live) + 1);
  size_t wanted = MIN(MIN(share, LARGEST_TLAB_BYTES), t->tlab.retired_bytes);
  return align_down(MAX(wanted, SMALLEST_TLAB_BYTES), OBJECT_ALIGNMENT);
}

static bool replace_tlab(Thread *t, size_t needed_bytes) {
  size_t size_bytes = tlab_bytes(t);
  bool worth_keeping = (size_t)(t->tlab.end - t->tlab.next) > size_bytes / 16;
  if (needed_bytes > size_bytes / 2 || worth_keeping) return false;
  char *start = space_claim(&spaces.eden, spaces.eden.end, needed_bytes, &size_bytes);
  if (!start) return false;
  heap_retire_tlab(t);
  t->tlab.start = t->tlab.next = t->tlab.limit = t->tlab.zeroed = start;
  t->tlab.end = start + size_bytes;
  return true;
}

static char *claim_in_tlab(Thread *t, size_t size_bytes) {
  Tlab *tlab = &t->tlab;
  if (!flags.UseTLAB || flags.StressGC) return NULL;
  if (flags.PretenureSizeThreshold && size_bytes > flags.PretenureSizeThreshold) return NULL;
  if (size_bytes > (size_t)(tlab->end - tlab->next) && !replace_tlab(t, size_bytes)) return NULL;
  char *start = tlab->next;
  tlab->next += size_bytes;
  if (tlab->next > tlab->zeroed) {
    char *zeroed = MIN((char *)align_up((uintptr_t)tlab->next, ZEROING_STEP_BYTES), tlab->end);
    memset(tlab->zeroed, 0, zeroed - tlab->zeroed);
    tlab->zeroed = zeroed;
  }
  return start;
}

void heap_sample_every(size_t mean_bytes) {
  sample_mean_bytes = mean_bytes;
  each_thread (thread) {
    thread->tlab.sample_at_bytes = 0;
    thread->tlab.limit = thread->tlab.next;
  }
}

// Exponential distances make every byte equally likely, whatever the program's rhythm.
static uint64_t draw_sample_distance(const Thread *t, size_t mean_bytes) {
  Random random = {heap_allocated_bytes(t) * 0x2545f4914f6cdd1dU + t->serial};
  double uniform = (double)((random_next(&random) >> 11) + 1) * 0x1p-53;
  return mean_bytes == 1 ? 0 : (uint64_t)(-log(uniform) * (double)mean_bytes);
}

// Samples the object if it is due, and returns how much more the thread may allocate unseen.
static size_t sample(Thread *t, Object *object, size_t size_bytes) {
  size_t mean_bytes = sample_mean_bytes;
  if (!mean_bytes) return SIZE_MAX;
  uint64_t total = heap_allocated_bytes(t), *due = &t->tlab.sample_at_bytes;
  if (!*due) *due = total - size_bytes + draw_sample_distance(t, mean_bytes);
  if (total > *due) {
    hooks.allocation_sampled(t, object);
    *due = total + draw_sample_distance(t, mean_bytes);
  }
  return *due - total;
}

static Object *make_object(Thread *t, char *memory, Class *cls, size_t size_bytes, int32_t length) {
  Object *object = (Object *)memory;
  if (class_is_array(cls)) *(int32_t *)object_at(object, ARRAY_LENGTH_OFFSET) = length;
  if (cls->shape == SHAPE_MIRROR) *(int32_t *)object_at(object, OFFSET(Class, vmbytes)) = length;
  object->class_word = (uint32_t)(uintptr_t)cls;
  // Compiled code fills a new object without the barrier.
  if (!is_young(object) && cls->shape != SHAPE_PRIMITIVE_ARRAY) barrier_after_copy(object, size_bytes);
  fence_release();

  Tlab *tlab = &t->tlab;
  if (memory < tlab->start || memory >= tlab->next) tlab->retired_bytes += size_bytes;
  size_t unseen_bytes = sample(t, object, size_bytes);
  if (tlab->next) tlab->limit = tlab->next + MIN((size_t)(tlab->zeroed - tlab->next), unseen_bytes);
  return object;
}

// With the world stopped, which it resumes.
static Object *allocate_after_collecting(Thread *t, Class *cls, size_t size_bytes, int32_t length) {
  const char *failure = HEAP_SPACE;
  critical_regions_await(t);
  char *memory = collect_and_claim(t, size_bytes, &failure);
  Object *object = memory ? make_object(t, memory, cls, size_bytes, length) : NULL;
  world_resume_lazily(t);
  if (!object) throw_out_of_memory(t, failure);
  return object;
}

static Object *allocate_without_collecting(Thread *t, Class *cls, size_t size_bytes, int32_t length) {
  char *memory = heap_claim_without_collecting(size_bytes);
  if (!memory) throw_out_of_memory(t, HEAP_SPACE);
  return memory ? make_object(t, memory, cls, size_bytes, length) : NULL;
}

Object *heap_allocate_slowly(Thread *t, Class *cls, size_t size_bytes, int32_t length) {
  static uint64_t stress_count;
  if (UNLIKELY(flags.StressGC) && fetch_add(&stress_count, 1) % flags.StressGCInterval == 0)
    collect_under_stress(t);
  for (;;) {
    char *memory = claim_in_tlab(t, size_bytes) ?: heap_claim(size_bytes);
    if (memory) return make_object(t, memory, cls, size_bytes, length);
    if (!critical_regions_can_end(t)) return allocate_without_collecting(t, cls, size_bytes, length);
    // A thread that stops the world first is probably collecting.
    if (world_try_stop(t)) return allocate_after_collecting(t, cls, size_bytes, length);
  }
}

Object *heap_allocate_array(Thread *t, Class *array_class, int32_t length) {
  if (UNLIKELY((uint32_t)length > MAX_ARRAY_LENGTH)) {
    if (length < 0)
      throw_new(t, JAVA_LANG "NegativeArraySizeException", "%d", length);
    else
      throw_out_of_memory(t, "Requested array size exceeds VM limit");
    return NULL;
  }
  size_t size_bytes = array_bytes(array_class->element_shift, length);
  Object *array = tlab_allocate(t, size_bytes);
  if (UNLIKELY(!array)) return heap_allocate_slowly(t, array_class, size_bytes, length);
  array->class_word = (uint32_t)(uintptr_t)array_class;
  *(int32_t *)object_at(array, ARRAY_LENGTH_OFFSET) = length;
  fence_release();
  return array;
}

Object *heap_allocate_mirror(Thread *t, Class *cls) {
  size_t size_bytes = align_up(MAX(cls->mirror_bytes, known.Class->instance_bytes), OBJECT_ALIGNMENT);
  Object *mirror = heap_allocate_slowly(t, known.Class, size_bytes, (int32_t)size_bytes);
  if (mirror) *(Class **)object_at(mirror, OFFSET(Class, vmclass)) = cls;
  return mirror;
}
