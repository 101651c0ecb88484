// cjmat's command line, which the shell's lines and the server's requests follow too.
#pragma once

#include "analyzer/report/views.h"
#include "common/manual.h"

// clang-format off
//  id          name            alias usage
#define OPTIONS(X) \
  X(OUTPUT,     "--output",     "-o", "DIR",    "Keep the database and report in DIR, not in DUMP.cjmat") \
  X(FORMAT,     "--format",     "-f", "table|tsv|csv|json", "How to print; only table rounds sizes") \
  X(LIMIT,      "--limit",      "-n", "N",      "Print at most N rows of each table; 0 for all") \
  X(BY,         "--by",         NULL, "class|package|loader", "What the histogram groups by") \
  X(DEPTH,      "--depth",      "-d", "N",      "Show N levels of the dominator tree, as text or as a diagram") \
  X(VALUES,     "--values",     NULL, NULL,     "Show contents of strings and arrays in reports and diagrams") \
  X(EXACT,      "--exact",      NULL, NULL,     "Look at every object and frame where a sample is the default") \
  X(FAIL_IF,    "--fail-if",    NULL, "CHECK",  "Exit with status 1 if CHECK holds, as in 'growth>10M'; may be repeated") \
  X(SNAPSHOT,   "--snapshot",   NULL, "N",      "Of several heaps in one file, take the Nth rather than the last") \
  X(MAX_MEMORY, "--max-memory", NULL, "SIZE",   "Work through files beyond this much memory, as in 2G") \
  X(PORT,       "--port",       NULL, "N",      "Serve on this port rather than on any free one") \
  X(HELP,       "--help",       "-h", NULL,     "Show this help") \
  X(VERSION,    "--version",    NULL, NULL,     "Show the version") \
  X(GENERATE,   "--generate",   NULL, "man|markdown|bash|zsh", "Print the manual or a shell's completions")

typedef enum OptionId {
#define X(id, ...) OPTION_##id,
  OPTIONS(X)
#undef X
  OPTION_COUNT
} OptionId;
// clang-format on

extern const ManualEntry option_entries[OPTION_COUNT];

// Borrows the words that it was parsed from.
typedef struct Options {
  VEC(const char *) words; // What is not an option.
  VEC(const char *) checks;
  Format format;
  Query query;
  HeapOptions heap;
  unsigned port;
  bool wants_version;
  const char *manual_kind; // If a manual is wanted.
} Options;

// Adds to the options that are already there.
bool options_parse(Options *options, const char *const *words, size_t count, Error *error);
bool options_set(Options *options, OptionId id, const char *value, Error *error);
void options_destroy(Options *options);

// Reads 512, 64k, 1.5G or 2GiB, in powers of 1024.
bool parse_size(const char *text, double *bytes);
