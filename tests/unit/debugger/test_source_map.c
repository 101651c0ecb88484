// Source maps as Kotlin's and Tomcat's compilers write them, and damaged ones.
#include "common/random.h"
#include "debugger/target/source_map.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

static const char KOTLIN[] =
    "SMAP\nMain.kt\nKotlin\n*S Kotlin\n*F\n+ 1 Main.kt\nshop/MainKt\n+ 2 Util.kt\nshop/UtilKt\n"
    "+ 3 _Collections.kt\nkotlin/collections/CollectionsKt___CollectionsKt\n"
    "*L\n1#1,15:1\n4#2,4:16\n1309#3:20\n1378#3,3:21\n*E\n"
    "*S KotlinDebug\n*F\n+ 1 Main.kt\nshop/MainKt\n*L\n7#1,4:16\n12#1:20\n12#1,3:21\n*E\n";
static const char JSP[] =
    "SMAP\r\nindex_jsp.java\r\nJSP\r\n*S JSP\r\n*F\r\n+ 0 index.jsp\r\n/shop/index.jsp\r\n1 head.jspf\r\n"
    "*L\r\n1,2:100\r\n5#1:110,3\r\n6,2:120,2\r\n9#0:130,0\r\n*E\r\n";

static const char *translated(const char *text, const char *own_path, int raw_line) {
  Arena arena = {0};
  SourceMap map = source_map_parse(text, own_path, &arena);
  SourceLine source = source_map_translate(&map, raw_line);
  const char *result = format_text("%s:%d%s", source.path ? source.path : "", source.line,
                                   source.is_inlined ? " inlined" : "");
  arena_destroy(&arena);
  return result;
}

TEST(inlined_code_belongs_to_its_function_unless_that_is_the_librarys) {
  assert_string_equal(translated(KOTLIN, "shop/Main.kt", 7), ":7");
  assert_string_equal(translated(KOTLIN, "shop/Main.kt", 18), "shop/Util.kt:6 inlined");
  assert_string_equal(translated(KOTLIN, "shop/Main.kt", 23), ":12");
}

TEST(a_servlets_lines_lead_to_its_pages) {
  static const struct {
    int raw_line;
    const char *expected;
  } CASES[] = {{99, ":99"},          {101, "shop/index.jsp:2"}, {112, "head.jspf:5"}, {113, ":113"},
               {121, "head.jspf:6"}, {122, "head.jspf:7"},      {130, ":130"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++)
    assert_string_equal(translated(JSP, "org/apache/jsp/index_jsp.java", CASES[i].raw_line),
                        CASES[i].expected);
}

TEST(other_text_changes_nothing) {
  assert_string_equal(translated("", "A.java", 3), ":3");
  assert_string_equal(translated("Not a map\n\n\n*L\n1:3\n", "A.java", 3), ":3");
}

TEST(damaged_maps_still_give_a_line) {
  static const char NOISE[] = "0123456789*#:,+ \nFLS/";
  Random random = {1};
  for (int round = 0; round < 5000; round++) {
    char text[sizeof KOTLIN];
    memcpy(text, KOTLIN, sizeof text);
    for (int i = 0; i < 8; i++)
      text[random_below(&random, sizeof text - 1)] = NOISE[random_below(&random, sizeof NOISE)];
    Arena arena = {0};
    SourceMap map = source_map_parse(text, "shop/Main.kt", &arena);
    for (int line = 1; line < 25; line++) assert_true(source_map_translate(&map, line).line > 0);
    arena_destroy(&arena);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(inlined_code_belongs_to_its_function_unless_that_is_the_librarys),
      cmocka_unit_test(a_servlets_lines_lead_to_its_pages),
      cmocka_unit_test(other_text_changes_nothing),
      cmocka_unit_test(damaged_maps_still_give_a_line),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
