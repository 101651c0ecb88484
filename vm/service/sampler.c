// Taking a sample only copies the stack's methods and bcis. Most sampled objects die young; the stacks of the
// others are looked up and shared after the next collection.
#include "vm/service/sampler.h"

#include "common/map.h"
#include "vm/classes/unloading.h"
#include "vm/heap/cells.h"
#include "vm/heap/statistics.h"
#include "vm/runtime/frames.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/options.h"
#include "vm/runtime/safepoint.h"

#include <math.h>

enum {
  // A heap full of leaked objects then has about this many samples, which puts shares within 3 points.
  SAMPLES_PER_HEAP = 1024,
  LEAST_DEFAULT_MEAN_BYTES = 8 * KIB,
  MOST_DEFAULT_MEAN_BYTES = 512 * KIB,
  MAX_FRESH_POSITIONS = 256 << 10,
};

// A Method in the high half, and a bci in the low one.
typedef uint64_t Position;

typedef struct FreshSample {
  Sample sample;
  size_t first_position, depth;
} FreshSample;

static struct {
  Mutex lock;
  int64_t mean_bytes;
  uint64_t next_serial;
  VEC(FreshSample) fresh;
  VEC(Position) positions;
  VEC(Sample) settled;
  size_t count_after_sweep;
  Map frames;                // By Position.
  uint64_t unloaded_classes; // When `frames` was last right.
  Arena frame_arena;
  Map traces; // By hash.
} sampler = {.mean_bytes = -1};

SampledFrame sampled_frame_of(const Method *method, uint32_t bci) {
  const Class *holder = method->holder;
  return (SampledFrame){holder,
                        holder->name,
                        method->name,
                        method->descriptor,
                        class_java_name(holder),
                        class_source_file(holder),
                        method_line_at(method, bci)};
}

static const SampledFrame *frame_at(Position position) {
  SampledFrame *frame = map_get(&sampler.frames, position);
  if (frame) return frame;
  frame = arena_new(&sampler.frame_arena, SampledFrame);
  *frame = sampled_frame_of((const Method *)(position >> 32), (uint32_t)position);
  map_put(&sampler.frames, position, frame);
  return frame;
}

static SampledTrace *share_trace(const Position *positions, size_t depth) {
  size_t frames_bytes = depth * sizeof(SampledFrame *);
  SampledTrace *trace = xmalloc(sizeof *trace + frames_bytes);
  for (size_t i = 0; i < depth; i++) trace->frames[i] = frame_at(positions[i]);
  uint64_t hash = hash_bytes(trace->frames, frames_bytes);
  SampledTrace *first = map_get(&sampler.traces, hash);
  for (SampledTrace *other = first; other; other = other->next_with_hash) {
    if (other->depth != depth || memcmp(other->frames, trace->frames, frames_bytes) != 0) continue;
    free(trace);
    other->users++;
    return other;
  }
  trace->hash = hash;
  trace->next_with_hash = first;
  trace->users = 1;
  trace->depth = depth;
  map_put(&sampler.traces, hash, trace);
  return trace;
}

static void release_trace(SampledTrace *trace) {
  if (--trace->users) return;
  SampledTrace *first = map_remove(&sampler.traces, trace->hash), **link = &first;
  while (*link != trace) link = &(*link)->next_with_hash;
  *link = trace->next_with_hash;
  if (first) map_put(&sampler.traces, trace->hash, first);
  free(trace);
}

static void settle_fresh_samples(void) {
  if (sampler.unloaded_classes != class_counts.unloaded) map_destroy(&sampler.frames);
  sampler.unloaded_classes = class_counts.unloaded;
  vec_each (fresh, &sampler.fresh) {
    if (!*fresh->sample.object) {
      cell_free(fresh->sample.object);
      continue;
    }
    fresh->sample.trace = share_trace(sampler.positions.items + fresh->first_position, fresh->depth);
    vec_push(&sampler.settled, fresh->sample);
  }
  sampler.fresh.count = sampler.positions.count = 0;
}

static void sweep_settled_samples(void) {
  size_t kept = 0;
  vec_each (sample, &sampler.settled) {
    if (*sample->object) {
      sampler.settled.items[kept++] = *sample;
    } else {
      cell_free(sample->object);
      release_trace(sample->trace);
    }
  }
  sampler.settled.count = sampler.count_after_sweep = kept;
}

static void take_sample(Thread *t, Object *object) {
  size_t most = flags.MaxJavaStackTraceDepth ? (size_t)flags.MaxJavaStackTraceDepth : SIZE_MAX;
  LOCK_SCOPE(&sampler.lock);
  FreshSample fresh = {
      {cell_new_weak(object), NULL, sampler.next_serial++, sampler.mean_bytes}, sampler.positions.count, 0};
  each_frame (frame, t) {
    if (frame.method->flags & METHOD_HIDDEN) continue;
    vec_push(&sampler.positions, (uint64_t)(uintptr_t)frame.method << 32 | frame.bci);
    if (++fresh.depth == most) break;
  }
  vec_push(&sampler.fresh, fresh);
  if (sampler.positions.count > MAX_FRESH_POSITIONS) settle_fresh_samples();
}

// A full collection may unload the methods that fresh samples name.
static void before_collection(Thread *t UNUSED, const Collection *collection) {
  if (collection->kind == COLLECTION_FULL) settle_fresh_samples();
}

static void after_collection(Thread *t UNUSED, const Collection *collection) {
  settle_fresh_samples();
  if (collection->kind == COLLECTION_FULL || sampler.settled.count > 2 * sampler.count_after_sweep)
    sweep_settled_samples();
}

size_t sampler_default_mean_bytes(void) {
  if (flags.AllocationSampleBytes) return flags.AllocationSampleBytes == 1 ? 0 : flags.AllocationSampleBytes;
  return MIN(MAX(flags.MaxHeapSize / SAMPLES_PER_HEAP, LEAST_DEFAULT_MEAN_BYTES), MOST_DEFAULT_MEAN_BYTES);
}

void sampler_start(Thread *t, size_t mean_bytes) {
  static CollectionListener listener = {.starting = before_collection, .finished = after_collection};
  world_stop(t);
  if (sampler.mean_bytes < 0) heap_add_listener(&listener);
  hooks.allocation_sampled = take_sample;
  sampler.mean_bytes = (int64_t)mean_bytes;
  heap_sample_every(MAX(mean_bytes, 1));
  world_resume(t);
}

int64_t sampler_mean_bytes(void) { return sampler.mean_bytes; }

uint64_t sampler_next_serial(void) {
  LOCK_SCOPE(&sampler.lock);
  return sampler.next_serial;
}

void samples_each(void (*visit)(const Sample *sample, void *context), void *context) {
  settle_fresh_samples();
  vec_each (sample, &sampler.settled)
    if (*sample->object) visit(sample, context);
}

const Sample *sample_of(const Object *object) {
  settle_fresh_samples();
  vec_each (sample, &sampler.settled)
    if (object && *sample->object == object) return sample;
  return NULL;
}

double sample_weight(const Sample *sample) {
  if (!sample->mean_bytes) return 1;
  return -1 / expm1(-(double)object_bytes(*sample->object) / (double)sample->mean_bytes);
}
