// Deciding on collections and running them.
#pragma once

#include "vm/runtime/thread.h"

// Stops the world at a moment when no thread is in a critical region. Returns false, having stopped nothing,
// if waiting for that would never end.
bool world_stop_for_collection(Thread *t);
// What that does before and after it stops the world.
bool critical_regions_can_end(const Thread *t);
void critical_regions_await(Thread *t);

// With the world stopped that way. Returns zeroed memory for an object, or NULL and the OutOfMemoryError's
// message.
char *collect_and_claim(Thread *t, size_t size_bytes, const char **failure);
// For StressGC: mostly a young collection, and now and then a full one.
void collect_under_stress(Thread *t);

// Leaf. Zeroed memory outside any thread's buffer, or NULL if a collection must come first.
char *heap_claim(size_t size_bytes);
// Leaf. The same, but lets the old generation grow past its capacity.
char *heap_claim_without_collecting(size_t size_bytes);
// With the world stopped. Makes eden walkable.
void heap_retire_all_tlabs(void);
// With the world stopped and eden walkable. Fatal if any object, reference or card is wrong.
void heap_verify(const char *when);

// Whether a flag named the collector.
bool heap_collector_was_chosen(void);
