// Memory for things that die together. A zeroed Arena is empty and ready. Not thread-safe.
#pragma once

#include "common/alloc.h"

typedef struct Arena {
  struct ArenaBlock *blocks;
  char *next, *end;
  size_t reserved_bytes;
} Arena;

void *arena_alloc_block(Arena *arena, size_t size_bytes) ALLOCATOR;

// Returns zeroed memory, aligned to 8 bytes and never NULL.
static inline void *arena_alloc(Arena *arena, size_t size_bytes) {
  size_bytes = align_up(size_bytes, 8);
  if (UNLIKELY(size_bytes >= (size_t)(arena->end - arena->next))) return arena_alloc_block(arena, size_bytes);
  void *memory = arena->next;
  arena->next += size_bytes;
  return memory;
}

#define arena_new(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define arena_array(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))

void *arena_copy(Arena *arena, const void *data, size_t size_bytes);
char *arena_strdup(Arena *arena, const char *text);
// Copies exactly `length` bytes and adds a NUL.
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
// Frees everything and leaves the arena empty.
void arena_destroy(Arena *arena);
