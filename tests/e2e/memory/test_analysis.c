// What cjmat makes of cjvm's dumps: allocating lines, sizes and reachability.
#include "tests/e2e/memory/memory.h"

// Dumps Leak with this option, and returns cjmat's findings without white space.
static const char *analyse_leak(const char *name, const char *option) {
  assert_status(run_cjvm("-Xmx12m", "-XX:+HeapDumpOnOutOfMemoryError",
                         format_text("-XX:HeapDumpPath=%s", name), option, "Leak"),
                1);
  Outcome outcome = run("sh", "-c", "\"$0\" \"$1\" --format json | tr -d ' \n'", CJMAT, name);
  assert_contains(outcome.out, "\"held_by\":\"Leak.hoard\"");
  assert_lacks(outcome.out, "unknown");
  return outcome.out;
}

// The percentage of the leak that is blamed on lines of this method.
static long share_of(const char *findings, const char *method) {
  const char *site = format_text("\"site\":\"Leak.%s(", method);
  double total = 0;
  for (const char *at = findings; (at = strstr(at, site)); at++) {
    const char *entry = memrchr(findings, '{', at - findings);
    require(entry && strstr(entry, "\"share\":"));
    total += strtod(strstr(entry, "\"share\":") + strlen("\"share\":"), NULL);
  }
  return (long)(total * 100 + 0.5);
}

// The list's own array has about 2%.
TEST(samples_blame_the_leaking_lines_in_proportion) {
  const char *findings = analyse_leak("sampled.hprof", "-XX:+SampleAllocations");
  assert_in_range(share_of(findings, "most"), 64, 74);
  assert_in_range(share_of(findings, "some"), 25, 35);
  assert_int_equal(share_of(findings, "busy"), 0);
}

TEST(every_object_can_be_recorded_or_none) {
  const char *findings = analyse_leak("every.hprof", "-XX:AllocationSampleBytes=1");
  assert_in_range(share_of(findings, "most"), 68, 69);
  assert_in_range(share_of(findings, "some"), 29, 30);
  assert_contains(analyse_leak("none.hprof", "-XX:-SampleAllocations"), "\"has_allocation_traces\":false");
}

TEST(all_live_objects_are_reachable_and_have_their_true_sizes) {
  const char *histogram = run_cjvm("Watched", TOOL("jmap"), "-dump:live,file=live.hprof", "PID", ";",
                                   TOOL("jmap"), "-histo:live", "PID")
                              .out;
  assert_contains(run(CJMAT, "live.hprof", "--format", "json").out, "\"unreachable_objects\": 0,");
  static const char *const classes[] = {"java.lang.Module", "jdk.internal.loader.ClassLoaders.AppClassLoader",
                                        "Watched.Specimen"};
  for (size_t i = 0; i < COUNT_OF(classes); i++) {
    const char *query = format_text(
        "SELECT count(*) || ' +' || sum(shallow) FROM objects WHERE replace(class, '$', '.') = '%s'",
        classes[i]);
    const char *row = strchr(run(CJMAT, "sql", "live.hprof", query, "--format", "tsv").out, '\n');
    require(row);
    assert_matches(histogram,
                   format_text(" %.*s  %s( |$)", (int)strcspn(row + 1, "\n"), row + 1, classes[i]));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(samples_blame_the_leaking_lines_in_proportion),
      cmocka_unit_test(every_object_can_be_recorded_or_none),
      cmocka_unit_test(all_live_objects_are_reachable_and_have_their_true_sizes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
