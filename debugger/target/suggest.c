#include "debugger/target/suggest.h"

#include "common/text.h"

enum { MAX_NAME_BYTES = 96 };

void suggest_consider(Suggestions *suggestions, const char *candidate) {
  size_t wanted_length = strlen(suggestions->wanted), length = strlen(candidate);
  size_t allowed = wanted_length < 3 ? 0 : wanted_length < 5 ? 1 : 2;
  if (MAX(length, wanted_length) > MAX_NAME_BYTES || length > wanted_length + allowed ||
      wanted_length > length + allowed)
    return;
  size_t found = text_edit_distance(suggestions->wanted, candidate);
  if (found > allowed || text_equals(candidate, suggestions->wanted) ||
      (suggestions->count && found > suggestions->distance))
    return;
  if (found < suggestions->distance) suggestions->count = 0;
  suggestions->distance = found;
  for (size_t i = 0; i < suggestions->count; i++)
    if (text_equals(suggestions->best[i], candidate)) return;
  if (suggestions->count < MAX_SUGGESTIONS) suggestions->best[suggestions->count++] = candidate;
}

const char *suggest_text(const Suggestions *suggestions, Arena *arena) {
  if (!suggestions->count) return "";
  size_t last = suggestions->count - 1;
  return arena_printf(arena, ". Did you mean %s%s%s?", join_texts(suggestions->best, last, arena),
                      last ? " or " : "", suggestions->best[last]);
}

const char *join_texts(const char *const *texts, size_t count, Arena *arena) {
  Buffer list = {0};
  for (size_t i = 0; i < count; i++) buffer_printf(&list, "%s%s", i ? ", " : "", texts[i]);
  const char *text = arena_strdup(arena, buffer_text(&list));
  buffer_destroy(&list);
  return text;
}
