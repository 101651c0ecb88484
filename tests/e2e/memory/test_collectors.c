// Random graphs come out of every collector as they do out of HotSpot's.
#include "tests/e2e/memory/memory.h"

#include "common/random.h"

// ThreadSanitizer cannot see what compiled code does.
#ifdef __SANITIZE_THREAD__
#define EXECUTION "-Xint"
#else
#define EXECUTION "-Xmixed"
#endif

#define STEPS "60000"
#define ROOTS "3000"

static const char *expected_digests(const char *seed, const char *steps, const char *roots) {
  Outcome outcome =
      run(HOTSPOT, "-XX:TieredStopAtLevel=1", "-cp", PROGRAMS("memory"), "Shuffle", seed, steps, roots);
  assert_status(outcome, 0);
  return outcome.out;
}

#define assert_digests(expected, ...)                                       \
  ({                                                                        \
    Outcome outcome_ = run_cjvm(EXECUTION, "-XX:+VerifyHeap", __VA_ARGS__); \
    assert_status(outcome_, 0);                                             \
    assert_string_equal(outcome_.err, "");                                  \
    assert_string_equal(outcome_.out, expected);                            \
  })

#define PICK(random, ...) \
  ((const char *[]){__VA_ARGS__})[random_below(random, COUNT_OF(((const char *[]){__VA_ARGS__})))]

TEST(random_settings_keep_random_graphs) {
  Random random = {7};
  for (int graph = 1; graph <= 2; graph++) {
    const char *seed = format_text("%d", graph), *expected = expected_digests(seed, STEPS, ROOTS);
    for (int i = 0; i < 6; i++) {
      const char *settings[] = {
          i % 3 ? "-XX:+UseParallelGC" : "-XX:+UseSerialGC",
          format_text("-XX:ParallelGCThreads=%d", 1 + i),
          PICK(&random, "-Xmx12m", "-Xmx16m", "-Xmx64m"),
          PICK(&random, "-Xmn512k", "-Xmn2m", "-Xmn11m", "-XX:NewRatio=3", "-XX:MaxGCPauseMillis=1"),
          PICK(&random, "-XX:MaxTenuringThreshold=0", "-XX:MaxTenuringThreshold=2", "-XX:SurvivorRatio=1"),
          PICK(&random, "-XX:+UseTLAB", "-XX:-UseTLAB", "-XX:PretenureSizeThreshold=64",
               "-XX:+AlwaysPreTouch", "-XX:AllocationSampleBytes=512", "-XX:+DisableExplicitGC"),
      };
      assert_digests(expected, settings[0], settings[1], settings[2], settings[3], settings[4], settings[5],
                     "Shuffle", seed, STEPS, ROOTS);
    }
  }
}

TEST(parallel_stress_keeps_random_graphs) {
  assert_digests(expected_digests("3", "3000", "200"), "-XX:+UseParallelGC", "-XX:ParallelGCThreads=3",
                 "-XX:+StressGC", "-XX:StressGCInterval=50", "Shuffle", "3", "3000", "200");
}

TEST(a_failed_promotion_loses_nothing) {
  const char *expected = expected_digests("4", "20000", "6000");
  for (int workers = 1; workers <= 3; workers += 2) {
    assert_digests(expected, "-XX:+UseParallelGC", format_text("-XX:ParallelGCThreads=%d", workers), "-Xmx6m",
                   "-Xmn6m", "-XX:SurvivorRatio=100", "-XX:+DisableExplicitGC", "-Xlog:gc*:failed.log",
                   "Shuffle", "4", "20000", "6000");
    assert_matches(read_text(scratch_path("failed.log")), "GC\\([0-9]+\\) Promotion failed$");
  }
}

TEST(references_reach_the_top_of_the_largest_heap) {
  needs_the_address_space();
  assert_digests(expected_digests("5", STEPS, ROOTS), "-Xmx30g", "-XX:NewSize=1m", "Shuffle", "5", STEPS,
                 ROOTS);
}

TEST(epsilon_never_collects) {
  Outcome roomy = run_cjvm(EXECUTION, "-XX:+UseEpsilonGC", "-Xmx160m", "-verbose:gc", "Sizes", "garbage");
  assert_status(roomy, 0);
  assert_matches(roomy.out, "Using Epsilon$");
  assert_lacks(roomy.out, "Pause");
  Outcome cramped = run_cjvm(EXECUTION, "-XX:+UseEpsilonGC", "-Xmx16m", "Sizes", "garbage");
  assert_status(cramped, 3);
  assert_string_equal(cramped.out, "Terminating due to java.lang.OutOfMemoryError: Java heap space\n");
}

TEST(flags_choose_the_collector) {
  static const char *const choices[][3] = {
      {"-XX:ActiveProcessorCount=1", "Serial", ""},
      {"-XX:ActiveProcessorCount=2", "Parallel", ""},
      {"-XX:+UseParNewGC", "Parallel", ""},
      {"-XX:+UseParallelOldGC", "Parallel", ""},
      {"-XX:+UseG1GC", "Parallel", "cjvm: warning: there is no G1 collector; using Parallel\n"},
      {"-XX:+UseConcMarkSweepGC", "Parallel", "cjvm: warning: there is no CMS collector; using Parallel\n"},
  };
  for (size_t i = 0; i < COUNT_OF(choices); i++) {
    Outcome outcome = run_cjvm(EXECUTION, choices[i][0], "-verbose:gc", "Sizes", "limits");
    assert_contains(outcome.out, format_text("Using %s\n", choices[i][1]));
    assert_string_equal(outcome.err, choices[i][2]);
  }
  Outcome both = run_cjvm(EXECUTION, "-XX:+UseSerialGC", "-XX:+UseG1GC", "Sizes", "limits");
  assert_status(both, 1);
  assert_contains(both.out, "Multiple garbage collectors selected");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_settings_keep_random_graphs),
      cmocka_unit_test(parallel_stress_keeps_random_graphs),
      cmocka_unit_test(a_failed_promotion_loses_nothing),
      cmocka_unit_test(references_reach_the_top_of_the_largest_heap),
      cmocka_unit_test(epsilon_never_collects),
      cmocka_unit_test(flags_choose_the_collector),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
