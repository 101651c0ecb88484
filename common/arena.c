#include "common/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct ArenaBlock {
  struct ArenaBlock *next;
  char memory[];
} ArenaBlock;

enum { FIRST_BLOCK_BYTES = 2 * KIB, LARGEST_BLOCK_BYTES = 256 * KIB };

void *arena_alloc_block(Arena *arena, size_t size_bytes) {
  size_t block_bytes = MIN(MAX(arena->reserved_bytes, FIRST_BLOCK_BYTES), LARGEST_BLOCK_BYTES);
  bool alone = size_bytes > block_bytes / 2; // A large request keeps the current block in use.
  if (alone) block_bytes = size_bytes;
  ArenaBlock *block = xcalloc(1, sizeof *block + block_bytes);
  block->next = arena->blocks;
  arena->blocks = block;
  arena->reserved_bytes += block_bytes;
  if (!alone) {
    arena->next = block->memory + size_bytes;
    arena->end = block->memory + block_bytes;
  }
  return block->memory;
}

void *arena_copy(Arena *arena, const void *data, size_t size_bytes) {
  void *copy = arena_alloc(arena, size_bytes);
  return size_bytes ? memcpy(copy, data, size_bytes) : copy;
}

char *arena_strdup(Arena *arena, const char *text) { return arena_strndup(arena, text, strlen(text)); }

char *arena_strndup(Arena *arena, const char *text, size_t length) {
  char *copy = arena_alloc(arena, length + 1);
  return length ? memcpy(copy, text, length) : copy;
}

char *arena_printf(Arena *arena, const char *format, ...) {
  va_list args, again;
  va_start(args, format);
  va_copy(again, args);
  size_t size_bytes = (size_t)vsnprintf(NULL, 0, format, args) + 1;
  char *text = arena_alloc(arena, size_bytes);
  vsnprintf(text, size_bytes, format, again);
  va_end(again);
  va_end(args);
  return text;
}

void arena_destroy(Arena *arena) {
  for (ArenaBlock *block = arena->blocks, *next; block; block = next) {
    next = block->next;
    free(block);
  }
  *arena = (Arena){0};
}
