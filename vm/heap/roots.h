// The references from outside the heap. All of these need the world stopped, and may show a slot twice.
#pragma once

#include "vm/runtime/types.h"

// Threads, their frames, and strong cells.
void roots_visit_strong(RootVisitor *visitor);
// Those, weak cells, and what the loaders that marking found alive hold, or all loaders.
void roots_visit_all(RootVisitor *visitor, bool marked_loaders_only);
// All strong roots that may be young, those of every loader included.
void roots_visit_young(RootVisitor *visitor);
