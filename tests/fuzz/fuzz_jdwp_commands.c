// Attaches to a VM in this process, stops Fuzzed.java at a breakpoint, and sends it each input as JDWP
// commands.
//
// An input is a series of commands, each a command set, a command, a length byte and that many bytes. In
// those, 0xff and a number stand for one of the fixture's identifiers. What is left over is sent as the
// length and flags of one more header.
#include "common/jdwp_vendor.h"
#include "common/vec.h"
#include "tests/fuzz/embedded_vm.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/records.h"

#include <pthread.h>

enum { ESCAPE = 0xff, MAX_INPUT_BYTES = 4096, TICK_MICROS = 100 };

// The VM's own data is reached only from memory that it maps, where LeakSanitizer does not look.
__attribute__((visibility("default"))) int __lsan_is_turned_off(void) { return 1; }

typedef struct Session {
  int socket;
  Buffer packet; // The last one received.
  VEC(uint64_t) ids;
} Session;

static _Noreturn void *run_fixture(void *started) {
  static const char *const options[] = {"-Djava.class.path=" FIXTURES, "-Xmx64m"};
  JNIEnv *env = embedded_vm_start(options, COUNT_OF(options));
  jclass fixture = (*env)->FindClass(env, "Fuzzed");
  jmethodID tick = (*env)->GetStaticMethodID(env, fixture, "tick", "()V");
  pthread_barrier_wait(started);
  for (;; usleep(TICK_MICROS)) {
    (*env)->CallStaticVoidMethod(env, fixture, tick);
    (*env)->ExceptionClear(env);
  }
}

static void start_vm(void) {
  static pthread_barrier_t started;
  pthread_t thread;
  pthread_barrier_init(&started, NULL, 2);
  pthread_create(&thread, NULL, run_fixture, &started);
  pthread_barrier_wait(&started);
  atexit(embedded_vm_remove_socket);
}

static void send_bytes(const Session *s, const void *bytes, size_t size_bytes) {
  send(s->socket, bytes, size_bytes, MSG_NOSIGNAL);
}

static void receive(Session *s, size_t size_bytes) {
  void *space = buffer_extend(&s->packet, size_bytes);
  if (size_bytes &&
      TEMP_FAILURE_RETRY(recv(s->socket, space, size_bytes, MSG_WAITALL)) != (ssize_t)size_bytes)
    abort();
}

static Cursor receive_packet(Session *s, bool is_reply) {
  for (;;) {
    s->packet.length = 0;
    receive(s, JDWP_HEADER_BYTES);
    JdwpHeader header = jdwp_read_header(s->packet.data);
    receive(s, header.length_bytes - JDWP_HEADER_BYTES);
    if (header.is_reply && header.code) abort();
    if (header.is_reply == is_reply)
      return cursor_over(s->packet.data + JDWP_HEADER_BYTES, header.length_bytes - JDWP_HEADER_BYTES);
  }
}

// Empties the body.
static void send_command(const Session *s, uint16_t code, Buffer *body) {
  Buffer packet = {0};
  size_t start = jdwp_begin_packet(&packet, 1, false, code);
  if (body->length) buffer_append(&packet, body->data, body->length);
  jdwp_end_packet(&packet, start);
  send_bytes(s, packet.data, packet.length);
  buffer_destroy(&packet);
  buffer_destroy(body);
}

static Cursor ask(Session *s, uint16_t code, Buffer *body) {
  send_command(s, code, body);
  return receive_packet(s, true);
}

static uint64_t learn(Session *s, Cursor *in) {
  vec_push(&s->ids, cursor_u64(in));
  return vec_last(&s->ids);
}

static void attach(Session *s) {
  static const char request[] = "1\0" JDWP_ATTACH_OPERATION "\0\0\0";
  s->socket = embedded_vm_connect();
  send_bytes(s, request, sizeof request);
  receive(s, strlen("0\n"));
  send_bytes(s, JDWP_HANDSHAKE, JDWP_HANDSHAKE_BYTES);
  receive(s, JDWP_HANDSHAKE_BYTES);
}

// Returns the index of the first among the identifiers.
static size_t learn_members(Session *s, uint16_t code, uint64_t cls) {
  Buffer body = {0};
  buffer_u64(&body, cls);
  Cursor in = ask(s, code, &body);
  size_t first = s->ids.count, length;
  for (uint32_t left = cursor_u32(&in); left; left--) {
    learn(s, &in);
    jdwp_take_string(&in, &length);
    jdwp_take_string(&in, &length);
    cursor_u32(&in);
  }
  return first;
}

static void learn_static_values(Session *s, uint64_t cls, size_t first_field) {
  enum { STATIC_FIELDS = 5 };
  Buffer body = {0};
  buffer_u64(&body, cls);
  buffer_u32(&body, STATIC_FIELDS);
  for (size_t i = 0; i < STATIC_FIELDS; i++) buffer_u64(&body, s->ids.items[first_field + i]);
  Cursor in = ask(s, JDWP_TYPE_GET_VALUES, &body);
  for (uint32_t left = cursor_u32(&in); left; left--) {
    cursor_u8(&in);
    learn(s, &in);
  }
}

static void stop_in(Session *s, uint64_t cls, uint64_t method) {
  enum { BEFORE_THREAD_BYTES = 10 };
  Buffer body = {0};
  buffer_append(&body,
                (uint8_t[]){JDWP_EVENT_BREAKPOINT, JDWP_SUSPEND_ALL, 0, 0, 0, 1, JDWP_MODIFIER_LOCATION_ONLY,
                            JDWP_TYPE_TAG_CLASS},
                8);
  buffer_u64(&body, cls);
  buffer_u64(&body, method);
  buffer_u64(&body, 0);
  ask(s, JDWP_REQUEST_SET, &body);
  Cursor event = receive_packet(s, false);
  cursor_take(&event, BEFORE_THREAD_BYTES);
  buffer_u64(&body, learn(s, &event));
  buffer_u32(&body, 0);
  buffer_u32(&body, 1);
  Cursor frames = ask(s, JDWP_THREAD_FRAMES, &body);
  cursor_u32(&frames);
  learn(s, &frames);
}

// They are: the class; its 7 fields; its 5 methods; the values of the first 5 fields; the thread; its top
// frame.
static void learn_identifiers(Session *s) {
  Buffer body = {0};
  jdwp_put_string(&body, "LFuzzed;");
  Cursor in = ask(s, JDWP_VM_CLASSES_BY_SIGNATURE, &body);
  cursor_take(&in, 5);
  uint64_t cls = learn(s, &in);
  size_t fields = learn_members(s, JDWP_TYPE_FIELDS, cls), methods = learn_members(s, JDWP_TYPE_METHODS, cls);
  learn_static_values(s, cls, fields);
  stop_in(s, cls, s->ids.items[methods + 1]);
}

static void send_input(const Session *s, Cursor in) {
  while (cursor_left(&in) >= 3 && cursor_left(&in) >= 3U + in.at[2]) {
    uint16_t code = cursor_u16(&in);
    size_t length = cursor_u8(&in);
    Buffer body = {0};
    for (Cursor bytes = cursor_over(cursor_take(&in, length), length); cursor_left(&bytes);) {
      uint8_t byte = cursor_u8(&bytes);
      size_t number = byte == ESCAPE && cursor_left(&bytes) ? *bytes.at : SIZE_MAX;
      if (number < s->ids.count)
        buffer_u64(&body, s->ids.items[cursor_u8(&bytes)]);
      else
        buffer_u8(&body, byte);
    }
    bool leaves_process = code == JDWP_VM_EXIT || code == JDWP_HEAP_DUMP;
    send_command(s, leaves_process ? JDWP_VM_VERSION : code, &body);
  }
  uint8_t header[JDWP_HEADER_BYTES] = {[9] = 1, [10] = 7};
  size_t left = MIN(cursor_left(&in), 9);
  if (left) send_bytes(s, memcpy(header, in.at, left), sizeof header);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size_bytes, size_t most_bytes, unsigned seed) {
  return mutate_records((Framing){.header_bytes = 3, .length_bytes = 1}, data, size_bytes, most_bytes, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_vm);
  Session s = {0};
  attach(&s);
  learn_identifiers(&s);
  send_input(&s, cursor_over(data, MIN(size_bytes, MAX_INPUT_BYTES)));
  shutdown(s.socket, SHUT_WR);
  char ignored[4096];
  while (TEMP_FAILURE_RETRY(recv(s.socket, ignored, sizeof ignored, 0)) > 0) continue;
  close(s.socket);
  buffer_destroy(&s.packet);
  vec_destroy(&s.ids);
  return 0;
}
