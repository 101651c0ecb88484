// Sizes and dominators, against the JVM's own histogram and against Eclipse MAT.
#include "common/text.h"
#include "tests/e2e/analyzer/dumps.h"
#include "tests/support/jdks.h"

#include <stdio.h>
#include <unistd.h>

// HotSpot gives these fields that a dump does not show. So it does threads and class loaders.
static bool has_hidden_fields(const char *name) {
  static const char *const parts[] = {
      "java.lang.Module",   "java.lang.Class", "MemberName",
      "ResolvedMethodName", "CallSite",        "java.lang.InternalError",
  };
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    if (strstr(name, parts[i])) return true;
  }
  return false;
}

// The histogram was taken just before the dump, so the counts of the JDK's own objects may differ a little.
// Those of the program's classes may not, and neither may the size of any instance.
static void check_sizes(const Jdk *jdk, const char *const flags[2]) {
  static int number;
  const char *dump = scratch_path(format_text("layout-%d.hprof", number++));
  Outcome outcome =
      run(jdk->java, "-Xmx64m", "-Xint", flags[0], flags[1], "-cp", PROGRAMS("leaks"), "Layouts", dump);
  assert_status(outcome, 0);
  const char *ours = format_text(
      "\n%s\n", query(dump, "WITH RECURSIVE padded AS (SELECT address FROM classes WHERE name IN "
                            "('java.lang.Thread', 'java.lang.ClassLoader')"
                            " UNION SELECT c.address FROM classes c JOIN padded p ON super = p.address)"
                            " SELECT name, coalesce(instance_size, shallow) FROM classes WHERE objects AND "
                            "address NOT IN padded"));
  int compared = 0;
  for (const char *line = outcome.out; line; line = strchr(line + 1, '\n')) {
    char name[300], numbers[2][24];
    if (sscanf(line, " %*[0-9]: %23[0-9] %23[0-9] %299s", numbers[0], numbers[1], name) != 3) continue;
    long count = strtol(numbers[0], NULL, 10), bytes = strtol(numbers[1], NULL, 10);
    if (text_equals(name, "[LLayouts$Empty;"))
      assert_contains(ours, format_text("\nLayouts$Empty[]\t%ld\n", bytes));
    if (text_equals(name, "[F")) assert_contains(ours, format_text("\nfloat[]\t%ld\n", bytes));
    if (*name == '[' || has_hidden_fields(name) || !strstr(ours, format_text("\n%s\t", name))) continue;
    if (!strstr(ours, format_text("\n%s\t%ld\n", name, bytes / count))) {
      fail_now("JDK %u %s %s: %s takes %ld bytes", jdk->release, flags[0], flags[1], name, bytes / count);
    }
    compared++;
  }
  assert_true(compared > 200);
}

TEST(sizes_equal_the_class_histogram_in_every_layout) {
  static const char *const layouts[][2] = {{"-XX:+UseG1GC", "-XX:+UseCompressedOops"},
                                           {"-XX:+UseSerialGC", "-XX:-UseCompressedOops"},
                                           {"-XX:+UseZGC", "-Xshare:auto"},
                                           {"-XX:+UseParallelGC", "-XX:ObjectAlignmentInBytes=16"},
                                           {"-XX:+UseSerialGC", "-XX:-UseCompressedClassPointers"}};
  static const char *const compact[][2] = {{"-XX:+UseG1GC", "-XX:+UseCompactObjectHeaders"},
                                           {"-XX:+UseZGC", "-XX:+UseCompactObjectHeaders"}};
  each_jdk (jdk) {
    for (size_t i = 0; i < COUNT_OF(layouts); i++) check_sizes(jdk, layouts[i]);
    for (size_t i = 0; i < COUNT_OF(compact) && jdk->release >= 25; i++) check_sizes(jdk, compact[i]);
  }
}

TEST(a_virtual_threads_locals_belong_to_it) {
  bool tested = false;
  each_jdk (jdk) {
    if (jdk->release < 25) continue;
    const char *dump = scratch_path(format_text("virtual-%u.hprof", jdk->release));
    assert_status(run(jdk->java, "-Xint", "-cp", PROGRAMS("leaks"), "VirtualLocals", dump), 0);
    assert_string_equal(query(dump, "SELECT name FROM threads WHERE retained > 3e6 ORDER BY name"),
                        "mounted\nparked");
    assert_string_equal(text_at(cjmat_json(dump), "suspects.0.held_by"), "local in VirtualLocals.hold");
    tested = true;
  }
  if (!tested) skip();
}

#define MAT_DUMPS SOURCE_DIR "/../shared/dumps/"

static void skip_without_mat_dumps(void) {
  if (access(MAT_DUMPS, R_OK) == 0) return;
  print_message("Eclipse MAT's test dumps are not in " MAT_DUMPS "\n");
  skip();
}

TEST(every_object_has_the_size_and_dominator_that_mat_gives_it) {
  static const char *const names[] = {"sun_jdk5_64bit", "sun_jdk6_32bit", "sun_jdk6_30_x64_compressedOops",
                                      "oracle_jdk8_05_x64", "openjdk_jdk11_04_x64"};
  skip_without_mat_dumps();
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *dump = format_text(MAT_DUMPS "%s.hprof%s", names[i], strstr(names[i], "jdk11") ? ".gz" : "");
    const char *ours = cjmat("sql", dump, "-o", names[i], "-f", "tsv",
                             "SELECT printf('0x%x', address) AS address, class, shallow, retained,"
                             " iif(dominator IS NULL, 'ROOT', printf('0x%x', dominator)) AS dominator FROM "
                             "objects o ORDER BY o.address");
    assert_true(text_equals(
        ours, checked_output(run("gzip", "-dc", format_text(MAT_DUMPS "%s.objects.tsv.gz", names[i])))));
    json_t *summary = json_at(cjmat_json(names[i]), "summary");
    assert_contains(read_text(format_text(MAT_DUMPS "%s.totals.tsv", names[i])),
                    format_text("objects\t%lld\nused_heap\t%lld\nclasses\t%lld\ngc_roots\t%lld\nunreachable_"
                                "objects\t%lld\nunreachable_bytes\t%lld\n",
                                integer_at(summary, "objects"), integer_at(summary, "bytes"),
                                integer_at(summary, "classes"), integer_at(summary, "roots"),
                                integer_at(summary, "unreachable_objects"),
                                integer_at(summary, "unreachable_bytes")));
  }
}

TEST(the_old_hprof_agents_dumps_have_snapshots_and_traces) {
  skip_without_mat_dumps();
  const char *dump = MAT_DUMPS "oracle_jdk7_21_hprofagent.hprof";
  assert_int_equal(integer_at(cjmat_json(dump, "-o", "agent"), "summary.snapshot"), 2);
  assert_int_equal(integer_at(cjmat_json(dump, "-o", "agent", "--snapshot", "1"), "summary.snapshot"), 1);
  assert_string_equal(query("agent", "SELECT count(DISTINCT allocated_at(address)) > 10 FROM objects"), "1");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sizes_equal_the_class_histogram_in_every_layout),
      cmocka_unit_test(a_virtual_threads_locals_belong_to_it),
      cmocka_unit_test(every_object_has_the_size_and_dominator_that_mat_gives_it),
      cmocka_unit_test(the_old_hprof_agents_dumps_have_snapshots_and_traces),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
