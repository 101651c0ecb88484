#include "analyzer/store/column.h"

#include "common/alloc.h"
#include "common/parallel.h"
#include "common/vectorized.h"

#include <libdeflate.h>
#include <stdlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packed values are the low bytes of a word");

enum { CHUNK_BLOCKS = CHUNK_VALUES / BLOCK_VALUES, CHUNKS_PER_TASK = 16 };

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

// The chunk's place is summed too, so that a row that strays is noticed.
static uint32_t checksum(ColumnId id, size_t chunk, const void *data, size_t size_bytes) {
  return libdeflate_crc32((uint32_t)(chunk * COLUMN_COUNT + id), data, size_bytes);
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
    uint32_t sum = checksum(source->id, chunk, packer->blocks, size_bytes);
    pthread_mutex_lock(job->lock);
    database_insert(job->database, job->insert, cell_text(names[source->id]), cell_integer(chunk),
                    cell_integer(sum), cell_blob(packer->blocks, size_bytes));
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
  Writing job = {database, lock, database_prepare(database, "INSERT INTO cj_chunks VALUES (?, ?, ?, ?)"),
                 sources};
  pthread_mutex_unlock(lock);
  parallel_for_on(width, tasks, write_chunks, &job);
  pthread_mutex_lock(lock);
  sqlite3_finalize(job.insert);
  pthread_mutex_unlock(lock);
}

void columns_open(Columns *columns, Database *database, uint64_t budget_bytes) {
  *columns = (Columns){.database = database, .budget_bytes = budget_bytes};
  uint64_t file_bytes =
      database_integer(database, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
  sqlite3_stmt *query = database_prepare(database, "SELECT length FROM cj_columns WHERE name = ?");
  for (ColumnId id = 0; id < COLUMN_COUNT; id++) {
    database_bind(query, CELLS(cell_text(names[id])));
    uint64_t count = database_step(database, query) ? (uint64_t)sqlite3_column_int64(query, 0) : 0;
    if (count / BLOCK_VALUES > file_bytes) {
      database_fail(database, "a column has an impossible length");
      count = 0;
    }
    columns->all[id] = (Column){count, xcalloc(chunks_for(count) + 1, sizeof(PackedBlock *))};
  }
  sqlite3_finalize(query);
}

static void drop_chunks(Columns *columns) {
  for (Column *column = columns->all; column < columns->all + COLUMN_COUNT; column++) {
    for (size_t i = 0; i < chunks_for(column->count); i++) {
      free((void *)column->chunks[i]);
      column->chunks[i] = NULL;
    }
  }
  columns->cached_bytes = 0;
}

void columns_close(Columns *columns) {
  drop_chunks(columns);
  for (ColumnId id = 0; id < COLUMN_COUNT; id++) free(columns->all[id].chunks);
  *columns = (Columns){0};
}

// Reads straight from the pages into the chunk's own memory.
static PackedBlock *read_blob(Database *database, int64_t row, size_t *size_bytes) {
  sqlite3_blob *blob = NULL;
  if (sqlite3_blob_open(database->handle, "main", "cj_chunks", "data", row, 0, &blob) != SQLITE_OK)
    return NULL;
  *size_bytes = (size_t)sqlite3_blob_bytes(blob);
  PackedBlock *data = xmalloc(*size_bytes);
  if (sqlite3_blob_read(blob, data, (int)*size_bytes, 0) != SQLITE_OK) {
    free(data);
    data = NULL;
  }
  sqlite3_blob_close(blob);
  return data;
}

const PackedBlock *columns_fetch(Columns *columns, ColumnId id, size_t chunk) {
  static const PackedBlock zeros[CHUNK_BLOCKS];
  Database *database = columns->database;
  if (database->failed) return zeros;
  if (columns->cached_bytes > columns->budget_bytes) drop_chunks(columns);
  sqlite3_stmt *query =
      database_prepare(database, "SELECT rowid, checksum FROM cj_chunks WHERE name = ? AND number = ?");
  database_bind(query, CELLS(cell_text(names[id]), cell_integer(chunk)));
  size_t size_bytes = 0;
  PackedBlock *data = database_step(database, query)
                          ? read_blob(database, sqlite3_column_int64(query, 0), &size_bytes)
                          : NULL;
  bool intact = data && checksum(id, chunk, data, size_bytes) == sqlite3_column_int64(query, 1);
  sqlite3_finalize(query);
  if (!intact) {
    free(data);
    database_fail(database, "a chunk is missing or has a wrong checksum");
    return zeros;
  }
  columns->cached_bytes += size_bytes;
  return columns->all[id].chunks[chunk] = data;
}
