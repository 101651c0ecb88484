// Matching events against requests, and reporting them. The thread in which an event happens does it all
// itself, and then waits there for as long as it is suspended.
#pragma once

#include "vm/debug/core/client.h"

// The event must last until the set is reported. They safepoint only where a condition does.
void event_set_offer(Thread *t, EventSet *set, Request *request, const Event *event);
void event_set_offer_all(Thread *t, EventSet *set, const Event *event);
// Leaf. For an event that is sent unasked; `request` has the id 0.
void event_set_add(EventSet *set, Request *request, const Event *event);

// Suspends threads as the matched requests ask, sends their events, and empties the set. Returns when the
// current thread may go on.
void event_set_report(Thread *t, EventSet *set);
// Both steps for a single event.
void event_report(Thread *t, const Event *event);

// The current thread has just suspended itself. Until it is resumed, it runs the debugger's invocations.
void event_await_resumption(Thread *t);

// While events are held, threads wait before they report any.
void events_hold(bool held);
