// The numbers by which a debugger knows objects. An identifier does not keep its object alive unless it is
// pinned, and is never reused. All are leaves and thread-safe.
#pragma once

#include "vm/runtime/types.h"

// 0 for null. Counts one more use of the identifier, for ids_dispose.
uint64_t id_of(Object *object);
// NULL if the identifier is unknown or its object has been collected.
Object *id_object(uint64_t id);
// Pins nest.
void id_set_pinned(uint64_t id, bool pinned);
// Forgets the identifier once all of its uses have been given back.
void id_dispose(uint64_t id, int32_t uses);

// Which identifiers keep their objects alive.
typedef enum Retention { RETAIN_PINNED, RETAIN_ALL, RETAIN_NONE } Retention;
// Returns what it was before.
Retention ids_retain(Retention retention);
void ids_clear(void);
