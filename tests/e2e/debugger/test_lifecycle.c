// Attaching and letting go, and what is left when either side dies.
#include "tests/e2e/debugger/ticker.h"

#include <poll.h>
#include <signal.h>
#include <sys/pidfd.h>
#include <unistd.h>

enum { PATIENCE_MILLIS = 60 * 1000 };

static Terminal stop_in_tick(const char *option, const char *value) {
  Terminal terminal =
      terminal_run("env", "NO_COLOR=1", CJDB, option, value, "-ex", "break Ticker.tick", "-ex", "continue");
  terminal_expect(&terminal, "Breakpoint 1, Ticker.tick ()");
  return terminal;
}

TEST_ON_BOTH(detaching_leaves_the_program_running) {
  Ticker ticker = start_ticker(vm, "n");
  Outcome outcome = run_batch(vm, "--attach", ticker.address, "-ex", "break Ticker.tick", "-ex", "continue",
                              "-ex", "print ticks >= 0", "-ex", "dump heap attached.hprof", "-ex",
                              "shell test -s attached.hprof && rm attached.hprof", "-ex", "detach");
  assert_status(outcome, 0);
  assert_matches(outcome.out, "Attached to [...]\n[...]\nBreakpoint 1, Ticker.tick () at Ticker.java:9\n9\t  "
                              "      ticks++;\n$1 = true\n"
                              "Heap dumped [...]\nDetached. The program runs on.\n");
  assert_runs_on(&ticker);
}

TEST_ON_BOTH(a_suspended_program_is_debugged_from_its_start) {
  Ticker ticker = start_ticker(vm, "y");
  Outcome outcome = run_batch(vm, "--attach", ticker.address, "-ex", "break Ticker.main", "-ex", "run");
  assert_status(outcome, 0);
  assert_contains(outcome.out, "The program has not started yet");
  assert_contains(outcome.out, "Breakpoint 1, Ticker.main");
  assert_runs_on(&ticker);
}

TEST_ON_BOTH(an_attached_program_survives_a_killed_debugger) {
  Ticker ticker = start_ticker(vm, "n");
  Terminal debugger = stop_in_tick("--attach", ticker.address);
  kill(debugger.pid, SIGKILL);
  assert_int_equal(terminal_finish(&debugger), 128 + SIGKILL);
  assert_runs_on(&ticker);
}

TEST_ON_BOTH(the_debugger_survives_a_killed_program) {
  Ticker ticker = start_ticker(vm, "n");
  Terminal debugger = stop_in_tick("--attach", ticker.address);
  kill(ticker.terminal.pid, SIGKILL);
  terminal_finish(&ticker.terminal);
  terminal_command(&debugger, "print ticks");
  terminal_expect(&debugger, "[Program is out of reach. The connection to the VM was lost]");
  terminal_command(&debugger, "backtrace");
  terminal_expect(&debugger, "No stack.");
  terminal_command(&debugger, "quit");
  assert_int_equal(terminal_finish(&debugger), 0);
}

TEST_ON_BOTH(a_launched_program_is_not_orphaned) {
  Terminal debugger =
      terminal_run("env", "NO_COLOR=1", CJDB, "--java", vm->java, "-cp", FIXTURES, "-ex", "break Ticker.tick",
                   "-ex", "run", "-ex", "printf \"pid %d.\\n\", ProcessHandle.current().pid()", "-ex",
                   "delete", "-ex", "continue", "Ticker", "never");
  terminal_expect(&debugger, "pid ");
  size_t start = debugger.seen;
  terminal_expect(&debugger, ".");
  int pid = (int)strtol(debugger.screen.data + start, NULL, 10);
  struct pollfd ending = {pidfd_open(pid, 0), POLLIN, 0};
  require(ending.fd >= 0);
  kill(debugger.pid, SIGKILL);
  assert_int_equal(poll(&ending, 1, PATIENCE_MILLIS), 1);
  close(ending.fd);
  terminal_finish(&debugger);
  unlink(format_text("/tmp/.java_pid%d", pid));
}

TEST_ON_BOTH(a_program_that_dies_in_a_call_is_reported) {
  const char *call = "call new ProcessBuilder(\"sh\", \"-c\", \"kill -KILL $PPID\").start().waitFor()";
  Outcome outcome = run_batch(vm, "-ex", "start", "-ex", call, "-ex", "print 1", "Shop");
  assert_status(outcome, 1);
  assert_contains(outcome.out, "[Program was killed by SIGKILL]\n$1 = 1");
}

TEST(any_cjvm_can_be_attached_by_process_id_again_and_again) {
  Ticker ticker = start_ticker(&ON_CJVM, NULL);
  for (int round = 0; round < 2; round++) {
    Outcome outcome = run_batch(&ON_CJVM, "-p", format_text("%d", ticker.terminal.pid), "-ex",
                                "break Ticker.tick", "-ex", "continue", "-ex", "up");
    assert_status(outcome, 0);
    assert_contains(outcome.out,
                    format_text("#1  Ticker.main (args={\"%s\"}) at Ticker.java:15", ticker.stop_file));
  }
  assert_runs_on(&ticker);
}

TEST(a_dying_cjvm_waits_for_the_debugger) {
  Terminal program =
      terminal_run(CJVM, "-Xmx16m", "-XX:+WaitForDebuggerOnOutOfMemoryError", "-cp", FIXTURES, "Leak");
  terminal_expect(&program, "cjdb -p");
  Outcome outcome =
      run_batch(&ON_CJVM, "-p", format_text("%d", program.pid), "-ex", "backtrace -1", "-ex", "info leaks");
  assert_status(outcome, 0);
  assert_matches(outcome.out,
                 "[...]\nOut of memory in thread \"main\".\n[...]\n#[...] Leak.main ([...]) at Leak.java:21\n"
                 "[...]\n[...]Leak.sessions holds [...]\n[...]\n");
  assert_int_equal(terminal_finish(&program), 1);
}

TEST(other_processes_are_refused_and_unharmed) {
  Ticker ticker = start_ticker(&ON_HOTSPOT, NULL);
  Outcome outcome = run(CJDB, "--batch", "-p", format_text("%d", ticker.terminal.pid));
  assert_status(outcome, 2);
  assert_contains(outcome.err, "-p needs cjvm");
  assert_runs_on(&ticker);
  outcome = run(CJDB, "--batch", "-p", format_text("%d", getpid()));
  assert_status(outcome, 2);
  assert_contains(outcome.err, "is not a JVM");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      BOTH_TESTS(detaching_leaves_the_program_running),
      BOTH_TESTS(a_suspended_program_is_debugged_from_its_start),
      BOTH_TESTS(an_attached_program_survives_a_killed_debugger),
      BOTH_TESTS(the_debugger_survives_a_killed_program),
      BOTH_TESTS(a_launched_program_is_not_orphaned),
      BOTH_TESTS(a_program_that_dies_in_a_call_is_reported),
      cmocka_unit_test(any_cjvm_can_be_attached_by_process_id_again_and_again),
      cmocka_unit_test(a_dying_cjvm_waits_for_the_debugger),
      cmocka_unit_test(other_processes_are_refused_and_unharmed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
