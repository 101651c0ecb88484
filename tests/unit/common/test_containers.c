#include "common/map.h"
#include "common/random.h"
#include "common/text.h"
#include "tests/support/test.h"

TEST(map_agrees_with_an_array) {
  enum { KEYS = 300 };
  void *expected[KEYS] = {0};
  Map map = {0};
  Random random = {1};
  for (uintptr_t step = 1; step < 50000; step++) {
    uint64_t key = random_below(&random, KEYS);
    if (random_below(&random, 2)) {
      map_put(&map, key, expected[key] = (void *)step);
    } else {
      assert_ptr_equal(map_remove(&map, key), expected[key]);
      expected[key] = NULL;
    }
    key = random_below(&random, KEYS);
    assert_ptr_equal(map_get(&map, key), expected[key]);
  }
  map_destroy(&map);
}

TEST(any_utf16_survives_both_kinds_of_utf8) {
  static const uint16_t awkward[] = {0,      'a',    0x7f,   0x80,   0x7ff, 0x800,
                                     0xd800, 0xdbff, 0xdc00, 0xdfff, 0xffff};
  Random random = {2};
  for (int round = 0; round < 2000; round++) {
    uint16_t units[8], decoded[32];
    for (size_t i = 0; i < COUNT_OF(units); i++) units[i] = awkward[random_below(&random, COUNT_OF(awkward))];
    Buffer text = {0};
    text_append_utf16(&text, units, COUNT_OF(units), round % 2 ? UTF8_STANDARD : UTF8_MODIFIED);
    assert_int_equal(text_to_utf16(text.data, text.length, decoded), COUNT_OF(units));
    assert_memory_equal(decoded, units, sizeof units);
    buffer_destroy(&text);
  }
}

TEST(printable_text_cannot_drive_a_terminal) {
  const char hostile[] = "a\033[2J\n\xc2\x9b\xed\xa0\xbd\xed\xb8\x80\xff";
  Buffer text = {0};
  text_append_printable(&text, hostile, strlen(hostile));
  assert_string_equal(buffer_text(&text), "a\\u001b[2J\\n\\u009b\xf0\x9f\x98\x80\xef\xbf\xbd");
  buffer_destroy(&text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(map_agrees_with_an_array),
      cmocka_unit_test(any_utf16_survives_both_kinds_of_utf8),
      cmocka_unit_test(printable_text_cannot_drive_a_terminal),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
