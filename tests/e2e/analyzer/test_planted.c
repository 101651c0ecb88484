// Leaks planted in H2 and Tomcat: the first line of the report must name the cause.
#include "tests/e2e/analyzer/dumps.h"

#define TOMCAT(name) ":/usr/share/java/tomcat10-" name ".jar"
#define SOURCE(name) SOURCE_DIR "/tests/programs/planted/" name ".java"

static const char class_path[] = "planted:" PROGRAMS("leaks") ":/usr/share/java/h2.jar" TOMCAT("catalina")
    TOMCAT("coyote") TOMCAT("util") TOMCAT("util-scan") TOMCAT("juli") TOMCAT("api") TOMCAT("jni")
        TOMCAT("servlet-api") TOMCAT("jaspic-api") TOMCAT("annotations-api");

// Not in the build, which must work without these libraries.
static int compile_programs(void **state UNUSED) {
  return run(JDK_HOME "/bin/javac", "-J-XX:TieredStopAtLevel=1", "-cp", class_path, "-d", "planted",
             SOURCE("InH2"), SOURCE("InTomcat"), SOURCE("Shop"))
      .status;
}

static void check_first_line(const char *program, const char *leak, const char *cause) {
  const char *dump = format_text("%s.hprof", leak);
  run(HOTSPOT, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx40m", "-XX:MaxDirectMemorySize=200m",
      "-XX:+HeapDumpOnOutOfMemoryError", "-XX:+ExitOnOutOfMemoryError",
      format_text("-XX:HeapDumpPath=%s", dump), "-cp", class_path, program, leak, dump);
  const char *report = cjmat(dump);
  assert_contains(format_text("%.*s", (int)strcspn(report, "\n"), report), cause);
}

TEST(a_cache_in_h2) {
  check_first_line("InH2", "cache", "The field org.h2.engine.SessionLocal.queryCache holds");
}
TEST(direct_buffers_in_h2) { check_first_line("InH2", "direct", "niomem.FileNioMemData.buffers holds"); }
TEST(a_thread_local_in_tomcats_pool) {
  check_first_line("InTomcat", "thread-local", "The ThreadLocal Shop.AUDIT holds");
}
TEST(listeners_in_tomcat) {
  check_first_line("InTomcat", "listeners", "StandardContext.applicationEventListenersList holds");
}

TEST(a_redeployed_application_in_tomcat) {
  check_first_line("InTomcat", "redeploy", "ApplicationShutdownHooks.hooks keeps 8 old class loaders alive");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_cache_in_h2),
      cmocka_unit_test(direct_buffers_in_h2),
      cmocka_unit_test(a_thread_local_in_tomcats_pool),
      cmocka_unit_test(listeners_in_tomcat),
      cmocka_unit_test(a_redeployed_application_in_tomcat),
  };
  return cmocka_run_group_tests(tests, compile_programs, NULL);
}
