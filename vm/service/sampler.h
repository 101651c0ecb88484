// Remembers where a sample of the objects was allocated, for as long as they live. Every allocated byte has
// the same chance of being chosen, so a sample stands for size / (1 - exp(-size / mean)) bytes.
#pragma once

#include "vm/runtime/types.h"

// It outlives its class, so it holds names.
typedef struct SampledFrame {
  const Class *holder; // Only for comparing: it may have been unloaded.
  const Symbol *class_name, *method_name, *descriptor;
  const Symbol *class_java_name;
  const Symbol *source_file; // Or NULL.
  int32_t line;              // As method_line_at gives it.
} SampledFrame;

enum { NATIVE_METHOD_LINE = -2 };

// Leaf.
SampledFrame sampled_frame_of(const Method *method, uint32_t bci);

// Samples with equal stacks share one.
typedef struct SampledTrace {
  uint64_t hash;
  struct SampledTrace *next_with_hash;
  uint32_t users, depth;
  const SampledFrame *frames[]; // The newest first, without hidden ones; at most MaxJavaStackTraceDepth.
} SampledTrace;

typedef struct Sample {
  Handle object;
  SampledTrace *trace;
  uint64_t serial;   // Ascending in the order of allocation.
  size_t mean_bytes; // That was in force; 0 if every object was recorded.
} Sample;

// The interval from AllocationSampleBytes or the heap's size.
size_t sampler_default_mean_bytes(void);
// Starts sampling, or changes the interval; 0 records every object. It stops the world.
void sampler_start(Thread *t, size_t mean_bytes);
// Leaves. The interval, or -1 while nothing is sampled; and the serial that the next sample will have.
int64_t sampler_mean_bytes(void);
uint64_t sampler_next_serial(void);

// With the world stopped. Visits the samples whose objects no collection has found dead. They and their
// traces last until the world resumes.
void samples_each(void (*visit)(const Sample *sample, void *context), void *context);
// The same for one object. NULL if it was not sampled.
const Sample *sample_of(const Object *object);
// Leaf. How many such objects the sample stands for.
double sample_weight(const Sample *sample);
