// cjvm's commands that say where objects were allocated.
#include "common/map.h"
#include "vm/debug/core/ids.h"
#include "vm/debug/jdwp/commands.h"
#include "vm/heap/heap.h"
#include "vm/service/sampler.h"

#include <math.h>

static bool has_mark;
static uint64_t mark_serial;

static void put_trace(Buffer *out, const SampledTrace *trace) {
  put_int(out, trace ? (int32_t)trace->depth : 0);
  for (uint32_t i = 0; trace && i < trace->depth; i++) {
    put_symbol(out, trace->frames[i]->class_java_name);
    put_symbol(out, trace->frames[i]->method_name);
    put_symbol(out, trace->frames[i]->source_file);
    put_int(out, trace->frames[i]->line);
  }
}

static void allocation_trace(Call *call, Object *object) {
  const Sample *sample = sample_of(object);
  put_long(call->out, sampler_mean_bytes());
  put_trace(call->out, sample ? sample->trace : NULL);
}

static void mark(Call *call) {
  enum { AS_IT_IS = -1 };
  int64_t mean_bytes = read_long(call);
  if (!require(call, mean_bytes >= AS_IT_IS && mean_bytes <= INT32_MAX, JDWP_ERROR_ILLEGAL_ARGUMENT)) return;
  if (mean_bytes == AS_IT_IS) mean_bytes = sampler_mean_bytes();
  sampler_start(call->t, mean_bytes < 0 ? sampler_default_mean_bytes() : (size_t)mean_bytes);
  has_mark = true;
  mark_serial = sampler_next_serial();
}

// The surviving objects of one class from one stack.
typedef struct Site {
  const SampledTrace *trace;
  const Class *cls;
  double bytes, objects;
  struct Site *next_with_trace;
} Site;

typedef struct Growth {
  Map sites; // By trace.
  Arena arena;
} Growth;

static void add_sample(const Sample *sample, void *context) {
  Growth *growth = context;
  if (sample->serial < mark_serial) return;
  const Class *cls = object_class(*sample->object);
  Site *first = map_get(&growth->sites, (uintptr_t)sample->trace), *site = first;
  while (site && site->cls != cls) site = site->next_with_trace;
  if (!site) {
    site = arena_new(&growth->arena, Site);
    *site = (Site){.trace = sample->trace, .cls = cls, .next_with_trace = first};
    map_put(&growth->sites, (uintptr_t)sample->trace, site);
  }
  site->objects += sample_weight(sample);
  site->bytes += sample_weight(sample) * (double)object_bytes(*sample->object);
}

static void report_growth(Call *call) {
  if (!require(call, has_mark, JDWP_ERROR_NOT_FOUND)) return;
  Retention retention = ids_retain(RETAIN_PINNED); // Having been looked at keeps nothing alive.
  heap_collect(call->t, "Debugger");
  ids_retain(retention);
  STOPPED_WORLD_SCOPE(call->t);
  Growth growth = {0};
  samples_each(add_sample, &growth);
  List list = list_begin(call->out);
  map_each (entry, &growth.sites) {
    for (const Site *site = entry->value; site; site = site->next_with_trace) {
      list_add(&list);
      put_long(call->out, llround(site->bytes));
      put_long(call->out, llround(site->objects));
      put_symbol(call->out, class_java_name(site->cls));
      put_trace(call->out, site->trace);
    }
  }
  map_destroy(&growth.sites);
  arena_destroy(&growth.arena);
}

const Command allocation_commands[] = {
    {JDWP_HEAP_ALLOCATION_TRACE, STOPS_WORLD, .on_object = allocation_trace},
    {JDWP_HEAP_MARK, STOPS_WORLD, .handle = mark},
    {JDWP_HEAP_GROWTH, .handle = report_growth},
    {0},
};
