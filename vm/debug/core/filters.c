#include "vm/debug/core/filters.h"

#include "common/text.h"
#include "vm/debug/core/locals.h"
#include "vm/heap/cells.h"
#include "vm/runtime/thread_object.h"

void filters_destroy(Filters *filters) {
  vec_each (filter, filters) {
    if (filter->object) cell_free(filter->object);
    free(filter->pattern);
    vec_each (program, &filter->programs) program_destroy(program);
    vec_destroy(&filter->programs);
  }
  vec_destroy(filters);
}

const Filter *filters_find(const Filters *filters, uint8_t kind) {
  vec_each (filter, filters)
    if (filter->kind == kind) return filter;
  return NULL;
}

static bool is_about_field(uint8_t event) {
  return event == JDWP_EVENT_FIELD_ACCESS || event == JDWP_EVENT_FIELD_MODIFICATION;
}

static bool is_about_element(uint8_t event) {
  return event == JDWP_EVENT_ELEMENT_ACCESS || event == JDWP_EVENT_ELEMENT_MODIFICATION;
}

bool filter_suits_event(uint8_t kind, uint8_t event) {
  bool about_thread = event == JDWP_EVENT_THREAD_START || event == JDWP_EVENT_THREAD_DEATH;
  bool at_instruction = event == JDWP_EVENT_BREAKPOINT || event == JDWP_EVENT_SINGLE_STEP ||
                        event == JDWP_EVENT_EXCEPTION || is_about_field(event) || is_about_element(event);
  switch (kind) {
  case JDWP_MODIFIER_THREAD_ONLY: return event != JDWP_EVENT_CLASS_UNLOAD;
  case JDWP_MODIFIER_CLASS_ONLY: return event != JDWP_EVENT_CLASS_UNLOAD && !about_thread;
  case JDWP_MODIFIER_CLASS_MATCH:
  case JDWP_MODIFIER_CLASS_EXCLUDE: return !about_thread;
  case JDWP_MODIFIER_LOCATION_ONLY: return at_instruction;
  case JDWP_MODIFIER_EXCEPTION_ONLY: return event == JDWP_EVENT_EXCEPTION;
  case JDWP_MODIFIER_FIELD_ONLY: return is_about_field(event);
  case JDWP_MODIFIER_STEP: return event == JDWP_EVENT_SINGLE_STEP;
  case JDWP_MODIFIER_SOURCE_NAME_MATCH: return event == JDWP_EVENT_CLASS_PREPARE;
  case JDWP_MODIFIER_PLATFORM_THREADS_ONLY: return about_thread;
  case JDWP_MODIFIER_CONDITION:
  case JDWP_MODIFIER_COLLECT:
    return at_instruction || (event >= JDWP_EVENT_METHOD_ENTRY && event <= JDWP_EVENT_MONITOR_WAITED);
  case JDWP_MODIFIER_ELEMENT_ONLY: return is_about_element(event);
  default: return true;
  }
}

// A pattern is exact, or begins or ends with an asterisk.
static bool pattern_matches(const char *pattern, const char *text) {
  size_t length = strlen(pattern);
  if (pattern[0] == '*') return text_ends_with(text, pattern + 1);
  if (length && pattern[length - 1] == '*') return strncmp(text, pattern, length - 1) == 0;
  return text_equals(text, pattern);
}

// The file sections of a source map (JSR 45) have lines "ID NAME", or "+ ID NAME" and then a path.
static bool source_map_matches(const char *pattern, Attribute map) {
  char *text = xstrndup((const char *)map.data, map.size_bytes), *rest = NULL;
  bool in_files = false, matches = false;
  for (char *line = strtok_r(text, "\r\n", &rest); line && !matches; line = strtok_r(NULL, "\r\n", &rest)) {
    if (line[0] == '*') {
      in_files = line[1] == 'F';
    } else if (in_files) {
      const char *id = line + strspn(line, "+ "), *after_id = id + strspn(id, "0123456789");
      matches = pattern_matches(pattern, after_id + strspn(after_id, " "));
      if (line[0] == '+') strtok_r(NULL, "\r\n", &rest);
    }
  }
  free(text);
  return matches;
}

static bool source_matches(const char *pattern, const Class *cls) {
  const Symbol *file = class_source_file(cls);
  if (file && pattern_matches(pattern, file->text)) return true;
  Attribute map = attribute_find(cls->pool, cls->attributes, "SourceDebugExtension");
  return map.data && source_map_matches(pattern, map);
}

static bool is_class_filter(const Filter *filter) {
  return filter->kind == JDWP_MODIFIER_CLASS_ONLY || filter->kind == JDWP_MODIFIER_CLASS_MATCH ||
         filter->kind == JDWP_MODIFIER_CLASS_EXCLUDE;
}

static bool name_passes(const Filter *filter, const char *name) {
  return pattern_matches(filter->pattern, name) == (filter->kind == JDWP_MODIFIER_CLASS_MATCH);
}

static bool class_passes(const Filter *filter, const Class *cls) {
  if (filter->kind == JDWP_MODIFIER_CLASS_ONLY) return class_is_subtype(cls, filter->cls);
  return name_passes(filter, class_java_name(cls)->text);
}

bool filters_test_class(const Filters *filters) {
  vec_each (filter, filters) {
    if (filter->kind == JDWP_MODIFIER_COUNT) break;
    if (is_class_filter(filter)) return true;
  }
  return false;
}

bool filters_admit_class(const Filters *filters, const Class *cls) {
  vec_each (filter, filters) {
    if (filter->kind == JDWP_MODIFIER_COUNT) break;
    if (is_class_filter(filter) && !class_passes(filter, cls)) return false;
  }
  return true;
}

static bool event_class_passes(const Filter *filter, const Event *event) {
  if (event->unloaded_name) return name_passes(filter, event->unloaded_name);
  if (event->cls) return class_passes(filter, event->cls);
  return event->location.method && class_passes(filter, event->location.method->holder);
}

static bool exception_passes(const Filter *filter, const Event *event) {
  if (!(event->catch_location.method ? filter->caught : filter->uncaught)) return false;
  return !filter->cls || object_is_a(*event->object, filter->cls);
}

// As on HotSpot, an event with no instance passes.
static bool instance_passes(const Filter *filter, const Event *event) {
  const Object *instance = NULL;
  StackFrame frame;
  if (event->field)
    instance = handle_get(event->object);
  else if (event->location.method && debug_frames_first(event->thread, &frame))
    instance = frame_receiver(event->thread, &frame);
  return !instance || instance == *filter->object;
}

static bool condition_passes(Thread *t, const Filter *filter, const Event *event) {
  HeldValue result;
  if (program_run(t, event->thread, &filter->programs.items[0], &result)) return true;
  return type_on_stack(result.type) != TYPE_INT || result.primitive.i;
}

static bool count_passes(Filter *filter, bool *spent) {
  if (!spent) return true;
  if (fetch_add(&filter->count, -1) != 1) return false;
  return *spent = true;
}

static bool passes(Thread *t, Filter *filter, const Event *event, bool *spent) {
  switch (filter->kind) {
  case JDWP_MODIFIER_COUNT: return count_passes(filter, spent);
  case JDWP_MODIFIER_THREAD_ONLY: return event->thread && event->thread->thread->object == *filter->object;
  case JDWP_MODIFIER_CLASS_ONLY:
  case JDWP_MODIFIER_CLASS_MATCH:
  case JDWP_MODIFIER_CLASS_EXCLUDE: return event_class_passes(filter, event);
  case JDWP_MODIFIER_LOCATION_ONLY: return location_equals(filter->location, event->location);
  case JDWP_MODIFIER_EXCEPTION_ONLY: return exception_passes(filter, event);
  case JDWP_MODIFIER_FIELD_ONLY: return filter->field == event->field;
  case JDWP_MODIFIER_INSTANCE_ONLY: return instance_passes(filter, event);
  case JDWP_MODIFIER_SOURCE_NAME_MATCH: return source_matches(filter->pattern, event->cls);
  case JDWP_MODIFIER_PLATFORM_THREADS_ONLY: return !thread_object_is_virtual(event->thread->thread->object);
  case JDWP_MODIFIER_CONDITION: return condition_passes(t, filter, event);
  case JDWP_MODIFIER_ELEMENT_ONLY: return *filter->object == *event->object && filter->index == event->index;
  default: return true;
  }
}

bool filters_pass(Thread *t, Filters *filters, const Event *event, bool *spent) {
  vec_each (filter, filters)
    if (!passes(t, filter, event, spent)) return false;
  return true;
}
