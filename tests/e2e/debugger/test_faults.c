// Connections that break at each request in turn, peers that are no JVM or fall silent, programs that die in
// the midst of a command, full disks and a lack of memory.
#include "common/io.h"
#include "common/jdwp.h"
#include "debugger/jdwp/sockets.h"
#include "tests/e2e/debugger/ticker.h"
#include "tests/support/jdks.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>

// A shell command. The signal takes a moment to reach each thread.
#define FREEZE_VM "kill -STOP $vm; while grep -qv ') T ' /proc/$vm/task/*/stat; do sleep 0.01; done"

// Stands between cjdb and a VM, and hangs up on both after so many requests.
typedef struct Proxy {
  int listener, port;
  const char *vm_address;
  int requests_left;
  const char *greeting; // If set, it is no proxy, but says this and then nothing.
  pthread_t thread;
} Proxy;

static bool pass_bytes(int from, int to, size_t size_bytes, int flags, uint8_t *bytes) {
  ssize_t count = size_bytes ? recv(from, bytes, size_bytes, flags) : 0;
  return !size_bytes || (count > 0 && send(to, bytes, count, MSG_NOSIGNAL) == count);
}

static void pass_packets(Proxy *proxy, int debugger, int vm) {
  static uint8_t bytes[64 * KIB];
  struct pollfd ends[] = {{debugger, POLLIN, 0}, {vm, POLLIN, 0}};
  bool ok = pass_bytes(debugger, vm, JDWP_HANDSHAKE_BYTES, MSG_WAITALL, bytes);
  while (ok && proxy->requests_left && poll(ends, COUNT_OF(ends), -1) > 0) {
    if (ends[1].revents) {
      ok = pass_bytes(vm, debugger, sizeof bytes, 0, bytes);
    } else {
      ok = pass_bytes(debugger, vm, JDWP_HEADER_BYTES, MSG_WAITALL, bytes) &&
           pass_bytes(debugger, vm, jdwp_read_header(bytes).length_bytes - JDWP_HEADER_BYTES, MSG_WAITALL,
                      bytes);
      proxy->requests_left -= ok;
    }
  }
}

// The VM listens again only once it has seen its last debugger go.
static int connect_to_vm(const char *address) {
  int vm;
  for (int tries = 0; (vm = socket_connect(address, &(Error){0})) < 0 && tries < 60 * 1000; tries++)
    poll(NULL, 0, 1);
  return vm;
}

static void read_to_end(int fd) {
  for (char ignored[256]; read(fd, ignored, sizeof ignored) > 0;) continue;
}

static void *run_proxy(void *context) {
  Proxy *proxy = context;
  int debugger = socket_accept(proxy->listener, &(Error){0});
  if (proxy->greeting) {
    if (write_all(debugger, proxy->greeting, strlen(proxy->greeting))) read_to_end(debugger);
  } else {
    int vm = connect_to_vm(proxy->vm_address);
    pass_packets(proxy, debugger, vm);
    shutdown(vm, SHUT_WR);
    read_to_end(vm);
    close(vm);
  }
  close(debugger);
  close(proxy->listener);
  return NULL;
}

// Returns its address.
static const char *proxy_start(Proxy *proxy) {
  proxy->listener = socket_listen(&proxy->port, &(Error){0});
  require(proxy->listener >= 0 && pthread_create(&proxy->thread, NULL, run_proxy, proxy) == 0);
  return format_text("127.0.0.1:%d", proxy->port);
}

static const char TOUR[] = "break Ticker.tick if ticks >= 0\ncontinue\nnext\nstep\nbacktrace\nprint "
                           "String.valueOf(true) + args.length\n"
                           "watch Ticker.ticks\ndelete 1\ncontinue\ninfo "
                           "deadlocks\nreenter\nrecord\nnext\nreverse-next\necho done\\n\n";

// To each side it is as if the other had died just then.
TEST(a_connection_may_break_at_any_request) {
  scratch_write("tour", TOUR, strlen(TOUR));
  Ticker ticker = start_ticker(&ON_CJVM, "n");
  int count = 1;
  for (;; count++) {
    Proxy proxy = {.vm_address = ticker.address, .requests_left = count};
    Outcome outcome = run_batch(&ON_CJVM, "--attach", proxy_start(&proxy), "-x", "tour");
    pthread_join(proxy.thread, NULL);
    if (strstr(outcome.out, "done\n")) break;
    assert_in_range(outcome.status, 1, 2);
    assert_contains(outcome.out, "The connection to the VM was lost");
    assert_lacks(outcome.out, "<unavailable>");
    assert_lacks(outcome.out, "<optimized out>");
  }
  assert_true(count > 100);
  assert_runs_on(&ticker);
}

TEST(a_peer_that_is_no_jvm_is_named) {
  Proxy proxy = {.greeting = "SSH-2.0\r\n"};
  Outcome outcome = run(CJDB, "--batch", "--attach", proxy_start(&proxy));
  pthread_join(proxy.thread, NULL);
  assert_status(outcome, 2);
  assert_contains(outcome.err, "something else answers there");
}

// The three wait at the same time.
TEST(silence_is_reported) {
  Proxy mute = {.greeting = ""}, polite = {.greeting = JDWP_HANDSHAKE};
  Terminal before = terminal_run(CJDB, "--attach", proxy_start(&mute)),
           after = terminal_run(CJDB, "--attach", proxy_start(&polite));
  Ticker ticker = start_ticker(&ON_CJVM, "n");
  Terminal frozen =
      terminal_run("env", "NO_COLOR=1", CJDB, "--attach", ticker.address, "-ex",
                   format_text("shell vm=%d; " FREEZE_VM, ticker.terminal.pid), "-ex", "info deadlocks");
  terminal_expect(&before, "the other side says nothing");
  terminal_expect(&after, "The VM shook hands but does not answer");
  assert_int_equal(terminal_finish(&before) + terminal_finish(&after), 4);
  pthread_join(mute.thread, NULL);
  pthread_join(polite.thread, NULL);
  terminal_expect(&frozen, "The VM is slow to answer. Ctrl-C gives up waiting.");
  terminal_type(&frozen, "\003");
  terminal_expect(&frozen, "Interrupted while waiting for the VM.");
  assert_lacks(buffer_text(&frozen.screen), "No deadlocks");
  kill(ticker.terminal.pid, SIGCONT);
  terminal_command(&frozen, "info deadlocks");
  terminal_expect(&frozen, "No deadlocks.");
  terminal_command(&frozen, "quit");
  assert_int_equal(terminal_finish(&frozen), 0);
  assert_runs_on(&ticker);
}

// The program is frozen, so the command is certain to be under way when it is killed.
TEST_ON_BOTH(a_program_may_be_killed_during_any_command) {
  const char *freeze = "shell vm=$(cut -d' ' -f1 /proc/$PPID/task/$PPID/children); " FREEZE_VM
                       "; (sleep 0.2; kill -KILL $vm) &";
  static const char *const COMMANDS[] = {
      "next", "print stock", "print price(1)", "info locks", "dump heap killed.hprof", "info leaks"};
  for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
    Outcome outcome = run_batch(vm, "-ex", "break Shop.total", "-ex", "run", "-ex", freeze, "-ex",
                                COMMANDS[i], "-ex", "print 1", "Shop");
    assert_contains(outcome.out, "[Program was killed by SIGKILL]\n$1 = 1\n");
    assert_int_not_equal(access(scratch_path("killed.hprof"), F_OK), 0);
  }
}

// No file can grow past one block, of 512 bytes.
#define ON_FULL_DISK "sh", "-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh"

TEST(a_full_disk_spares_what_was_saved_before) {
  const char *long_break = format_text("break Shop.total if \"%0600d\" == null", 0);
  assert_status(run_batch(&ON_CJVM, "-ex", "break Shop.price", "-ex", "save breakpoints saved", "Shop"), 0);
  const char *before = read_text(scratch_path("saved"));
  Outcome outcome = run(ON_FULL_DISK, CJDB, "--batch", "-ex", long_break, "-ex", "save breakpoints saved");
  assert_status(outcome, 1);
  assert_contains(outcome.err, "Cannot write saved: File too large");
  assert_string_equal(read_text(scratch_path("saved")), before);
  assert_string_equal(run("sh", "-c", "ls saved*").out, "saved\n");

  for (int is_full = 0; is_full <= 1; is_full++) {
    Terminal terminal = is_full ? terminal_run(ON_FULL_DISK, CJDB) : terminal_run(CJDB);
    terminal_command(&terminal, is_full ? long_break : "print 12345");
    terminal_command(&terminal, "quit");
    if (is_full) terminal_expect(&terminal, "The history was not saved");
    assert_int_equal(terminal_finish(&terminal), 0);
    const char *history = read_text(scratch_path(".local/state/cjdb/history"));
    assert_contains(history, "12345");
    assert_lacks(history, "break");
  }
}

TEST(output_that_cannot_be_written_is_a_failure) {
  Outcome outcome = run("sh", "-c", "exec \"$@\" >/dev/full", "sh", CJDB, "--batch", "-ex", "print 1");
  assert_status(outcome, 1);
  assert_string_equal(outcome.err, "cjdb: Cannot write the output: No space left on device.\n");
  outcome =
      run(CJDB, "--batch", "-ex", "set logging file /dev/full", "-ex", "set logging on", "-ex", "print 1");
  assert_status(outcome, 1);
  assert_contains(outcome.err, "Logging has stopped. Cannot write /dev/full: No space left on device");
  assert_contains(outcome.out, "$1 = 1\n");
}

TEST_ON_BOTH(a_dump_that_does_not_fit_leaves_no_file) {
  Outcome outcome =
      run("sh", "-c", "mkdir -p temporary; trap '' XFSZ; ulimit -f 200; TMPDIR=temporary exec \"$@\"", "sh",
          CJDB, "--batch", "--java", vm->java, "-cp", FIXTURES, "-ex", "start", "-ex", "dump heap full.hprof",
          "-ex", "info leaks", "-ex", "continue", "Shop");
  assert_status(outcome, 1);
  assert_matches(outcome.err, "[...]File too large.\n[...]File too large.\n");
  assert_contains(outcome.out, "takings 140\n[Program exited normally]");
  assert_string_equal(run("find", ".", "-name", "full.hprof*", "-o", "-path", "./temporary/*").out, "");
}

TEST(a_debugger_without_memory_says_so_and_lets_go) {
  if (SANITIZED) skip();
  Ticker ticker = start_ticker(&ON_CJVM, "n");
  Outcome outcome = run("sh", "-c", "ulimit -d 100000; exec \"$@\"", "sh", CJDB, "--batch", "--attach",
                        ticker.address, "-ex", "break Ticker.tick", "-ex", "continue", "-ex",
                        "print -elements unlimited new byte[9000000]");
  assert_status(outcome, 2);
  assert_string_equal(outcome.err, "cjdb: out of memory\n");
  assert_runs_on(&ticker);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_connection_may_break_at_any_request),
      cmocka_unit_test(a_peer_that_is_no_jvm_is_named),
      cmocka_unit_test(silence_is_reported),
      BOTH_TESTS(a_program_may_be_killed_during_any_command),
      cmocka_unit_test(a_full_disk_spares_what_was_saved_before),
      cmocka_unit_test(output_that_cannot_be_written_is_a_failure),
      BOTH_TESTS(a_dump_that_does_not_fit_leaves_no_file),
      cmocka_unit_test(a_debugger_without_memory_says_so_and_lets_go),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
