// The class archive: a copy of the metaspace in which classes of java.base were parsed, and some of their
// methods translated, but nothing was loaded for Java to see. It is mapped where it was made, so it needs no
// relocation. A class in it has no effect until it is asked for, so a VM behaves alike with and without an
// archive.
//
// An archive suits one build of libjvm.so and one run-time image. Any other file is passed over in silence,
// and a damaged one with a warning.
#pragma once

#include "common/error.h"
#include "vm/classes/class.h"

// Maps the first that suits of -XX:SharedArchiveFile, the archive beside libjvm.so and the one in the user's
// cache. Call it once the image is open, before any symbol is made.
void archive_map(void);
// As the VM ends: if there was none, has one made in the cache for next time.
void archive_supply_if_missing(void);
// Leaf. The archived class of this name, for the first caller alone; otherwise NULL. The caller must give it
// its loader, package, mirror and methods' entries, and enter it in the tables.
Class *archive_claim(const Symbol *name);

// The encoded boot layer; empty without one.
Cursor archive_module_graph(void);

// For -Xshare:dump, instead of archive_map: everything allocated in metaspaces from now on is archived.
bool archive_begin(Cursor module_graph, Error *error);
// Writes the boot loader's classes to -XX:SharedArchiveFile or beside libjvm.so. They are unusable
// afterwards.
bool archive_write(Error *error);
