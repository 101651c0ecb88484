// Runs cjdb's commands against a VM that answers with whatever the input says.
//
// The input is a series of records: command (2 bytes), key (1), error (1), length (2) and a body. A request
// gets the record of its command whose key is the sum of the request's bytes, or else that command's next
// record. Each Resume is followed by the next event record. Records of command 0 are expressions to print.
#include "debugger/cli/run_commands.h"
#include "tests/fuzz/fuzz.h"

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

// The VM hangs up after so many requests, or when the debugger only waits.
enum { MAX_REQUESTS = 1500, IDLE_MILLIS = 100, EXPRESSION = 0 };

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
} FakeVm;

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

static void send_record(const FakeVm *vm, uint32_t id, bool is_reply, const Record *record) {
  Buffer packet = {0};
  jdwp_begin_packet(&packet, id, is_reply,
                    !is_reply ? JDWP_EVENT_COMPOSITE
                    : record  ? record->error
                              : JDWP_ERROR_NOT_IMPLEMENTED);
  if (record) buffer_append(&packet, record->body.at, cursor_left(&record->body));
  jdwp_end_packet(&packet, 0);
  send(vm->socket, packet.data, packet.length, MSG_NOSIGNAL);
  buffer_destroy(&packet);
}

static bool receive(const FakeVm *vm, Buffer *bytes, size_t size_bytes) {
  bytes->length = 0;
  return !size_bytes ||
         (poll(&(struct pollfd){vm->socket, POLLIN, 0}, 1, IDLE_MILLIS) > 0 &&
          recv(vm->socket, buffer_extend(bytes, size_bytes), size_bytes, MSG_WAITALL) == (ssize_t)size_bytes);
}

static void *serve(void *context) {
  FakeVm *vm = context;
  Buffer bytes = {0};
  if (receive(vm, &bytes, JDWP_HANDSHAKE_BYTES)) send(vm->socket, bytes.data, bytes.length, MSG_NOSIGNAL);
  for (int served = 0; served < MAX_REQUESTS && receive(vm, &bytes, JDWP_HEADER_BYTES); served++) {
    JdwpHeader header = jdwp_read_header(bytes.data);
    if (!receive(vm, &bytes, header.length_bytes - JDWP_HEADER_BYTES)) break;
    uint8_t key = 0;
    for (size_t i = 0; i < bytes.length; i++) key += bytes.data[i];
    send_record(vm, header.id, true, pick_record(vm, header.code, key));
    if (header.code != JDWP_VM_RESUME) continue;
    const Record *event = pick_record(vm, JDWP_EVENT_COMPOSITE, -1);
    if (!event || event->uses > 1) break;
    send_record(vm, 0, false, event);
  }
  buffer_destroy(&bytes);
  close(vm->socket);
  return NULL;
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes) {
  static bool is_quiet;
  if (!is_quiet) is_quiet = freopen("/dev/null", "w", stdout);
  FakeVm vm = {0};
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
  pthread_t server;
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets)) abort();
  vm.socket = sockets[1];
  if (pthread_create(&server, NULL, serve, &vm)) abort();
  Shell shell;
  shell_init(&shell);
  if (shell_attach(&shell, sockets[0])) run_commands(&shell, &vm);
  shell_destroy(&shell);
  pthread_join(server, NULL);
  vec_destroy(&vm.records);
  return 0;
}
