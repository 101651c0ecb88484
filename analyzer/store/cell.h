// A value in a row, on its way into the database or out to the user. Its kind says how people like to read
// it.
#pragma once

#include "common/vec.h"

typedef enum CellKind {
  CELL_NULL,
  CELL_TEXT,
  CELL_BLOB,
  CELL_INTEGER,
  CELL_COUNT,
  CELL_BYTES,
  CELL_ADDRESS,
  CELL_REAL,
  CELL_SHARE,
} CellKind;

// Borrows its text.
typedef struct Cell {
  CellKind kind;
  int64_t integer;
  double real;
  const char *text;
  size_t length;
} Cell;

static inline Cell cell_null(void) { return (Cell){.kind = CELL_NULL}; }
static inline Cell cell_integer(int64_t value) { return (Cell){CELL_INTEGER, .integer = value}; }
static inline Cell cell_count(int64_t count) { return (Cell){CELL_COUNT, .integer = count}; }
static inline Cell cell_bytes(int64_t bytes) { return (Cell){CELL_BYTES, .integer = bytes}; }
static inline Cell cell_address(uint64_t address) {
  return (Cell){CELL_ADDRESS, .integer = (int64_t)address};
}
static inline Cell cell_real(double value) { return (Cell){CELL_REAL, .real = value}; }
static inline Cell cell_if(bool present, Cell cell) { return present ? cell : cell_null(); }

static inline double share_of(uint64_t part, uint64_t whole) {
  return whole ? (double)part / (double)whole : 0;
}
static inline Cell cell_share(double share) { return (Cell){CELL_SHARE, .real = share}; }

static inline Cell cell_text(const char *text) {
  return text ? (Cell){CELL_TEXT, .text = text, .length = strlen(text)} : cell_null();
}

static inline Cell cell_blob(const void *data, size_t size_bytes) {
  return (Cell){CELL_BLOB, .text = data, .length = size_bytes};
}

// A vector of plain numbers or structs, as it is in memory.
#define cell_of_vec(vec) cell_blob((vec)->items, (vec)->count *VEC_ITEM_BYTES(vec))
// Fills an empty vector with at most `limit` of the items in such a blob.
#define vec_from_cell(vec, cell, limit)                                                                      \
  ({                                                                                                         \
    Cell blob_ = cell;                                                                                       \
    (vec)->count = MIN(blob_.length / VEC_ITEM_BYTES(vec), limit);                                           \
    if ((vec)->count) memcpy(vec_reserve(vec, (vec)->count), blob_.text, (vec)->count *VEC_ITEM_BYTES(vec)); \
  })

// Expands to an array of the cells and their number.
#define CELLS(...) (const Cell[]){__VA_ARGS__}, sizeof((const Cell[]){__VA_ARGS__}) / sizeof(Cell)
