#include "debugger/target/suggest.h"

#include "common/text.h"

#include <ctype.h>

enum { MAX_NAME_BYTES = 96 };

// The edit distance, ignoring case, with a swap of neighbours as one edit.
static size_t distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  uint8_t cost[MAX_NAME_BYTES + 1][MAX_NAME_BYTES + 1];
  for (size_t i = 0; i <= a_length; i++) {
    for (size_t j = 0; j <= b_length; j++) {
      int least = (int)(i + j);
      if (i && j) {
        bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
        least = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
      }
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        least = MIN(least, cost[i - 2][j - 2] + 1);
      cost[i][j] = least;
    }
  }
  return cost[a_length][b_length];
}

void suggest_consider(Suggestions *suggestions, const char *candidate) {
  size_t wanted_length = strlen(suggestions->wanted), length = strlen(candidate);
  size_t allowed = wanted_length < 3 ? 0 : wanted_length < 5 ? 1 : 2;
  if (MAX(length, wanted_length) > MAX_NAME_BYTES || length > wanted_length + allowed ||
      wanted_length > length + allowed)
    return;
  size_t found = distance(suggestions->wanted, wanted_length, candidate, length);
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
