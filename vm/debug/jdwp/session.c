#include "vm/debug/jdwp/session.h"

#include "vm/debug/core/observers.h"
#include "vm/debug/core/report.h"
#include "vm/debug/jdwp/commands.h"
#include "vm/debug/jdwp/connection.h"
#include "vm/debug/jdwp/event_writer.h"
#include "vm/debug/record/recording.h"
#include "vm/runtime/upcalls.h"

#include <stdio.h>
#include <unistd.h>

static Mutex lock;
static Condition begun;
static Thread *waiter;
static JdwpSuspendPolicy start_policy;

bool session_expect(Thread *t, JdwpSuspendPolicy policy) {
  LOCK_SCOPE(&lock);
  if (waiter || connection_is_open()) return false;
  waiter = t;
  start_policy = policy;
  return true;
}

static void await_beginning(Thread *t) {
  BLOCKING_SCOPE(t);
  LOCK_SCOPE(&lock);
  while (waiter == t) condition_wait(&begun, &lock);
}

void session_await(Thread *t) {
  await_beginning(t);
  event_await_resumption(t);
}

static void begin(Thread *t) {
  STOPPED_WORLD_SCOPE(t);
  observers_connect(t, &jdwp_client);
  LOCK_SCOPE(&lock);
  if (!waiter) return;
  waiter->debug->at_event = true;
  observers_report_unasked(t, &(Event){.kind = JDWP_EVENT_VM_START, .thread = waiter->debug}, start_policy);
  waiter = NULL;
  condition_broadcast(&begun);
}

static void end(Thread *t) {
  STOPPED_WORLD_SCOPE(t);
  recording_stop(t);
  observers_disconnect(t);
}

static bool header_is_valid(const uint8_t *bytes) {
  enum { FLAGS_OFFSET = 8 };
  uint32_t length = jdwp_read_header(bytes).length_bytes;
  uint8_t packet_flags = bytes[FLAGS_OFFSET];
  if (length < JDWP_HEADER_BYTES || length > MAX_PACKET_BYTES)
    dprintf(STDERR_FILENO, "ERROR: Received a JDWP packet of %u bytes; the limits are %d and %zu.\n", length,
            JDWP_HEADER_BYTES, MAX_PACKET_BYTES);
  else if (packet_flags && !(packet_flags & JDWP_FLAG_REPLY))
    dprintf(STDERR_FILENO, "ERROR: Received a JDWP command with the unknown flags 0x%x.\n", packet_flags);
  else
    return true;
  return false;
}

static bool run_packet(Thread *t, JdwpHeader header, const uint8_t *body) {
  if (header.is_reply) return true;
  Buffer out = {0};
  Call call = {.t = t,
               .packet_id = header.id,
               .code = header.code,
               .in = cursor_over(body, header.length_bytes - JDWP_HEADER_BYTES),
               .out = &out};
  commands_run(&call);
  buffer_destroy(&out);
  if (call.exits) {
    commands_refuse_all();
    connection_flush(t);
    vm_halt(t, call.exit_status);
  }
  return !call.ends_session;
}

// Runs the complete packets at the start of the input, and removes them. Returns false when the session must
// end.
static bool run_packets(Thread *t, Buffer *input) {
  Cursor in = cursor_over(input->data, input->length);
  while (cursor_left(&in) >= JDWP_HEADER_BYTES) {
    if (!header_is_valid(in.at)) return false;
    JdwpHeader header = jdwp_read_header(in.at);
    if (header.length_bytes > cursor_left(&in)) break;
    if (!run_packet(t, header, cursor_take(&in, header.length_bytes) + JDWP_HEADER_BYTES)) return false;
    safepoint_poll(t);
  }
  if (cursor_left(&in) < input->length) memmove(input->data, in.at, cursor_left(&in));
  input->length = cursor_left(&in);
  return true;
}

void session_serve(Thread *t, int socket) {
  if (!connection_open(socket)) {
    close(socket);
    return;
  }
  begin(t);
  Buffer input = {0};
  for (bool goes_on = true; goes_on;) {
    connection_flush(t);
    Arrival arrival = connection_receive(t, &input);
    if (arrival == ARRIVAL_WAKE) observers_report_unloading(t);
    goes_on = arrival != ARRIVAL_END && run_packets(t, &input);
  }
  buffer_destroy(&input);
  end(t);
  connection_close(t);
}
