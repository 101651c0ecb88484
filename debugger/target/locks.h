// Who holds and who waits for each lock: monitors, and the exclusive locks of java.util.concurrent. JDWP
// knows only monitors; the others are found from the object on which a parked thread is blocked.
#pragma once

#include "debugger/target/threads.h"

typedef struct Lock {
  Value object;
  bool is_monitor;
  uint64_t owner; // 0 if there is none or it is unknown.
} Lock;

typedef struct ThreadLocks {
  ThreadInfo thread;
  VEC(Lock) held;
  Lock awaited; // Its object's tag is 0 if the thread waits for no lock.
  int deadlock; // The number, from 1, of the cycle that the thread is part of; or 0.
} ThreadLocks;

typedef struct LockGraph {
  LIST(ThreadLocks) threads;
  Map by_thread;
  int deadlock_count;
} LockGraph;

// With `search_heap` it also finds held java.util.concurrent locks that nobody waits for.
void lock_graph_read(LockGraph *graph, Target *target, bool search_heap);
void lock_graph_destroy(LockGraph *graph);
ThreadLocks *lock_graph_find(const LockGraph *graph, uint64_t thread);
// The java.util.concurrent lock for which a parked thread waits, if another thread holds it.
Lock thread_parked_on(Target *target, uint64_t thread);
