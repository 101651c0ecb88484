// A number for each object, kept in the database as rows of packed chunks. Rows of their own would take ten
// times as long to write, and their indexes fifty. Within a chunk, each block of values is stored as
// differences from a straight line, in as few bits as those need, so a value is read in place in constant
// time.
#pragma once

#include "analyzer/store/database.h"
#include "common/vec.h"

// Those by object first. All are chosen so that zeros, which a damaged chunk reads as, end every loop.
#define COLUMNS(X)                                                                     \
  X(ADDRESS, "address")                                                                \
  X(RECORD_OFFSET, "record_offset")                                                    \
  X(POSITION, "position")                                                              \
  X(VIA, "via")                         /* As Reach.via. */                            \
  X(WEAKNESS, "weakness")               /* As Reach.weakness. */                       \
  X(REFERRER_OFFSET, "referrer_offset") /* Into the next. */                           \
  X(REFERRER, "referrer")                                                              \
  X(OBJECT, "object") /* By position, from here on; as in Tree and TreeValues. */      \
  X(PARENT, "parent") /* One more than it, or 0 where it is the object on the path. */ \
  X(DESCENDANTS, "descendants")                                                        \
  X(CLASS, "class")                                                                    \
  X(BYTES_BEFORE, "bytes_before")                                                      \
  X(TRACE, "trace")                                                                    \
  X(LANDMARK, "landmark") /* In order. */                                              \
  X(SHORTCUT, "shortcut") /* For each landmark and kind, its steps in the high half. */

typedef enum ColumnId {
#define X(name, text) COLUMN_##name,
  COLUMNS(X)
#undef X
      COLUMN_COUNT
} ColumnId;

enum { CHUNK_BITS = 15, CHUNK_VALUES = 1 << CHUNK_BITS, BLOCK_VALUES = 128, MAX_PACKED_BITS = 56 };

// Value i is `least` plus (i * slope + the stored difference) shifted left.
typedef struct PackedBlock {
  uint64_t least;
  int16_t slope;
  uint8_t shift, bits; // `bits` is at most MAX_PACKED_BITS, or else 64.
  uint32_t offset;     // From the start of the chunk.
} PackedBlock;

// Writing.

typedef void ColumnFill(const void *source, uint64_t first, size_t count, uint64_t *values);

ColumnFill column_fill_u8, column_fill_u32, column_fill_u64; // From plain arrays.

typedef struct ColumnSource {
  ColumnId id;
  ColumnFill *fill;
  const void *source;
  uint64_t count;
} ColumnSource;

// Packs on up to `width` threads, which hold `lock` while they use the database.
void columns_write(Database *database, pthread_mutex_t *lock, unsigned width, const ColumnSource *sources,
                   size_t count);

// Reading. Chunks are fetched on first use, and all dropped when they outgrow the budget. Not thread-safe.

typedef struct Column {
  uint64_t count;
  const PackedBlock **chunks;
} Column;

typedef struct Columns {
  Database *database;
  uint64_t cached_bytes, budget_bytes;
  VEC(char *) slabs; // That hold the chunks.
  size_t slab_used_bytes;
  Column all[COLUMN_COUNT];
} Columns;

void columns_open(Columns *columns, Database *database, uint64_t budget_bytes);
void columns_close(Columns *columns);
const PackedBlock *columns_fetch(Columns *columns, ColumnId id, size_t chunk);

// Returns 0 past the end, and from a damaged chunk, which also fails the database.
static inline uint64_t column_get(Columns *columns, ColumnId id, uint64_t index) {
  const Column *column = &columns->all[id];
  if (UNLIKELY(index >= column->count)) return 0;
  const PackedBlock *chunk = column->chunks[index >> CHUNK_BITS];
  if (UNLIKELY(!chunk)) chunk = columns_fetch(columns, id, index >> CHUNK_BITS);
  const PackedBlock *block = &chunk[index % CHUNK_VALUES / BLOCK_VALUES];
  uint64_t within = index % BLOCK_VALUES, bit = within * block->bits, word;
  memcpy(&word, (const char *)chunk + block->offset + bit / 8, sizeof word);
  if (LIKELY(block->bits < 64)) word = word >> bit % 8 & (((uint64_t)1 << block->bits) - 1);
  return block->least + ((within * (uint64_t)block->slope + word) << block->shift);
}
