// What the compiler makes of small methods, read from its printed intermediate form, and what its flags do.
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <unistd.h>

static const char *checked_output(Outcome outcome) {
  assert_status(outcome, 0);
  assert_contains(outcome.out, "2666895441429\n");
  return outcome.out;
}

#define output_with(...) \
  checked_output(run(CJVM, "-Xbatch", __VA_ARGS__, "-cp", PROGRAMS("jit"), "Optimized"))

static const char *final_form(const char *method, const char *flag) {
  const char *text = output_with(format_text("-XX:PrintIR=Optimized::%s", method), flag), *last = NULL;
  while ((text = strstr(text, "After lowering"))) last = text++;
  require(last);
  return last;
}

#define DEFAULTS "-XX:+VerifyCompiler"

TEST(counted_loops_lose_their_range_checks) {
  assert_lacks(final_form("counted", DEFAULTS), "GUARD <u");
  assert_contains(final_form("counted", "-XX:-OptimizeLoops"), "GUARD <u");
}

TEST(simple_loops_are_vectorised) {
  if (!__builtin_cpu_supports("avx2")) skip();
  assert_contains(final_form("counted", DEFAULTS), "VECTOR_LOOP");
  assert_contains(final_form("narrowed", DEFAULTS), "VECTOR_LOOP");
}

TEST(ignored_exceptions_are_not_made) {
  const char *form = final_form("ignored", DEFAULTS);
  assert_lacks(form, "CALL");
  assert_lacks(form, "TRAP");
}

TEST(temporary_objects_and_their_locks_go) {
  const char *form = final_form("temporary", DEFAULTS);
  assert_lacks(form, "NEW");
  assert_lacks(form, "LOCK");
  assert_contains(final_form("temporary", "-XX:-DoEscapeAnalysis"), "NEW Optimized$Point");
}

TEST(iterators_and_lambdas_are_inlined_away) {
  const char *form = final_form("iterated", DEFAULTS);
  assert_lacks(form, "NEW");
  assert_lacks(form, "CALL");
  assert_contains(final_form("iterated", "-XX:-Inline"), "CALL iterator");
}

TEST(constant_divisors_become_multiplications) {
  const char *form = final_form("divided", DEFAULTS);
  assert_lacks(form, "DIV");
  assert_lacks(form, "REM");
}

TEST(compilations_are_printed) {
  const char *log = output_with("-XX:+PrintCompilation");
  assert_contains(log, "Optimized::divided (10 bytes)");
  assert_contains(log, "% Optimized::main @ ");
  assert_lacks(log, "SKIPPED");
}

TEST(flags_choose_what_is_compiled) {
  assert_lacks(output_with("-XX:+PrintCompilation", "-Xint"), "::");
  assert_lacks(output_with("-XX:+PrintCompilation", "-XX:CompileThreshold=1000000"), "::");
  assert_lacks(output_with("-XX:+PrintCompilation", "-XX:CompileOnly=Optimized::*"), "java.");
  assert_lacks(output_with("-XX:+PrintCompilation", "-XX:CompileExcept=Optimized::*"), "Optimized::");
  assert_lacks(output_with("-XX:+PrintCompilation", "-XX:-UseOnStackReplacement"), "%");
  assert_contains(output_with("-XX:+PrintCompilation", "-Xcomp"), "Optimized::main (");
}

TEST(a_full_code_cache_makes_room) {
  assert_contains(output_with("-XX:+PrintCompilation", "-Xcomp", "-XX:ReservedCodeCacheSize=64k"),
                  "the code cache is full");
}

TEST(the_perf_map_names_compiled_code) {
  const char *script = "echo $$; exec \"$0\" -Xbatch -XX:+PerfMap -cp \"$1\" Optimized";
  const char *path = format_text(
      "/tmp/perf-%ld.map", strtol(checked_output(run("sh", "-c", script, CJVM, PROGRAMS("jit"))), NULL, 10));
  const char *map = read_text(path);
  unlink(path);
  assert_contains(map, " Optimized::counted\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(counted_loops_lose_their_range_checks),
                                     cmocka_unit_test(simple_loops_are_vectorised),
                                     cmocka_unit_test(ignored_exceptions_are_not_made),
                                     cmocka_unit_test(temporary_objects_and_their_locks_go),
                                     cmocka_unit_test(iterators_and_lambdas_are_inlined_away),
                                     cmocka_unit_test(constant_divisors_become_multiplications),
                                     cmocka_unit_test(compilations_are_printed),
                                     cmocka_unit_test(flags_choose_what_is_compiled),
                                     cmocka_unit_test(a_full_code_cache_makes_room),
                                     cmocka_unit_test(the_perf_map_names_compiled_code)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
