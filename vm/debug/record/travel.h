// What resuming does while the program goes backwards or is in its past: it moves through the history until a
// request stops it or the history ends, and reports that.
#pragma once

#include "vm/runtime/types.h"

// With the world stopped and all threads suspended, which they stay.
void travel(Thread *t, bool backwards);
// Does nothing in the present.
void travel_to_present(Thread *t);
