#include "analyzer/cli/checks.h"

#include "analyzer/analysis/runtime.h"
#include "analyzer/analysis/target.h"
#include "analyzer/analysis/values.h"
#include "analyzer/cli/options.h"
#include "common/text.h"

typedef enum Measure { BYTES, OBJECTS, RETAINED, SUSPECTS, OFF_HEAP } Measure;

typedef struct Metric {
  const char *name;
  Measure measure;
  bool is_growth;
} Metric;

static const Metric metrics[] = {{"bytes", BYTES, false},          {"objects", OBJECTS, false},
                                 {"retained", RETAINED, false},    {"suspects", SUSPECTS, false},
                                 {"offheap", OFF_HEAP, false},     {"growth", BYTES, true},
                                 {"objects-growth", OBJECTS, true}};

typedef struct Check {
  const Metric *metric;
  char classes[512]; // A pattern, or empty for the whole heap.
  bool or_equal, in_percent;
  double limit;
} Check;

static bool parse_check(const char *text, Check *check) {
  char name[32] = "", limit[32] = "";
  *check = (Check){0};
  const char *sign = strrchr(text, '>');
  if (!sign || sscanf(text, " %31[a-z-]:%511[^> ]", name, check->classes) < 1) return false;
  check->or_equal = sign[1] == '=';
  if (sscanf(sign + 1 + check->or_equal, " %31[^\n]", limit) != 1) return false;
  check->in_percent = text_ends_with(limit, "%");
  limit[strlen(limit) - check->in_percent] = '\0';
  for (size_t i = 0; i < COUNT_OF(metrics); i++) {
    if (text_equals(name, metrics[i].name)) check->metric = &metrics[i];
  }
  return check->metric && parse_size(limit, &check->limit) &&
         !(*check->classes && check->metric->measure >= SUSPECTS);
}

bool check_is_valid(const char *text, bool has_baseline, Error *error) {
  Check check;
  if (!parse_check(text, &check)) {
    return error_set(
        error,
        "--fail-if takes METRIC[:CLASS]>LIMIT, as in 'bytes>500M' or 'growth:Session>10%%', not '%s'.\n"
        "The metrics are bytes, objects, retained, suspects, offheap, growth and objects-growth",
        text);
  }
  return has_baseline || !check.metric->is_growth ||
         error_set(error, "--fail-if %s needs two dumps: use cjmat diff", check.metric->name);
}

static double measure(Analysis *analysis, Measure what, const char *classes) {
  if (what == SUSPECTS) return (double)suspects_of(analysis)->count;
  uint64_t total = 0;
  if (what == OFF_HEAP) {
    OffHeap off_heap = off_heap_of(analysis);
    total = ledger_total(&off_heap.direct).bytes;
    off_heap_destroy(&off_heap);
    return (double)total;
  }
  vec_each (class, &analysis->heap->classes.all) {
    const Totals *totals = &(*class)->reachable;
    if (*classes && !class_name_matches((*class)->name, classes)) continue;
    total += what == OBJECTS                ? totals->objects
             : what == RETAINED && *classes ? totals->retained_bytes
                                            : totals->bytes;
  }
  return (double)total;
}

bool check_holds(const char *text, Analysis *analysis, Analysis *baseline, Error *message) {
  Check check;
  if (!parse_check(text, &check)) return false;
  Measure what = check.metric->measure;
  double before = check.metric->is_growth ? measure(baseline, what, check.classes) : 0;
  double value = measure(analysis, what, check.classes) - before, limit = check.limit;
  // A percentage is of what there was before, or else of the whole heap.
  if (check.in_percent)
    limit *=
        (check.metric->is_growth ? before : measure(analysis, what == OBJECTS ? OBJECTS : BYTES, "")) / 100;
  if (check.or_equal ? value < limit : value <= limit) return false;
  bool is_count = what == OBJECTS || what == SUSPECTS;
  error_set(message, "failed: %s (it is %s)", text,
            (is_count ? count_text : bytes_text)(&analysis->arena, (int64_t)value));
  return true;
}
