#include "vm/runtime/flags.h"

#include "common/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>

#define X(type, name, initial, help) .name = initial,
Flags flags = {VM_FLAGS(X)};
static const Flags defaults = {VM_FLAGS(X)};
#undef X

#define X(type, name, initial, help) {#name, help, FLAG_TYPE_##type, offsetof(Flags, name)},
const Flag flag_table[] = {VM_FLAGS(X)};
#undef X
const size_t flag_count = COUNT_OF(flag_table);

// Zero until the user sets the flag.
static uint8_t origins[COUNT_OF(flag_table)];

static const char *const manageable_prefixes[] = {
    "HeapDump",         "PrintClassHistogram", "PrintConcurrentLocks",
    "MinHeapFreeRatio", "MaxHeapFreeRatio",    "ShowCodeDetailsInExceptionMessages",
};

// By the end of the name. Other numbers may be anything from zero up, or from their default if it is
// negative.
static const struct {
  const char *suffix;
  double low, high;
} ranges[] = {
    {"Percentage", 0, 100},     {"FreeRatio", 0, 100}, {"TenuringThreshold", 0, 16},
    {"SurvivorRatio", 1, 1e9},  {"GzipLevel", 0, 9},   {"ThreadStackSize", 0, 1 << 20},
    {"TraceDepth", 0, 1 << 30}, {"NewRatio", 0, 1e9},  {"PauseMillis", 0, 1e9},
    {"MSPerMB", 0, 1e9},
};

static const void *default_value(const Flag *flag) { return (const char *)&defaults + flag->offset; }

const Flag *flag_find(const char *name) {
  each_flag (flag) {
    if (text_equals(flag->name, name)) return flag;
  }
  return NULL;
}

bool flag_is_set(const void *value) {
  each_flag (flag) {
    if (flag_value(flag) == value) return origins[flag - flag_table];
  }
  return false;
}

FlagOrigin flag_origin(const Flag *flag) {
  if (origins[flag - flag_table]) return origins[flag - flag_table];
  size_t size_bytes = flag->type == FLAG_TYPE_BOOL ? sizeof(bool) : sizeof(int64_t);
  return memcmp(flag_value(flag), default_value(flag), size_bytes) == 0 ? ORIGIN_DEFAULT : ORIGIN_ERGONOMIC;
}

bool flag_is_manageable(const Flag *flag) {
  for (size_t i = 0; i < COUNT_OF(manageable_prefixes); i++)
    if (text_starts_with(flag->name, manageable_prefixes[i])) return true;
  return false;
}

bool flag_parse_size(const char *text, uint64_t *size_bytes) {
  if (!isdigit((unsigned char)*text)) return false;
  char *end;
  errno = 0;
  uint64_t number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
  if (errno) return false;
  uint64_t unit = 1;
  if (*end) {
    static const char suffixes[] = "kmgt";
    const char *suffix = strchr(suffixes, tolower((unsigned char)*end));
    if (!suffix || end[1]) return false;
    unit = KIB << 10 * (suffix - suffixes);
  }
  return !__builtin_mul_overflow(number, unit, size_bytes);
}

static bool parse_int(const char *text, int64_t *value) {
  bool negative = *text == '-';
  uint64_t magnitude;
  if (!flag_parse_size(text + negative, &magnitude) || magnitude > INT64_MAX) return false;
  *value = negative ? -(int64_t)magnitude : (int64_t)magnitude;
  return true;
}

static bool parse_real(const char *text, double *value) {
  char *end;
  *value = strtod(text, &end);
  return end != text && !*end && isfinite(*value);
}

static bool check_range(const Flag *flag, double value, Error *error) {
  double low = flag->type == FLAG_TYPE_INT ? (double)MIN(0, *(const int64_t *)default_value(flag)) : 0;
  double high = INFINITY;
  for (size_t i = 0; i < COUNT_OF(ranges); i++) {
    if (!text_ends_with(flag->name, ranges[i].suffix)) continue;
    low = ranges[i].low;
    high = ranges[i].high;
  }
  if (value >= low && value <= high) return true;
  return error_set(error, "%s=%.15g is outside the allowed range [ %.15g ... %.15g ]", flag->name, value, low,
                   high);
}

static bool assign_value(const Flag *flag, const char *text, Error *error) {
  void *value = flag_value(flag);
  switch (flag->type) {
  case FLAG_TYPE_BOOL: {
    bool on = strcasecmp(text, "true") == 0 || text_equals(text, "1");
    if (!on && strcasecmp(text, "false") != 0 && !text_equals(text, "0"))
      return error_set(error, "%s takes true or false", flag->name);
    *(bool *)value = on;
    return true;
  }
  case FLAG_TYPE_INT: {
    int64_t number;
    if (!parse_int(text, &number)) return error_set(error, "%s takes a whole number", flag->name);
    if (!check_range(flag, (double)number, error)) return false;
    *(int64_t *)value = number;
    return true;
  }
  case FLAG_TYPE_SIZE: {
    uint64_t size_bytes;
    if (!flag_parse_size(text, &size_bytes))
      return error_set(error, "%s takes a size, such as 512m", flag->name);
    *(uint64_t *)value = size_bytes;
    return true;
  }
  case FLAG_TYPE_REAL: {
    double number;
    if (!parse_real(text, &number)) return error_set(error, "%s takes a number", flag->name);
    if (!check_range(flag, number, error)) return false;
    *(double *)value = number;
    return true;
  }
  default:
    // Another thread may be reading the old text, so it is never freed.
    *(const char **)value = *text ? xstrdup(text) : NULL;
    return true;
  }
}

bool flag_assign(const Flag *flag, const char *text, FlagOrigin origin, Error *error) {
  if (!assign_value(flag, text, error)) return false;
  origins[flag - flag_table] = origin;
  return true;
}

static void print_value(Buffer *out, FlagType type, const void *value) {
  switch (type) {
  case FLAG_TYPE_BOOL: buffer_puts(out, *(const bool *)value ? "true" : "false"); break;
  case FLAG_TYPE_INT: buffer_printf(out, "%" PRId64, *(const int64_t *)value); break;
  case FLAG_TYPE_SIZE: buffer_printf(out, "%" PRIu64, *(const uint64_t *)value); break;
  case FLAG_TYPE_REAL: buffer_printf(out, "%f", *(const double *)value); break;
  case FLAG_TYPE_TEXT: buffer_puts(out, *(const char *const *)value ?: ""); break;
  }
}

void flag_print_option(Buffer *out, const Flag *flag) {
  if (flag->type == FLAG_TYPE_BOOL) {
    buffer_printf(out, "-XX:%c%s", *(bool *)flag_value(flag) ? '+' : '-', flag->name);
  } else {
    buffer_printf(out, "-XX:%s=", flag->name);
    print_value(out, flag->type, flag_value(flag));
  }
}

static int compare_names(const void *a, const void *b) {
  return strcmp((*(const Flag *const *)a)->name, (*(const Flag *const *)b)->name);
}

static void print_sorted(Buffer *out, void (*print)(Buffer *out, const Flag *flag)) {
  const Flag *sorted[COUNT_OF(flag_table)];
  each_flag (flag) sorted[flag - flag_table] = flag;
  qsort(sorted, flag_count, sizeof(const Flag *), compare_names);
  for (size_t i = 0; i < flag_count; i++) print(out, sorted[i]);
}

static void print_if_changed(Buffer *out, const Flag *flag) {
  if (flag_origin(flag) == ORIGIN_DEFAULT) return;
  flag_print_option(out, flag);
  buffer_puts(out, " ");
}

void flags_print_changed(Buffer *out) {
  print_sorted(out, print_if_changed);
  buffer_puts(out, "\n");
}

// In HotSpot's columns and words, which scripts read.
static void print_row(Buffer *out, const Flag *flag) {
  static const char *const type_names[] = {"bool", "intx", "size_t", "double", "ccstr"};
  static const char *const origin_names[] = {NULL,          "default",     "command line", "management",
                                             "environment", "config file", "ergonomic",    "attach"};
  Buffer value = {0};
  print_value(&value, flag->type, flag_value(flag));
  buffer_printf(out, "%9s %-40s = %-30s %20s {%s}\n", type_names[flag->type], flag->name, buffer_text(&value),
                flag_is_manageable(flag) ? "{manageable}" : "{product}", origin_names[flag_origin(flag)]);
  buffer_destroy(&value);
}

void flags_print_all(Buffer *out) {
  buffer_puts(out, "[Global flags]\n");
  print_sorted(out, print_row);
}

void flags_print_help(Buffer *out) {
  buffer_puts(out, "| Flag | Default | Meaning |\n|---|---|---|\n");
  each_flag (flag) {
    buffer_printf(out, "| `%s` | ", flag->name);
    if (flag->type == FLAG_TYPE_REAL)
      buffer_printf(out, "%g", *(const double *)default_value(flag));
    else
      print_value(out, flag->type, default_value(flag));
    buffer_printf(out, " | %s |\n", flag->help);
  }
}
