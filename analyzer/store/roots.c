#include "analyzer/store/roots.h"

enum { QUERIES_BEFORE_READING_ALL = 256 };

#define ROOT_COLUMNS "SELECT tag, object, number, address FROM cj_roots"

// A thread's locals, as rows of cj_roots.
typedef struct Stack {
  uint64_t address, first_row, row_count;
} Stack;

static void save_kinds(Database *database) {
  sqlite3_stmt *insert = database_prepare(database, "INSERT INTO cj_root_kinds VALUES (?, ?)");
#define X(name, tag, ids, words, description) \
  database_insert(database, insert, cell_integer(tag), cell_text(description));
  HPROF_ROOTS(X)
#undef X
  sqlite3_finalize(insert);
}

static void save_stacks(Database *database, const Map *stacks) {
  sqlite3_stmt *insert = database_prepare(database, "INSERT INTO cj_stacks VALUES (?, ?, ?)");
  map_each (entry, stacks) {
    const Stack *stack = entry->value;
    database_insert(database, insert, cell_integer(entry->key), cell_integer(stack->first_row),
                    cell_integer(stack->row_count));
  }
  sqlite3_finalize(insert);
}

void roots_save(Database *database, const Snapshot *snapshot) {
  Map stacks = {0};
  Arena arena = {0};
  sqlite3_stmt *insert = database_prepare(database, "INSERT INTO cj_roots VALUES (?, ?, ?, ?, ?)");
  vec_each (root, &snapshot->roots) {
    if (root->kind == HPROF_ROOT_THREAD_OBJECT)
      map_put(&stacks, root->object, arena_copy(&arena, &(Stack){.address = root->address}, sizeof(Stack)));
    Stack *stack = root->thread == NO_OBJECT ? NULL : map_get(&stacks, root->thread);
    if (stack && !stack->row_count++) stack->first_row = (uint64_t)(root - snapshot->roots.items) + 1;
    database_insert(database, insert, cell_integer(root->kind), cell_integer(root->object),
                    cell_integer(root->number), cell_address(root->address),
                    stack ? cell_address(stack->address) : cell_null());
  }
  sqlite3_finalize(insert);
  save_stacks(database, &stacks);
  save_kinds(database);
  map_destroy(&stacks);
  arena_destroy(&arena);
}

static Root read_root(sqlite3_stmt *query, ObjectId thread) {
  return (Root){.kind = sqlite3_column_int(query, 0),
                .object = sqlite3_column_int64(query, 1),
                .thread = thread,
                .number = sqlite3_column_int64(query, 2),
                .address = sqlite3_column_int64(query, 3)};
}

// Of an object's several roots, a thread's says most, and else the first.
static void remember_roots(Heap *heap, sqlite3_stmt *query) {
  while (database_step(&heap->database, query)) {
    Root root = read_root(query, NO_OBJECT);
    const Root *known = map_get(&heap->roots, root.object);
    if (!known || (root.kind == HPROF_ROOT_THREAD_OBJECT && known->kind != root.kind))
      map_put(&heap->roots, root.object, arena_copy(&heap->arena, &root, sizeof root));
  }
}

const Root *heap_root_of(Heap *heap, ObjectId object) {
  const Root *root = map_get(&heap->roots, object);
  if (root || heap->root_queries > QUERIES_BEFORE_READING_ALL) return root;
  remember_roots(heap,
                 heap->root_queries++ < QUERIES_BEFORE_READING_ALL
                     ? database_ask(&heap->database,
                                    ROOT_COLUMNS " WHERE thread IS NULL AND object = ? ORDER BY rowid",
                                    CELLS(cell_integer(object)))
                     : database_ask(&heap->database,
                                    ROOT_COLUMNS " WHERE thread IS NULL ORDER BY object, rowid", NULL, 0));
  return map_get(&heap->roots, object);
}

static Locals read_locals(Heap *heap, ObjectId thread) {
  Database *database = &heap->database;
  sqlite3_stmt *query = database_ask(database, "SELECT first_row, row_count FROM cj_stacks WHERE thread = ?",
                                     CELLS(cell_integer(thread)));
  if (!database_step(database, query)) return (Locals){0};
  int64_t first_row = sqlite3_column_int64(query, 0), row_count = sqlite3_column_int64(query, 1);
  Root *items = arena_array(&heap->arena, Root, row_count);
  uint8_t *addresses = (uint8_t *)arena_array(&heap->arena, uint64_t, row_count);
  query = database_ask(database, ROOT_COLUMNS " WHERE rowid >= ? LIMIT ?",
                       CELLS(cell_integer(first_row), cell_integer(row_count)));
  size_t count = 0;
  for (; database_step(database, query); count++) {
    items[count] = read_root(query, thread);
    store_be64(addresses + count * sizeof(uint64_t), items[count].address);
  }
  return (Locals){items, count, addresses};
}

Locals heap_locals(Heap *heap, ObjectId thread) {
  Locals *locals = map_get(&heap->locals, thread);
  if (locals) return *locals;
  map_put(&heap->locals, thread, locals = arena_new(&heap->arena, Locals));
  return *locals = read_locals(heap, thread);
}

Numbers heap_threads(Heap *heap) {
  Numbers threads = {0};
  sqlite3_stmt *query = database_ask(&heap->database, "SELECT thread FROM cj_stacks", NULL, 0);
  while (database_step(&heap->database, query)) vec_push(&threads, (ObjectId)sqlite3_column_int64(query, 0));
  return threads;
}
