// Real out-of-memory dumps from HotSpot: the first thing that cjmat says must be the cause.
#include "tests/e2e/analyzer/dumps.h"

typedef struct Expectation {
  const char *leak, *kind, *class, *held_by;
} Expectation;

static json_t *check_leak(Expectation expected) {
  json_t *report = cjmat_json(leak_dump(expected.leak));
  json_t *suspect = json_at(report, "suspects.0");
  assert_string_equal(text_at(suspect, "held_by"), expected.held_by);
  assert_string_equal(text_at(suspect, "accumulation_point.class"), expected.class);
  assert_string_equal(text_at(suspect, "kind"), expected.kind);
  assert_int_equal(json_array_size(json_at(report, "suspects")), 1);
  if (!integer_at(suspect, "native_bytes")) assert_true(real_at(suspect, "share") > 0.8);
  return suspect;
}

TEST(a_collection_caught_in_an_insertion_is_one_suspect_under_its_field) {
  const Expectation leaks[] = {
      {"tree", "object", "java.util.TreeMap", "Leaks.tree"},
      {"hash", "object", "java.util.HashMap", "Leaks.hash"},
      {"linked-hash", "object", "java.util.LinkedHashMap", "Leaks.linkedHash"},
      {"concurrent", "object", "java.util.concurrent.ConcurrentHashMap", "Leaks.concurrent"},
      {"set", "object", "java.util.HashSet", "Leaks.set"},
      {"linked", "object", "java.util.LinkedList", "Leaks.linked"},
      {"queue", "object", "java.util.concurrent.LinkedBlockingQueue", "Leaks.queue"},
      {"listeners", "object", "java.util.concurrent.CopyOnWriteArrayList", "Leaks$Registry.listeners"},
      {"shared", "object", "java.util.HashMap", "Leaks$Registry.byId"},
      {"executor", "object", "java.util.concurrent.LinkedBlockingQueue", "Leaks.mailer"},
      {"local", "object", "java.util.TreeMap", "local in Leaks$Importer.run"},
      {"local-linked", "object", "java.util.LinkedList", "local in Leaks$Importer.runLinked"},
  };
  for (size_t i = 0; i < COUNT_OF(leaks); i++)
    assert_true(integer_at(check_leak(leaks[i]), "accumulation_point.size") > 1000);
  check_leak((Expectation){"builder", "object", "java.lang.StringBuilder", "Leaks.log"});
}

TEST(a_long_chain_has_a_head_and_a_length) {
  const Expectation leaks[] = {{"chain", "chain", "Leaks$Link", "Leaks.chain"},
                               {"deque", "chain", "Leaks$Link", "Leaks$Deque.head"}};
  for (size_t i = 0; i < COUNT_OF(leaks); i++) {
    json_int_t links = strtoll(
        query(leak_dump(leaks[i].leak), "SELECT objects FROM classes WHERE name = 'Leaks$Link'"), NULL, 10);
    assert_in_range(integer_at(check_leak(leaks[i]), "members"), links - 3, links);
  }
}

// Along this chain, which links one way, the path is also the line of dominators.
TEST(the_far_end_of_a_chain_has_an_owner_and_a_path_of_the_right_length) {
  const char *dump = leak_dump("chain");
  const char *last =
      query(dump, "SELECT address FROM objects WHERE class = 'Leaks$Link' AND field(address, 'next') IS NULL"
                  " AND held_by(address) = 'Leaks.chain'");
  assert_string_equal(
      query(dump, format_text("SELECT sum(skipped + 1) FROM root_path(%s) WHERE class = 'Leaks$Link'", last)),
      query(dump,
            "SELECT count(*) FROM objects WHERE class = 'Leaks$Link' AND held_by(address) = 'Leaks.chain'"));
  assert_string_equal(text_at(cjmat_json("inspect", dump, last), "object.0.held_by"), "Leaks.chain");
  assert_contains(cjmat("path", dump, last), " more objects");
}

TEST(a_queue_without_a_count_is_counted) {
  assert_string_equal(
      text_at(cjmat_json("inspect", leak_dump("long-queue"), "Leaks.uncounted"), "object.0.value"),
      "50,000 elements");
}

TEST(loaders_of_generated_classes_are_a_suspect_together) {
  json_t *suspect = json_at(cjmat_json(leak_dump("scripts")), "suspects.0");
  assert_contains(text_at(suspect, "description"), "Leaks.plugins keeps 150 class loaders alive");
  assert_string_equal(text_at(cjmat_json("loaders", leak_dump("scripts")), "loaders.0.state"), "generated");
}

TEST(a_thread_local_in_a_pool_is_named_after_its_field) {
  Expectation leak = {"thread-local", "group", "java.util.ArrayList", "ThreadLocal Leaks.BUFFERS"};
  assert_in_range(integer_at(check_leak(leak), "members"), 2, 16);
}

TEST(closed_class_loaders_are_named_with_what_pins_them) {
  check_leak((Expectation){"loaders", "class_loaders", "java.net.URLClassLoader", "Leaks.plugins"});
  json_t *loaders = cjmat_json("loaders", leak_dump("loaders"));
  assert_string_equal(text_at(loaders, "loaders.0.state"), "stopped");
  assert_string_equal(text_at(loaders, "loaders.0.pinned_by"), "Leaks.plugins");
  assert_string_equal(text_at(loaders, "duplicate_classes.0.class"), "Leaks$Plugin");
}

TEST(direct_buffers_count_by_their_memory_outside_the_heap) {
  json_t *suspect =
      check_leak((Expectation){"direct", "off_heap", "java.nio.DirectByteBuffer", "Leaks.direct"});
  assert_int_equal(integer_at(suspect, "native_bytes"), 400 << 16);
  assert_contains(cjmat("offheap", leak_dump("direct"), "-f", "tsv"),
                  "Leaks.direct\tdirect\t400\t26214400\t");
}

TEST(two_leaks_in_one_class_are_two_suspects) {
  json_t *report = cjmat_json(leak_dump("two"));
  assert_string_equal(text_at(report, "suspects.0.held_by"), "Leaks.first");
  assert_string_equal(text_at(report, "suspects.1.held_by"), "Leaks.second");
}

TEST(a_softly_held_cache_is_said_to_be_so) {
  assert_contains(cjmat(leak_dump("soft")), "only softly reachable");
}

TEST(a_healthy_heap_has_no_suspect) {
  assert_int_equal(json_array_size(json_at(cjmat_json(leak_dump("healthy")), "suspects")), 0);
  assert_contains(cjmat(leak_dump("healthy")), "Nothing looks like a leak");
}

TEST(the_report_leads_with_the_answer_and_is_the_same_every_time) {
  const char *report = cjmat(leak_dump("tree"));
  assert_ptr_equal(strstr(report, "Suspect 1: The static field Leaks.tree holds"), report);
  assert_contains(report, "OutOfMemoryError was thrown on thread \"main\", in Leaks.fill(Leaks.java:");
  assert_contains(report, "GC root");
  assert_string_equal(text_at(cjmat_json("threads", leak_dump("thread-local")), "threads.0.note"),
                      "ran out of memory");
  assert_contains(read_text(scratch_path("tree.cjmat/suspect-1.dot")), "accumulation point");
  assert_contains(read_text(scratch_path("tree.cjmat/suspect-1.svg")), "java.util.TreeMap");
  assert_string_equal(cjmat(leak_dump("shared"), "-f", "json"),
                      cjmat(leak_dump("shared"), "-f", "json", "-o", "again", "--max-memory", "16M"));
}

TEST(a_diff_blames_the_field_that_grew_rather_than_those_below_it) {
  const char *before = leak_dump("healthy"), *after = leak_dump("shared");
  json_t *growth = cjmat_json("diff", before, after);
  assert_string_equal(text_at(growth, "suspects.0.held_by"), "Leaks$Registry.byId");
  assert_string_equal(text_at(growth, "fields.0.held_by"), "Leaks$Session.state");
  assert_string_equal(text_at(growth, "classes.0.class"), "byte[]");
  assert_status(run(CJMAT, "diff", before, after, "--fail-if", "growth>5M"), 1);
  assert_status(run(CJMAT, "diff", before, after, "--fail-if", "objects-growth:Session > 100"), 1);
  assert_status(run(CJMAT, "diff", before, after, "--fail-if", "growth>50M"), 0);
  assert_status(run(CJMAT, "diff", after, before, "--fail-if", "growth>1%"), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_collection_caught_in_an_insertion_is_one_suspect_under_its_field),
      cmocka_unit_test(a_long_chain_has_a_head_and_a_length),
      cmocka_unit_test(the_far_end_of_a_chain_has_an_owner_and_a_path_of_the_right_length),
      cmocka_unit_test(a_queue_without_a_count_is_counted),
      cmocka_unit_test(loaders_of_generated_classes_are_a_suspect_together),
      cmocka_unit_test(a_thread_local_in_a_pool_is_named_after_its_field),
      cmocka_unit_test(closed_class_loaders_are_named_with_what_pins_them),
      cmocka_unit_test(direct_buffers_count_by_their_memory_outside_the_heap),
      cmocka_unit_test(two_leaks_in_one_class_are_two_suspects),
      cmocka_unit_test(a_softly_held_cache_is_said_to_be_so),
      cmocka_unit_test(a_healthy_heap_has_no_suspect),
      cmocka_unit_test(the_report_leads_with_the_answer_and_is_the_same_every_time),
      cmocka_unit_test(a_diff_blames_the_field_that_grew_rather_than_those_below_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
