// The interpreter's traps, shared among their owners: an instruction has a trap while any TrapSet holds it.
// Everything here needs the world stopped.
#pragma once

#include "vm/debug/core/code.h"

typedef VEC(Location) TrapSet;

void trap_set_add(Thread *t, TrapSet *set, Location location);
// Also frees the set's memory.
void trap_set_clear(Thread *t, TrapSet *set);
void trap_set_remove_class(Thread *t, TrapSet *set, const Class *cls);
// Leaf. The same for a class that is being unloaded, whose code is left alone.
void trap_set_forget_class(TrapSet *set, const Class *cls);
