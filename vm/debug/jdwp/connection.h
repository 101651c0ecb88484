// The one debugger's socket. Any thread queues packets and sends them; the server's thread receives.
#pragma once

#include "common/buffer.h"
#include "vm/runtime/types.h"

// Leaf. Takes over a socket on which the handshake is done. Returns false if there is a debugger already.
bool connection_open(int socket);
// Sends what is queued first.
void connection_close(Thread *t);
bool connection_is_open(void);

// Leaf. `code` is as in JdwpHeader. Packets go out in the order in which they were queued.
void connection_queue(uint32_t id, bool is_reply, uint16_t code, const Buffer *body);
void connection_flush(Thread *t);

typedef enum Arrival { ARRIVAL_BYTES, ARRIVAL_WAKE, ARRIVAL_END } Arrival;
// Waits for more input, which it appends, or for connection_wake.
Arrival connection_receive(Thread *t, Buffer *input);
// Leaf.
void connection_wake(void);
