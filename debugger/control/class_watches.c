#include "debugger/control/class_watches.h"

#include "common/text.h"
#include "debugger/target/lines.h"
#include "debugger/target/signature.h"

enum { MOST_FILTERS = 200 };

static Filter filter_for(const Spec *spec, Arena *arena) {
  if (spec->file) return (Filter){.source_file = file_name(spec->file)};
  if (spec->class_name && !spec->line)
    return (Filter){.class_pattern = arena_printf(arena, "*%s", name_without_package(spec->class_name))};
  bool in_library = spec->class_name && name_is_library(spec->class_name);
  return (Filter){.excluded_classes = in_library ? NULL : LIBRARY_PATTERNS};
}

static const char *key_of(const Filter *filter) {
  if (filter->source_file) return filter->source_file;
  if (filter->class_pattern) return filter->class_pattern;
  return filter->excluded_classes ? "/own" : "/all";
}

static ClassWatch *find(const ClassWatches *watches, const Filter *filter) {
  vec_each (watch, watches)
    if (text_equals((*watch)->key, key_of(filter))) return *watch;
  return NULL;
}

ClassWatch *class_watch_join(ClassWatches *watches, Target *target, const Spec *spec) {
  Filter filter = filter_for(spec, &target->scratch);
  if (watches->count >= MOST_FILTERS && !find(watches, &filter)) filter = (Filter){0};
  ClassWatch *watch = find(watches, &filter);
  if (!watch) {
    Request request = request_set(target, JDWP_EVENT_CLASS_PREPARE, &filter);
    if (!request.id) return NULL;
    watch = xmalloc(sizeof *watch);
    *watch = (ClassWatch){xstrdup(key_of(&filter)), .request = request};
    vec_push(watches, watch);
  }
  watch->user_count++;
  return watch;
}

void class_watch_leave(ClassWatches *watches, Target *target, ClassWatch *watch) {
  if (--watch->user_count) return;
  if (target) request_clear(target, &watch->request);
  for (size_t i = watches->count; i--;)
    if (watches->items[i] == watch) vec_remove(watches, i);
  if (!watches->count) vec_destroy(watches);
  free(watch->key);
  free(watch);
}
