// Cells come in chunks of one kind each. The first chunks lie in low memory, where compiled code reaches them
// with one instruction. A free cell holds the next free one with its lowest bit set.
#include "vm/heap/cells.h"

#include "vm/heap/spaces.h"
#include "vm/os/fatal.h"
#include "vm/os/memory.h"

enum {
  CHUNK_CELLS = 64,
  CHUNK_BYTES = CHUNK_CELLS * sizeof(Object *),
  LOW_CHUNKS = 16 << 10,
  MAX_CHUNKS = 8 << 20
};
enum { CHUNK_KIND_MASK = 3, CHUNK_YOUNG = 4, FREE_BIT = 1 };

static struct {
  Mutex lock;
  Object **low, **high;
  uint8_t *chunks; // The CellKind of each, with CHUNK_YOUNG if it may hold a young object.
  size_t chunk_count;
  Handle first_free[CELL_GLOBAL + 1];
} pool;

static void push_free(Handle cell, CellKind kind) {
  store_relaxed(cell, (Object *)((uintptr_t)pool.first_free[kind] | FREE_BIT));
  pool.first_free[kind] = cell;
}

static Handle first_cell(size_t chunk) {
  return chunk < LOW_CHUNKS ? pool.low + chunk * CHUNK_CELLS : pool.high + (chunk - LOW_CHUNKS) * CHUNK_CELLS;
}

// At least MAX_CHUNKS for an address that lies in none.
static size_t chunk_of(Handle cell) {
  size_t low_chunk = ((uintptr_t)cell - (uintptr_t)pool.low) / CHUNK_BYTES;
  if (low_chunk < LOW_CHUNKS) return low_chunk;
  Handle high = load_relaxed(&pool.high);
  return high ? LOW_CHUNKS + ((uintptr_t)cell - (uintptr_t)high) / CHUNK_BYTES : MAX_CHUNKS;
}

static void add_chunk(CellKind kind) {
  size_t chunk = pool.chunk_count;
  if (chunk == 0) {
    pool.low = memory_reserve_low((size_t)LOW_CHUNKS * CHUNK_BYTES);
    pool.chunks = memory_reserve(MAX_CHUNKS);
  } else if (chunk == LOW_CHUNKS) {
    store_relaxed(&pool.high, memory_reserve((size_t)(MAX_CHUNKS - LOW_CHUNKS) * CHUNK_BYTES));
  }
  if (chunk == MAX_CHUNKS) fatal("there are too many global references");
  if (!pool.chunks || !(chunk < LOW_CHUNKS ? pool.low : pool.high))
    cannot_continue("there is no address space for global references");
  pool.chunks[chunk] = kind;
  for (size_t i = CHUNK_CELLS; i--;) push_free(first_cell(chunk) + i, kind);
  store_release(&pool.chunk_count, chunk + 1);
}

void cell_set(Handle cell, Object *object) {
  store_release(cell, object);
  uint8_t *chunk = &pool.chunks[chunk_of(cell)];
  if (is_young(object)) store_relaxed(chunk, load_relaxed(chunk) | CHUNK_YOUNG);
}

static Handle cell_new(CellKind kind, Object *object) {
  LOCK_SCOPE(&pool.lock);
  if (!pool.first_free[kind]) add_chunk(kind);
  Handle cell = pool.first_free[kind];
  pool.first_free[kind] = (Handle)((uintptr_t)*cell & ~(uintptr_t)FREE_BIT);
  cell_set(cell, object);
  return cell;
}

Handle cell_new_strong(Object *object) { return cell_new(CELL_STRONG, object); }
Handle cell_new_weak(Object *object) { return cell_new(CELL_WEAK, object); }
Handle cell_new_global(Object *object) { return cell_new(CELL_GLOBAL, object); }

void cell_free(Handle cell) {
  LOCK_SCOPE(&pool.lock);
  CellKind kind = cell_kind(cell);
  if (kind != CELL_NONE) push_free(cell, kind);
}

CellKind cell_kind(Handle handle) {
  size_t count = load_acquire(&pool.chunk_count), chunk = chunk_of(handle);
  if (chunk >= count || (uintptr_t)load_relaxed(handle) & FREE_BIT) return CELL_NONE;
  return load_relaxed(&pool.chunks[chunk]) & CHUNK_KIND_MASK;
}

// Returns whether the chunk holds a young object afterwards.
static bool visit_chunk(size_t chunk, RootVisitor *visitor) {
  bool young = false;
  for (Handle cell = first_cell(chunk), end = cell + CHUNK_CELLS; cell < end; cell++) {
    if (!*cell || (uintptr_t)*cell & FREE_BIT) continue;
    visitor->visit(visitor, cell);
    young |= is_young(*cell);
  }
  return young;
}

void cells_visit(CellKind kind, RootVisitor *visitor) {
  for (size_t chunk = 0; chunk < pool.chunk_count; chunk++)
    if ((pool.chunks[chunk] & CHUNK_KIND_MASK) == kind) visit_chunk(chunk, visitor);
}

void cells_visit_young(CellKind kind, RootVisitor *visitor) {
  for (size_t chunk = 0; chunk < pool.chunk_count; chunk++)
    if (pool.chunks[chunk] == (kind | CHUNK_YOUNG) && !visit_chunk(chunk, visitor)) pool.chunks[chunk] = kind;
}
