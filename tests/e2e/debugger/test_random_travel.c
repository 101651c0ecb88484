// Random programs are recorded, run back and run forwards again. Each stop must show the same locals and
// heap.
#include "common/buffer.h"
#include "common/random.h"
#include "common/vec.h"
#include "tests/e2e/debugger/transcript.h"

enum {
  PROGRAM_COUNT = 4,
  METHOD_COUNT = 4,
  STATEMENTS_PER_METHOD = 7,
  STEP_COUNT = 30,
  SHOWN_BYTES = 2000, // Of the output, after a failure.
  FIRST_METHOD_LINE = 10
};

// Prints the state between an at sign and a tilde.
static const char SHOW_STATE[] = "echo @\\n\n"
                                 "backtrace -all 2\n"
                                 "info locals\n"
                                 "printf \"%d %s %s %s %s~\\n\", total, cells, chain, names, text\n";

typedef VEC(const char *) Stops;

static const char *statement(Random *random, int method) {
  int n = (int)random_below(random, 7) + 1;
  switch (random_below(random, 12)) {
  case 0: return format_text("x = x * %d + (int) y;", n);
  case 1: return format_text("y += x / %d.0;", n);
  case 2: return format_text("cells[(x & 0xff) %% cells.length] ^= x + %d;", n);
  case 3: return "total += x;";
  case 4: return "chain = new Link(x, x % 3 == 0 ? null : chain);";
  case 5: return "if (chain != null) chain.value++;";
  case 6: return format_text("names.put(x %% %d, \"n\".concat(String.valueOf(total)));", n);
  case 7: return "System.arraycopy(cells, 0, cells, 1, 3); text.append(x % 10);";
  case 8: return format_text("try { x += %d / (x & 1); } catch (ArithmeticException e) { x--; }", n);
  case 9: return method == 0 ? "System.gc();" : "inOtherThread();";
  default:
    return method + 1 < METHOD_COUNT ? format_text("for (int i = 0; i < 2; i++) x += m%d(x + i);", method + 1)
                                     : "x++;";
  }
}

static void write_program(Random *random, int number) {
  Buffer source = {0};
  buffer_printf(&source,
                "public class Travel%d {\n"
                "  static class Link { int value; Link next; Link(int v, Link n) { value = v; next = n; } }\n"
                "  static long total; static int[] cells = new int[5]; static Link chain;\n"
                "  static java.util.Map<Integer, String> names = new java.util.HashMap<>();\n"
                "  static StringBuilder text = new StringBuilder();\n"
                "  static void inOtherThread() throws Exception { Thread t = new Thread() { public void "
                "run() { total *= 3; } }; t.start(); t.join(); }\n"
                "  public static void main(String[] args) throws Exception { m0(1);\n"
                "    System.out.println(total);\n"
                "  }\n",
                number);
  for (int method = 0; method < METHOD_COUNT; method++) {
    buffer_printf(&source, "  static int m%d(int x) throws Exception { double y = 0.5;\n", method);
    for (int i = 0; i < STATEMENTS_PER_METHOD; i++)
      buffer_printf(&source, "    %s\n",
                    i == 3 && method + 1 < METHOD_COUNT ? format_text("x ^= m%d(x);", method + 1)
                                                        : statement(random, method));
    buffer_puts(&source, "    return x; }\n");
  }
  buffer_puts(&source, "}\n");
  scratch_write(format_text("Travel%d.java", number), source.data, source.length);
  buffer_destroy(&source);
}

// Stops at every line in one direction, showing the state, until the end of the history or of main's call.
static void add_pass(Buffer *script, int number, const char *resume) {
  for (int line = FIRST_METHOD_LINE; line < FIRST_METHOD_LINE + METHOD_COUNT * (STATEMENTS_PER_METHOD + 2);
       line++)
    buffer_printf(script, "break Travel%d.java:%d\ncommands\nsilent\n%s%s\nend\n", number, line, SHOW_STATE,
                  resume);
  buffer_printf(script, "echo =====\\n\n%s\ndelete\n", resume);
}

static void add_steps(Buffer *script) {
  buffer_puts(script, "echo =====\\n\n");
  for (int i = 0; i < STEP_COUNT; i++)
    buffer_printf(script, "%s\n%s", i < STEP_COUNT - 2 ? "step" : "next", SHOW_STATE);
}

// The states in the next section of the output.
static Stops next_section(const char **output) {
  const char *start = strstr(*output, "=====");
  require(start);
  const char *end = strstr(start + 1, "\n=====");
  *output = end ? end : start + strlen(start);
  Stops stops = {0};
  for (const char *at = start; (at = strstr(at, "@\n")) && at < *output; at++)
    vec_push(&stops, format_text("%.*s", (int)strcspn(at, "~"), at));
  return stops;
}

static void assert_same_stops(const Stops *expected, Stops actual, bool reversed) {
  assert_int_equal(actual.count, expected->count);
  for (size_t i = 0; i < MIN(actual.count, expected->count); i++)
    assert_string_equal(actual.items[reversed ? actual.count - 1 - i : i], expected->items[i]);
  vec_destroy(&actual);
}

static void check_program(int number) {
  Buffer script = {0};
  buffer_printf(&script, "start\nrecord\ntbreak Travel%d.java:8\n", number);
  add_pass(&script, number, "continue");
  add_pass(&script, number, "reverse-continue");
  add_pass(&script, number, "continue");
  buffer_puts(&script, "reverse-continue\n");
  add_steps(&script);
  // A second run, without recording, says what those steps should have shown.
  buffer_puts(&script, "start\n");
  add_steps(&script);
  scratch_write("travel.cjdb", script.data, script.length);
  buffer_destroy(&script);
  Outcome outcome =
      run(CJDB, "--batch", "-nx", "-cp", ".", "-x", "travel.cjdb", format_text("Travel%d", number));
  if (outcome.status)
    fail_now("%s%s", outcome.out + MAX(strlen(outcome.out), SHOWN_BYTES) - SHOWN_BYTES, outcome.err);
  const char *output = outcome.out;
  Stops first = next_section(&output);
  assert_true(first.count >= (size_t)METHOD_COUNT * STATEMENTS_PER_METHOD);
  assert_same_stops(&first, next_section(&output), true);
  assert_same_stops(&first, next_section(&output), false);
  Stops replayed = next_section(&output);
  assert_same_stops(&replayed, next_section(&output), false);
  vec_destroy(&first);
  vec_destroy(&replayed);
}

TEST(the_past_is_the_same_in_both_directions) {
  Random random = {8};
  for (int number = 0; number < PROGRAM_COUNT; number++) write_program(&random, number);
  assert_status(run("sh", "-c", JDK_HOME "/bin/javac -J-XX:TieredStopAtLevel=1 -g Travel*.java"), 0);
  for (int number = 0; number < PROGRAM_COUNT; number++) check_program(number);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_past_is_the_same_in_both_directions)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
