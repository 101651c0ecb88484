// Whichever allocation or thread the system refuses, the program either gets by or is told why it cannot.
#include "tests/e2e/faults/faults.h"

#define WORKOUT \
  "-Xmx16m", "-Xmn2m", "-XX:ParallelGCThreads=2", "-Xbatch", "-XX:CompileOnly=Workout::*", "Workout"

static void assert_ends_well(Outcome outcome, const char *circumstance, int number) {
  static const char *const explanations[] = {"cjvm: out of memory",
                                             "cjvm: cannot continue: ", "java.lang.OutOfMemoryError",
                                             "There is no memory for", "Could not reserve enough space"};
  const char *output = format_text("%s%s", outcome.out, outcome.err);
  bool well = outcome.status == 0 && strstr(outcome.out, "done 499500\n");
  for (size_t i = 0; i < COUNT_OF(explanations); i++)
    well |= (outcome.status == 1 || outcome.status == 2) && strstr(output, explanations[i]);
  if (!well) fail_now("%s %d: status %d:\n%s", circumstance, number, outcome.status, output);
}

// `step` may depend on `number`. Fails unless at least `least` of the calls could be refused.
#define refuse_each(kind, least, step)                       \
  for (int number = 1;; number += step) {                    \
    Outcome outcome = run_with_fault(kind, number, WORKOUT); \
    assert_ends_well(outcome, kind, number);                 \
    if (!fault_struck(outcome)) {                            \
      assert_status(outcome, 0);                             \
      assert_true(number > (least));                         \
      break;                                                 \
    }                                                        \
  }

TEST(each_malloc_may_fail) { refuse_each("malloc", 100, 1 + number / 50); }
TEST(each_mmap_may_fail) { refuse_each("mmap", 10, 1); }
TEST(each_thread_may_be_refused) { refuse_each("thread", 4, 1); }

static Outcome run_in_address_space(int size_mib) {
  return run("prlimit", format_text("--as=%zu", size_mib * MIB), CJVM, "-cp", PROGRAMS("faults"), "Workout");
}

TEST(the_address_space_may_be_small) {
  for (int size_mib = 40; size_mib < 1000; size_mib += 24)
    assert_ends_well(run_in_address_space(size_mib), "address space in MiB", size_mib);
  for (int size_mib = 1500; size_mib < 8000; size_mib += 500)
    assert_status(run_in_address_space(size_mib), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_malloc_may_fail),
      cmocka_unit_test(each_mmap_may_fail),
      cmocka_unit_test(each_thread_may_be_refused),
      cmocka_unit_test(the_address_space_may_be_small),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
