// The database's ordinary tables. Those whose names start with cj_ are for cjmat alone; docs/sql.md describes
// the rest.
#pragma once

#include "analyzer/store/heap.h"

void tables_create(Database *database);
void tables_write_summary_value(Database *database, const char *name, Cell value);
void tables_write_totals(Database *database, const Snapshot *snapshot, const Tree *tree,
                         const Census *census);
