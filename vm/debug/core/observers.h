// Subscribes the debug core to the VM's hooks, and turns what they say into events. Until a debugger
// connects, no hook is set, and the VM runs as if this did not exist.
#pragma once

#include "vm/debug/core/client.h"

typedef void (*WriteObserver)(Object *object, size_t offset, size_t size_bytes);

// These need the world stopped.
void observers_connect(Thread *t, const DebugClient *client);
// Clears all requests, resumes all threads and forgets all identifiers.
void observers_disconnect(Thread *t);
// Sets the hooks that cost something only while a request needs them.
void observers_follow_requests(void);
// Shows writes from C to this function too, or for NULL no longer.
void observers_record_writes(WriteObserver recorder);

// Reports the classes that collections have unloaded since the last call.
void observers_report_unloading(Thread *t);
// Sends the event even if nothing has requested it.
void observers_report_unasked(Thread *t, const Event *event, JdwpSuspendPolicy policy);
void observers_report_death(Thread *t);
