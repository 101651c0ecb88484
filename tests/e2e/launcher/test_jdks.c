// One libjvm.so serves every supported JDK that is installed.
#include "tests/e2e/launcher/like_java.h"
#include "tests/support/jdks.h"
#include "tests/support/test.h"

#define LIBJVM BUILD_DIR "/lib/cjvm/libjvm.so"

TEST(every_import_of_each_jdk_is_exported) {
  const char *exports = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", LIBJVM).out;
  each_jdk (jdk) {
    Outcome imports =
        run("sh", "-c", "nm --dynamic --undefined-only \"$0\"/lib/*.so | grep -oE '\\w+@SUNWprivate_1.1'",
            jdk->home);
    assert_contains(imports.out, "JVM_ArrayCopy@");
    for (char *rest = (char *)imports.out; *rest; strsep(&rest, "\n")) {
      const char *name = strsep(&rest, "@");
      if (!strstr(exports, format_text("%s@@SUNWprivate_1.1\n", name)))
        fail_now("%s needs %s", jdk->home, name);
    }
  }
}

TEST(java_home_chooses_the_jdk_except_under_its_own_launcher) {
  each_jdk (jdk) {
#define IDENTITY SHOW, "property:java.vm.name", "property:java.home", "property:java.vm.specification.version"
    const char *expected = format_text("cjvm\n%s\n%u\n", jdk->home, jdk->release);
    assert_string_equal(run(CJVM_ON(jdk), IDENTITY).out, expected);
    assert_string_equal(
        run("env", "JAVA_HOME=", format_text("PATH=/absent:%s/bin", jdk->home), CJVM, IDENTITY).out,
        expected);
    if (!SANITIZED)
      assert_string_equal(run("env", "JAVA_HOME=/absent", jdk->java, ALTJVM, IDENTITY).out, expected);
  }
}

TEST(reflection_works_before_any_method_handle_is_used) {
  each_jdk (jdk) assert_string_equal(run(CJVM_ON(jdk), SHOW, "field:SIZE").out, "32\n");
}

TEST(native_libraries_are_sought_where_each_jdk_seeks_them) {
  each_jdk (jdk)
    assert_string_equal(run(CJVM_ON(jdk), SHOW, "property:java.library.path").out,
                        run(jdk->java, SHOW, "property:java.library.path").out);
}

TEST(a_var_handle_refuses_reflection) {
  each_jdk (jdk)
    assert_contains(
        run(CJVM_ON(jdk), SHOW, "var-handle").err,
        "UnsupportedOperationException: VarHandle access mode methods cannot be invoked reflectively");
}

TEST(class_loading_is_verbose_when_all_of_its_logs_are_on) {
  assert_contains(run(CJVM, "-verbose:class", SHOW, "verbose").out, "\nverbose true\n");
  assert_contains(run(CJVM, "-Xlog:class+load*", SHOW, "verbose").out, "\nverbose true\n");
  assert_contains(run(CJVM, "-Xlog:class+load", SHOW, "verbose").out, "\nverbose false\n");
}

TEST(a_compressed_image_runs) {
  assert_status(run(CJVM, "-m", "jdk.jlink/jdk.tools.jlink.internal.Main", "--add-modules=java.base",
                    "--compress=2", "--output=image"),
                0);
  assert_string_equal(run("env", "JAVA_HOME=image", CJVM, SHOW, "field:SIZE", "module:java.sql").out,
                      "32\nfalse\n");
}

static void check_refused(const char *variable, const char *message) {
  Outcome outcome = run("env", "JAVA_HOME=", variable, CJVM, SHOW);
  assert_status(outcome, 1);
  assert_contains(outcome.err, message);
}

TEST(a_missing_or_unsupported_jdk_is_explained) {
  check_refused("PATH=/absent", "no JDK found");
  check_refused("JAVA_HOME=/absent", "JAVA_HOME is /absent");
  check_refused("JAVA_HOME=/", "is not a JDK that cjvm can use");
  static const char release[] = "JAVA_VERSION=\"11.0.2\"\n";
  scratch_write("release", release, strlen(release));
  assert_contains(run(CJVM, "-Djava.home=.", SHOW).err, "is JDK 11.0.2, and cjvm runs on JDK 17, 21 and 25");
}

TEST(the_platform_beans_answer_a_jmx_client) {
#define BEANS "-XX:+UseSerialGC", "-Xmx96m", "-cp", PROGRAMS("launcher"), "Beans"
  Outcome expected = run(HOTSPOT, "-XX:TieredStopAtLevel=1", BEANS);
  assert_contains(expected.out, "not overwritten\n");
  each_jdk (jdk) {
    Outcome outcome = run(CJVM_ON(jdk), BEANS);
    assert_status(outcome, 0);
    assert_string_equal(outcome.out, expected.out);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_import_of_each_jdk_is_exported),
      cmocka_unit_test(java_home_chooses_the_jdk_except_under_its_own_launcher),
      cmocka_unit_test(reflection_works_before_any_method_handle_is_used),
      cmocka_unit_test(native_libraries_are_sought_where_each_jdk_seeks_them),
      cmocka_unit_test(a_var_handle_refuses_reflection),
      cmocka_unit_test(class_loading_is_verbose_when_all_of_its_logs_are_on),
      cmocka_unit_test(a_compressed_image_runs),
      cmocka_unit_test(a_missing_or_unsupported_jdk_is_explained),
      cmocka_unit_test(the_platform_beans_answer_a_jmx_client),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
