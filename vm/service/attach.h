// The socket through which jcmd, jmap, jstack, jinfo and debuggers reach a running VM: /tmp/.java_pidPID.
// Only the VM's own user and root are served.
#pragma once

#include "common/buffer.h"
#include "vm/runtime/types.h"

enum { ATTACH_ARGUMENT_COUNT = 3 };

typedef struct AttachRequest {
  const char *operation;
  const char *arguments[ATTACH_ARGUMENT_COUNT]; // Unused ones are empty.
  int socket; // An operation that answers by itself and keeps the connection sets this to -1.
} AttachRequest;

// Whether a tool has left the file that asks for the listener.
bool attach_is_requested(void);
// Starts listening, unless the VM does already. A failure is a warning on standard error.
void attach_start(Thread *t);
void attach_stop(void);

// Runs the operation on the listener's thread. On failure, `out` ends with the reason.
bool attach_perform(Thread *t, AttachRequest *request, Buffer *out);
