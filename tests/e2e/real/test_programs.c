// Real programs from Debian's packages behave on cjvm as they do on HotSpot. With --long they do far more
// work. JAVA_HOME picks the JDK, and a further argument the tests whose names match it.
#include "common/text.h"
#include "common/vec.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#define JAR(name) "/usr/share/java/" name ".jar:"
#define SOURCES SOURCE_DIR "/tests/programs/real/"
#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})

static bool long_form;

static const char *scale(void) { return long_form ? "40" : "1"; }
static const char *in_jdk(const char *path) { return format_text("%s/%s", getenv("JAVA_HOME"), path); }

static const char *output_on(const char *launcher, int status, const char *const *arguments) {
  VEC(const char *) command = {0};
  vec_push(&command, launcher);
  do vec_push(&command, *arguments);
  while (*arguments++);
  Outcome outcome = run_argv(NULL, command.items);
  vec_destroy(&command);
  assert_status(outcome, status);
  return outcome.out;
}

// Compares the two outputs up to `end`, where a program says how long it took.
static void compare_until(const char *end, int status, const char *landmark, const char *const *arguments) {
  const char *outputs[] = {output_on(in_jdk("bin/java"), status, arguments),
                           output_on(CJVM, status, arguments)};
  for (size_t i = 0; end && i < COUNT_OF(outputs); i++) {
    assert_contains(outputs[i], end);
    outputs[i] = format_text("%.*s", (int)(strstr(outputs[i], end) - outputs[i]), outputs[i]);
  }
  assert_contains(outputs[0], landmark);
  assert_string_equal(outputs[1], outputs[0]);
}

static void compare(const char *landmark, const char *const *arguments) {
  compare_until(NULL, 0, landmark, arguments);
}

TEST(javac) {
  const char *module = long_form ? "java.xml" : "java.prefs";
  assert_status(run("unzip", "-q", in_jdk("lib/src.zip"), format_text("%s/*", module), "-d", "sources"), 0);
  const char *launchers[] = {in_jdk("bin/java"), CJVM}, *folders[] = {"expected", "actual"};
  for (size_t i = 0; i < COUNT_OF(launchers); i++)
    output_on(launchers[i], 0,
              WORDS("-m", "jdk.compiler/com.sun.tools.javac.Main", "-g", "-nowarn", "-d", folders[i],
                    "--module-source-path", "sources", "-m", module));
  assert_contains(run("find", "actual").out, "module-info.class");
  assert_status(run("diff", "-r", "expected", "actual"), 0);
}

TEST(h2) { compare("Division by zero", WORDS("-cp", JAR("h2") "classes", "Bank", scale())); }

TEST(rhino) {
  for (int level = -1; level <= 9; level += 10) // Its interpreter, and its compiler.
    compare("[fig, pear, banana] adapted",
            WORDS("-cp", JAR("js"), "org.mozilla.javascript.tools.shell.Main", "-version", "200", "-opt",
                  format_text("%d", level), SOURCES "tour.rhino", scale()));
}

TEST(clojure) {
  compare("a proxy", WORDS("-cp", JAR("clojure"), "clojure.main", SOURCES "tour.clj", scale()));
}

TEST(groovy) {
  compare("no brew", WORDS("-cp", JAR("groovy-all"), "groovy.ui.GroovyMain", SOURCES "tour.groovy", scale()));
}

TEST(junit) {
  const char *class_path = JAR("junit-platform-console") JAR("junit-platform-launcher")
      JAR("junit-platform-engine") JAR("junit-platform-commons") JAR("junit-platform-reporting")
          JAR("junit-jupiter-api") JAR("junit-jupiter-engine") JAR("junit-jupiter-params") JAR("opentest4j")
              JAR("opentest4j-reporting-events") JAR("opentest4j-reporting-schema") JAR("picocli")
                  JAR("univocity-parsers") "classes";
  compare_until("Failures (1)", 1, "Cannot invoke",
                WORDS(format_text("-Dscale=%s", scale()), "-cp", class_path,
                      "org.junit.platform.console.ConsoleLauncher", "--disable-ansi-colors", "--select-class",
                      "StackTest"));
}

TEST(ant) {
  compare_until("Total time", 0, "sound after 0 rounds",
                WORDS("-cp", JAR("ant") JAR("ant-launcher"), "org.apache.tools.ant.Main", "-quiet",
                      "-Dbasedir=.", "-Dsources=" SOURCE_DIR "/tests/programs/soak", "-f",
                      SOURCES "build.xml"));
}

TEST(tomcat) {
  const char *class_path = JAR("tomcat10-catalina") JAR("tomcat10-coyote") JAR("tomcat10-util")
      JAR("tomcat10-util-scan") JAR("tomcat10-juli") JAR("tomcat10-api") JAR("tomcat10-jni")
          JAR("tomcat10-servlet-api") JAR("tomcat10-jaspic-api") JAR("tomcat10-annotations-api") "classes";
  compare("customer 7", WORDS("-cp", class_path, "WebShop", scale()));
}

TEST(soak) {
  assert_contains(
      output_on(CJVM, 0,
                WORDS("-Xmx24m", "-XX:+VerifyHeap", "-cp", PROGRAMS("soak"), "Soak", long_form ? "60" : "3")),
      "sound after");
}

// The build does not compile these, since it must work without the packages that they use.
static int compile_programs(void **state UNUSED) {
  assert_status(run(in_jdk("bin/javac"), "-J-XX:TieredStopAtLevel=1", "-g", "-encoding", "UTF-8", "-d",
                    "classes", "-cp",
                    JAR("tomcat10-catalina") JAR("tomcat10-api") JAR("tomcat10-servlet-api")
                        JAR("junit-jupiter-api") JAR("junit-jupiter-params"),
                    SOURCES "Bank.java", SOURCES "WebShop.java", SOURCES "StackTest.java"),
                0);
  return 0;
}

int main(int count, char **arguments) {
  long_form = count > 1 && text_equals(arguments[1], "--long");
  if (count > 1 + long_form) cmocka_set_test_filter(arguments[1 + long_form]);
  setenv("JAVA_HOME", JDK_HOME, false);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(javac),   cmocka_unit_test(h2),     cmocka_unit_test(rhino),
      cmocka_unit_test(clojure), cmocka_unit_test(groovy), cmocka_unit_test(junit),
      cmocka_unit_test(ant),     cmocka_unit_test(tomcat), cmocka_unit_test(soak)};
  return cmocka_run_group_tests(tests, compile_programs, NULL);
}
