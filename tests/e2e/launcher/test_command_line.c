// The launcher takes what `java` takes, and ends as it does.
#include "tests/e2e/launcher/like_java.h"
#include "tests/support/test.h"

#define JAR JDK_HOME "/bin/jar", "-J-XX:TieredStopAtLevel=1"

static void write_text(const char *name, const char *text) { scratch_write(name, text, strlen(text)); }

TEST(class_paths_jars_and_modules) {
  assert_status(run("mkdir", "lib"), 0);
  assert_status(run(JAR, "-cfe", "lib/shop.jar", "shop.Till", "-C", PROGRAMS("launcher"), "shop"), 0);
  assert_string_equal(like_java("-jar", "lib/shop.jar").out, "till in null\n");
  assert_string_equal(like_java("-cp", "lib/*", "shop.Till").out, "till in null\n");
  assert_string_equal(like_java_with("CLASSPATH=lib/shop.jar", "shop.Till").out, "till in null\n");
  assert_string_equal(like_java("-p", "lib", "-m", "shop").out, "till in shop\n");
  assert_string_equal(like_java("-Xbootclasspath/a:lib/shop.jar", SHOW, "loader:shop.Till").out, "true\n");
  assert_string_equal(like_java("--add-opens", "java.base/java.lang=ALL-UNNAMED", SHOW, "open").out,
                      "true\n");
  assert_string_equal(like_java("--limit-modules=java.base", "--add-modules=java.xml", SHOW,
                                "module:java.xml", "module:java.sql")
                          .out,
                      "true\nfalse\n");
  assert_status(like_java("--add-modules=unheard", SHOW), 1);
}

TEST(a_source_file_is_compiled_and_run) {
  write_text("Hello.java",
             "class Hello { public static void main(String[] a) { System.out.println(a[0] + 1); } }");
  assert_string_equal(run(CJVM, "Hello.java", "x").out, "x1\n");
}

TEST(properties_and_arguments) {
  Outcome outcome =
      like_java("-server", "-Da=b=c", "-Dempty", "-Dtwice=1", "-Dtwice=2", "-Xss2m", SHOW, "property:a",
                "property:empty", "property:twice", "property:java.home", "options", "-server", "@x", "");
  assert_contains(outcome.out, "b=c\n\n2\n");
  assert_string_equal(run(CJVM, "-server", SHOW, "property:java.vm.name").out, "cjvm\n");
  assert_status(like_java("-XX:MaxDirectMemorySize=1k", SHOW, "direct:1000", "direct:2000"), 1);
}

TEST(options_from_files_and_the_environment) {
  write_text("arguments", "# a comment\r\n-Da=\"two words\"\r\n-cp " PROGRAMS("launcher") "\r\nShow");
  assert_string_equal(like_java("@arguments", "property:a").out, "two words\n");
  assert_string_equal(
      like_java_with("JAVA_TOOL_OPTIONS=-Da='x y' -Db=1", "-Db=2", SHOW, "property:a", "property:b").out,
      "x y\n2\n");
  assert_string_equal(like_java_with("_JAVA_OPTIONS=-Db=1", "-Db=2", SHOW, "property:b").out, "1\n");
  assert_string_equal(like_java_with("JDK_JAVA_OPTIONS=-Da=1 @missing", SHOW).out, "");
  assert_string_equal(like_java_with("JDK_JAVA_OPTIONS=-Da=1", SHOW, "property:a").out, "1\n");
  write_text("marked", "\xef\xbb\xbf-Da=1\r\n");
  assert_string_equal(run(CJVM, "@marked", SHOW, "property:a", "@marked").out, "1\n[@marked]\n");
  write_text("vm.options", "\xef\xbb\xbf-Da=\"x y\"\r\n# a comment\r\n-Db=2\r\n");
  assert_string_equal(run(CJVM, "-XX:VMOptionsFile=vm.options", SHOW, "property:a", "property:b").out,
                      "x y\n2\n");
}

TEST(assertions) {
#define ASK "asserts:Show", "asserts:shop.Till", "asserts:shop.inner.Drawer", "asserts:java.util.BitSet"
  assert_string_equal(like_java("-ea:shop...", "-da:shop.inner...", SHOW, ASK).out,
                      "Show false\nshop.Till true\nshop.inner.Drawer false\njava.util.BitSet false\n");
  like_java("-da:shop.Till", "-ea", "-ea:shop...", "-esa", SHOW, ASK, "default-asserts", ASK);
  like_java("-ea:...", "-ea:sho...", SHOW, ASK, "default-asserts", ASK);
}

TEST(mistakes_get_javas_messages) {
  assert_contains(like_java("Missing").err, "Could not find or load main class Missing");
  assert_status(like_java("-jar", "missing.jar"), 1);
  assert_status(like_java("-cp", PROGRAMS("launcher"), "shop.inner.Drawer"), 1);
  assert_contains(like_java("--unheard", SHOW).err, "Unrecognized option: --unheard");
  assert_contains(like_java("-Xmx1q", SHOW).err, "Invalid maximum heap size: -Xmx1q");
  assert_contains(like_java("-XX:UseSerialGC", SHOW).err, "Missing +/- setting");
  assert_contains(run(CJVM, "--help").out, "Usage: cjvm");
  assert_contains(run(CJVM, "-h").err, "Examples:");
}

TEST(exits_and_shutdown_hooks) {
  assert_string_equal(like_java(SHOW, "hook").out, "hook\n");
  assert_status(like_java(SHOW, "hook", "exit:3"), 3);
  assert_string_equal(like_java(SHOW, "hook", "halt:4").out, "");
  assert_status(like_java(SHOW, "hook", "throw"), 1);
}

TEST(signals) {
  assert_status(like_java(SHOW, "hook", "signal:TERM", "sleep:60000"), 143);
  assert_status(like_java(SHOW, "hook", "signal:INT", "sleep:60000"), 130);
  assert_string_equal(like_java("-Xrs", SHOW, "hook", "signal:TERM", "sleep:60000").out, "");
  assert_string_equal(like_java(SHOW, "signal:PIPE", "catch:HUP", "catch:USR1").out, "SIGHUP\nSIGUSR1\n");
  assert_contains(like_java(SHOW, "catch:SEGV").err, "Signal already used by VM or OS");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(class_paths_jars_and_modules),
      cmocka_unit_test(a_source_file_is_compiled_and_run),
      cmocka_unit_test(properties_and_arguments),
      cmocka_unit_test(options_from_files_and_the_environment),
      cmocka_unit_test(assertions),
      cmocka_unit_test(mistakes_get_javas_messages),
      cmocka_unit_test(exits_and_shutdown_hooks),
      cmocka_unit_test(signals),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
