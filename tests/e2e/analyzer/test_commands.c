// The commands and SQL, on a heap whose contents are known.
#include "analyzer/analyzer.h"
#include "tests/e2e/analyzer/dumps.h"
#include "tests/support/jdks.h"

#define DUMP program_dump("Specimens")
// The address in one of the program's static fields.
#define STATIC(name) "field((SELECT address FROM classes WHERE name = 'Specimens'), '" name "')"

TEST(every_kind_of_collection_gives_its_size_and_elements) {
  assert_string_equal(query(DUMP, "SELECT count(*) FROM elements(" STATIC("collections") ")"), "22");
  assert_string_equal(
      query(DUMP,
            "SELECT DISTINCT size(c.element), (SELECT group_concat(text) FROM (SELECT string(element) AS text"
            " FROM elements(c.element) ORDER BY 1)) FROM elements(" STATIC("collections") ") c"),
      "3\ta,b,c");
  assert_string_equal(
      query(DUMP, "SELECT DISTINCT size(m.element), (SELECT group_concat(text) FROM (SELECT string(key) || "
                  "unbox(value)"
                  " AS text FROM entries(m.element) ORDER BY 1)) FROM elements(" STATIC("maps") ") m"),
      "3\ta1,b2,c3");
  assert_string_equal(query(DUMP, "SELECT count(DISTINCT key) FROM entries(" STATIC("colliding") ")"), "64");
  assert_string_equal(query(DUMP, "SELECT group_concat(unbox(element)) FROM elements(" STATIC("ring") ")"),
                      "5,6,7,8,9,10");
}

TEST(fields_and_strings_keep_their_values) {
  assert_string_equal(
      query(DUMP, "SELECT name, value FROM fields(" STATIC("order") ") WHERE type != 'object' ORDER BY name"),
      "grade\t65\nid\t-7\npaid\t1\nprice\t2.5\nstamp\t1099511627776");
  assert_string_equal(query(DUMP, "SELECT string(" STATIC("order.note") "), size(" STATIC("order.note") ")"),
                      "gr\xc3\xbc\xc3\x9f \xf0\x9f\x8d\xb5\t7");
  const char *inspection = cjmat("inspect", DUMP, "Specimens.order");
  assert_contains(inspection, "'A'");
  assert_contains(inspection, "\"gr\xc3\xbc\xc3\x9f \xf0\x9f\x8d\xb5\"");
  assert_string_equal(text_at(cjmat_json("inspect", DUMP, "Specimens.order"), "referrers.0.via"), "order");
  assert_contains(cjmat("inspect", DUMP, "Specimens.ring"), "[5]  10");
  assert_contains(cjmat("properties", DUMP, "-f", "tsv"), "specimen\tpresent\n");
}

// A unary plus hides a column from the planner, which then has to scan.
TEST(each_index_finds_what_a_scan_finds) {
  static const char *const conditions[][2] = {
      {"objects", "class = 'Specimens$Order'"},
      {"objects", "class LIKE 'specimens%'"},
      {"objects", "class GLOB '*Order*'"},
      {"objects", "dominator IS NULL"},
      {"objects", "retained >= 1024"},
      {"objects", "retained > 1.5e3"},
      {"refs", "target = (SELECT address FROM classes WHERE name = 'Specimens$Order')"},
      {"refs", "target IN (SELECT address FROM classes)"},
      {"objects", "dominator = " STATIC("orders")},
      {"objects", "address = " STATIC("order")},
      {"refs", "source = " STATIC("orders")},
      {"refs", "target = " STATIC("order")},
      {"refs", "target = 0"}};
  for (size_t i = 0; i < COUNT_OF(conditions); i++) {
    const char *indexed = query(
        DUMP, format_text("SELECT * FROM %s WHERE %s ORDER BY 1, 2, 3", conditions[i][0], conditions[i][1]));
    assert_true(*indexed);
    assert_string_equal(indexed, query(DUMP, format_text("SELECT * FROM %s WHERE +%s ORDER BY 1, 2, 3",
                                                         conditions[i][0], conditions[i][1])));
  }
  assert_string_equal(query(DUMP, "SELECT count(*) FROM refs"),
                      query(DUMP, "SELECT count(*) FROM objects CROSS JOIN refs ON target = address"));
  assert_string_equal(query(DUMP, "SELECT sum(shallow) FROM objects"),
                      query(DUMP, "SELECT sum(retained) FROM objects WHERE dominator IS NULL"));
}

TEST(rows_in_the_order_of_retained_size_are_those_that_sorting_gives) {
  static const char *const conditions[] = {"1", "class LIKE 'java.util.%'", "retained >= 48",
                                           "class IN ('byte[]', 'int[]')"};
  for (size_t i = 0; i < COUNT_OF(conditions); i++) {
    assert_string_equal(
        query(DUMP,
              format_text("SELECT retained FROM objects WHERE %s ORDER BY retained DESC", conditions[i])),
        query(DUMP,
              format_text("SELECT retained FROM objects WHERE %s ORDER BY +retained DESC", conditions[i])));
  }
  assert_string_equal(query(DUMP, "SELECT count(DISTINCT address) FROM (SELECT address FROM objects ORDER BY "
                                  "retained DESC LIMIT 5000)"),
                      "5000");
}

TEST(histograms_agree_with_each_other) {
  assert_contains(cjmat("histogram", DUMP, "Order", "-f", "csv"),
                  "class,objects,shallow,retained\nSpecimens$Order,2001,80040,");
  assert_string_equal(query(DUMP, "SELECT sum(shallow) FROM classes UNION SELECT sum(shallow) FROM packages "
                                  "UNION SELECT sum(shallow) FROM loaders"),
                      query(DUMP, "SELECT value FROM summary WHERE name = 'bytes'"));
  assert_contains(cjmat("histogram", DUMP, "--by", "package"), "java.util");
  assert_contains(cjmat("histogram", DUMP, "--by", "loader"), "<boot loader>");
  assert_string_equal(text_at(cjmat_json("dominators", DUMP, "Specimens.orders"), "1.object"),
                      "Specimens$Order");
  assert_contains(cjmat("dominators", DUMP, "Specimens.orders", "-n", "5"), "... 1,995 of Specimens$Order");
  assert_int_equal(integer_at(cjmat_json("retained", DUMP, "Specimens.order"), "0.objects"), 1);
  assert_string_equal(text_at(cjmat_json("instances", DUMP, "Order"), "5.held_by"), "Specimens.orders");
}

// A limit beyond what is saved makes it look at each instance.
TEST(the_saved_largest_instances_are_those_that_a_scan_finds) {
  const char *scanned = cjmat("instances", DUMP, "java.lang.*", "-f", "tsv", "-n", "1000");
  assert_ptr_equal(strstr(scanned, cjmat("instances", DUMP, "java.lang.*", "-f", "tsv", "-n", "250")),
                   scanned);
}

TEST(paths_lead_from_a_root_through_the_owner) {
  const char *path = cjmat("path", DUMP, "Specimens.order", "-f", "tsv");
  assert_contains(path, "\nGC root: ");
  assert_contains(path, "\norder\tSpecimens$Order\t");
  assert_contains(cjmat("path", DUMP, "Order", "--exact", "-f", "tsv"), "\t[*]\tSpecimens$Order\t2000\t");
  assert_string_equal(
      query(DUMP, "SELECT via FROM root_path(" STATIC("order.note") ") ORDER BY depth DESC LIMIT 2"),
      "note\norder");
  assert_contains(cjmat("path", DUMP, query(DUMP, "SELECT " STATIC("soft.referent"))),
                  "only softly reachable");
}

TEST(waste_is_charged_to_the_field_that_holds_it) {
  const char *waste = cjmat("waste", DUMP, "-f", "tsv");
  assert_contains(waste, "Specimens$Order.note\tduplicate strings\t1999\t");
  assert_contains(waste, "Specimens$Order.tags\tempty collections\t2001\t96048\t");
  assert_contains(waste, "Specimens.sparse\tsparse collections\t1\t39996\t");
  assert_contains(waste, "Specimens.boxes\tboxed primitives\t500\t12000\t");
  assert_contains(waste, "Specimens.copies\tduplicate arrays\t9\t");
  assert_contains(waste, "\"same note\"");
}

TEST(threads_show_their_locals_and_finalizers_their_backlog) {
  assert_contains(cjmat("threads", DUMP, "main", "-f", "tsv"), ")\tdouble[]\tlength 12,345\t98776\t");
  assert_string_equal(query(DUMP, "SELECT f.class, method FROM frames f JOIN threads ON thread = address "
                                  "WHERE name = 'main' ORDER BY depth DESC LIMIT 1"),
                      "Specimens\tmain");
  assert_contains(cjmat("finalizers", DUMP, "-f", "tsv"), "Specimens$Stuck\t50\t49\t");
  assert_contains(cjmat("unreachable", write_sample("garbage.hprof", (Sample){0}), "-f", "tsv"),
                  "Item\t1\t24\n");
}

TEST(every_command_prints_every_format) {
  static const char *const commands[][2] = {{"histogram", "*"},
                                            {"dominators", "Specimens"},
                                            {"inspect", "Specimens.colliding"},
                                            {"inspect", "Specimens.orders"},
                                            {"path", "String"},
                                            {"path", "Specimens.order"},
                                            {"instances", "Order"},
                                            {"retained", "Order"},
                                            {"threads", "*"},
                                            {"unreachable", "*"},
                                            {"loaders", "--exact"},
                                            {"waste", "--exact"},
                                            {"offheap", "--exact"},
                                            {"finalizers", "--exact"},
                                            {"properties", "--exact"}};
  for (size_t i = 0; i < COUNT_OF(commands); i++) {
    const char *name = commands[i][0], *argument = commands[i][1];
    json_t *json = cjmat_json(name, DUMP, argument, "--limit", "3");
    assert_true(json_is_array(json) || json_object_size(json) > 1);
    assert_contains(cjmat(name, DUMP, argument, "--format", "csv"), ",");
    assert_contains(cjmat(name, DUMP, argument), "  ");
  }
}

TEST(diagrams_come_in_four_formats_and_stay_small) {
  static const char *const formats[][2] = {
      {"a.svg", "<svg"}, {"a.png", "PNG"}, {"a.pdf", "%PDF"}, {"a.dot", "digraph"}};
  for (size_t i = 0; i < COUNT_OF(formats); i++) {
    cjmat("diagram", DUMP, "Specimens.orders", formats[i][0]);
    assert_contains(read_text(scratch_path(formats[i][0])), formats[i][1]);
  }
  cjmat("diagram", DUMP, "String", "class.dot");
  cjmat("diagram", DUMP, "--depth", "50", "tree.dot");
  assert_in_range(strlen(read_text(scratch_path("class.dot"))), 500, 30000);
  assert_in_range(strlen(read_text(scratch_path("tree.dot"))), 500, 30000);
  assert_fails_with(run(CJMAT, "diagram", DUMP, "a.gif"), ".svg, .png, .pdf or .dot");
}

TEST(the_shell_takes_commands_and_sql) {
  const char *script =
      "\xef\xbb\xbfhistogram Order -f tsv\r\n-- a comment\r\nSELECT 6 *\r\n 7 AS answer;\r\nhelp\r\n";
  const char *output = checked_output(run_with_input(script, CJMAT, "shell", DUMP));
  assert_contains(output, "Specimens$Order\t2001");
  assert_contains(output, "answer\n    42\n");
  Outcome outcome = run_with_input("inspect 0x8\nSELECT 'went on'", CJMAT, "shell", DUMP);
  assert_fails_with(outcome, "no object at 0x8");
  assert_contains(outcome.out, "went on");
}

TEST(other_tools_can_load_the_extension_or_read_an_export) {
  const char *sql = "SELECT count(*), sum(retained) FROM objects JOIN refs ON source = address WHERE class = "
                    "'Specimens$Order'";
  const char *expected = format_text("%s\n", query(DUMP, sql));
  cjmat("export", DUMP, "plain.db", "--values");
  assert_string_equal(checked_output(run("sqlite3", "-tabs", "plain.db", sql)), expected);
  assert_string_equal(
      checked_output(run("sqlite3", "plain.db", "SELECT count(*) FROM strings WHERE text = 'same note'")),
      "2001\n");
  assert_fails_with(run(CJMAT, "export", DUMP, "plain.db"), "exists already");
  if (SANITIZED) return;
  assert_string_equal(checked_output(run("sqlite3", "-tabs", "Specimens.cjmat/heap.db",
                                         ".load " BUILD_DIR "/lib/cjvm/cjmat", sql)),
                      expected);
}

TEST(allocation_sites_are_weighed_without_bias) {
  const char *dump =
      write_sample("traced.hprof", (Sample){.items = 71000, .item_bytes = 100, .sample_bytes = 2048});
  json_t *sites = json_at(cjmat_json(dump), "suspects.0.allocated_at");
  assert_string_equal(text_at(sites, "0.stack.0"), "Cache.load(Cache.java:47)");
  assert_string_equal(text_at(sites, "1.stack.0"), "Cache.load(Cache.java:31)");
  assert_in_range((int)(100 * real_at(sites, "0.share")), 66, 74);
  assert_contains(cjmat(dump), "=> Cache.load(Cache.java:47)");
  assert_contains(read_text(scratch_path("traced.cjmat/suspect-1.svg")), "Cache.load(Cache.java:47)");
  assert_contains(read_text(scratch_path("traced.cjmat/report.html")), "Allocated at");
  assert_string_equal(query(dump, "SELECT site FROM allocated_at ORDER BY share DESC LIMIT 1"),
                      "Cache.load(Cache.java:47)");
  assert_contains(cjmat(DUMP), "no allocation traces");
}

TEST(checks_and_mistakes_set_the_exit_status) {
  assert_status(run(CJMAT, DUMP, "--fail-if", "objects:Specimens$Order>2000"), 1);
  assert_status(run(CJMAT, DUMP, "--fail-if", "objects:Specimens$Order>2001", "--fail-if=bytes>1.5GiB"), 0);
  assert_fails_with(run(CJMAT, DUMP, "--fail-if", "weight>3"), "The metrics are");
  assert_fails_with(run(CJMAT, DUMP, "--fail-if", "growth>3"), "needs two dumps");
  assert_fails_with(run(CJMAT, DUMP, "--format", "xml"), "table|tsv|csv|json");
  assert_fails_with(run(CJMAT, "inspect", DUMP), "usage: cjmat inspect");
  assert_fails_with(run(CJMAT, "inspect", DUMP, "Nothing.here"), "no class or static field");
  assert_fails_with(run(CJMAT, "sql", DUMP, "SELECT weight FROM objects"), "no such column");
  assert_fails_with(run(CJMAT, "sql", DUMP, "DELETE FROM threads"), "readonly");
}

TEST(the_library_answers_about_an_address) {
  Error error;
  Analysis *analysis = analyzer_open(DUMP, NULL, &error);
  uint64_t order = strtoull(query(DUMP, "SELECT " STATIC("order")), NULL, 10);
  FILE *out = fopen(scratch_path("answers"), "w");
  require(analysis && out);
  assert_true(analyzer_print_path(analysis, order, out, &error) &&
              analyzer_print_retained(analysis, order, out, &error) &&
              analyzer_print_histogram(analysis, 1, out, &error));
  assert_false(analyzer_print_path(analysis, 8, out, &error));
  fclose(out);
  analyzer_close(analysis);
  assert_contains(read_text(scratch_path("answers")), "It is held by the static field Specimens.order.");
}

TEST(the_manual_is_up_to_date) {
  assert_contains(read_text(SOURCE_DIR "/docs/cjmat.md"), cjmat("--generate", "markdown"));
  assert_contains(cjmat("--help"), "Examples:");
  assert_contains(cjmat("--version"), "cjmat " CJ_VERSION);
  assert_status(run_with_input(cjmat("--generate", "bash"), "bash", "-n"), 0);
}

// Each block of SQL in the manual runs.
TEST(the_manuals_queries_work) {
  int count = 0;
  for (const char *at = read_text(SOURCE_DIR "/docs/sql.md"); (at = strstr(at, "```sql\n")); count++) {
    at += strlen("```sql\n");
    cjmat("sql", DUMP, "--", format_text("%.*s", (int)(strstr(at, "```") - at), at));
  }
  assert_true(count > 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_kind_of_collection_gives_its_size_and_elements),
      cmocka_unit_test(fields_and_strings_keep_their_values),
      cmocka_unit_test(each_index_finds_what_a_scan_finds),
      cmocka_unit_test(rows_in_the_order_of_retained_size_are_those_that_sorting_gives),
      cmocka_unit_test(histograms_agree_with_each_other),
      cmocka_unit_test(the_saved_largest_instances_are_those_that_a_scan_finds),
      cmocka_unit_test(paths_lead_from_a_root_through_the_owner),
      cmocka_unit_test(waste_is_charged_to_the_field_that_holds_it),
      cmocka_unit_test(threads_show_their_locals_and_finalizers_their_backlog),
      cmocka_unit_test(every_command_prints_every_format),
      cmocka_unit_test(diagrams_come_in_four_formats_and_stay_small),
      cmocka_unit_test(the_shell_takes_commands_and_sql),
      cmocka_unit_test(other_tools_can_load_the_extension_or_read_an_export),
      cmocka_unit_test(allocation_sites_are_weighed_without_bias),
      cmocka_unit_test(checks_and_mistakes_set_the_exit_status),
      cmocka_unit_test(the_library_answers_about_an_address),
      cmocka_unit_test(the_manual_is_up_to_date),
      cmocka_unit_test(the_manuals_queries_work),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
