// Java agents do the same on cjvm as on HotSpot.
#include "tests/support/jdks.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#define CLASS_PATH "-cp", PROGRAMS("agents") ":" LIBRARIES

static int make_jars(void **state UNUSED) {
  static const char manifest[] = "Premain-Class: Instrumented\nAgent-Class: Instrumented\n"
                                 "Can-Redefine-Classes: true\nCan-Retransform-Classes: true\n"
                                 "Can-Set-Native-Method-Prefix: true\n";
  return run(JDK_HOME "/bin/jar", "cfm", "agent.jar", scratch_write("manifest", manifest, strlen(manifest)))
             .status |
         run("unzip", "-q", "/usr/share/java/org.jacoco.agent.jar", "jacocoagent.jar").status;
}

static const char instrumented[] =
    "loaded word-2\nretransformed word-1\nredefined word-3\n"
    "class java.lang.UnsupportedOperationException\nOptional.blank\nfalse 32\n";

static void assert_prints(Outcome outcome, const char *expected) {
  assert_status(outcome, 0);
  assert_string_equal(outcome.out, expected);
}

TEST(an_agent_transforms_retransforms_and_redefines) {
  const char *expected = format_text("premain a=b\n%s", instrumented);
  assert_prints(run(HOTSPOT, "-javaagent:agent.jar=a=b", CLASS_PATH, "Instrumented"), expected);
  each_jdk (jdk)
    assert_prints(run(CJVM_ON(jdk), "-javaagent:agent.jar=a=b", CLASS_PATH, "Instrumented"), expected);
}

TEST(an_agent_loads_into_a_running_vm) {
  each_jdk (jdk)
    assert_prints(run(CJVM_ON(jdk), "-Djdk.attach.allowAttachSelf", CLASS_PATH, "Instrumented", "agent.jar"),
                  instrumented);
}

TEST(byte_buddy_retransforms_loaded_classes) {
  assert_prints(run(CJVM, "-javaagent:agent.jar", CLASS_PATH, "Advised"),
                "premain null\nhello hello there\nHELLO HELLO THERE\nhello hello there\n");
}

static const char *coverage_on(const char *vm) {
  assert_prints(run(vm, "-javaagent:jacocoagent.jar=append=false,includes=Covered*", CLASS_PATH, "Covered"),
                "1\n");
  Outcome report = run(HOTSPOT, CLASS_PATH, "Covered", "jacoco.exec");
  assert_status(report, 0);
  return report.out;
}

TEST(jacoco_reports_the_same_coverage) {
  const char *expected = coverage_on(HOTSPOT);
  assert_contains(expected, "Covered$Work Counter[");
  assert_lacks(expected, "/0]");
  assert_string_equal(coverage_on(CJVM), expected);
}

TEST(a_missing_agent_is_named) {
  Outcome library = run(CJVM, "-agentlib:absent", "-version"),
          jar = run(CJVM, "-javaagent:absent.jar", "-version");
  assert_status(library, 1);
  assert_contains(library.out, "Could not find agent library absent");
  assert_status(jar, 1);
  assert_contains(jar.err, "absent.jar");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_agent_transforms_retransforms_and_redefines),
      cmocka_unit_test(an_agent_loads_into_a_running_vm),
      cmocka_unit_test(byte_buddy_retransforms_loaded_classes),
      cmocka_unit_test(jacoco_reports_the_same_coverage),
      cmocka_unit_test(a_missing_agent_is_named),
  };
  return cmocka_run_group_tests(tests, make_jars, NULL);
}
