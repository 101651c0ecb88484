#include "vm/classes/symbol.h"

#include "common/alloc.h"
#include "common/map.h"
#include "vm/classes/metaspace.h"

#include <string.h>

enum { FIRST_CAPACITY = 1 << 15 };

// Open addressing. Readers take no lock, so a table that has been outgrown is never freed.
typedef struct SymbolTable {
  uint32_t mask, count;
  struct SymbolTable *outgrown;
  uint32_t entries[]; // Symbols lie in low memory.
} SymbolTable;

static SymbolTable *symbols;
static Metaspace symbol_space;
static Mutex symbols_lock;

static const Symbol *symbol_at(const SymbolTable *table, uint32_t at) {
  return (const Symbol *)(uintptr_t)load_acquire(&table->entries[at & table->mask]);
}

static const Symbol *lookup(const char *text, size_t length, uint32_t hash) {
  const SymbolTable *table = load_acquire(&symbols);
  if (UNLIKELY(!table)) return NULL;
  for (uint32_t at = hash;; at++) {
    const Symbol *symbol = symbol_at(table, at);
    if (!symbol || (symbol->hash == hash && symbol->length == length && !memcmp(symbol->text, text, length)))
      return symbol;
  }
}

static void insert(SymbolTable *table, const Symbol *symbol) {
  uint32_t at = symbol->hash;
  while (symbol_at(table, at)) at++;
  store_release(&table->entries[at & table->mask], (uint32_t)(uintptr_t)symbol);
  table->count++;
}

static void grow(void) {
  size_t capacity = symbols ? ((size_t)symbols->mask + 1) * 4 : FIRST_CAPACITY;
  SymbolTable *table = xcalloc(1, sizeof *table + capacity * sizeof *table->entries);
  table->mask = (uint32_t)capacity - 1;
  table->outgrown = symbols;
  for (uint32_t at = 0; symbols && at <= symbols->mask; at++)
    if (symbols->entries[at]) insert(table, symbol_at(symbols, at));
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
