// Each allocation fails in turn, the disk fills at each write, the process is killed at each step, and each
// page of the database is damaged. The answer is then right or there is a clear error, and the next run is
// right. An even sample of the places is tried, or all of them if CJ_EVERY_FAULT is set.
#include "analyzer/store/seal.h"
#include "common/random.h"
#include "common/text.h"
#include "tests/e2e/analyzer/dumps.h"
#include "tests/support/jdks.h"

#include <signal.h>

#define ALL_ANSWERS                                                                                        \
  "SELECT count(*), sum(retained), sum(dominator), (SELECT held_by FROM suspects), (SELECT count(*) FROM " \
  "roots),"                                                                                                \
  " (SELECT count(*) FROM refs WHERE target = 0x10000) FROM objects"

typedef struct Job {
  const char *words[8]; // After cjmat. It works in the folder "out".
  const char *expected;
} Job;

// `fault` is a kind that tests/e2e/faults/native/failing.c knows, or NULL.
static Outcome run_with_fault(const Job *job, const char *fault, long number) {
  enum { SETTINGS = 5, START = SETTINGS + 3 };
  const char *argv[START + COUNT_OF(job->words)] = {"env",
                                                    "LD_PRELOAD=" BUILD_DIR "/tests/native/libfailing.so",
                                                    "FAULT_ANYWHERE=1",
                                                    format_text("FAULT=%s", fault ? fault : ""),
                                                    format_text("FAULT_AT=%ld", number),
                                                    CJMAT,
                                                    "-o",
                                                    "out"};
  memcpy(argv + START, job->words, sizeof job->words);
  return run_argv(NULL, fault ? argv : argv + SETTINGS);
}

static Outcome run_job(const Job *job) { return run_with_fault(job, NULL, 0); }

static void clear_folder(void) { assert_status(run("rm", "-rf", "out"), 0); }

static void check_is_right(const Job *job) {
  assert_string_equal(checked_output(run_job(job)), job->expected);
  assert_lacks(checked_output(run("ls", "out")), "partial");
}

// Returns whether the fault was reached. It is a kill unless there is a complaint.
static bool check_fault(const Job *job, const char *fault, long number, const char *complaint) {
  clear_folder();
  Outcome outcome = run_with_fault(job, fault, number);
  bool right = outcome.status == 0 && text_equals(outcome.out, job->expected);
  bool stopped = !complaint ? outcome.status == 128 + SIGKILL
                            : outcome.status == 2 && strcasestr(outcome.err, complaint);
  if (!right && !stopped)
    fail_now("with %s at %ld, status %d:\n%s%s", fault, number, outcome.status, outcome.out, outcome.err);
  check_is_right(job);
  return strstr(outcome.err, "[fault]");
}

static void sabotage(Job job, const char *fault, long stride, const char *complaint) {
  if (SANITIZED) skip(); // A sanitizer takes the place of the preloaded library.
  clear_folder();
  job.expected = checked_output(run_job(&job));
  if (getenv("CJ_EVERY_FAULT")) stride = 1;
  long number = 1;
  while (check_fault(&job, fault, number, complaint)) number += stride;
  assert_true(number > 1);
}

TEST(any_allocation_may_fail) {
  const char *dump = write_sample("memory.gz", (Sample){.items = 50, .gzip_blocks = true});
  sabotage((Job){.words = {"sql", dump, ALL_ANSWERS}}, "malloc", 151, "memory");
  sabotage((Job){.words = {"inspect", dump, "suspect-1", "-f", "json"}}, "malloc", 397, "memory");
  sabotage((Job){.words = {"histogram", dump}}, "mmap", 5, "memory");
}

TEST(the_disk_may_fill_at_any_write) {
  const char *dump = write_sample("disk.gz", (Sample){.gzip_blocks = true});
  sabotage((Job){.words = {dump}}, "disk", 4, "cannot write");
  dump = write_sample("files.hprof", (Sample){.items = 150000, .item_bytes = 8});
  sabotage((Job){.words = {"histogram", dump, "--max-memory", "16M"}}, "disk", 29, "cannot");
}

TEST(a_kill_may_come_in_any_phase) {
  Job job = {.words = {write_sample("killed.gz", (Sample){.gzip_blocks = true})}};
  sabotage(job, "kill", 7, NULL);
  sabotage(job, "vanish", 4, NULL); // Each phase maps arrays of its own.
}

// The output may stop early, but what there is of it is right.
static void check_with_damage(const Job *job, const uint8_t *database, size_t size_bytes) {
  scratch_write("out/heap.db", database, size_bytes);
  Outcome outcome = run_job(job);
  if (outcome.status) {
    assert_fails_with(outcome, "is damaged");
    assert_true(text_starts_with(job->expected, outcome.out));
    outcome = run_job(job);
  }
  assert_string_equal(checked_output(outcome), job->expected);
}

TEST(any_page_of_the_database_may_be_damaged_or_missing) {
  const char *dump = leak_dump("chain");
  Job jobs[] = {{.words = {dump}},
                {.words = {"sql", dump, ALL_ANSWERS}},
                {.words = {"inspect", "out", "suspect-1"}},
                {.words = {"path", dump, "Link"}},
                {.words = {"waste", dump}},
                {.words = {"threads", dump}}};
  clear_folder();
  for (size_t i = 0; i < COUNT_OF(jobs); i++) jobs[i].expected = checked_output(run_job(&jobs[i]));
  size_t size_bytes;
  uint8_t *database = read_bytes(scratch_path("out/heap.db"), &size_bytes);
  Random random = {11};
  bool all = getenv("CJ_EVERY_FAULT");
  for (size_t start = 0; start < size_bytes; start += SEALED_PAGE_BYTES) {
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
      if (!all && random_below(&random, 2 * COUNT_OF(jobs))) continue;
      uint8_t *byte = database + start + random_below(&random, SEALED_PAGE_BYTES),
              bit = 1 << random_below(&random, 8);
      *byte ^= bit;
      check_with_damage(&jobs[i], database, size_bytes);
      *byte ^= bit;
    }
  }
  for (size_t i = 0; i < 100; i += all ? 1 : 17) { // SQLite reads the header before any page.
    database[i] ^= 0x10;
    check_with_damage(&jobs[1], database, size_bytes);
    database[i] ^= 0x10;
  }
  for (size_t length = size_bytes - 1; length; length /= 16) check_with_damage(&jobs[1], database, length);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_allocation_may_fail),
      cmocka_unit_test(the_disk_may_fill_at_any_write),
      cmocka_unit_test(a_kill_may_come_in_any_phase),
      cmocka_unit_test(any_page_of_the_database_may_be_damaged_or_missing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
