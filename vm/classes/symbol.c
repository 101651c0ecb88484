#include "vm/classes/symbol.h"

#include "common/map.h"
#include "vm/classes/metaspace.h"

#include <string.h>

enum { FIRST_CAPACITY = 1 << 16 };

// Open addressing. Readers take no lock, so a table that has been outgrown is never freed.
typedef struct SymbolTable {
  uint32_t mask, count;
  // A Symbol's address, which is in low memory, plus the top three bits of its hash. Those spare most probes
  // a cache miss, and at start-up a page fault.
  uint32_t entries[];
} SymbolTable;

static SymbolTable *symbols;
static Metaspace symbol_space;
static Mutex symbols_lock;

static uint32_t hash_tag(uint32_t hash) { return hash >> 29; }
static const Symbol *symbol_in(uint32_t entry) { return (const Symbol *)(uintptr_t)(entry & ~7U); }

static const Symbol *lookup(const char *text, size_t length, uint32_t hash) {
  const SymbolTable *table = load_acquire(&symbols);
  if (UNLIKELY(!table)) return NULL;
  for (uint32_t at = hash, entry; (entry = load_acquire(&table->entries[at & table->mask])); at++) {
    const Symbol *symbol = symbol_in(entry);
    if ((entry & 7) == hash_tag(hash) && symbol->length == length && !memcmp(symbol->text, text, length))
      return symbol;
  }
  return NULL;
}

static void insert(SymbolTable *table, const Symbol *symbol) {
  uint32_t at = symbol->hash;
  while (table->entries[at & table->mask]) at++;
  store_release(&table->entries[at & table->mask], (uint32_t)(uintptr_t)symbol | hash_tag(symbol->hash));
  table->count++;
}

static void grow(void) {
  size_t capacity = symbols ? ((size_t)symbols->mask + 1) * 2 : FIRST_CAPACITY;
  SymbolTable *table = metaspace_alloc(&symbol_space, sizeof *table + capacity * sizeof *table->entries);
  table->mask = (uint32_t)capacity - 1;
  for (uint32_t at = 0; symbols && at <= symbols->mask; at++)
    if (symbols->entries[at]) insert(table, symbol_in(symbols->entries[at]));
  store_release(&symbols, table);
}

const Symbol *symbol_find(const char *text, size_t length) {
  return lookup(text, length, (uint32_t)hash_bytes(text, length));
}

const Symbol *symbol_intern(const char *text, size_t length) {
  uint32_t hash = (uint32_t)hash_bytes(text, length);
  const Symbol *found = lookup(text, length, hash);
  if (found) return found;
  LOCK_SCOPE(&symbols_lock);
  found = lookup(text, length, hash);
  if (found) return found;
  if (!symbols || symbols->count > symbols->mask / 2) grow();
  Symbol *symbol = metaspace_alloc(&symbol_space, sizeof *symbol + length + 1);
  symbol->hash = hash;
  symbol->length = (uint32_t)length;
  memcpy(symbol->text, text, length);
  insert(symbols, symbol);
  return symbol;
}

const Symbol *symbol_of(const char *text) { return symbol_intern(text, strlen(text)); }

SymbolTable *symbols_table(void) { return symbols; }
void symbols_adopt_table(SymbolTable *table) { symbols = table; }

void symbols_reserve(size_t size_bytes) {
  symbol_space.next = metaspace_alloc(&symbol_space, size_bytes);
  symbol_space.end = symbol_space.next + size_bytes;
}
