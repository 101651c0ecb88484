// Options, exit statuses, command files, source programs and the finding of sources.
#include "common/text.h"
#include "tests/e2e/debugger/transcript.h"

static void write_file(const char *name, const char *text) {
  assert_status(run("sh", "-c", "mkdir -p \"$(dirname \"$1\")\"", "sh", name), 0);
  scratch_write(name, text, strlen(text));
}

TEST(the_status_tells_whether_a_command_failed) {
  assert_status(run(CJDB, "--batch", "-ex", "print 1"), 0);
  Outcome outcome = run(CJDB, "--batch", "-ex", "print 1 / 0", "-ex", "print 2");
  assert_status(outcome, 1);
  assert_string_equal(outcome.out, "$1 = 2\n");
  assert_string_equal(outcome.err, "ArithmeticException: / by zero.\n");
}

TEST(a_bad_command_line_is_explained) {
  static const char *const CASES[][3] = {
      {"--attach", "nowhere", "\"nowhere\" is not HOST:PORT"}, {"-p", "0", "not a process id"},
      {"--bacth", "-q", "follows the Java option --bacth"},    {"-q", "-ex", "-ex needs a value"},
      {"-q", "Absent.java", "Cannot open Absent.java"},        {"--generate", "fish", "--generate takes"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    Outcome outcome = run(CJDB, CASES[i][0], CASES[i][1]);
    assert_status(outcome, 2);
    assert_contains(outcome.err, CASES[i][2]);
  }
  assert_contains(run(CJDB, "--batch", "--java", "/no/java", "-ex", "run", "Shop").err,
                  "Cannot run /no/java");
  assert_contains(run_batch(&ON_HOTSPOT, "-XX:+NoSuchFlag", "-ex", "run", "Shop").out,
                  "The VM exited with code 1 before it could be debugged");
}

TEST(the_manual_has_the_current_tables) {
  assert_contains(read_text(SOURCE_DIR "/docs/cjdb.md"), run(CJDB, "--generate", "markdown").out);
  assert_contains(run(CJDB, "--generate", "man").out, "Run backwards to a breakpoint");
  assert_contains(run(CJDB, "--help").out, "cjdb --attach localhost:5005");
  assert_string_equal(run(CJDB, "--version").out, "cjdb " CJ_VERSION "\n");
  const char *script = format_text("%s COMP_WORDS=(cjdb --ba) COMP_CWORD=1; _cjdb; echo \"${COMPREPLY[@]}\"",
                                   run(CJDB, "--generate", "bash").out);
  assert_string_equal(run("bash", "-c", script).out, "--batch\n");
}

TEST(command_files_may_come_from_windows_and_stop_at_a_failure) {
  write_file("windows.cjdb",
             BYTE_ORDER_MARK "print 1\r\n# A comment.\r\n\r\n  print \"é\"  \r\nprint nothing\r\nprint 3");
  Outcome outcome = run(CJDB, "--batch", "-x", "windows.cjdb");
  assert_status(outcome, 1);
  assert_string_equal(outcome.out, "$1 = 1\n$2 = \"é\"\n");
  assert_contains(outcome.err, "windows.cjdb:5: The rest of the file was skipped");
  assert_string_equal(run(CJDB, "--batch", "-ex", "\u00a0print\u00a0(1\u00a0+ \"\u00a0\")").out,
                      "$1 = \"1\u00a0\"\n");
  write_file("loop.cjdb", "source loop.cjdb\n");
  assert_contains(run(CJDB, "--batch", "-x", "loop.cjdb").err, "nested more than 32 deep");
}

TEST(only_the_users_own_init_file_is_read) {
  write_file("home/.config/cjdb/init", "set $from = \"home\"\n");
  write_file(".cjdbinit", "set $from = \"the current folder\"\n");
  const char *home = format_text("HOME=%s", scratch_path("home"));
  assert_string_equal(run("env", "-u", "XDG_CONFIG_HOME", home, CJDB, "--batch", "-ex", "print $from").out,
                      "$1 = \"home\"\n");
  assert_string_equal(run("env", home, CJDB, "--batch", "-nx", "-ex", "print $from").out, "void\n");
}

TEST(saving_breakpoints_spares_other_files) {
  write_file("precious.txt", "Do not lose this.\n");
  Outcome outcome =
      run_batch(&ON_CJVM, "-ex", "break Shop.total", "-ex", "save breakpoints precious.txt", "Shop");
  assert_contains(outcome.out, "precious.txt exists and is not a file of saved breakpoints");
  assert_string_equal(read_text(scratch_path("precious.txt")), "Do not lose this.\n");
}

TEST_ON_BOTH(the_program_reads_piped_and_redirected_input) {
  write_file("in.txt", "from a file\n");
  Outcome outcome =
      run_batch_argv(vm, "from a pipe\n",
                     (const char *[]){"-ex", "run", "-ex", "run '<a' < in.txt >out.txt", "Echo", "-x", NULL});
  assert_string_equal(outcome.out,
                      "ready -x\ngot from a pipe\n[Program exited normally]\n[Program exited normally]\n");
  assert_string_equal(read_text(scratch_path("out.txt")), "ready <a\ngot from a file\n");
}

TEST(the_program_gets_its_environment_and_a_file_for_errors) {
  Outcome outcome = run_batch(&ON_CJVM, "-ex", "run 2>errors.txt", "-ex", "run x2>both.txt 2>&1", "-ex",
                              "show args", "-ex", "quit 40 + 2", "Absent");
  assert_status(outcome, 42);
  assert_matches(outcome.out, "[Program exited with code 1]\n[Program exited with code 1]\nargs [...] x2\n");
  assert_contains(read_text(scratch_path("errors.txt")), "Could not find or load main class Absent");
  assert_contains(read_text(scratch_path("both.txt")), "Could not find or load main class Absent");
  outcome = run_batch(&ON_CJVM, "-ex", "set environment GREETING = good day", "-ex", "start", "-ex",
                      "print System.getenv(\"GREETING\")", "--args", "Shop");
  assert_contains(outcome.out, "$1 = \"good day\"");
}

TEST(an_old_stack_trace_keeps_its_lines_after_a_reload) {
  write_file("old/Main.java",
             "public class Main {\n"
             "  static Throwable make() { return new Throwable(); }\n"
             "  public static void main(String[] args) {\n"
             "    Throwable before = make();\n"
             "    Throwable after = make();\n"
             "    System.out.println(before.getStackTrace()[0] + \" \" + after.getStackTrace()[0]);\n"
             "  }\n"
             "}\n");
  Outcome outcome =
      run_batch(&ON_CJVM, "-ex", "tbreak 5", "-ex", "run", "-ex", "shell sed -i '1s/$/\\n\\n/' old/Main.java",
                "-ex", "reload", "-ex", "continue", "old/Main.java");
  assert_contains(outcome.out, "Main.make(Main.java:2) Main.make(Main.java:4)");
}

TEST_ON_BOTH(a_source_file_is_compiled_and_reloaded) {
  write_file("app/acme/Main.java", "package acme;\n"
                                   "public class Main {\n"
                                   "  static int answer(int base) {\n"
                                   "    return base + 1;\n"
                                   "  }\n"
                                   "  public static void main(String[] args) {\n"
                                   "    System.out.println(answer(Helper.BASE));\n"
                                   "  }\n"
                                   "}\n");
  write_file("app/acme/Helper.java", "package acme; class Helper { static int BASE = 40; }");
  Outcome outcome =
      run_batch(vm, "-ex", "break 4", "-ex", "run", "-ex", "shell sed -i 's/+ 1/+ 2/' app/acme/Main.java",
                "-ex", "reload", "-ex", "reenter", "-ex", "continue", "app/acme/Main.java");
  assert_status(outcome, 0);
  assert_matches(outcome.out, "[...]\nBreakpoint 1, acme.Main.answer (base=40) at Main.java:4\n4\t    return "
                              "base + 1;\nReloaded 2 classes. [...]\n"
                              "Breakpoint 1, acme.Main.answer (base=40) at Main.java:4\n4\t    return base + "
                              "2;\n42\n[Program exited normally]\n");
}

TEST(sources_are_found_in_build_layouts_and_archives) {
  static const char *const LAYOUTS[][2] = {
      {"maven/target/classes", "maven/src/main/java"},
      {"gradle/app/build/classes/java/main", "gradle/app/src/main/java"},
      {"plain/out", "plain/src"},
  };
  for (size_t i = 0; i < COUNT_OF(LAYOUTS); i++) {
    write_file(format_text("%s/Shop.java", LAYOUTS[i][1]),
               format_text(BYTE_ORDER_MARK "// %s\r\n", LAYOUTS[i][1]));
    assert_status(run("sh", "-c", "mkdir -p \"$1\" && cp \"$2\"/Shop*.class \"$1\"", "sh", LAYOUTS[i][0],
                      PROGRAMS("debugger")),
                  0);
    assert_string_equal(run(CJDB, "--batch", "-cp", LAYOUTS[i][0], "-ex", "list 1,1", "Shop").out,
                        format_text("1\t// %s\n", LAYOUTS[i][1]));
  }
  assert_status(run("mkdir", "-p", "repository/shop/1.0"), 0);
  assert_status(
      run(JDK_HOME "/bin/jar", "cfe", "repository/shop/1.0/shop-1.0.jar", "Shop", "-C", "plain/out", "."), 0);
  assert_status(run(JDK_HOME "/bin/jar", "cf", "repository/shop/1.0/shop-1.0-sources.jar", "-C",
                    FIXTURE_SOURCES, "Shop.java"),
                0);
  Outcome outcome =
      run(CJDB, "--batch", "-ex", "start", "-ex", "info source", "-jar", "repository/shop/1.0/shop-1.0.jar");
  assert_contains(outcome.out, "42\t        Shop shop = new Shop();");
  assert_contains(outcome.out, "shop-1.0-sources.jar!/Shop.java");
}

// The program also calls java.net.URI$Parser.parse.
TEST(a_module_is_searched_and_its_classes_hide_their_namesakes_in_the_jdk) {
  write_file("modular/src/acme.app/module-info.java", "module acme.app {}");
  write_file("modular/src/acme.app/acme/Parser.java",
             "package acme;\n"
             "public class Parser {\n"
             "  static void parse() {}\n"
             "  public static void main(String[] a) { java.net.URI.create(\"a:b\"); parse(); }\n"
             "}\n");
  assert_status(run(JDK_HOME "/bin/javac", "-J-XX:TieredStopAtLevel=1", "-d", "modular/out",
                    "--module-source-path", "modular/src", "-m", "acme.app"),
                0);
  assert_string_equal(run(CJDB, "--batch", "-ex", "break Parser.parse", "-ex", "run", "-p", "modular/out",
                          "-m", "acme.app/acme.Parser")
                          .out,
                      "Breakpoint 1 at acme.Parser.parse: file Parser.java, line 3.\nBreakpoint 1, "
                      "acme.Parser.parse () at Parser.java:3\n3\t  static void parse() {}\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_status_tells_whether_a_command_failed),
      cmocka_unit_test(a_bad_command_line_is_explained),
      cmocka_unit_test(the_manual_has_the_current_tables),
      cmocka_unit_test(command_files_may_come_from_windows_and_stop_at_a_failure),
      cmocka_unit_test(only_the_users_own_init_file_is_read),
      cmocka_unit_test(saving_breakpoints_spares_other_files),
      BOTH_TESTS(the_program_reads_piped_and_redirected_input),
      cmocka_unit_test(the_program_gets_its_environment_and_a_file_for_errors),
      cmocka_unit_test(an_old_stack_trace_keeps_its_lines_after_a_reload),
      BOTH_TESTS(a_source_file_is_compiled_and_reloaded),
      cmocka_unit_test(sources_are_found_in_build_layouts_and_archives),
      cmocka_unit_test(a_module_is_searched_and_its_classes_hide_their_namesakes_in_the_jdk),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
