// What may be shown to whom: reports without values, redacted dumps, hostile names, and the server.
#include "common/buffer.h"
#include "tests/e2e/analyzer/dumps.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOSTILE "</td><script>alert(1)</script>\"'&x;\\N]\x1b[2J\n"

static const char *hostile_dump(void) {
  static const char *path;
  if (!path)
    path = write_sample("hostile.hprof",
                        (Sample){.class_name = "=A" HOSTILE, .field_name = HOSTILE, .thread_name = HOSTILE});
  return path;
}

TEST(reports_hold_no_values_unless_asked_and_are_private) {
  const char *dump = leak_dump("hash");
  assert_lacks(cjmat(dump, "-f", "json"), "secret-");
  assert_lacks(cjmat(dump), "secret-");
  assert_status(run("grep", "-rl", "secret-", "hash.cjmat"), 1);
  assert_string_equal(checked_output(run("find", "hash.cjmat", "-perm", "/077")), "");
  assert_contains(cjmat(dump, "--values"), "secret-");
  assert_contains(read_text(scratch_path("hash.cjmat/report.html")), "secret-");
}

TEST(a_redacted_dump_has_the_same_graph_and_none_of_the_values) {
  const char *dumps[] = {leak_dump("hash"), write_sample("literal.gz", (Sample){.gzip_blocks = true})};
  const char *sql = "SELECT count(*), sum(address * retained % 1000003), sum(dominator), (SELECT count(*) "
                    "FROM refs) FROM objects";
  for (size_t i = 0; i < COUNT_OF(dumps); i++) {
    const char *copy = format_text("copy%zu.hprof", i);
    cjmat("redact", dumps[i], copy);
    assert_status(run("grep", "-c", "secret-", copy), 1);
    assert_string_equal(query(copy, sql), query(dumps[i], sql));
    assert_string_equal(text_at(cjmat_json(copy), "suspects.0.description"),
                        text_at(cjmat_json(dumps[i]), "suspects.0.description"));
  }
  assert_string_equal(
      query("copy0.hprof", "SELECT max(unbox(address)) FROM objects WHERE class = 'java.lang.Integer'"), "0");
  assert_fails_with(run(CJMAT, "redact", dumps[0], dumps[0]), "exists already");
}

TEST(a_redacted_dump_that_was_cut_off_keeps_no_part_of_a_value) {
  size_t size_bytes;
  const uint8_t *data = read_bytes(write_sample("long.hprof", (Sample){0}), &size_bytes);
  cjmat("redact", scratch_write("short.hprof", data, size_bytes / 2), "short-copy.hprof");
  assert_status(run("grep", "-c", "secret-", "short-copy.hprof"), 1);
  assert_string_equal(query("short-copy.hprof", "SELECT count(*) FROM objects"),
                      query("short.hprof", "SELECT count(*) FROM objects"));
}

TEST(hostile_names_stay_text) {
  const char *report = cjmat(hostile_dump());
  assert_contains(report, "\\u001b[2J\\n");
  assert_lacks(report, "\x1b");
  assert_lacks(cjmat("sql", hostile_dump(), "SELECT string(field(address, 'name')) FROM threads"), "\x1b");
  assert_contains(text_at(cjmat_json(hostile_dump()), "suspects.0.held_by"), "<script>");
  assert_contains(cjmat("sql", hostile_dump(), "SELECT held_by FROM suspects", "-f", "csv"), "\n\"'=A<");
  assert_lacks(read_text(scratch_path("hostile.cjmat/report.html")), "<script>alert");
  const char *svg = read_text(scratch_path("hostile.cjmat/suspect-1.svg"));
  assert_contains(svg, "&lt;script&gt;");
  assert_contains(svg, "&amp;x;\\N");
}

TEST(the_report_draws_and_sorts_in_a_browser) {
  if (run("sh", "-c", "command -v chromium").status != 0) skip();
  cjmat(hostile_dump());
  const char *driver = "<script>document.querySelectorAll('.box')[2].click();"
                       "document.querySelector('#classes th').click();"
                       "document.title = document.querySelectorAll('.trail button').length + ' '"
                       " + document.querySelector('#classes td').textContent</script>";
  const char *html = format_text("%s%s", read_text(scratch_path("hostile.cjmat/report.html")), driver);
  const char *document =
      checked_output(run("chromium", "--headless", "--no-sandbox", "--disable-gpu",
                         "--disable-background-networking", "--user-data-dir=browser", "--dump-dom",
                         format_text("file://%s", scratch_write("driven.html", html, strlen(html)))));
  assert_contains(document, "<title>3 byte[]</title>");
  assert_contains(document, "class=\"box\"");
}

static const char *http_get(long port, const char *host, const char *path) {
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  struct sockaddr_in address = {AF_INET, htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  require(connect(fd, (struct sockaddr *)&address, sizeof address) == 0);
  dprintf(fd, "GET %s HTTP/1.0\r\nHost: %s\r\n\r\n", path, host);
  Buffer response = {0};
  char block[4096];
  for (ssize_t count; (count = read(fd, block, sizeof block)) > 0;)
    buffer_append(&response, block, (size_t)count);
  close(fd);
  const char *text = format_text("%s", buffer_text(&response));
  buffer_destroy(&response);
  return text;
}

static pid_t server;

static int stop_server(void **state UNUSED) { return server ? kill(server, SIGTERM) : 0; }

TEST(the_server_needs_its_token_and_a_local_host) {
  const char *script = "mkfifo url; \"$0\" serve \"$1\" > url 2> /dev/null & echo $!; head -1 url";
  char *rest;
  server = (pid_t)strtol(checked_output(run("sh", "-c", script, CJMAT, hostile_dump())), &rest, 10);
  assert_contains(rest, "\nhttp://127.0.0.1:");
  long port = strtol(strrchr(rest, ':') + 1, &rest, 10);
  const char *prefix = format_text("%.*s", (int)strcspn(rest, "\n"), rest);
  assert_contains(http_get(port, "localhost", "/"), " 403 ");
  assert_contains(http_get(port, "localhost", "/00000000000000000000000000000000/"), " 403 ");
  assert_contains(http_get(port, "localhost.example", prefix), " 403 ");
  static const char *const pages[][2] = {{"", "holds"},
                                         {"histogram?by=package", "java.lang"},
                                         {"dominators", "inspect?target="},
                                         {"threads", "Cache.java"},
                                         {"waste", "duplicate arrays"},
                                         {"inspect?target=suspect-1", "<svg"},
                                         {"instances?target=Item", "Why they are alive"},
                                         {"sql?target=SELECT+6*7", ">42"},
                                         {"sql?target=VACUUM+INTO+'copy.db'", "authoriz"},
                                         {"inspect?target=%3Cscript%3Ealert", " 400 "},
                                         {"redact?target=x", " 404 "}};
  for (size_t i = 0; i < COUNT_OF(pages); i++) {
    const char *page =
        http_get(port, format_text("127.0.0.1:%ld", port), format_text("%s%s", prefix, pages[i][0]));
    assert_contains(page, pages[i][1]);
    assert_lacks(page, "<script>alert");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reports_hold_no_values_unless_asked_and_are_private),
      cmocka_unit_test(a_redacted_dump_has_the_same_graph_and_none_of_the_values),
      cmocka_unit_test(a_redacted_dump_that_was_cut_off_keeps_no_part_of_a_value),
      cmocka_unit_test(hostile_names_stay_text),
      cmocka_unit_test(the_report_draws_and_sorts_in_a_browser),
      cmocka_unit_test(the_server_needs_its_token_and_a_local_host),
  };
  return cmocka_run_group_tests(tests, NULL, stop_server);
}
