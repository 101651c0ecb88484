#include "analyzer/store/instances.h"

enum { FEWEST_SAMPLED_CHUNKS = 6, MOST_SAMPLED_CHUNKS = 48 };

void instances_save(Database *database, const Census *census) {
  sqlite3_stmt *insert = database_prepare(database, "INSERT INTO cj_instances VALUES (?, ?, ?)");
  for (size_t number = 0; number < census->groups[BY_CLASS].count; number++) {
    const Whereabouts *instances = &census->instances[number];
    if (instances->regions.count)
      database_insert(database, insert, cell_integer(number), cell_of_vec(&instances->ranking.largest),
                      cell_of_vec(&instances->regions));
  }
  sqlite3_finalize(insert);
}

static Cell saved(Heap *heap, const JavaClass *class, const char *sql) {
  if (!class->reachable.objects) return cell_null();
  sqlite3_stmt *query = database_ask(&heap->database, sql, CELLS(cell_integer(class->number)));
  return database_step(&heap->database, query) ? database_cell(query, 0) : cell_null();
}

InstanceCursor heap_instances(Heap *heap, const JavaClass *class) {
  InstanceCursor cursor = {.class_number = class->number};
  vec_from_cell(&cursor.regions, saved(heap, class, "SELECT regions FROM cj_instances WHERE class = ?"),
                SIZE_MAX);
  return cursor;
}

static bool starts_chunk(const Numbers *regions, size_t i) {
  return !i || (regions->items[i] ^ regions->items[i - 1]) >> (CHUNK_BITS - REGION_BITS);
}

// The time goes into fetching chunks, so it takes all the regions in a few.
InstanceCursor heap_some_instances(Heap *heap, const JavaClass *class, uint64_t wanted) {
  InstanceCursor cursor = heap_instances(heap, class);
  if (class->reachable.objects <= wanted) return cursor;
  uint64_t chunks = 0;
  for (size_t i = 0; i < cursor.regions.count; i++) chunks += starts_chunk(&cursor.regions, i);
  uint64_t sampled =
      MIN(MAX(chunks * wanted / class->reachable.objects, FEWEST_SAMPLED_CHUNKS), MOST_SAMPLED_CHUNKS);
  Numbers kept = {0};
  for (size_t i = 0, begun = 0; i < cursor.regions.count; i++) {
    begun += starts_chunk(&cursor.regions, i);
    if ((begun * sampled + chunks / 2) % chunks < sampled) vec_push(&kept, cursor.regions.items[i]);
  }
  vec_destroy(&cursor.regions);
  cursor.regions = kept;
  return cursor;
}

bool heap_next_instance(Heap *heap, InstanceCursor *cursor) {
  for (uint64_t position = (uint64_t)cursor->position + 1;;) {
    for (; position < cursor->end; position++) {
      if (column_get(&heap->columns, COLUMN_CLASS, position) != cursor->class_number) continue;
      cursor->position = position;
      return true;
    }
    if (cursor->next_region == cursor->regions.count) return false;
    uint64_t first = (uint64_t)cursor->regions.items[cursor->next_region++] << REGION_BITS;
    position = MAX(first, 1);
    cursor->end = MIN(first + (1 << REGION_BITS), heap->position_count);
  }
}

void heap_rank_instances(Heap *heap, const JavaClass *class, Ranking *ranking) {
  if (MIN(ranking->limit, class->reachable.objects) <= SAVED_RANKS) {
    RankedList largest = {0};
    vec_from_cell(&largest, saved(heap, class, "SELECT largest FROM cj_instances WHERE class = ?"),
                  ranking->limit);
    vec_each (instance, &largest) ranking_offer(ranking, instance->position, instance->retained_bytes);
    vec_destroy(&largest);
    return;
  }
  InstanceCursor cursor = heap_instances(heap, class);
  while (heap_next_instance(heap, &cursor))
    ranking_offer(ranking, cursor.position, tree_retained(heap, cursor.position));
  instance_cursor_destroy(&cursor);
}
