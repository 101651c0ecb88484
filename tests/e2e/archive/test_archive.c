#include "common/buffer.h"
#include "tests/support/jdks.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#define BOOT_LAYER "-cp", PROGRAMS("vm"), "BootLayer", "constants"
#define ARCHIVED(name) name " source: shared objects file"
#define BUILDS_THE_LAYER "java.lang.module.ModuleFinder source"

static const char *succeed(Outcome outcome) {
  assert_status(outcome, 0);
  return outcome.out;
}

static const char *archive_option(const char *name) {
  return format_text("-XX:SharedArchiveFile=%s", scratch_path(name));
}

static Buffer dump(const char *name, const char *list) {
  const char *list_option = format_text("-XX:SharedClassListFile=%s", list);
  succeed(run(CJVM, "-Xshare:dump", archive_option(name), list_option));
  Buffer contents = {0};
  require(buffer_read_file(&contents, scratch_path(name), &(Error){0}));
  return contents;
}

TEST(the_build_makes_an_archive_that_is_used) {
  const char *log = succeed(run(CJVM, "-verbose:class", "-version"));
  assert_contains(log, ARCHIVED("java.lang.System"));
  assert_lacks(log, BUILDS_THE_LAYER);
  assert_lacks(succeed(run(CJVM, "-Xshare:off", "-verbose:class", "-version")), "shared objects file");
}

TEST(module_options_keep_the_classes_but_not_the_layer) {
  const char *log = succeed(run(CJVM, "--limit-modules=java.base", "-verbose:class", "--list-modules"));
  assert_contains(log, ARCHIVED("java.lang.System"));
  assert_contains(log, BUILDS_THE_LAYER);
  assert_lacks(log, "java.sql@");
}

TEST(every_jdk_behaves_alike_with_and_without) {
  each_jdk (jdk) {
    succeed(run(CJVM_ON(jdk), "-Xshare:dump", archive_option("own")));
    assert_contains(succeed(run(CJVM_ON(jdk), archive_option("own"), "-verbose:class", "-version")),
                    ARCHIVED("java.lang.System"));
    assert_string_equal(
        succeed(run(CJVM_ON(jdk), archive_option("own"), "-esa", "-XX:+VerifyHeap", "-Xmn512k", BOOT_LAYER)),
        succeed(run(CJVM_ON(jdk), "-Xshare:off", BOOT_LAYER)));
  }
}

// Addresses of libjvm.so, malloc and stacks differ from run to run, so one left in the archive shows here.
TEST(an_archive_holds_nothing_of_the_run_that_made_it) {
  Buffer first = dump("first", BUILD_DIR "/lib/cjvm/classlist"),
         second = dump("second", BUILD_DIR "/lib/cjvm/classlist");
  assert_int_equal(first.length, second.length);
  // The boot layer, near the start, has identity hashes.
  enum { LAYER_BYTES = 512 * KIB };
  for (size_t at = LAYER_BYTES; at < first.length; at++)
    if (first.data[at] != second.data[at]) fail_now("they differ at offset %zu", at);
  buffer_destroy(&first);
  buffer_destroy(&second);
}

TEST(a_list_may_name_anything_and_an_unsuitable_file_is_passed_over) {
  const char list[] = "\xef\xbb\xbfjava/util/BitSet id: 7\r\n\r\n@lambda-proxy x\r\nno/Such\r\n#method "
                      "java/util/BitSet absent\r\n";
  Buffer archive = dump("small", scratch_write("list", list, sizeof list - 1));
  const char *program =
      "class A { public static void main(String[] a) { System.out.println(new java.util.BitSet()); } }";
  succeed(run(JDK_HOME "/bin/javac", "-J-XX:TieredStopAtLevel=1",
              scratch_write("A.java", program, strlen(program))));
  assert_contains(succeed(run(CJVM, archive_option("small"), "-verbose:class", "A")),
                  ARCHIVED("java.util.BitSet"));

  scratch_write("cut", archive.data, archive.length / 2);
  archive.data[0] ^= 1;
  scratch_write("stale", archive.data, archive.length);
  const char *names[] = {"cut", "stale", "list", "missing"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    assert_contains(succeed(run(CJVM, archive_option(names[i]), "-verbose:class", "A")),
                    "java.util.BitSet source: jrt:/java.base");
  buffer_destroy(&archive);
}

TEST(a_failed_dump_says_why) {
  Outcome outcome = run(CJVM, "-Xshare:dump", archive_option("no/such/folder"));
  assert_status(outcome, 1);
  assert_contains(outcome.out, "no/such/folder: No such file or directory");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_build_makes_an_archive_that_is_used),
      cmocka_unit_test(module_options_keep_the_classes_but_not_the_layer),
      cmocka_unit_test(every_jdk_behaves_alike_with_and_without),
      cmocka_unit_test(an_archive_holds_nothing_of_the_run_that_made_it),
      cmocka_unit_test(a_list_may_name_anything_and_an_unsuitable_file_is_passed_over),
      cmocka_unit_test(a_failed_dump_says_why),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
