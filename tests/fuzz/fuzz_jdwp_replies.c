// Runs cjdb's commands against a VM that answers with whatever the input says.
//
// The input is a series of records: command (2 bytes), key (1), error (1), length (2) and a body. A request
// gets the record of its command whose key is the sum of the request's bytes, or else that command's next
// record. Each Resume is followed by the next event record. Records of command 0 are expressions to print.
#include "debugger/cli/run_commands.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/records.h"

#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

// The VM hangs up after so many requests, or when the debugger only waits.
enum { MAX_REQUESTS = 1500, RECEIVE_BYTES = 64 * 1024, EXPRESSION = 0 };

static const char *const COMMANDS[] = {"break stop",
                                       "break Shop.java:21",
                                       "watch Shop.sold",
                                       "catch throw",
                                       "trace price",
                                       "continue",
                                       "backtrace full",
                                       "info args",
                                       "print this",
                                       "print values",
                                       "next",
                                       "step",
                                       "finish",
                                       "disassemble",
                                       "info threads",
                                       "info locks",
                                       "info deadlocks",
                                       "instances Object 2",
                                       "heap growth",
                                       "info alloc this",
                                       "info record",
                                       "info breakpoints",
                                       "continue"};

typedef struct Record {
  uint16_t command;
  uint8_t key, error;
  Cursor body;
  unsigned uses;
} Record;

typedef struct FakeVm {
  int socket;
  VEC(Record) records;
  Buffer in, out;
  int requests_left;
  bool has_greeted;
} FakeVm;

static FakeVm *current_vm;

static Record *pick_record(FakeVm *vm, uint16_t command, int key) {
  Record *best = NULL;
  vec_each (record, &vm->records) {
    if (record->command != command) continue;
    bool is_closer = best && record->key == key && best->key != key;
    if (!best || is_closer || ((record->key == key) == (best->key == key) && record->uses < best->uses))
      best = record;
  }
  if (best) best->uses++;
  return best;
}

static void send_record(FakeVm *vm, uint32_t id, bool is_reply, const Record *record) {
  uint16_t error = record ? record->error : JDWP_ERROR_NOT_IMPLEMENTED;
  size_t start = jdwp_begin_packet(&vm->out, id, is_reply, is_reply ? error : JDWP_EVENT_COMPOSITE);
  if (record) buffer_append(&vm->out, record->body.at, cursor_left(&record->body));
  jdwp_end_packet(&vm->out, start);
}

static void answer(FakeVm *vm, JdwpHeader header, const uint8_t *packet) {
  uint8_t key = 0;
  for (size_t i = JDWP_HEADER_BYTES; i < header.length_bytes; i++) key += packet[i];
  send_record(vm, header.id, true, pick_record(vm, header.code, key));
  const Record *event = header.code == JDWP_VM_RESUME ? pick_record(vm, JDWP_EVENT_COMPOSITE, -1) : NULL;
  if (event && event->uses == 1) send_record(vm, 0, false, event);
}

static void drop_start(Buffer *bytes, size_t size_bytes) {
  bytes->length -= size_bytes;
  memmove(bytes->data, bytes->data + size_bytes, bytes->length);
}

static void serve(FakeVm *vm) {
  static uint8_t bytes[RECEIVE_BYTES];
  ssize_t received = recv(vm->socket, bytes, sizeof bytes, MSG_DONTWAIT);
  buffer_append(&vm->in, bytes, MAX(received, 0));
  Cursor in = cursor_over(buffer_text(&vm->in), vm->in.length);
  if (!vm->has_greeted) buffer_append(&vm->out, cursor_take(&in, JDWP_HANDSHAKE_BYTES), JDWP_HANDSHAKE_BYTES);
  vm->has_greeted = true;
  while (cursor_left(&in) >= JDWP_HEADER_BYTES) {
    JdwpHeader header = jdwp_read_header(in.at);
    if (header.length_bytes > cursor_left(&in) || vm->requests_left-- <= 0) break;
    answer(vm, header, cursor_take(&in, header.length_bytes));
  }
  drop_start(&vm->in, vm->in.length - cursor_left(&in));
  if (!vm->out.length && received <= 0) shutdown(vm->socket, SHUT_WR);
  ssize_t sent = send(vm->socket, vm->out.data, vm->out.length, MSG_NOSIGNAL | MSG_DONTWAIT);
  drop_start(&vm->out, MAX(sent, 0));
}

// The linker sends the debugger's waits here. So the VM needs no thread, no time passes, and a run repeats.
int __real_poll(struct pollfd *fds, nfds_t count, int timeout_millis); // NOLINT(bugprone-reserved-identifier)
int __wrap_poll(struct pollfd *fds, nfds_t count,
                int timeout_millis UNUSED) { // NOLINT(bugprone-reserved-identifier)
  int ready = __real_poll(fds, count, 0);
  if (ready > 0 && (fds->revents & POLLIN)) return ready;
  serve(current_vm);
  return __real_poll(fds, count, 0);
}

static void run_commands(Shell *shell, const FakeVm *vm) {
  for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
    shell_dispatch(shell, COMMANDS[i]);
    debugger_release(&shell->debugger);
    vec_each (record, &vm->records) {
      if (record->command != EXPRESSION || strcmp(COMMANDS[i], "info args") != 0) continue;
      const char *text =
          arena_strndup(&shell->debugger.scratch, (const char *)record->body.at, cursor_left(&record->body));
      shell_dispatch(shell, arena_printf(&shell->debugger.scratch, "print %s", text));
      shell_dispatch(shell, arena_printf(&shell->debugger.scratch, "condition 2 %s", text));
    }
  }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size_bytes, size_t most_bytes, unsigned seed) {
  return mutate_records((Framing){.header_bytes = 6, .length_bytes = 2}, data, size_bytes, most_bytes, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes) {
  static bool is_quiet;
  if (!is_quiet) is_quiet = freopen("/dev/null", "w", stdout);
  FakeVm vm = {.requests_left = MAX_REQUESTS};
  for (Cursor in = cursor_over(data, size_bytes); cursor_left(&in);) {
    Record record = {.command = cursor_u16(&in)};
    record.key = cursor_u8(&in);
    record.error = cursor_u8(&in);
    size_t length = cursor_u16(&in);
    record.body = cursor_over(in.at, MIN(length, cursor_left(&in)));
    cursor_take(&in, length);
    vec_push(&vm.records, record);
  }
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets)) abort();
  vm.socket = sockets[1];
  current_vm = &vm;
  Shell shell;
  shell_init(&shell);
  if (shell_attach(&shell, sockets[0])) run_commands(&shell, &vm);
  shell_destroy(&shell);
  current_vm = NULL;
  close(vm.socket);
  buffer_destroy(&vm.in);
  buffer_destroy(&vm.out);
  vec_destroy(&vm.records);
  return 0;
}
