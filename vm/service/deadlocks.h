// Who waits for whom. All of these are leaves that need the world stopped.
#pragma once

#include "vm/runtime/thread.h"

// The thread that holds the java.util.concurrent lock (an AbstractOwnableSynchronizer), as a
// java.lang.Thread. NULL if nobody does, or for any other object.
Object *synchronizer_owner(const Object *object);

typedef struct OwnedSynchronizer {
  Object *synchronizer, *owner;
} OwnedSynchronizer;
typedef VEC(OwnedSynchronizer) OwnedSynchronizers;
// Walks the heap for all such locks that are held. The caller destroys the list.
OwnedSynchronizers synchronizers_find_owned(void);

// What the thread is parked on, or NULL.
Object *thread_park_blocker(const Thread *thread);
// The thread that holds the monitor that this one is blocked on, or with `synchronizers`, also the lock that
// it is parked on. NULL if there is none.
Thread *thread_blocker(const Thread *thread, bool synchronizers);

typedef VEC(Thread *) ThreadList;
// The threads that wait for each other in cycles. Each is followed by its blocker, and the last of a cycle by
// NULL. The caller destroys the list.
ThreadList deadlocks_find(bool synchronizers);
