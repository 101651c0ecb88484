// Cells lie in one range of low addresses, which compiled code can name in an instruction, in chunks of one
// kind each. A free cell holds the next free one with its lowest bit set.
#include "vm/heap/cells.h"

#include "vm/heap/spaces.h"
#include "vm/os/fatal.h"
#include "vm/os/memory.h"

enum { CHUNK_CELLS = 64, MAX_CHUNKS = 1 << 18, CHUNK_KIND_MASK = 3, CHUNK_YOUNG = 4, FREE_BIT = 1 };

static struct {
  Mutex lock;
  Object **cells;
  uint8_t *chunks; // The CellKind of each, with CHUNK_YOUNG if it may hold a young object.
  size_t chunk_count;
  Handle first_free[CELL_GLOBAL + 1];
} pool;

static void push_free(Handle cell, CellKind kind) {
  store_relaxed(cell, (Object *)((uintptr_t)pool.first_free[kind] | FREE_BIT));
  pool.first_free[kind] = cell;
}

static void add_chunk(CellKind kind) {
  if (!pool.cells) {
    pool.cells = memory_reserve_low((size_t)MAX_CHUNKS * CHUNK_CELLS * sizeof(Object *));
    pool.chunks = memory_reserve(MAX_CHUNKS);
  }
  if (!pool.cells || !pool.chunks || pool.chunk_count == MAX_CHUNKS)
    fatal("there are too many global references");
  pool.chunks[pool.chunk_count] = kind;
  for (size_t i = CHUNK_CELLS; i--;) push_free(pool.cells + pool.chunk_count * CHUNK_CELLS + i, kind);
  store_release(&pool.chunk_count, pool.chunk_count + 1);
}

static uint8_t *chunk_of(Handle cell) { return &pool.chunks[(cell - pool.cells) / CHUNK_CELLS]; }

void cell_set(Handle cell, Object *object) {
  store_release(cell, object);
  uint8_t *chunk = chunk_of(cell);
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
  size_t size_bytes = load_acquire(&pool.chunk_count) * CHUNK_CELLS * sizeof(Object *);
  if ((uintptr_t)handle - (uintptr_t)pool.cells >= size_bytes) return CELL_NONE;
  if ((uintptr_t)load_relaxed(handle) & FREE_BIT) return CELL_NONE;
  return load_relaxed(chunk_of(handle)) & CHUNK_KIND_MASK;
}

// Returns whether the chunk holds a young object afterwards.
static bool visit_chunk(size_t chunk, RootVisitor *visitor) {
  bool young = false;
  for (Handle cell = pool.cells + chunk * CHUNK_CELLS, end = cell + CHUNK_CELLS; cell < end; cell++) {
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
