// Random expressions must have the value that Java gives them, both when cjdb evaluates them and when it has
// compiled them for cjvm.
#include "common/buffer.h"
#include "common/random.h"
#include "tests/e2e/debugger/transcript.h"

enum { EXPRESSION_COUNT = 250, DEPTH = 4, SEED = 20 };

#define PARAMETERS \
  "byte b, char c, short s, int i, long j, float f, double d, boolean z, Integer box, Long big, int[] a"
#define ARGUMENTS \
  "(byte) -7, 'x', (short) 300, -123456, 1L << 40, 2.5f, -0.125, true, 77, -9L, new int[] {4, -5}"
#define PICK(random, ...) \
  ((const char *[]){__VA_ARGS__})[random_below(random, COUNT_OF(((const char *[]){__VA_ARGS__})))]

static const char *integer(Random *random, int depth);
static const char *truth(Random *random, int depth);

static const char *number(Random *random, int depth) {
  if (random_below(random, 3)) return integer(random, depth);
  if (!depth) return PICK(random, "f", "d", "0.1f", "1e300", "0.0", "3.");
  if (random_below(random, 2))
    return format_text("(%s) %s", PICK(random, "float", "double"), integer(random, depth - 1));
  const char *left = number(random, depth - 1), *symbol = PICK(random, "+", "-", "*", "/", "%");
  return format_text("(1f * %s %s %s)", left, symbol, number(random, depth - 1));
}

// Chains go without parentheses, so that precedence is tested too. A divisor is made odd.
static const char *integer(Random *random, int depth) {
  if (!depth)
    return PICK(random, "b", "c", "s", "i", "j", "box", "big", "a[1]", "a.length", "3", "0x80000000", "'a'",
                "65L", "Long.MIN_VALUE");
  const char *first = integer(random, depth - 1), *second = integer(random, depth - 1);
  switch (random_below(random, 6)) {
  case 0: return format_text("(%s %s)", PICK(random, "-", "~", "+"), first);
  case 1:
    return format_text("((%s) (1 * %s))", PICK(random, "byte", "char", "short", "int", "long"),
                       number(random, depth - 1));
  case 2: return format_text("(%s %s (%s | 1))", first, PICK(random, "/", "%"), second);
  case 3: return format_text("(%s ? %s : %s)", truth(random, depth - 1), first, second);
  default: {
    const char *one = PICK(random, "+", "-", "*", "&", "|", "^", "<<", ">>", ">>>"),
               *two = PICK(random, "+", "-", "*", "&", "|", "^", "<<", ">>>");
    return format_text("(%s %s %s %s %s)", first, one, second, two, integer(random, 0));
  }
  }
}

static const char *truth(Random *random, int depth) {
  if (!depth) return PICK(random, "z", "!z", "box != null");
  if (random_below(random, 2)) {
    const char *left = number(random, depth - 1), *symbol = PICK(random, "<", "<=", ">", ">=", "==", "!=");
    return format_text("(0 + %s %s %s)", left, symbol, number(random, depth - 1));
  }
  const char *left = truth(random, depth - 1), *symbol = PICK(random, "&&", "||", "^", "&", "|");
  return format_text("(%s %s %s)", left, symbol, truth(random, depth - 1));
}

// Java 17 does not always print the shortest digits, so real numbers are compared by their bits.
static const char *expression(Random *random) {
  switch (random_below(random, 3)) {
  case 0: return truth(random, DEPTH);
  case 1: return format_text("0 + %s", integer(random, DEPTH));
  default: return format_text("Double.hashCode(%s)", number(random, DEPTH));
  }
}

TEST(values_are_those_of_java) {
  Random random = {SEED};
  Buffer program = {0}, script = {0};
  buffer_puts(&program, "public class Random {\n  static void stop(" PARAMETERS ") {\n  }\n");
  for (int n = 0; n < EXPRESSION_COUNT; n++) {
    const char *text = expression(&random);
    buffer_printf(&program, "  static Object e%d(" PARAMETERS ") { return %s; }\n", n, text);
    buffer_printf(&script, "dprintf Random.stop,\"%d: %%s\\n\", %s\n", n, text);
  }
  buffer_puts(&program, "  public static void main(String[] args) {\n    if (args.length > 0) {\n");
  for (int n = 0; n < EXPRESSION_COUNT; n++)
    buffer_printf(&program, "      System.out.println(\"%d: \" + e%d(" ARGUMENTS "));\n", n, n);
  // The first hit is evaluated by cjdb, and the second by cjvm.
  buffer_puts(&program, "    }\n    stop(" ARGUMENTS ");\n    stop(" ARGUMENTS ");\n  }\n}\n");
  scratch_write("Random.java", program.data, program.length);
  scratch_write("random.cjdb", script.data, script.length);
  buffer_destroy(&program);
  buffer_destroy(&script);
  assert_status(run(JDK_HOME "/bin/javac", "-J-XX:TieredStopAtLevel=1", "-g", "Random.java"), 0);
  Outcome java = run(HOTSPOT, "-cp", ".", "Random", "print");
  assert_status(java, 0);
  const char *wanted = run_with_input(format_text("%s%s", java.out, java.out), "sort").out;
  Outcome outcome = run(CJDB, "--batch", "-nx", "-cp", ".", "-x", "random.cjdb", "-ex", "run", "Random");
  assert_status(outcome, 0);
  assert_lacks(outcome.out, "Dprintf 1:");
  scratch_write("wanted.txt", wanted, strlen(wanted));
  assert_status(run_with_input(outcome.out, "sh", "-c",
                               "grep -v ' at Random.stop\\|exited normally' | sort | diff wanted.txt -"),
                0);
}

TEST(real_numbers_are_spelled_as_in_java) {
  Outcome outcome = run(CJDB, "--batch", "-ex",
                        "printf \"%s %s %s %s %s %s %s %s %s %s %s\", 0.1 + 0.2, 100.0, 1e7, 9999999.0, "
                        "0.001, 1e-4, -0.0, 1f / 3, 1.0 / 0, 0f / 0, 4.9e-324");
  assert_string_equal(
      outcome.out,
      "0.30000000000000004 100.0 1.0E7 9999999.0 0.001 1.0E-4 -0.0 0.33333334 Infinity NaN 4.9E-324");
}

TEST(expressions_past_the_limits_are_refused) {
  Buffer nested = {0}, long_sum = {0};
  for (int i = 0; i < 300; i++) buffer_puts(&nested, "(");
  for (int i = 0; i < 2000; i++) buffer_puts(&long_sum, "1+");
  Outcome outcome = run(CJDB, "--batch", "-ex", format_text("p %s1", buffer_text(&nested)), "-ex",
                        format_text("p %s1", buffer_text(&long_sum)));
  assert_string_equal(outcome.err,
                      "The expression is nested too deeply.\nThe expression has more than 2000 tokens.\n");
  buffer_destroy(&nested);
  buffer_destroy(&long_sum);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_are_those_of_java),
      cmocka_unit_test(real_numbers_are_spelled_as_in_java),
      cmocka_unit_test(expressions_past_the_limits_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
