#include "analyzer/report/wording.h"

#include "analyzer/analysis/loaders.h"
#include "analyzer/analysis/threads.h"
#include "analyzer/analysis/values.h"
#include "common/text.h"

#include <ctype.h>

const char *percent_text(Arena *arena, double share) {
  if (share > 0.994) return arena_printf(arena, "%.1f%%", share < 1 ? MIN(100 * share, 99.9) : 100);
  return share < 0.01 ? "under 1%" : arena_printf(arena, "%.0f%%", 100 * share);
}

const char *owner_phrase(const Owner *owner, Arena *arena) {
  switch (owner->kind) {
  case OWNER_FIELD: return arena_printf(arena, "the field %s", owner->label);
  case OWNER_STATIC: return arena_printf(arena, "the static field %s", owner->label);
  case OWNER_THREAD_LOCAL: return arena_printf(arena, "the %s", owner->label);
  case OWNER_ROOT: return arena_printf(arena, "a GC root (%s)", owner->label + strlen("GC root: "));
  case OWNER_LOCAL: return arena_printf(arena, "a %s", owner->label);
  default: return owner->label;
  }
}

const char *suspect_headline(const Suspect *suspect, Arena *arena) {
  char *owner = arena_strdup(arena, owner_phrase(suspect->owner, arena));
  *owner = (char)toupper(*owner);
  if (suspect->kind == SUSPECT_OFF_HEAP) {
    return arena_printf(arena, "%s holds %s outside the heap", owner,
                        bytes_text(arena, suspect->native_bytes));
  }
  const char *amount = arena_printf(arena, "%s, %s of the heap", bytes_text(arena, suspect->retained_bytes),
                                    percent_text(arena, suspect->share));
  if (suspect->kind == SUSPECT_LOADERS) {
    return arena_printf(
        arena, "%s keeps %s %sclass loader%s alive, with %s", owner, count_text(arena, suspect->members),
        suspect->loader_state == LOADER_GENERATED ? "" : "old ", suspect->members == 1 ? "" : "s", amount);
  }
  if (suspect->owner->kind != OWNER_ROOT) return arena_printf(arena, "%s holds %s", owner, amount);
  if (suspect->kind != SUSPECT_GROUP)
    return arena_printf(arena, "%s holds %s", object_title(&suspect->point, arena), amount);
  return arena_printf(arena, "%s instances of %s hold %s", count_text(arena, suspect->members),
                      suspect->member_class->name, amount);
}

static const char *point_phrase(Analysis *analysis, const Object *point, Arena *arena) {
  const char *detail = object_detail(analysis, point, arena), *title = object_title(point, arena);
  if (point->kind == OBJECT_CLASS) return arena_printf(arena, "the static fields of %s", title);
  const char *article = strchr("AEIOaeio", *title) ? "an" : "a";
  if (!detail) return arena_printf(arena, "%s %s", article, title);
  const char *joint = point->kind == OBJECT_ARRAY ? "of" : *detail == '"' ? "named" : "with";
  return arena_printf(arena, "%s %s %s %s", article, title, joint, detail);
}

static const char *loaders_explanation(Analysis *analysis, const Suspect *suspect, Arena *arena) {
  static const char *const faults[] = {[LOADER_LIVE] = "is in use",
                                       [LOADER_GENERATED] = "was made for a script or other generated code",
                                       [LOADER_TWIN] = "defines the same classes as another",
                                       [LOADER_STOPPED] = "has been stopped"};
  return arena_printf(arena, "%s %s that %s. It keeps %s alive, with all static fields.",
                      suspect->members == 1 ? "It is" : "Each is like this one,",
                      point_phrase(analysis, &suspect->point, arena), faults[suspect->loader_state],
                      counted(arena, loader_at(analysis, suspect->point.id).class_count, "class", "classes"));
}

static const char *group_explanation(Analysis *analysis, const Suspect *suspect, Arena *arena) {
  const char *spread = arena_printf(arena, "The memory is spread over %s instances of %s.",
                                    count_text(arena, suspect->members), suspect->member_class->name);
  bool is_member = suspect->member_class == suspect->point.class;
  if (is_member && !object_detail(analysis, &suspect->point, arena)) return spread;
  return arena_printf(arena, "%s The largest %s %s.", spread, is_member ? "is" : "has it in",
                      point_phrase(analysis, &suspect->point, arena));
}

static const char *whereabouts(Analysis *analysis, const Suspect *suspect, Arena *arena) {
  const char *members = count_text(arena, suspect->members),
             *point = point_phrase(analysis, &suspect->point, arena);
  switch (suspect->kind) {
  case SUSPECT_CHAIN:
    return arena_printf(arena, "The memory is in a chain of %s %s objects that refer to each other%s.",
                        members, suspect->point.class->name,
                        text_equals(suspect->point.class->name, "java.lang.ref.Finalizer")
                            ? ": finalizers are not keeping up"
                            : "");
  case SUSPECT_GROUP: return group_explanation(analysis, suspect, arena);
  case SUSPECT_LOADERS: return loaders_explanation(analysis, suspect, arena);
  case SUSPECT_OFF_HEAP:
    return arena_printf(arena, "The memory belongs to %s, and is freed only when they are collected.",
                        counted(arena, suspect->members, "direct buffer", "direct buffers"));
  default: return arena_printf(arena, "The memory is in %s.", point);
  }
}

const char *suspect_explanation(Analysis *analysis, const Suspect *suspect, Arena *arena) {
  const char *sentence = whereabouts(analysis, suspect, arena), *weakness = path_weakness(&suspect->path);
  return weakness ? arena_printf(arena, "%s It is only %s reachable.", sentence, weakness) : sentence;
}

const char *out_of_memory_sentence(Analysis *analysis, Arena *arena) {
  const JavaThread *thread = threads_of(analysis)->out_of_memory;
  if (!thread) return NULL;
  StackTrace stack = heap_trace(analysis->heap, thread->trace_serial);
  const char *sentence = arena_printf(arena, "OutOfMemoryError was thrown on thread \"%s\"", thread->name);
  if (stack.count < 2) return arena_printf(arena, "%s.", sentence);
  return arena_printf(arena, "%s, in %s.", sentence, frame_text(arena, &stack.frames[stack.own_frames[1]]));
}
