#include "common/random.h"
#include "vm/classes/loader.h"
#include "vm/heap/cells.h"
#include "vm/heap/slots.h"
#include "vm/runtime/frames.h"
#include "vm/service/sampler.h"
#include "vm/service/snapshot.h"

#include <stdio.h>

#define NO_DEPTH UINT32_MAX

typedef VEC(uint64_t) FrameIds;

static bool is_listed(const Thread *thread) { return thread->object && !thread->internal; }
static uint32_t stack_serial(const Thread *thread) { return HPROF_EMPTY_TRACE + thread->serial; }

// A class that has been unloaded is announced under an identifier that no object has.
static uint32_t class_serial_of(Snapshot *snapshot, const SampledFrame *frame) {
  const DumpedClass *dumped = map_get(&snapshot->classes, (uintptr_t)frame->holder);
  if (dumped && dumped->cls->name == frame->class_name) return dumped->serial;
  uint64_t name_id = snapshot_symbol(snapshot, frame->class_name);
  hprof_write_load_class(snapshot->writer, ++snapshot->last_class_serial, (uintptr_t)frame, name_id);
  return snapshot->last_class_serial;
}

static uint64_t write_frame(Snapshot *snapshot, const SampledFrame *frame) {
  uint64_t name_id = snapshot_symbol(snapshot, frame->method_name);
  uint64_t descriptor_id = snapshot_symbol(snapshot, frame->descriptor);
  uint64_t file_id = snapshot_symbol(snapshot, frame->source_file ?: SYM("Unknown Source"));
  uint32_t class_serial = class_serial_of(snapshot, frame);
  hprof_write_frame(snapshot->writer, ++snapshot->last_frame_id, name_id, descriptor_id, file_id,
                    class_serial, frame->line == NATIVE_METHOD_LINE ? HPROF_LINE_NATIVE : frame->line);
  return snapshot->last_frame_id;
}

static uint64_t write_method_frame(Snapshot *snapshot, const Method *method, uint32_t bci) {
  SampledFrame frame = sampled_frame_of(method, bci);
  return write_frame(snapshot, &frame);
}

void snapshot_write_thread_stacks(Snapshot *snapshot) {
  FrameIds ids = {0};
  each_thread (thread) {
    if (!is_listed(thread)) continue;
    ids.count = 0;
    // As on HotSpot, this frame tells analyzers which thread ran out of memory.
    if (thread == snapshot->out_of_memory)
      vec_push(&ids, write_method_frame(snapshot, snapshot->error_constructor, 0));
    each_frame (frame, thread) vec_push(&ids, write_method_frame(snapshot, frame.method, frame.bci));
    hprof_write_trace(snapshot->writer, stack_serial(thread), thread->serial, ids.items, ids.count);
    snapshot->last_trace_serial = MAX(snapshot->last_trace_serial, stack_serial(thread));
  }
  vec_destroy(&ids);
}

typedef struct TraceWriter {
  Snapshot *snapshot;
  size_t mean_bytes; // The largest among the samples.
  Random random;
  Map frame_ids, trace_serials;
  FrameIds ids;
} TraceWriter;

static void find_largest_mean(const Sample *sample, void *context) {
  TraceWriter *traces = context;
  traces->mean_bytes = MAX(traces->mean_bytes, sample->mean_bytes);
}

static uint32_t write_allocation_trace(TraceWriter *traces, const SampledTrace *trace) {
  uint32_t serial = (uintptr_t)map_get(&traces->trace_serials, (uintptr_t)trace);
  if (serial) return serial;
  traces->ids.count = 0;
  for (uint32_t i = 0; i < trace->depth; i++) {
    uint64_t id = (uintptr_t)map_get(&traces->frame_ids, (uintptr_t)trace->frames[i]);
    if (!id) id = write_frame(traces->snapshot, trace->frames[i]);
    map_put(&traces->frame_ids, (uintptr_t)trace->frames[i], (void *)id);
    vec_push(&traces->ids, id);
  }
  serial = ++traces->snapshot->last_trace_serial;
  map_put(&traces->trace_serials, (uintptr_t)trace, (void *)(uintptr_t)serial);
  hprof_write_trace(traces->snapshot->writer, serial, 0, traces->ids.items, trace->depth);
  return serial;
}

// A dump states one interval, so samples that were taken at a shorter one are thinned out to it.
static void write_sample(const Sample *sample, void *context) {
  TraceWriter *traces = context;
  Sample thinned = *sample;
  thinned.mean_bytes = traces->mean_bytes;
  double uniform = (double)(random_next(&traces->random) >> 11) * 0x1p-53;
  if (uniform >= sample_weight(sample) / sample_weight(&thinned)) return;
  vec_push(&traces->snapshot->traced,
           (TracedObject){*sample->object, write_allocation_trace(traces, sample->trace)});
}

static int compare_addresses(const void *a, const void *b) {
  return COMPARE(((const TracedObject *)a)->object, ((const TracedObject *)b)->object);
}

void snapshot_write_allocation_traces(Snapshot *snapshot) {
  if (sampler_mean_bytes() < 0) return;
  TraceWriter traces = {.snapshot = snapshot, .mean_bytes = sampler_mean_bytes()};
  samples_each(find_largest_mean, &traces);
  char note[64];
  snprintf(note, sizeof note, HPROF_SAMPLE_BYTES_PREFIX "%zu", traces.mean_bytes);
  snapshot_symbol(snapshot, symbol_of(note));
  snapshot->last_trace_serial = MAX(snapshot->last_trace_serial, HPROF_EMPTY_TRACE);
  samples_each(write_sample, &traces);
  vec_sort(&snapshot->traced, compare_addresses);
  map_destroy(&traces.frame_ids);
  map_destroy(&traces.trace_serials);
  vec_destroy(&traces.ids);
}

typedef struct RootWriter {
  RootVisitor base;
  Snapshot *snapshot;
  HprofSubTag kind;
  const Thread *thread;
} RootWriter;

// The VM holds these for its own convenience. The library holds them too, and chains read better from there.
static bool has_better_root(const Snapshot *snapshot, const Object *object) {
  if (object_class(object) == known.Class)
    return map_get(&snapshot->classes, (uintptr_t)mirrored_class(object));
  return object_is_a(object, known.ClassLoader) || object_is_a(object, known.Module) ||
         object_is_a(object, known.ThreadGroup);
}

static void write_root(RootVisitor *visitor, Object **slot) {
  const RootWriter *roots = (RootWriter *)visitor;
  if (!*slot || (roots->thread && slot == &roots->thread->object)) return;
  if (roots->kind == HPROF_ROOT_UNKNOWN && has_better_root(roots->snapshot, *slot)) return;
  hprof_write_root(roots->snapshot->writer, roots->kind, (uintptr_t)*slot,
                   roots->thread ? roots->thread->serial : 0, NO_DEPTH);
}

typedef struct LocalWriter {
  FrameVisitor base;
  Snapshot *snapshot;
  const Thread *thread;
  Map depths; // One more than the depth, by StackFrame.position.
} LocalWriter;

static void write_local(FrameVisitor *visitor, const StackFrame *frame, Object **slot) {
  const LocalWriter *locals = (LocalWriter *)visitor;
  uint32_t depth = (uintptr_t)map_get(&locals->depths, (uintptr_t)frame->position) - 1;
  if (*slot)
    hprof_write_root(locals->snapshot->writer, HPROF_ROOT_JAVA_FRAME, (uintptr_t)*slot,
                     locals->thread->serial, depth);
}

static void write_thread_roots(Snapshot *snapshot, Thread *thread) {
  hprof_write_root(snapshot->writer, HPROF_ROOT_THREAD_OBJECT, (uintptr_t)thread->object, thread->serial,
                   stack_serial(thread));
  LocalWriter locals = {{write_local}, snapshot, thread, {0}};
  // A compiled frame's references go to the outermost of its methods, which is the likeliest to own them.
  uintptr_t count = thread == snapshot->out_of_memory;
  each_frame (frame, thread) map_put(&locals.depths, (uintptr_t)frame.position, (void *)++count);
  frames_visit_roots(thread, &locals.base);
  map_destroy(&locals.depths);
  thread_visit_roots(thread, &(RootWriter){{write_root}, snapshot, HPROF_ROOT_JNI_LOCAL, thread}.base);
}

// The classes that a ClassLoader defines by name are in a list of its own.
static bool is_sticky(const Class *cls) {
  return cls->owner->permanent &&
         (cls->loader == boot_loader || class_is_array(cls) || cls->flags & CLASS_HIDDEN);
}

void snapshot_write_roots(Snapshot *snapshot) {
  RootWriter others = {{write_root}, snapshot, HPROF_ROOT_UNKNOWN, NULL};
  each_thread (thread) {
    if (is_listed(thread))
      write_thread_roots(snapshot, thread);
    else
      thread_visit_roots(thread, &others.base);
  }
  vec_each (cls, &snapshot->candidates)
    if (is_sticky(*cls))
      hprof_write_root(snapshot->writer, HPROF_ROOT_STICKY_CLASS, (uintptr_t)class_mirror(*cls), 0, 0);
  cells_visit(CELL_GLOBAL, &(RootWriter){{write_root}, snapshot, HPROF_ROOT_JNI_GLOBAL, NULL}.base);
  cells_visit(CELL_STRONG, &others.base);
}
