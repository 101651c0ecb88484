// cjdb at a terminal: Ctrl-C, completion, history, colour and the program's own input.
#include "tests/e2e/debugger/terminal.h"
#include "tests/e2e/debugger/transcript.h"

#include <poll.h>
#include <sys/stat.h>

#define CONTROL_C "\003"
#define CONTROL_D "\004"
#define UP "\033[A"

#define start_plain(vm, ...)                                                                            \
  terminal_run("env", "NO_COLOR=1", CJDB, "--java", (vm)->java, "-d", FIXTURE_SOURCES, "-cp", FIXTURES, \
               __VA_ARGS__)

static void quit(Terminal *terminal) {
  terminal_command(terminal, "quit");
  assert_int_equal(terminal_finish(terminal), 0);
}

TEST_ON_BOTH(the_program_gets_the_input_only_while_it_runs) {
  Terminal terminal = start_plain(vm, "Echo");
  terminal_command(&terminal, "run 'two words' three");
  terminal_expect(&terminal, "ready two words|three");
  terminal_type(&terminal, "hello\n");
  terminal_expect(&terminal, "got hello");
  // The main thread is blocked in a read, which must not take the commands.
  terminal_type(&terminal, CONTROL_C);
  terminal_expect(&terminal, "Program interrupted.");
  terminal_expect(&terminal, "Echo.main (args={\"two words\", \"three\"}) at Echo.java:");
  terminal_command(&terminal, "print Math.abs(args.length * -21)");
  terminal_expect(&terminal, "$1 = 42");
  terminal_command(&terminal, "continue");
  terminal_expect(&terminal, "continue\n");
  terminal_type(&terminal, "again\n");
  terminal_expect(&terminal, "got again");
  terminal_type(&terminal, CONTROL_D);
  terminal_expect(&terminal, "[Program exited normally]");
  quit(&terminal);
}

TEST_ON_BOTH(control_c_stops_a_busy_program_and_a_call) {
  Terminal terminal = start_plain(vm, "Echo");
  terminal_command(&terminal, "run");
  terminal_expect(&terminal, "ready");
  terminal_type(&terminal, "spin\n");
  terminal_expect(&terminal, "spinning\n");
  terminal_type(&terminal, CONTROL_C);
  terminal_expect(&terminal, "Echo.spin () at Echo.java:1");
  terminal_command(&terminal, "advance 12");
  terminal_command(&terminal, "call spin()");
  terminal_expect(&terminal, "spinning\n");
  terminal_type(&terminal, CONTROL_C);
  terminal_expect(&terminal, "The call was interrupted, and was ended.");
  terminal_command(&terminal, "print Long.signum(turns + 1)");
  terminal_expect(&terminal, "$1 = 1");
  quit(&terminal);
}

TEST(commands_typed_while_the_program_runs_are_not_lost) {
  Terminal terminal = start_plain(&ON_HOTSPOT, "Shop");
  terminal_command(&terminal, "start");
  terminal_expect(&terminal, "line 42.\n");
  terminal_type(&terminal, "next\nprint shop.sold + 7\n");
  terminal_expect(&terminal, "$1 = 7");
  quit(&terminal);
}

TEST(tab_completes_and_control_c_clears_the_line) {
  Terminal terminal = start_plain(&ON_HOTSPOT, "Shop");
  terminal_command(&terminal, "tbr\tShop.tot\t");
  terminal_expect(&terminal, "Temporary breakpoint 1 at Shop.total");
  terminal_command(&terminal, "run");
  terminal_expect_prompt(&terminal);
  terminal_type(&terminal, "nonsense");
  terminal_expect(&terminal, "nonsense");
  terminal_type(&terminal, CONTROL_C);
  terminal_expect(&terminal, "Quit");
  terminal_expect_prompt(&terminal);
  terminal_type(&terminal, "print ord\t.\t\t");
  terminal_expect(&terminal, "id     items");
  terminal_type(&terminal, "t\t\n");
  terminal_expect(&terminal, "$1 = 1\n");
  terminal_command(&terminal, "");
  terminal_expect(&terminal, "$2 = 1\n");
  quit(&terminal);
}

TEST(control_c_abandons_a_block_and_ends_a_loop) {
  Terminal terminal = terminal_run(CJDB);
  terminal_command(&terminal, "if true");
  terminal_expect(&terminal, "\n>");
  terminal_type(&terminal, CONTROL_C);
  terminal_expect(&terminal, "Quit");
  terminal_command(&terminal, "while true\nprint 6 * 7\nend");
  terminal_expect(&terminal, "$2 = 42");
  poll(NULL, 0, 300); // Nothing is read, so that Ctrl-C finds cjdb waiting to write.
  terminal_type(&terminal, CONTROL_C);
  quit(&terminal);
}

TEST(zsh_completes_the_options) {
  if (run("sh", "-c", "command -v zsh").status) skip();
  const char *script = run(CJDB, "--generate", "zsh").out;
  scratch_write("_cjdb", script, strlen(script));
  Terminal terminal = terminal_run("zsh", "-f");
  terminal_type(
      &terminal,
      "cjdb() { echo \"[$*]\" }; fpath=($PWD $fpath); autoload compinit; compinit -u -D; echo $((6 * 7))\n");
  terminal_expect(&terminal, "42\n");
  terminal_type(&terminal, "cjdb --bat\t--generate mar\t\n");
  terminal_expect(&terminal, "[--batch --generate markdown]");
  terminal_type(&terminal, "exit\n");
  assert_int_equal(terminal_finish(&terminal), 0);
}

TEST(the_history_is_private_and_outlasts_the_session) {
  Terminal terminal = terminal_run(CJDB);
  terminal_command(&terminal, "print 6 * 7");
  terminal_expect_prompt(&terminal);
  terminal_type(&terminal, CONTROL_D);
  assert_int_equal(terminal_finish(&terminal), 0);
  struct stat status;
  require(stat(scratch_path(".local/state/cjdb/history"), &status) == 0);
  assert_int_equal(status.st_mode & 077, 0);

  terminal = terminal_run(CJDB);
  terminal_command(&terminal, UP);
  terminal_expect(&terminal, "$1 = 42");
  quit(&terminal);
}

TEST(source_is_coloured_unless_no_color_is_set) {
  Terminal terminal = terminal_run(CJDB, "-d", FIXTURE_SOURCES, "-cp", FIXTURES, "Shop");
  terminal_command(&terminal, "list 30,30");
  terminal_expect(&terminal, "\033[1;34mreturn\033[m \033[31m13\033[m + position;");
  quit(&terminal);
  terminal = start_plain(&ON_CJVM, "Shop");
  terminal_command(&terminal, "list 30,30");
  terminal_expect(&terminal, "return 13 + position;");
  quit(&terminal);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      BOTH_TESTS(the_program_gets_the_input_only_while_it_runs),
      BOTH_TESTS(control_c_stops_a_busy_program_and_a_call),
      cmocka_unit_test(commands_typed_while_the_program_runs_are_not_lost),
      cmocka_unit_test(tab_completes_and_control_c_clears_the_line),
      cmocka_unit_test(control_c_abandons_a_block_and_ends_a_loop),
      cmocka_unit_test(zsh_completes_the_options),
      cmocka_unit_test(the_history_is_private_and_outlasts_the_session),
      cmocka_unit_test(source_is_coloured_unless_no_color_is_set),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
