#include "analyzer/analysis/target.h"

#include "common/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#define SUSPECT_PREFIX "suspect-"

// A dot also matches the $ before a nested class's name, which a shell would want quoted.
static bool matches(const char *name, const char *pattern) {
  const char *after_star = NULL, *retry = NULL;
  while (*name) {
    if (*pattern == '*') {
      after_star = ++pattern;
      retry = name;
    } else if (*pattern == *name || (*pattern == '.' && *name == '$')) {
      pattern++;
      name++;
    } else if (after_star) {
      pattern = after_star;
      name = ++retry;
    } else {
      return false;
    }
  }
  return !pattern[strspn(pattern, "*")];
}

bool class_name_matches(const char *name, const char *pattern) {
  const char *nested = strrchr(name, '$');
  return matches(name, pattern) || matches(class_simple_name(name), pattern) ||
         (nested && matches(nested + 1, pattern));
}

// Takes the classes with just that name, if there are any.
static void find_classes(const Heap *heap, const char *pattern, Target *target, Arena *arena) {
  ClassList found = {0};
  for (int loosely = 0; loosely <= 1 && !found.count; loosely++) {
    vec_each (each, &heap->classes.all) {
      const JavaClass *class = *each;
      if (class->object == NO_OBJECT && !class->reachable.objects) continue;
      if (loosely ? class_name_matches(class->name, pattern) : text_equals(class->name, pattern))
        vec_push(&found, class);
    }
  }
  target->class_count = found.count;
  target->classes = vec_into_arena(&found, arena);
}

static bool target_at(Heap *heap, uint64_t address, Target *target, Error *error) {
  *target = (Target){.object = heap_find(heap, address)};
  return target->object != NO_OBJECT || error_set(error, "the dump has no object at 0x%" PRIx64, address);
}

static bool resolve_static(Heap *heap, const char *text, Target *target, Arena *arena, Error *error) {
  const char *dot = strrchr(text, '.');
  if (dot) find_classes(heap, arena_strndup(arena, text, (size_t)(dot - text)), target, arena);
  for (size_t i = 0; dot && i < target->class_count; i++) {
    Object class = heap_object(heap, target->classes[i]->object);
    Value value = object_field(heap, &class, dot + 1);
    if (!value.type) continue;
    if (value.type == HPROF_OBJECT && value.bits) return target_at(heap, value.bits, target, error);
    return error_set(error, "%s is %s", text,
                     value.type == HPROF_OBJECT ? "null" : "a primitive; inspect its class to see it");
  }
  return error_set(error, "no class or static field is called %s", text);
}

static bool resolve_suspect(Heap *heap, const char *text, Target *target, Error *error) {
  char *end;
  size_t number = strtoul(text + strlen(SUSPECT_PREFIX), &end, 10);
  sqlite3_stmt *query = database_ask(&heap->database, "SELECT address FROM suspects WHERE number = ?",
                                     CELLS(cell_integer(number)));
  if (*end || !database_step(&heap->database, query)) {
    return error_set(error, "there is no %s; the dump has %" PRId64, text,
                     database_integer(&heap->database, "SELECT count(*) FROM suspects"));
  }
  bool found = target_at(heap, (uint64_t)sqlite3_column_int64(query, 0), target, error);
  target->suspect_number = number;
  return found;
}

const Suspect *target_suspect(Analysis *analysis, const Target *target) {
  if (!target->suspect_number || target->suspect_number > suspects_of(analysis)->count) return NULL;
  return &suspects_of(analysis)->items[target->suspect_number - 1];
}

bool target_resolve(Analysis *analysis, const char *text, Target *target, Arena *arena, Error *error) {
  *target = (Target){.object = NO_OBJECT};
  char *end;
  if (isdigit((unsigned char)*text)) {
    errno = 0;
    uint64_t address = strtoull(text, &end, text[1] == 'x' || text[1] == 'X' ? 16 : 10);
    if (*end || errno) return error_set(error, "%s is not an address; one looks like 0x7ff01a2b8", text);
    return target_at(analysis->heap, address, target, error);
  }
  if (text_starts_with(text, SUSPECT_PREFIX)) return resolve_suspect(analysis->heap, text, target, error);
  find_classes(analysis->heap, text, target, arena);
  return target->class_count || resolve_static(analysis->heap, text, target, arena, error);
}

bool target_as_object(Target *target, Error *error) {
  if (target->object != NO_OBJECT) return true;
  const JavaClass *first = target->classes[0];
  if (target->class_count > 1) {
    return error_set(error, "%zu classes match, among them %s at 0x%" PRIx64 " and %s at 0x%" PRIx64,
                     target->class_count, first->name, first->address, target->classes[1]->name,
                     target->classes[1]->address);
  }
  target->object = first->object;
  return target->object != NO_OBJECT || error_set(error, "the dump has no record of class %s", first->name);
}

bool target_position(Heap *heap, const Target *target, Position *position, Error *error) {
  *position = heap_position(heap, target->object);
  return *position ||
         error_set(error,
                   "the object at 0x%" PRIx64 " is unreachable: it is garbage that was not yet collected",
                   heap_address(heap, target->object));
}
