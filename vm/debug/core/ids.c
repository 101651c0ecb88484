#include "vm/debug/core/ids.h"

#include "common/map.h"
#include "common/vec.h"
#include "vm/heap/cells.h"
#include "vm/heap/statistics.h"
#include "vm/runtime/object.h"

typedef struct Entry {
  uint64_t id;
  Handle weak, strong; // `strong` is NULL unless the object is retained.
  int32_t hash;
  uint32_t pins;
  int64_t uses;
  struct Entry *next_with_hash;
} Entry;

enum { FIRST_SWEEP_COUNT = 4096 };

static Mutex lock;
static Map by_id, by_hash;
static uint64_t last_id;
static size_t sweep_count = FIRST_SWEEP_COUNT;
// All identifiers are made strong only once a collection comes. A debugger that has seen a million objects
// would otherwise pay for each of them at every step.
static Retention wanted, applied;

static void update_strength(Entry *entry) {
  bool retained = applied == RETAIN_ALL || (applied == RETAIN_PINNED && entry->pins);
  if (retained && !entry->strong) {
    entry->strong = cell_new_strong(*entry->weak);
  } else if (!retained && entry->strong) {
    cell_free(entry->strong);
    entry->strong = NULL;
  }
}

static void free_entry(Entry *entry) {
  if (entry->strong) cell_free(entry->strong);
  cell_free(entry->weak);
  free(entry);
}

static void remove_entry(Entry *entry) {
  map_remove(&by_id, entry->id);
  Entry *first = map_remove(&by_hash, entry->hash), **link = &first;
  while (*link != entry) link = &(*link)->next_with_hash;
  *link = entry->next_with_hash;
  if (first) map_put(&by_hash, entry->hash, first);
  free_entry(entry);
}

static void remove_collected(void) {
  VEC(Entry *) collected = {0};
  map_each (slot, &by_id) {
    Entry *entry = slot->value;
    if (!*entry->weak) vec_push(&collected, entry);
  }
  vec_each (entry, &collected) remove_entry(*entry);
  vec_destroy(&collected);
  sweep_count = MAX(FIRST_SWEEP_COUNT, 2 * by_id.count);
}

static Entry *add_entry(Object *object, int32_t hash) {
  if (by_id.count >= sweep_count) remove_collected();
  Entry *entry = xmalloc(sizeof *entry);
  *entry = (Entry){.id = ++last_id,
                   .weak = cell_new_weak(object),
                   .hash = hash,
                   .next_with_hash = map_get(&by_hash, hash)};
  update_strength(entry);
  map_put(&by_id, entry->id, entry);
  map_put(&by_hash, hash, entry);
  return entry;
}

uint64_t id_of(Object *object) {
  if (!object) return 0;
  int32_t hash = object_hash(object);
  LOCK_SCOPE(&lock);
  Entry *entry = map_get(&by_hash, hash);
  while (entry && *entry->weak != object) entry = entry->next_with_hash;
  if (!entry) entry = add_entry(object, hash);
  entry->uses++;
  return entry->id;
}

Object *id_object(uint64_t id) {
  LOCK_SCOPE(&lock);
  const Entry *entry = map_get(&by_id, id);
  return entry ? *entry->weak : NULL;
}

void id_set_pinned(uint64_t id, bool pinned) {
  LOCK_SCOPE(&lock);
  Entry *entry = map_get(&by_id, id);
  if (!entry || (!pinned && !entry->pins)) return;
  entry->pins += pinned ? 1 : -1;
  update_strength(entry);
}

void id_dispose(uint64_t id, int32_t uses) {
  LOCK_SCOPE(&lock);
  Entry *entry = map_get(&by_id, id);
  if (!entry) return;
  entry->uses -= uses;
  if (entry->uses <= 0) remove_entry(entry);
}

static void apply(Retention retention) {
  if (applied == retention) return;
  applied = retention;
  map_each (slot, &by_id) update_strength(slot->value);
}

static void before_collection(Thread *t UNUSED, const Collection *collection UNUSED) {
  LOCK_SCOPE(&lock);
  apply(wanted);
}

Retention ids_retain(Retention retention) {
  static CollectionListener listener;
  LOCK_SCOPE(&lock);
  if (!listener.starting) {
    listener.starting = before_collection;
    heap_add_listener(&listener);
  }
  Retention before = wanted;
  wanted = retention;
  if (retention != RETAIN_ALL || applied == RETAIN_NONE) apply(retention);
  return before;
}

void ids_clear(void) {
  LOCK_SCOPE(&lock);
  map_each (slot, &by_id) free_entry(slot->value);
  map_destroy(&by_id);
  map_destroy(&by_hash);
}
