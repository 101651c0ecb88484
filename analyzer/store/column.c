#include "analyzer/store/column.h"

#include "common/alloc.h"
#include "common/parallel.h"
#include "common/vectorized.h"

#include <stdlib.h>
#include <sys/mman.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packed values are the low bytes of a word");

enum {
  CHUNK_BLOCKS = CHUNK_VALUES / BLOCK_VALUES,
  CHUNKS_PER_TASK = 16,
  HUGE_PAGE_BYTES = 2 << 20,
  SLAB_BYTES = 2 * HUGE_PAGE_BYTES
};

typedef struct Packer {
  uint64_t values[CHUNK_VALUES];
  PackedBlock blocks[CHUNK_BLOCKS];
  uint64_t data[CHUNK_VALUES + 1]; // The last value is followed by room to read a whole word.
} Packer;

static const char *const names[COLUMN_COUNT] = {
#define X(name, text) text,
    COLUMNS(X)
#undef X
};

static size_t chunks_for(uint64_t count) { return (count + CHUNK_VALUES - 1) >> CHUNK_BITS; }

VECTORIZED void column_fill_u8(const void *source, uint64_t first, size_t count, uint64_t *values) {
  for (size_t i = 0; i < count; i++) values[i] = ((const uint8_t *)source)[first + i];
}

VECTORIZED void column_fill_u32(const void *source, uint64_t first, size_t count, uint64_t *values) {
  for (size_t i = 0; i < count; i++) values[i] = ((const uint32_t *)source)[first + i];
}

void column_fill_u64(const void *source, uint64_t first, size_t count, uint64_t *values) {
  memcpy(values, (const uint64_t *)source + first, count * sizeof *values);
}

// Replaces the values with their differences from the block's line. That is level unless the values seem to
// rise or fall steadily, as addresses and offsets do.
static PackedBlock fit_block(uint64_t *values) {
  uint64_t first = values[0], varying_bits = 0;
  for (size_t i = 0; i < BLOCK_VALUES; i++) varying_bits |= values[i] -= first;
  if (!varying_bits) return (PackedBlock){.least = first};
  int shift = __builtin_ctzll(varying_bits);
  int64_t rise = (int64_t)values[BLOCK_VALUES - 1] >> shift,
          middle = (int64_t)values[BLOCK_VALUES / 2] >> shift;
  bool steady = rise > INT16_MIN && rise / (BLOCK_VALUES - 1) < INT16_MAX && middle >= MIN(rise, 0) &&
                middle <= MAX(rise, 0) && llabs(2 * middle - rise) < llabs(rise) / 2;
  int64_t slope = steady ? rise / (BLOCK_VALUES - 1) : 0, least = INT64_MAX, greatest = INT64_MIN;
  for (int64_t i = 0; i < BLOCK_VALUES; i++) {
    int64_t difference =
        (int64_t)(values[i] = (uint64_t)((int64_t)values[i] >> shift) - (uint64_t)(i * slope));
    least = MIN(least, difference);
    greatest = MAX(greatest, difference);
  }
  for (size_t i = 0; i < BLOCK_VALUES; i++) values[i] -= (uint64_t)least;
  int bits = least == greatest ? 0 : 64 - __builtin_clzll((uint64_t)greatest - (uint64_t)least);
  return (PackedBlock){first + ((uint64_t)least << shift), (int16_t)slope, shift,
                       bits > MAX_PACKED_BITS ? 64 : bits, 0};
}

static char *put_bits(char *at, const uint64_t *values, unsigned bits) {
  size_t size_bytes = (size_t)BLOCK_VALUES / 8 * bits;
  if (bits == 64) return (char *)memcpy(at, values, size_bytes) + size_bytes;
  // Eight values make whole bytes, so the groups do not wait for each other.
  for (size_t first = 0; first < BLOCK_VALUES && bits; first += 8) {
    uint64_t word = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; i++) {
      unsigned start = i * bits;
      word = (i ? word >> (start / 8 - (start - bits) / 8) * 8 : 0) | values[first + i] << start % 8;
      memcpy(at + first / 8 * bits + start / 8, &word, sizeof word);
    }
  }
  return at + size_bytes;
}

// Returns the size of the chunk, which starts at `packer->blocks`.
VECTORIZED static size_t pack(Packer *packer, size_t count) {
  for (; count % BLOCK_VALUES; count++) packer->values[count] = packer->values[count - 1];
  char *start = (char *)packer->blocks, *at = (char *)(packer->blocks + count / BLOCK_VALUES);
  for (size_t i = 0; i < count / BLOCK_VALUES; i++) {
    PackedBlock block = fit_block(packer->values + i * BLOCK_VALUES);
    block.offset = (uint32_t)(at - start);
    packer->blocks[i] = block;
    at = put_bits(at, packer->values + i * BLOCK_VALUES, block.bits);
  }
  memset(at, 0, sizeof(uint64_t));
  return (size_t)(at - start) + sizeof(uint64_t);
}

typedef struct Writing {
  Database *database;
  pthread_mutex_t *lock;
  sqlite3_stmt *insert;
  const ColumnSource *sources;
} Writing;

static size_t tasks_for(const ColumnSource *source) {
  return chunks_for(source->count) / CHUNKS_PER_TASK + 1;
}

static void write_chunks(void *context, size_t task) {
  const Writing *job = context;
  const ColumnSource *source = job->sources;
  for (; task >= tasks_for(source); source++) task -= tasks_for(source);
  Packer *packer = xmalloc(sizeof *packer);
  size_t end = MIN((task + 1) * CHUNKS_PER_TASK, chunks_for(source->count));
  for (size_t chunk = task * CHUNKS_PER_TASK; chunk < end; chunk++) {
    size_t count = MIN(source->count - (chunk << CHUNK_BITS), CHUNK_VALUES);
    source->fill(source->source, chunk << CHUNK_BITS, count, packer->values);
    size_t size_bytes = pack(packer, count);
    pthread_mutex_lock(job->lock);
    database_insert(job->database, job->insert, cell_text(names[source->id]), cell_integer(chunk),
                    cell_blob(packer->blocks, size_bytes));
    pthread_mutex_unlock(job->lock);
  }
  free(packer);
}

void columns_write(Database *database, pthread_mutex_t *lock, unsigned width, const ColumnSource *sources,
                   size_t count) {
  size_t tasks = 0;
  pthread_mutex_lock(lock);
  sqlite3_stmt *describe = database_prepare(database, "INSERT INTO cj_columns VALUES (?, ?)");
  for (const ColumnSource *source = sources; source < sources + count; source++) {
    database_insert(database, describe, cell_text(names[source->id]), cell_integer(source->count));
    tasks += tasks_for(source);
  }
  sqlite3_finalize(describe);
  Writing job = {database, lock, database_prepare(database, "INSERT INTO cj_chunks VALUES (?, ?, ?)"),
                 sources};
  pthread_mutex_unlock(lock);
  parallel_for_on(width, tasks, write_chunks, &job);
  pthread_mutex_lock(lock);
  sqlite3_finalize(job.insert);
  pthread_mutex_unlock(lock);
}

void columns_open(Columns *columns, Database *database, uint64_t budget_bytes) {
  *columns = (Columns){.database = database, .budget_bytes = budget_bytes};
  for (ColumnId id = 0; id < COLUMN_COUNT; id++) {
    sqlite3_stmt *query =
        database_ask(database, "SELECT length FROM cj_columns WHERE name = ?", CELLS(cell_text(names[id])));
    uint64_t count = database_step(database, query) ? (uint64_t)sqlite3_column_int64(query, 0) : 0;
    columns->all[id] = (Column){count, xcalloc(chunks_for(count) + 1, sizeof(PackedBlock *))};
  }
}

static void drop_chunks(Columns *columns) {
  for (Column *column = columns->all; column < columns->all + COLUMN_COUNT; column++) {
    for (size_t i = 0; i < chunks_for(column->count); i++) column->chunks[i] = NULL;
  }
  vec_each (slab, &columns->slabs) free(*slab);
  vec_destroy(&columns->slabs);
  columns->cached_bytes = 0;
}

void columns_close(Columns *columns) {
  drop_chunks(columns);
  for (ColumnId id = 0; id < COLUMN_COUNT; id++) free(columns->all[id].chunks);
  *columns = (Columns){0};
}

// A question that needs more than one slab gets huge pages: faults on small ones would take half of its time.
static void *room_for_chunk(Columns *columns, size_t size_bytes) {
  if (!columns->slabs.count || columns->slab_used_bytes + size_bytes > SLAB_BYTES) {
    if (columns->cached_bytes > columns->budget_bytes) drop_chunks(columns);
    char *slab = xaligned_alloc(HUGE_PAGE_BYTES, SLAB_BYTES);
    if (columns->slabs.count) madvise(slab, SLAB_BYTES, MADV_HUGEPAGE);
    vec_push(&columns->slabs, slab);
    columns->slab_used_bytes = 0;
    columns->cached_bytes += SLAB_BYTES;
  }
  void *room = vec_last(&columns->slabs) + columns->slab_used_bytes;
  columns->slab_used_bytes += align_up(size_bytes, sizeof(uint64_t));
  return room;
}

// Reads straight from the pages into the chunk's own memory.
static PackedBlock *read_chunk(Columns *columns, int64_t row) {
  sqlite3_blob *blob = NULL;
  if (sqlite3_blob_open(columns->database->handle, "main", "cj_chunks", "data", row, 0, &blob) != SQLITE_OK)
    return NULL;
  int size_bytes = sqlite3_blob_bytes(blob);
  PackedBlock *data =
      (size_t)size_bytes <= sizeof(Packer) ? room_for_chunk(columns, (size_t)size_bytes) : NULL;
  bool ok = data && sqlite3_blob_read(blob, data, size_bytes, 0) == SQLITE_OK;
  sqlite3_blob_close(blob);
  return ok ? data : NULL;
}

const PackedBlock *columns_fetch(Columns *columns, ColumnId id, size_t chunk) {
  static const PackedBlock zeros[CHUNK_BLOCKS];
  Database *database = columns->database;
  if (database->failed) return zeros;
  sqlite3_stmt *query = database_ask(database, "SELECT rowid FROM cj_chunks WHERE name = ? AND number = ?",
                                     CELLS(cell_text(names[id]), cell_integer(chunk)));
  PackedBlock *data =
      database_step(database, query) ? read_chunk(columns, sqlite3_column_int64(query, 0)) : NULL;
  if (data) return columns->all[id].chunks[chunk] = data;
  database_fail(database, "a chunk is missing");
  return zeros;
}
