// The modifiers of an event request, which decide in turn whether an event passes.
#pragma once

#include "vm/debug/core/event.h"
#include "vm/debug/core/program.h"

typedef struct Filter {
  uint8_t kind;  // A JdwpModifier or JdwpVendorModifier.
  int32_t count; // How many more events must reach it.
  Handle object; // A weak cell: the thread, the instance or the array.
  int32_t index;
  Class *cls; // For a location or a field, its holder.
  Location location;
  Field *field;
  char *pattern;
  bool caught, uncaught;
  VEC(Program) programs;
} Filter;

typedef VEC(Filter) Filters;

// Leaves.
void filters_destroy(Filters *filters);
// The first of this kind, or NULL.
const Filter *filters_find(const Filters *filters, uint8_t kind);
bool filter_suits_event(uint8_t kind, uint8_t event_kind);
// Whether any filter looks at the class, and whether events in this class could pass or be counted.
bool filters_test_class(const Filters *filters);
bool filters_admit_class(const Filters *filters, const Class *cls);

// Says whether the event passes, and sets *spent when a count runs out. Without `spent`, counts are ignored.
// Safepoints only where a condition does.
bool filters_pass(Thread *t, Filters *filters, const Event *event, bool *spent);
