// The counters that jps and jstat read, in the format of /tmp/hsperfdata_USER/PID. They start in private
// memory, and keep their addresses when the file is mapped in its place. All of these are thread-safe leaves.
#pragma once

#include "common/base.h"

typedef enum CounterUnit {
  UNIT_NONE = 1,
  UNIT_BYTES,
  UNIT_TICKS,
  UNIT_EVENTS,
  UNIT_STRING,
  UNIT_HERTZ
} CounterUnit;
typedef enum CounterChange { COUNTER_CONSTANT = 1, COUNTER_MONOTONIC, COUNTER_VARIABLE } CounterChange;

// Returns a zeroed int64_t, or if `text_bytes` is not 0, that many bytes. NULL if the name is taken. Counters
// beyond the file's room work, but are not published.
void *counter_add(const char *name, CounterUnit unit, CounterChange change, size_t text_bytes);

// Makes the file. Without a safe place for it, the VM is merely invisible to jps.
void counter_file_publish(void);
// Removes the file, and keeps it from being published later.
void counter_file_remove(void);
