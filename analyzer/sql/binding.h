// Gives an SQLite connection the heap's virtual tables and functions.
#pragma once

#include "analyzer/analysis/analysis.h"

// The analysis must outlive the connection's use of them. Returns an SQLite status.
int sql_bind(sqlite3 *connection, Analysis *analysis);
