// The requests by which breakpoints hear of classes as they are prepared. A VM tests each request against
// each new class, so breakpoints share them; and once there are many, further ones share a request for all
// classes.
#pragma once

#include "debugger/control/spec.h"
#include "debugger/target/events.h"

typedef struct ClassWatch {
  char *key; // Describes its filter.
  Request request;
  size_t user_count;
} ClassWatch;
typedef VEC(ClassWatch *) ClassWatches;

// The VM's filters let through more than the spec means. Returns NULL on failure.
ClassWatch *class_watch_join(ClassWatches *watches, Target *target, const Spec *spec);
// `target` is NULL once the connection is gone.
void class_watch_leave(ClassWatches *watches, Target *target, ClassWatch *watch);
