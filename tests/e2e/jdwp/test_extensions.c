// cjvm's own commands. Extensions.java and TimeTravel.java make the assertions.
#include "tests/e2e/jdwp/driver.h"

static void check_passes(void **state) { assert_string_equal(drive("Extensions", CJVM, *state), "passed\n"); }
#define CHECK(method) \
  { .name = #method, .test_func = check_passes, .initial_state = #method }

TEST(the_recorded_past_is_what_stepping_showed) {
  assert_string_equal(drive("TimeTravel", CJVM, CJVM ",-XX:+VerifyHeap", "2", "4"),
                      "seed 2: equal\nseed 4: equal\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CHECK(conditions),
      CHECK(collecting),
      CHECK(elements),
      CHECK(heap),
      CHECK(reversing),
      CHECK(dropping),
      CHECK(threads),
      CHECK(attaching),
      CHECK(servingToolsWhileSuspended),
      CHECK(waitingOutOfMemory),
      CHECK(losingTheConnection),
      CHECK(badPackets),
      cmocka_unit_test(the_recorded_past_is_what_stepping_showed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
