// The table of interned strings. It holds them weakly, and drops dead entries whenever it would have to grow.
#include "common/map.h"
#include "vm/heap/cells.h"
#include "vm/runtime/strings.h"

#include <stdlib.h>

typedef struct Entry {
  uint64_t hash;
  Handle string; // NULL in a free entry.
} Entry;

static Mutex lock;
static Entry *entries;
static size_t count, capacity;

// The entry of an equal string, or the free one where it belongs. With no string, the latter.
static Entry *find(uint64_t hash, const Object *string) {
  for (size_t at = hash;; at++) {
    Entry *entry = &entries[at & (capacity - 1)];
    if (!entry->string) return entry;
    if (string && entry->hash == hash && *entry->string && strings_equal(*entry->string, string))
      return entry;
  }
}

static void rebuild(void) {
  Entry *old = entries, *old_end = old ? old + capacity : NULL;
  for (Entry *entry = old; entry != old_end; entry++) {
    if (!entry->string || *entry->string) continue;
    cell_free(entry->string);
    entry->string = NULL;
    count--;
  }
  for (capacity = 2048; capacity < count * 3; capacity *= 2) {
  }
  entries = xcalloc(capacity, sizeof *entries);
  for (Entry *entry = old; entry != old_end; entry++)
    if (entry->string) *find(entry->hash, NULL) = *entry;
  free(old);
}

Object *string_intern(Object *string) {
  const Object *value = string_value(string);
  uint64_t hash = hash_bytes(array_data(value), array_length(value));
  LOCK_SCOPE(&lock);
  if (count * 3 >= capacity * 2) rebuild();
  Entry *entry = find(hash, string);
  if (entry->string) return *entry->string;
  *entry = (Entry){hash, cell_new_weak(string)};
  count++;
  return string;
}

Object *string_intern_symbol(Thread *t, const Symbol *symbol) {
  Object *string = string_from_utf8(t, symbol->text, symbol->length);
  return string ? string_intern(string) : NULL;
}
