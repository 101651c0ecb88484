// How large the heap is, and what happens when it or another resource runs out.
#include "tests/e2e/memory/memory.h"

#include "common/text.h"

TEST(the_largest_size_follows_the_flags) {
  assert_string_equal(run_cjvm("-Xmx51m", "Sizes", "limits").out, "52 MiB\n");
  assert_string_equal(run_cjvm("-XX:MaxRAM=2g", "Sizes", "limits").out, "512 MiB\n");
  assert_string_equal(run_cjvm("-XX:MaxRAM=100m", "Sizes", "limits").out, "50 MiB\n");
  assert_string_equal(run_cjvm("-XX:MaxRAM=1g", "-XX:MaxRAMPercentage=75", "Sizes", "limits").out,
                      "768 MiB\n");
}

TEST(a_heap_beyond_the_limit_is_reduced) {
  needs_the_address_space();
  Outcome huge = run_cjvm("-Xmx100g", "Sizes", "limits");
  assert_string_equal(huge.out, "31680 MiB\n");
  assert_string_equal(huge.err, "cjvm: warning: the heap is limited to 31680 MiB\n");
}

TEST(impossible_sizes_are_refused) {
  assert_contains(run_cjvm("-Xmx1m", "Sizes").out, "Too small maximum heap");
  assert_contains(run_cjvm("-Xms32m", "-Xmx16m", "Sizes").out, "Initial heap size set to a larger value");
}

// A sanitizer keeps freed memory for a while, and some of its own for what was touched.
static void assert_footprint(Outcome outcome, const char *expected) {
  assert_status(outcome, 0);
  if (!SANITIZED) assert_string_equal(outcome.out, expected);
}

TEST(the_heap_grows_and_shrinks) {
  assert_footprint(run_cjvm("-Xms8m", "-Xmx256m", "Sizes", "elastic"), "grown true\nshrunk true\n");
}

TEST(large_objects_go_straight_to_the_old_generation) {
  assert_string_equal(run_cjvm("-Xmx128m", "-Xmn20m", "Sizes", "array", "2").out, "old grew by 0\n");
  assert_string_equal(run_cjvm("-Xms128m", "-Xmn20m", "Sizes", "array", "12").out, "old grew by 12\n");
  assert_string_equal(run_cjvm("-Xms128m", "-XX:PretenureSizeThreshold=1m", "Sizes", "array", "2").out,
                      "old grew by 2\n");
}

TEST(one_array_can_take_nearly_the_whole_heap) {
  assert_status(run_cjvm("-Xmx64m", "Sizes", "array", "61"), 0);
}

TEST(dropped_class_loaders_leave_memory_flat) {
  assert_footprint(run_cjvm("-Xms48m", "-Xmx48m", "-XX:+AlwaysPreTouch", "Sizes", "loaders"), "flat\n");
}

TEST(each_exhaustion_has_its_message_and_leaves_the_vm_usable) {
  static const char *const cases[][3] = {
      {"objects", "-XX:+UseSerialGC", "Java heap space\n"},
      {"objects", "-XX:ActiveProcessorCount=2", "Java heap space\n"},
      {"objects", "-XX:+UseParallelGC", "GC overhead limit exceeded\n"},
      {"arrays", "-XX:+UseParallelGC", "Java heap space\n"},
      {"length", "-XX:+UseSerialGC", "Requested array size exceeds VM limit\n"},
      {"classes", "-XX:MaxMetaspaceSize=12m", "Metaspace\n"},
      {"buffers", "-XX:MaxDirectMemorySize=4m", "Cannot reserve 1048576 bytes of direct buffer memory"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Outcome outcome = run_cjvm("-Xmx24m", cases[i][1], "Exhaust", cases[i][0]);
    assert_status(outcome, 0);
    assert_true(text_starts_with(outcome.out, cases[i][2]));
    assert_contains(outcome.out + 1, cases[i][2]);
    assert_true(text_ends_with(outcome.out, "\nusable\n"));
  }
}

TEST(a_limit_on_address_space_shrinks_the_default_heap_and_stops_threads) {
  needs_the_address_space();
  Outcome outcome = run("sh", "-c", "ulimit -v 8000000; exec \"$@\"", "sh", CJVM, "-XX:MaxRAM=64g", "-cp",
                        PROGRAMS("memory"), "Exhaust", "threads");
  assert_status(outcome, 0);
  assert_matches(outcome.out, "^unable to create native thread.*\nunable to create native thread.*\nusable$");
}

TEST(an_uncaught_error_is_printed_although_the_heap_stays_full) {
  Outcome outcome = run_cjvm("-Xmx12m", "Leak");
  assert_status(outcome, 1);
  assert_contains(outcome.err,
                  "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space\n\tat ");
}

TEST(actions_follow_the_first_error) {
  Outcome outcome = run_cjvm("-Xmx12m", "-XX:OnOutOfMemoryError=echo one %%;echo two",
                             "-XX:+ExitOnOutOfMemoryError", "Exhaust", "objects");
  assert_status(outcome, 3);
  assert_matches(outcome.out, "^# java.lang.OutOfMemoryError: Java heap space$");
  assert_matches(outcome.out,
                 "^one %\n.*\ntwo\nTerminating due to java.lang.OutOfMemoryError: Java heap space$");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_largest_size_follows_the_flags),
      cmocka_unit_test(a_heap_beyond_the_limit_is_reduced),
      cmocka_unit_test(impossible_sizes_are_refused),
      cmocka_unit_test(the_heap_grows_and_shrinks),
      cmocka_unit_test(large_objects_go_straight_to_the_old_generation),
      cmocka_unit_test(one_array_can_take_nearly_the_whole_heap),
      cmocka_unit_test(dropped_class_loaders_leave_memory_flat),
      cmocka_unit_test(each_exhaustion_has_its_message_and_leaves_the_vm_usable),
      cmocka_unit_test(a_limit_on_address_space_shrinks_the_default_heap_and_stops_threads),
      cmocka_unit_test(an_uncaught_error_is_printed_although_the_heap_stays_full),
      cmocka_unit_test(actions_follow_the_first_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
