// The table of functions behind the java.lang.management beans, which libmanagement calls. The JDK ships no
// header for it. Each file here fills its own slots.
#pragma once

#include "vm/jdk/entry.h"
#include "vm/jdk/library.h"
#include "vm/runtime/exceptions.h"

#define ILLEGAL_ARGUMENT JAVA_LANG "IllegalArgumentException"

// In the order of the interface's version 3. Slots without a name are never called.
typedef enum ManagementSlot {
  SLOT_VERSION = 2,
  SLOT_OPTIONAL_SUPPORT,
  SLOT_THREAD_INFO,
  SLOT_MEMORY_POOLS,
  SLOT_MEMORY_MANAGERS,
  SLOT_POOL_USAGE,
  SLOT_PEAK_POOL_USAGE,
  SLOT_ONE_THREAD_ALLOCATION,
  SLOT_THREAD_ALLOCATIONS,
  SLOT_MEMORY_USAGE,
  SLOT_LONG_ATTRIBUTE,
  SLOT_BOOL_ATTRIBUTE,
  SLOT_SET_BOOL_ATTRIBUTE,
  SLOT_MONITOR_DEADLOCKS = 16,
  SLOT_FLAG_NAMES = 18,
  SLOT_FLAGS,
  SLOT_INTERNAL_THREAD_TIMES,
  SLOT_RESET_STATISTIC,
  SLOT_SET_POOL_SENSOR,
  SLOT_SET_POOL_THRESHOLD,
  SLOT_POOL_COLLECTION_USAGE,
  SLOT_COLLECTOR_ATTRIBUTES,
  SLOT_LAST_COLLECTION,
  SLOT_ONE_THREAD_TIME,
  SLOT_THREAD_TIMES,
  SLOT_DUMP_HEAP,
  SLOT_DEADLOCKS,
  SLOT_SET_FLAG,
  SLOT_TOTAL_ALLOCATION,
  SLOT_DUMP_THREADS,
  SLOT_SET_COLLECTION_NOTIFICATIONS,
  SLOT_COMMAND_NAMES,
  SLOT_COMMAND_INFO,
  SLOT_COMMAND_ARGUMENTS,
  SLOT_RUN_COMMAND,
  SLOT_SET_COMMAND_NOTIFICATIONS,
  SLOT_COUNT,
} ManagementSlot;

// The caller is running.
void management_add_commands(void **slots);
void management_add_diagnostics(void **slots);
void management_add_memory(void **slots);
void management_add_notifications(void **slots);
void management_add_threads(void **slots);

// Whether ThreadInfo reports the time spent blocked and waiting.
extern bool management_times_contention;
// Leaf. For one thread, or all if the id is 0.
void management_reset_contention_times(jlong thread_id);
