// A checksum at the end of each page of a database, so that damage anywhere in it is noticed when that part
// is read. It lives in bytes that SQLite's format reserves for the purpose, so any SQLite reads the file; and
// since none could keep the checksums right, the file's header tells them all not to write to it.
#pragma once

#include "analyzer/store/database.h"

enum { SEALED_PAGE_BYTES = 32768 };

// For a connection's new, empty database: writes checksums from now on.
void seal_new_database(Database *database);
// For the database that a connection knows as `schema`: checks each page that is read from now on. A bad page
// fails the statement, and also `witness`, which must outlive the connection.
void seal_check_reads(sqlite3 *connection, const char *schema, Database *witness);
// Makes the first page fail its check, and changes nothing that SQLite reads.
void seal_break(const char *path);
