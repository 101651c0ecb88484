// Long-lived references from outside the heap. A cell keeps its address until it is removed, so it is a
// Handle. Tables that must not keep their objects alive (interned strings, monitors, a debugger's
// identifiers) hold weak cells, and drop an entry when they find its cell cleared.
#pragma once

#include "vm/runtime/types.h"

// All are leaves and thread-safe. The caller is running, or has stopped the world.
Handle cell_new_strong(Object *object);
// The collector clears it when the object has been neither reachable nor resurrected by a finalizer.
Handle cell_new_weak(Object *object);
// Strong cells that dumps list as JNI global references.
Handle cell_new_global(Object *object);
// The only way to change a cell.
void cell_set(Handle cell, Object *object);
void cell_free(Handle cell);

typedef enum CellKind { CELL_NONE, CELL_STRONG, CELL_WEAK, CELL_GLOBAL } CellKind;
// CELL_NONE for any address that is not a cell.
CellKind cell_kind(Handle handle);

// For the collector and dumps, with the world stopped. Both leave out cells that hold NULL; the second also
// skips most of those that hold old objects.
void cells_visit(CellKind kind, RootVisitor *visitor);
void cells_visit_young(CellKind kind, RootVisitor *visitor);
