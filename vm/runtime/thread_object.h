// What a thread's life cycle needs of its java.lang.Thread, beyond runtime/thread.h.
#pragma once

#include "vm/runtime/thread.h"

// Leaves. The object is alive while it is bound to a Thread.
void thread_object_bind(Object *object, Thread *thread);

// For internal threads, which may start at any moment: fills in the fields without running Java code.
bool thread_create_bare_object(Thread *t, const char *name);

// Leaves. The first takes any object or null.
bool thread_object_is_virtual(const Object *object);
// Whether Java code sees it in lists of threads. Needs threads_lock or the world stopped.
bool thread_is_listed(const Thread *thread);
