// A hash table from 64-bit keys (identifiers, pointers) to non-NULL pointers, and one from text to the same.
// A zeroed table is empty and ready. Not thread-safe.
#pragma once

#include "common/arena.h"

typedef struct MapEntry {
  uint64_t key;
  void *value; // NULL in a free entry.
} MapEntry;

typedef struct Map {
  MapEntry *entries;
  size_t count, capacity;
} Map;

// Returns NULL for an absent key.
void *map_get(const Map *map, uint64_t key);
void map_put(Map *map, uint64_t key, void *value);
// Returns the value that the key had, or NULL.
void *map_remove(Map *map, uint64_t key);
void map_destroy(Map *map);
// The used entry after `entry` (the first, for NULL), or NULL.
MapEntry *map_next(const Map *map, MapEntry *entry);

// Declares `entry`, a pointer to each entry in turn. The table must not change meanwhile.
#define map_each(entry, map) for (MapEntry *entry = map_next(map, NULL); entry; entry = map_next(map, entry))

// Keeps its own copies of the keys.
typedef struct TextMap {
  Map by_hash;
  Arena arena;
} TextMap;

void *text_map_get(const TextMap *map, const char *key);
void text_map_put(TextMap *map, const char *key, void *value);
void text_map_destroy(TextMap *map);

static inline uint64_t hash_u64(uint64_t key) {
  __uint128_t product = (__uint128_t)key * 0x9e3779b97f4a7c15U;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash_bytes(const void *data, size_t size_bytes);
