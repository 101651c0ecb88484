#include "debugger/target/name_index.h"

#include "debugger/target/signature.h"

#include <string.h>

// Longer words are told apart only by their start.
enum { WORD_BYTES = 128 };

void name_index_add(NameIndex *index, const char *key, void *item) {
  Arena *arena = &index->lists.arena;
  IndexList *list = text_map_get(&index->lists, key);
  if (!list) text_map_put(&index->lists, key, list = arena_new(arena, IndexList));
  if (list->last && list->last->item == item) return;
  IndexEntry *entry = arena_copy(arena, &(IndexEntry){item, NULL}, sizeof *entry);
  *(list->last ? &list->last->next : &list->first) = entry;
  list->last = entry;
  list->count++;
}

const IndexList *name_index_get(const NameIndex *index, const char *key) {
  static const IndexList NOTHING;
  const IndexList *list = text_map_get(&index->lists, key);
  return list ? list : &NOTHING;
}

// Copies the next part between dollar signs, without the number that a local class's name starts with.
static bool take_name_word(const char **name, char word[WORD_BYTES]) {
  const char *start = *name + strspn(*name, "$");
  size_t length = strcspn(start, "$"), digits = strspn(start, "0123456789");
  if (!length) return false;
  *name = start + length;
  if (digits < length) start += digits;
  *(char *)mempcpy(word, start, MIN(*name - start, WORD_BYTES - 1)) = 0;
  return true;
}

void name_index_add_class(NameIndex *index, const char *binary_name, void *item) {
  char word[WORD_BYTES];
  for (const char *rest = name_without_package(binary_name); take_name_word(&rest, word);)
    name_index_add(index, word, item);
}

const IndexList *name_index_get_classes(const NameIndex *index, const char *written) {
  char word[WORD_BYTES] = "";
  for (const char *rest = name_without_package(written); take_name_word(&rest, word);) continue;
  return name_index_get(index, word);
}

void name_index_destroy(NameIndex *index) { text_map_destroy(&index->lists); }
