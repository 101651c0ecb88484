// Soft, weak, final and phantom references. Tracing sets a Reference aside instead of following its referent;
// when all that is strongly reachable is known, they are processed from the strongest to the weakest.
#pragma once

#include "vm/heap/slots.h"

// What processing needs from the collector.
typedef struct Tracer {
  // Where the object now lies, or NULL if tracing has not reached it.
  Object *(*survivor)(Object *object);
  // Reaches the object, and returns where it now lies. What it refers to is reached by `finish`.
  Object *(*keep)(Object *object);
  void (*finish)(void);
} Tracer;

typedef enum SoftPolicy { SOFT_KEEP_ALL, SOFT_KEEP_RECENT, SOFT_CLEAR_ALL } SoftPolicy;

void references_begin(SoftPolicy policy, size_t free_heap_bytes);
// For a reached Reference whose referent may be dead. Returns false if the referent must be traced after all.
bool reference_discover(uint32_t worker, Object *reference, Strength strength);
// Clears referents or keeps them for finalizers, and adds those references to the pending list.
void references_process(const Tracer *tracer);
// Whether the last collection kept a soft reference that it could have cleared.
bool references_kept_soft(void);
// Once objects lie in their new places: advances the soft references' clock and wakes the Reference Handler.
void references_end(void);
