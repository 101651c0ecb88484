// The heap's virtual tables and SQL functions, described without SQLite's API. binding.c presents them to a
// connection; it is the only file that a loadable extension needs compiled its own way.
#pragma once

#include "analyzer/analysis/paths.h"

typedef enum Comparison { EQUALS, IS_NULL, EXCEEDS, RESEMBLES_LIKE, RESEMBLES_GLOB } Comparison;

// A condition that narrows a scan. SQLite checks it again, so a scan may return too much.
typedef struct Lookup {
  int column;
  Comparison comparison;
  double expected_rows;
  bool can_rank; // See VirtualTable.ranked_column.
} Lookup;

typedef struct Pair {
  uint64_t key, value;
} Pair;

// The state of a scan. Each table uses the parts that it needs.
typedef struct Scan {
  Analysis *analysis;
  Arena arena;
  const Lookup *lookup; // NULL for all rows.
  Cell argument;
  bool ranked;
  int64_t row_id;

  Position position, end;
  uint64_t floor_bytes, target;
  ClassList classes;
  InstanceCursor instances;
  Ranking ranking;
  size_t next_rank;
  ReferrerCursor referrers;
  SlotCursor slots;
  Slot slot;
  VEC(Pair) pairs;
  Path path;
  char name[16];
} Scan;

typedef struct VirtualTable {
  const char *name, *schema;
  bool is_function;      // Its first lookup is a hidden column that must be given.
  const Lookup *lookups; // The best first.
  size_t lookup_count;
  void (*start)(Scan *scan);
  bool (*next)(Scan *scan);
  Cell (*cell)(Scan *scan, int column);
  int ranked_column; // Unless it is 0, a scan of all rows can give them in descending order of this one.
} VirtualTable;

typedef struct SqlFunction {
  const char *name;
  int argument_count;
  // The first argument of each is an address. `object` is what is there, and never OBJECT_NONE.
  Cell (*call)(Analysis *analysis, const Object *object, const Cell *arguments, Arena *arena);
} SqlFunction;

extern const VirtualTable virtual_tables[];
extern const SqlFunction sql_functions[];
extern const size_t virtual_table_count, sql_function_count;

// Frees what a scan holds and leaves it ready to start.
void scan_reset(Scan *scan);
// The object at an address given as an integer, or as text such as '0x7ff01a2b8'. NO_OBJECT if there is none.
ObjectId object_in_cell(Heap *heap, Cell address);
// An integer, a real, an address, or NULL for null.
Cell cell_of_value(Value value);
