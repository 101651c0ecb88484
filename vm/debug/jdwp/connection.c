#include "vm/debug/jdwp/connection.h"

#include "common/jdwp.h"
#include "vm/runtime/safepoint.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

enum { RECEIVE_BYTES = 64 * KIB };

// Running threads take queue_lock, so it is never held while sending. Take send_lock first.
static Mutex send_lock, queue_lock;
static int peer = -1, wakeups = -1;
static Buffer queued;

bool connection_open(int socket) {
  LOCK_SCOPE(&queue_lock);
  if (peer >= 0) return false;
  if (wakeups < 0) wakeups = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  peer = socket;
  return true;
}

bool connection_is_open(void) {
  LOCK_SCOPE(&queue_lock);
  return peer >= 0;
}

void connection_queue(uint32_t id, bool is_reply, uint16_t code, const Buffer *body) {
  LOCK_SCOPE(&queue_lock);
  if (peer < 0) return;
  size_t start = jdwp_begin_packet(&queued, id, is_reply, code);
  if (body->length) buffer_append(&queued, body->data, body->length);
  jdwp_end_packet(&queued, start);
}

// A failure shows as the end of the input.
static void send_queued(Thread *t, bool closes) {
  BLOCKING_SCOPE(t);
  LOCK_SCOPE(&send_lock);
  mutex_lock(&queue_lock);
  int socket = peer;
  Buffer packets = queued;
  queued = (Buffer){0};
  if (closes) peer = -1; // Before the last reply, so that its reader can connect again at once.
  mutex_unlock(&queue_lock);
  for (size_t sent = 0; sent < packets.length;) {
    ssize_t count = send(socket, packets.data + sent, packets.length - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) break;
    sent += MAX(count, 0);
  }
  buffer_destroy(&packets);
  if (closes) close(socket);
}

void connection_flush(Thread *t) { send_queued(t, false); }
void connection_close(Thread *t) { send_queued(t, true); }

Arrival connection_receive(Thread *t, Buffer *input) {
  BLOCKING_SCOPE(t);
  struct pollfd sources[] = {{.fd = wakeups, .events = POLLIN}, {.fd = peer, .events = POLLIN}};
  if (TEMP_FAILURE_RETRY(poll(sources, COUNT_OF(sources), -1)) < 0) return ARRIVAL_END;
  eventfd_t ignored;
  if (sources[0].revents && eventfd_read(wakeups, &ignored) == 0) return ARRIVAL_WAKE;
  void *space = buffer_extend(input, RECEIVE_BYTES);
  ssize_t count = TEMP_FAILURE_RETRY(recv(peer, space, RECEIVE_BYTES, 0));
  input->length -= RECEIVE_BYTES - MAX(count, 0);
  return count > 0 ? ARRIVAL_BYTES : ARRIVAL_END;
}

void connection_wake(void) { eventfd_write(wakeups, 1); }
