// The Java heap as the rest of the VM sees it. New objects are zeroed. Allocation returns NULL with an
// OutOfMemoryError pending when collection cannot make room.
#pragma once

#include "common/error.h"
#include "vm/runtime/object.h"
#include "vm/runtime/thread.h"

// Sizes the heap from the options. No thread exists yet.
bool heap_init(Error *error);

// Returns an object with this header. `length` is stored for an array, and as its size for a mirror.
Object *heap_allocate_slowly(Thread *t, Class *cls, size_t size_bytes, int32_t length);

// Leaf. Returns zeroed memory from the thread's own buffer, or NULL.
static inline Object *tlab_allocate(Thread *t, size_t size_bytes) {
  char *start = t->tlab.next;
  if (UNLIKELY(size_bytes > (size_t)(t->tlab.limit - start))) return NULL;
  t->tlab.next = start + size_bytes;
  return (Object *)start;
}

// Neither initialises the class nor registers a finalizer.
static inline Object *heap_allocate(Thread *t, Class *cls) {
  Object *object = tlab_allocate(t, cls->instance_bytes);
  if (UNLIKELY(!object)) return heap_allocate_slowly(t, cls, cls->instance_bytes, 0);
  object->class_word = (uint32_t)(uintptr_t)cls;
  fence_release();
  return object;
}

// Also throws NegativeArraySizeException.
Object *heap_allocate_array(Thread *t, Class *array_class, int32_t length);
// An instance of known.Class with Class.vmbytes and Class.vmclass set, and room for the statics of `cls`.
Object *heap_allocate_mirror(Thread *t, Class *cls);

// Leaf. Gives up the thread's buffer, as it must before it ends.
void heap_retire_tlab(Thread *t);
// Leaf. All that the thread has allocated.
uint64_t heap_allocated_bytes(const Thread *t);

// A full collection. The cause is for the log: "System.gc()".
void heap_collect(Thread *t, const char *cause);
// One that also clears all soft references: the last resort before an OutOfMemoryError.
void heap_collect_thoroughly(Thread *t, const char *cause);

// Between these, objects stay where they are, also while the thread is in native code. They nest.
void heap_enter_critical(Thread *t);
void heap_leave_critical(Thread *t);

typedef struct HeapUsage {
  size_t used_bytes, committed_bytes, max_bytes;
} HeapUsage;
HeapUsage heap_usage(void);

// With the world stopped: visits every object, live or not.
void heap_each_object(void (*visit)(Object *object, void *context), void *context);
// False only for collection listeners, after a failed promotion.
bool heap_is_walkable(void);

// For a forked copy of the stopped VM, which no Java code will use again: finds the objects that a full
// collection would keep and clears the references that it would, but moves nothing.
void heap_mark_snapshot(void);
void heap_each_marked_object(void (*visit)(Object *object, void *context), void *context);
bool heap_is_marked(const Object *object);

// With the world stopped. From now on, hooks.allocation_sampled sees each allocated byte's object with a
// chance of 1 in `mean_bytes`.
void heap_sample_every(size_t mean_bytes);

// The processors that the VM may use, by the flags and limits. It is looked up again now and then.
uint32_t heap_processor_count(void);

// The references that collections have cleared, chained through Reference.discovered, for the Reference
// Handler.
void heap_await_pending_references(Thread *t);
bool heap_has_pending_references(void);
Object *heap_take_pending_references(void);
