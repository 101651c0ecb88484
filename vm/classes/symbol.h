// Interned modified UTF-8: two symbols are equal when their pointers are. They are never freed.
#pragma once

#include "vm/os/sync.h"
#include "vm/runtime/types.h"

struct Symbol {
  uint32_t hash;
  uint32_t length;
  char text[]; // Ends with a NUL.
};

// All are thread-safe.
const Symbol *symbol_intern(const char *text, size_t length);
const Symbol *symbol_of(const char *text);
// Returns NULL rather than make a new symbol.
const Symbol *symbol_find(const char *text, size_t length);

// For the class archive. There is no table until the first symbol is made.
struct SymbolTable *symbols_table(void);
void symbols_reserve(size_t size_bytes);
void symbols_adopt_table(struct SymbolTable *table);

// The symbol of a string literal, looked up once.
#define SYM(literal)                                                                                        \
  ({                                                                                                        \
    static const Symbol *cached_;                                                                           \
    const Symbol *symbol_ = load_acquire(&cached_);                                                         \
    if (UNLIKELY(!symbol_)) store_release(&cached_, symbol_ = symbol_intern(literal, sizeof(literal) - 1)); \
    symbol_;                                                                                                \
  })
