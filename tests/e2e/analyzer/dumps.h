// Dumps for tests: small ones built in code, and real ones from HotSpot. All are in the scratch folder.
#pragma once

#include "heapdump/writer.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <jansson.h>

// A class Cache whose static field `entries` is an array of Items, each with a byte array, and a thread.
// Zeros and NULLs give the usual dump.
typedef struct Sample {
  unsigned id_bytes;
  uint32_t items, item_bytes;
  const char *class_name, *field_name, *thread_name;
  bool classes_last, classes_twice, objects_twice, gzip_blocks, appended;
  // 30% of the bytes are allocated on line 31 of Cache.load and 70% on line 47, and they are sampled at
  // this mean interval.
  uint32_t sample_bytes;
} Sample;

enum { SAMPLE_ITEMS = 2000, SAMPLE_ITEM_BYTES = 1000 };
#define SAMPLE_SECRET "top-secret-contents"

const char *write_sample(const char *name, Sample sample);
// Runs tests/programs/leaks/Leaks.java on HotSpot.
const char *leak_dump(const char *kind);
// Runs a class of tests/programs/leaks that dumps itself to its first argument.
const char *program_dump(const char *class_name);

// The bytes of a file, which last until the next call.
uint8_t *read_bytes(const char *path, size_t *size_bytes);

// These run cjmat and fail the test unless it succeeds. JSON lasts until exit.
#define cjmat(...) checked_output(run(CJMAT, __VA_ARGS__))
#define cjmat_json(...) parse_json(cjmat(__VA_ARGS__, "--format", "json"))
const char *checked_output(Outcome outcome);
json_t *parse_json(const char *text);
// The rows of a query as tab-separated text, without the header or the last newline.
const char *query(const char *dump, const char *sql);

// Follows a path such as "suspects.0.held_by", and fails the test if it leads nowhere.
json_t *json_at(json_t *json, const char *path);
#define text_at(json, path) json_string_value(json_at(json, path))
#define integer_at(json, path) json_integer_value(json_at(json, path))
#define real_at(json, path) json_number_value(json_at(json, path))

#define assert_fails_with(outcome, message) \
  do {                                      \
    Outcome outcome_ = outcome;             \
    assert_status(outcome_, 2);             \
    assert_contains(outcome_.err, message); \
  } while (false)
