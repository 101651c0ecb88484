#include "debugger/target/well_known.h"

#include "common/text.h"
#include "debugger/target/numbers.h"

#include <inttypes.h>
#include <time.h>

// Converting to decimal takes quadratic time, so bigger numbers are only described.
enum { MAX_MAGNITUDE_WORDS = 4096 };

// An object that is being appended.
typedef struct Subject {
  Target *target;
  Value object;
  Buffer *out;
} Subject;

static Subject part(Subject whole, const char *path) {
  return (Subject){whole.target, object_get_path(whole.target, whole.object, path), whole.out};
}

static int64_t number(Subject subject, const char *path) { return part(subject, path).object.integer; }

static void append_text(Subject string) {
  const char *text = object_text(string.target, string.object);
  buffer_puts(string.out, text ? text : "null");
}

static void append_big_integer(Subject subject) {
  Value magnitude = part(subject, "mag").object;
  size_t word_count = array_length(subject.target, magnitude);
  if (number(subject, "signum") < 0) buffer_u8(subject.out, '-');
  if (word_count > MAX_MAGNITUDE_WORDS)
    buffer_printf(subject.out, "<about %zu bits>", word_count * 32);
  else
    magnitude_append(subject.out, array_read(subject.target, magnitude, 0, word_count));
}

static void append_big_decimal(Subject subject) {
  Buffer digits = {0};
  int64_t compact = number(subject, "intCompact");
  if (compact == INT64_MIN)
    append_big_integer((Subject){subject.target, part(subject, "intVal").object, &digits});
  else
    buffer_printf(&digits, "%" PRId64, compact);
  decimal_append(subject.out, buffer_text(&digits), (int32_t)number(subject, "scale"));
  buffer_destroy(&digits);
}

// In groups of three digits, as java.time prints it.
static void append_fraction(Buffer *out, int64_t nanos) {
  int digits = 9;
  for (; nanos && nanos % 1000 == 0; nanos /= 1000) digits -= 3;
  if (nanos) buffer_printf(out, ".%0*" PRId64, digits, nanos);
}

static void append_calendar_date(Buffer *out, int64_t year, int month, int day) {
  buffer_printf(out, "%s%04" PRId64 "-%02d-%02d",
                year < 0      ? "-"
                : year > 9999 ? "+"
                              : "",
                year < 0 ? -year : year, month, day);
}

static void append_local_date(Subject date) {
  append_calendar_date(date.out, (int32_t)number(date, "year"), (int)number(date, "month"),
                       (int)number(date, "day"));
}

static void append_local_time(Subject time) {
  buffer_printf(time.out, "%02d:%02d", (int)number(time, "hour"), (int)number(time, "minute"));
  if (number(time, "second") || number(time, "nano"))
    buffer_printf(time.out, ":%02d", (int)number(time, "second"));
  append_fraction(time.out, number(time, "nano"));
}

static void append_local_date_time(Subject subject) {
  append_local_date(part(subject, "date"));
  buffer_u8(subject.out, 'T');
  append_local_time(part(subject, "time"));
}

static void append_offset_date_time(Subject subject) {
  append_local_date_time(part(subject, "dateTime"));
  append_text(part(subject, "offset.id"));
}

static void append_zoned_date_time(Subject subject) {
  append_offset_date_time(subject);
  if (part(subject, "zone").object.object == part(subject, "offset").object.object) return;
  buffer_u8(subject.out, '[');
  append_text(part(subject, "zone.id"));
  buffer_u8(subject.out, ']');
}

static void append_utc(Buffer *out, time_t seconds, int64_t nanos) {
  struct tm parts = {0};
  gmtime_r(&seconds, &parts);
  append_calendar_date(out, parts.tm_year + 1900LL, parts.tm_mon + 1, parts.tm_mday);
  buffer_printf(out, "T%02d:%02d:%02d", parts.tm_hour, parts.tm_min, parts.tm_sec);
  append_fraction(out, nanos);
  buffer_u8(out, 'Z');
}

static void append_instant(Subject instant) {
  append_utc(instant.out, number(instant, "seconds"), number(instant, "nanos"));
}

// Unlike toString it uses UTC, since the program's time zone cannot be applied without running its code.
static void append_date(Subject date) {
  int64_t millis = number(date, "fastTime"), fraction = (millis % 1000 + 1000) % 1000;
  append_utc(date.out, millis / 1000 - (millis % 1000 < 0), fraction * 1000000 + number(date, "nanos"));
}

static void append_duration(Subject duration) {
  int64_t seconds = number(duration, "seconds"), nanos = (uint32_t)number(duration, "nanos");
  bool negative = seconds < 0;
  if (negative && nanos) seconds++, nanos = 1000000000 - nanos;
  int64_t hours = seconds / 3600, minutes = seconds % 3600 / 60;
  buffer_puts(duration.out, "PT");
  if (hours) buffer_printf(duration.out, "%" PRId64 "H", hours);
  if (minutes) buffer_printf(duration.out, "%" PRId64 "M", minutes);
  if (seconds % 60 == 0 && !nanos && (hours || minutes)) return;
  buffer_printf(duration.out, "%s%d", negative ? "-" : "", abs((int)(seconds % 60)));
  append_fraction(duration.out, nanos);
  while (nanos && duration.out->data[duration.out->length - 1] == '0') duration.out->length--;
  buffer_u8(duration.out, 'S');
}

static void append_period(Subject period) {
  int64_t years = number(period, "years"), months = number(period, "months"), days = number(period, "days");
  buffer_u8(period.out, 'P');
  if (years) buffer_printf(period.out, "%" PRId64 "Y", years);
  if (months) buffer_printf(period.out, "%" PRId64 "M", months);
  if (days || (!years && !months)) buffer_printf(period.out, "%" PRId64 "D", days);
}

static void append_uuid(Subject uuid) {
  uint64_t high = number(uuid, "mostSigBits"), low = number(uuid, "leastSigBits");
  buffer_printf(uuid.out, "%08x-%04x-%04x-%04x-%04x%08x", (uint32_t)(high >> 32), (uint16_t)(high >> 16),
                (uint16_t)high, (uint16_t)(low >> 48), (uint16_t)(low >> 32), (uint32_t)low);
}

static void append_adder(Subject adder) {
  uint64_t sum = number(adder, "base");
  ValueList cells = array_read(adder.target, part(adder, "cells").object, 0, SIZE_MAX);
  vec_each (cell, &cells) sum += object_get(adder.target, *cell, "value").integer;
  buffer_printf(adder.out, "%" PRId64, (int64_t)sum);
}

static void append_path(Subject path) {
  ValueList bytes = array_read(path.target, part(path, "path").object, 0, SIZE_MAX);
  vec_each (byte, &bytes) buffer_u8(path.out, byte->integer);
}

static void append_class(Subject subject) {
  Type *type = object_reflected_type(subject.target, subject.object);
  if (type)
    return buffer_printf(subject.out, "%s %s", type->tag == JDWP_TYPE_TAG_INTERFACE ? "interface" : "class",
                         type->name);
  append_text(part(subject, "name"));
}

static void append_file(Subject file) { append_text(part(file, "path")); }
static void append_pattern(Subject pattern) { append_text(part(pattern, "pattern")); }
static void append_zone(Subject zone) { append_text(part(zone, "id")); }

static const struct {
  const char *class_name;
  void (*append)(Subject subject);
} APPENDERS[] = {
    {"java.io.File", append_file},
    {"java.lang.Class", append_class},
    {"java.math.BigDecimal", append_big_decimal},
    {"java.math.BigInteger", append_big_integer},
    {"java.sql.Timestamp", append_date},
    {"java.time.Duration", append_duration},
    {"java.time.Instant", append_instant},
    {"java.time.LocalDate", append_local_date},
    {"java.time.LocalDateTime", append_local_date_time},
    {"java.time.LocalTime", append_local_time},
    {"java.time.OffsetDateTime", append_offset_date_time},
    {"java.time.Period", append_period},
    {"java.time.ZoneOffset", append_zone},
    {"java.time.ZoneRegion", append_zone},
    {"java.time.ZonedDateTime", append_zoned_date_time},
    {"java.util.Date", append_date},
    {"java.util.UUID", append_uuid},

    {"java.util.concurrent.atomic.LongAdder", append_adder},
    {"java.util.regex.Pattern", append_pattern},
    {"sun.nio.fs.UnixPath", append_path},
};

bool well_known_append(Target *target, Value object, Buffer *out) {
  Type *type = object_type(target, object);
  for (size_t i = 0; type && i < COUNT_OF(APPENDERS); i++) {
    if (!text_equals(type->name, APPENDERS[i].class_name)) continue;
    APPENDERS[i].append((Subject){target, object, out});
    return true;
  }
  return false;
}

Value value_unbox(Target *target, Value value) {
  Type *type = value_is_object(value) && !value_is_string(value) ? object_type(target, value) : NULL;
  return type && primitive_by_box(type->signature) ? object_get(target, value, "value") : value;
}
