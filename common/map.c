#include "common/map.h"

#include <stdlib.h>
#include <string.h>

// Linear probing: returns the key's entry, or the free one where it belongs.
static MapEntry *find_entry(const Map *map, uint64_t key) {
  size_t mask = map->capacity - 1;
  size_t at = hash_u64(key) & mask;
  while (map->entries[at].value && map->entries[at].key != key) at = (at + 1) & mask;
  return &map->entries[at];
}

static void grow(Map *map) {
  Map larger = {.count = map->count, .capacity = MAX(map->capacity * 2, 16)};
  larger.entries = xcalloc(larger.capacity, sizeof *larger.entries);
  map_each (entry, map) *find_entry(&larger, entry->key) = *entry;
  free(map->entries);
  *map = larger;
}

void *map_get(const Map *map, uint64_t key) { return map->count ? find_entry(map, key)->value : NULL; }

void map_put(Map *map, uint64_t key, void *value) {
  assert(value);
  if (map->count * 2 >= map->capacity) grow(map);
  MapEntry *entry = find_entry(map, key);
  map->count += !entry->value;
  *entry = (MapEntry){key, value};
}

void *map_remove(Map *map, uint64_t key) {
  void *value = map_get(map, key);
  if (!value) return NULL;
  size_t mask = map->capacity - 1;
  size_t hole = find_entry(map, key) - map->entries;
  // Later entries of the run move back, unless that would put them before their home.
  for (size_t at = (hole + 1) & mask; map->entries[at].value; at = (at + 1) & mask) {
    size_t home = hash_u64(map->entries[at].key) & mask;
    if (((at - home) & mask) < ((at - hole) & mask)) continue;
    map->entries[hole] = map->entries[at];
    hole = at;
  }
  map->entries[hole].value = NULL;
  map->count--;
  return value;
}

void map_destroy(Map *map) {
  free(map->entries);
  *map = (Map){0};
}

MapEntry *map_next(const Map *map, MapEntry *entry) {
  for (size_t at = entry ? (size_t)(entry - map->entries) + 1 : 0; at < map->capacity; at++)
    if (map->entries[at].value) return &map->entries[at];
  return NULL;
}

typedef struct TextEntry {
  struct TextEntry *same_hash;
  const char *key;
  void *value;
} TextEntry;

static TextEntry *find_text(const TextMap *map, const char *key, uint64_t hash) {
  TextEntry *entry = map_get(&map->by_hash, hash);
  while (entry && strcmp(entry->key, key) != 0) entry = entry->same_hash;
  return entry;
}

void *text_map_get(const TextMap *map, const char *key) {
  TextEntry *entry = find_text(map, key, hash_bytes(key, strlen(key)));
  return entry ? entry->value : NULL;
}

void text_map_put(TextMap *map, const char *key, void *value) {
  uint64_t hash = hash_bytes(key, strlen(key));
  TextEntry *entry = find_text(map, key, hash);
  if (!entry) {
    entry = arena_new(&map->arena, TextEntry);
    entry->key = arena_strdup(&map->arena, key);
    entry->same_hash = map_get(&map->by_hash, hash);
    map_put(&map->by_hash, hash, entry);
  }
  entry->value = value;
}

void text_map_destroy(TextMap *map) {
  map_destroy(&map->by_hash);
  arena_destroy(&map->arena);
}

uint64_t hash_bytes(const void *data, size_t size_bytes) {
  const uint8_t *bytes = data;
  uint64_t hash = hash_u64(size_bytes), word = 0;
  if (size_bytes < sizeof word) {
    for (size_t i = 0; i < size_bytes; i++) word = word << 8 | bytes[i];
    return hash_u64(hash ^ word);
  }
  const uint8_t *last = bytes + size_bytes - sizeof word; // The last word overlaps the one before it.
  for (; bytes < last; bytes += sizeof word) {
    memcpy(&word, bytes, sizeof word);
    hash = hash_u64(hash ^ word);
  }
  memcpy(&word, last, sizeof word);
  return hash_u64(hash ^ word);
}
