// The value history ($, $$, $1, $$2) and convenience variables ($name). The history does not keep objects
// alive, so that printing something changes nothing about what the program retains.
#pragma once

#include "debugger/target/target.h"

// A zeroed Dollars is empty and ready.
typedef struct Dollars {
  Values history;
  VEC(struct NamedValue {
    const char *name;
    Value value;
  }) named;
  Arena arena;
} Dollars;

// Returns the value's number.
size_t dollars_record(Dollars *dollars, Value value);
// Names include the dollar sign. A variable that was never set is void.
bool dollars_get(const Dollars *dollars, const char *name, Value *value, Error *error);
bool dollars_set(Dollars *dollars, const char *name, Value value, Error *error);
// For when the program ends.
void dollars_forget_objects(Dollars *dollars);
void dollars_destroy(Dollars *dollars);
