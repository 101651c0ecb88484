// The index of names never hides a class that a name means.
#include "common/random.h"
#include "debugger/target/name_index.h"
#include "debugger/target/signature.h"
#include "tests/support/test.h"

TEST(every_class_that_a_name_matches_is_listed_under_it) {
  static const char *const PARTS[] = {"a.", "b.", "Shop", "Order", "$", "$", "1", "x"};
  Random random = {7};
  size_t match_count = 0;
  for (int round = 0; round < 3000; round++) {
    char name[64] = "";
    for (size_t left = 1 + random_below(&random, 6); left; left--)
      strncat(name, PARTS[random_below(&random, COUNT_OF(PARTS))], sizeof name - strlen(name) - 1);
    strncat(name, "Z", sizeof name - strlen(name) - 1);
    NameIndex index = {0};
    name_index_add_class(&index, name, name);
    for (const char *written = name; *written; written++) {
      if (!name_matches(name, written)) continue;
      assert_int_equal(name_index_get_classes(&index, written)->count, 1);
      match_count++;
    }
    assert_int_equal(name_index_get_classes(&index, "Absent")->count, 0);
    name_index_destroy(&index);
  }
  assert_true(match_count > 3000);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_class_that_a_name_matches_is_listed_under_it)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
