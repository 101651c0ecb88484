#include "vm/runtime/log.h"

#include "common/arena.h"
#include "common/clock.h"
#include "common/text.h"
#include "vm/runtime/flags.h"
#include "vm/runtime/log_file.h"

#include <inttypes.h>
#include <unistd.h>

// HotSpot's tags are all accepted, though most select nothing here.
static const char known_tags[] =
    "add age alloc annotation aot arguments array attach barrier biasedlocking blocks bot breakpoint "
    "bytecode cause cds census class classhisto cleanup codecache compaction compilation condy "
    "constantpool constraints container continuations coops cpu cset data datacreation dcmd decoder "
    "defaultmethods deoptimization dependencies director dump dynamic ergo event exceptions exit "
    "fastlock finalizer fingerprint free freelist gc handshake hashtables heap heapdump humongous ihop "
    "iklass indy init inlinecache inlining install interpreter itables jfr jit jmethod jni jvmci jvmti "
    "lambda library link liveness load loader logging malloc map mark marking membername memops metadata "
    "metaspace methodcomparator methodhandles methodtrace mirror mmu module monitorinflation "
    "monitormismatch monitortable native nestmates nmethod nmt normalize numa objecttagging obsolete "
    "oldobject oom oopmap oops oopstorage os owner page pagesize parser patch path perf periodic phases "
    "plab placeholders preempt preorder preview promotion protectiondomain ptrqueue purge record "
    "redefine ref refine region reloc remset resolve safepoint sampling scavenge sealed setting smr "
    "stackbarrier stackmap stacktrace stackwalk start startup startuptime state stats streaming "
    "stringdedup stringtable stubs subclass survivor suspend sweep symboltable system table task thread "
    "throttle time timer tlab tracking training trimnative unload unmap unshareable update "
    "valuebasedclasses verification verify vmmutex vmoperation vmthread vtables vtablestubs workgang ";

#define X(name, tags) tags,
static const char *const topic_tags[] = {LOG_TOPICS(X)};
#undef X
static const char *const level_names[] = {"off", "error", "warning", "info", "debug", "trace"};

// In the order in which they are printed.
// clang-format off
#define DECORATORS(X) \
  X(TIME, "time t") X(UTC_TIME, "utctime utc") X(UPTIME, "uptime u") X(TIME_MILLIS, "timemillis tm") \
  X(UPTIME_MILLIS, "uptimemillis um") X(TIME_NANOS, "timenanos tn") X(UPTIME_NANOS, "uptimenanos un") \
  X(HOST, "hostname hn") X(PID, "pid p") X(TID, "tid ti") X(LEVEL, "level l") X(TAGS, "tags tg")

#define X(name, spellings) DECORATOR_##name,
typedef enum Decorator { DECORATORS(X) DECORATOR_COUNT } Decorator;
#undef X
#define X(name, spellings) spellings,
static const char *const decorator_spellings[] = {DECORATORS(X)};
#undef X
// clang-format on

enum {
  DEFAULT_DECORATORS = 1 << DECORATOR_UPTIME | 1 << DECORATOR_LEVEL | 1 << DECORATOR_TAGS,
  DEFAULT_FILE_COUNT = 5,
  MAX_FILE_COUNT = 1000,
  DEFAULT_FILE_BYTES = 20 * MIB,
  UNCHANGED = UINT8_MAX,
};

typedef struct Output {
  char *name;
  LogFile file;
  uint8_t levels[TOPIC_COUNT];
  uint32_t decorators;
  int widths[DECORATOR_COUNT]; // Each column is as wide as it has ever been.
} Output;

uint8_t log_levels[TOPIC_COUNT];
static Mutex lock;
static VEC(Output) outputs;

static void print_time(Buffer *out, bool utc) {
  int64_t nanos = clock_nanos(CLOCK_REALTIME);
  time_t seconds = nanos / NANOS_PER_SECOND;
  struct tm parts;
  (utc ? gmtime_r : localtime_r)(&seconds, &parts);
  char date[32], zone[8];
  strftime(date, sizeof date, "%FT%T", &parts);
  strftime(zone, sizeof zone, "%z", &parts);
  buffer_printf(out, "%s.%03d%s", date, (int)(nanos / NANOS_PER_MILLI % 1000), zone);
}

static void print_decoration(Buffer *out, Decorator decorator, LogTopic topic, LogLevel level) {
  int64_t uptime = monotonic_nanos() - options.start_nanos;
  char host[256] = "";
  switch (decorator) {
  case DECORATOR_TIME: print_time(out, false); break;
  case DECORATOR_UTC_TIME: print_time(out, true); break;
  case DECORATOR_UPTIME: buffer_printf(out, "%.3fs", (double)uptime / NANOS_PER_SECOND); break;
  case DECORATOR_TIME_MILLIS:
    buffer_printf(out, "%" PRId64 "ms", clock_nanos(CLOCK_REALTIME) / NANOS_PER_MILLI);
    break;
  case DECORATOR_UPTIME_MILLIS: buffer_printf(out, "%" PRId64 "ms", uptime / NANOS_PER_MILLI); break;
  case DECORATOR_TIME_NANOS: buffer_printf(out, "%" PRId64 "ns", monotonic_nanos()); break;
  case DECORATOR_UPTIME_NANOS: buffer_printf(out, "%" PRId64 "ns", uptime); break;
  case DECORATOR_HOST: buffer_puts(out, gethostname(host, sizeof host - 1) == 0 ? host : ""); break;
  case DECORATOR_PID: buffer_printf(out, "%d", getpid()); break;
  case DECORATOR_TID: buffer_printf(out, "%d", gettid()); break;
  case DECORATOR_LEVEL: buffer_puts(out, level_names[level]); break;
  default: buffer_puts(out, topic_tags[topic]);
  }
}

static void write_line(Output *output, LogTopic topic, LogLevel level, const char *text, size_t length) {
  Buffer line = {0};
  for (Decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++) {
    if (!(output->decorators >> decorator & 1)) continue;
    buffer_puts(&line, "[");
    size_t start = line.length;
    print_decoration(&line, decorator, topic, level);
    int width = (int)(line.length - start);
    output->widths[decorator] = MAX(output->widths[decorator], width);
    buffer_printf(&line, "%*s]", output->widths[decorator] - width, "");
  }
  if (line.length) buffer_puts(&line, " ");
  text_append_printable(&line, text, length);
  buffer_puts(&line, "\n");
  log_file_write(&output->file, line.data, line.length);
  buffer_destroy(&line);
}

void log_write(LogTopic topic, LogLevel level, const char *format, ...) {
  if (!log_is_enabled(topic, level)) return;
  Buffer message = {0};
  va_list args;
  va_start(args, format);
  buffer_vprintf(&message, format, args);
  va_end(args);
  LOCK_SCOPE(&lock);
  for (const char *line = buffer_text(&message); *line;) {
    size_t length = strcspn(line, "\n");
    vec_each (output, &outputs)
      if (output->levels[topic] >= level) write_line(output, topic, level, line, length);
    line += length + (line[length] != '\0');
  }
  buffer_destroy(&message);
}

static bool list_has(const char *list, const char *separator, const char *word) {
  for (size_t length; *list; list += length + (list[length] != '\0')) {
    length = strcspn(list, separator);
    if (length == strlen(word) && strncasecmp(list, word, length) == 0) return true;
  }
  return false;
}

static size_t tag_count(LogTopic topic) {
  size_t count = 1;
  for (const char *at = topic_tags[topic]; *at; at++) count += *at == ',';
  return count;
}

// Reads "gc+heap*=debug", and sets the levels of the topics that it selects.
static bool parse_selection(char *text, uint8_t *levels, Error *error) {
  char *tags = strsep(&text, "=");
  uint8_t level = text ? 0 : LEVEL_INFO;
  while (text && level <= LEVEL_TRACE && strcasecmp(text, level_names[level]) != 0) level++;
  if (level > LEVEL_TRACE) return error_set(error, "Invalid level '%s' in log selection.", text);
  bool all = strcasecmp(tags, "all") == 0, wildcard = all || text_ends_with(tags, "*");
  if (wildcard && !all) tags[strlen(tags) - 1] = '\0';
  size_t count = 0, matched[TOPIC_COUNT] = {0};
  for (const char *tag; !all && (tag = strsep(&tags, "+")); count++) {
    if (!list_has(known_tags, " ", tag)) return error_set(error, "Invalid tag '%s' in log selection.", tag);
    for (LogTopic topic = 0; topic < TOPIC_COUNT; topic++)
      matched[topic] += list_has(topic_tags[topic], ",", tag);
  }
  for (LogTopic topic = 0; topic < TOPIC_COUNT; topic++)
    if (matched[topic] == count && (wildcard || count == tag_count(topic))) levels[topic] = level;
  return true;
}

static bool parse_decorator(const char *text, uint32_t *decorators, Error *error) {
  for (Decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++) {
    if (!list_has(decorator_spellings[decorator], " ", text)) continue;
    *decorators |= 1U << decorator;
    return true;
  }
  return strcasecmp(text, "none") == 0 || error_set(error, "Invalid decorator '%s'.", text);
}

static bool parse_output_option(char *text, LogFile *file, Error *error) {
  const char *key = strsep(&text, "=");
  bool valid = text && text_equals(key, "foldmultilines");
  if (text && text_equals(key, "filesize")) valid = flag_parse_size(text, &file->limit_bytes);
  if (text && text_equals(key, "filecount"))
    valid = flag_parse_size(text, &file->archive_count) && file->archive_count <= MAX_FILE_COUNT;
  return valid ||
         error_set(error, "Invalid option '%s%s%s' for log output.", key, text ? "=" : "", text ?: "");
}

// Declares `item` and gives it each of the comma-separated parts of a copy of the text, which may be NULL.
#define each_item(item, text, arena)                                              \
  for (char *rest_ = (text) && *(text) ? arena_strdup(arena, text) : NULL, *item; \
       (item = strsep(&rest_, ","));)

static bool parse_setting(const LogSetting *setting, Output *wanted, Arena *arena, Error *error) {
  memset(wanted->levels, UNCHANGED, sizeof wanted->levels);
  const char *selections = setting->selections && *setting->selections ? setting->selections : "all";
  each_item(item, selections, arena) if (!parse_selection(item, wanted->levels, error)) return false;
  wanted->decorators = setting->decorators && *setting->decorators ? 0 : DEFAULT_DECORATORS;
  each_item(item, setting->decorators,
            arena) if (!parse_decorator(item, &wanted->decorators, error)) return false;
  wanted->file = (LogFile){.archive_count = DEFAULT_FILE_COUNT, .limit_bytes = DEFAULT_FILE_BYTES};
  each_item(item, setting->output_options,
            arena) if (!parse_output_option(item, &wanted->file, error)) return false;

  const char *name = setting->output && *setting->output ? setting->output : "stdout";
  if (text_starts_with(name, "file=")) name += strlen("file=");
  bool quoted = *name == '"' && text_ends_with(name + 1, "\"");
  wanted->name = arena_strndup(arena, name + quoted, strlen(name) - (quoted ? 2 : 0));
  return true;
}

static Output *find_or_open(const Output *wanted, Error *error) {
  vec_each (output, &outputs)
    if (text_equals(output->name, wanted->name)) return output;
  LogFile file = wanted->file;
  if (text_equals(wanted->name, "stdout"))
    file = (LogFile){.fd = STDOUT_FILENO};
  else if (text_equals(wanted->name, "stderr"))
    file = (LogFile){.fd = STDERR_FILENO};
  else if (!log_file_open(&file, wanted->name, error))
    return NULL;
  vec_push(&outputs, (Output){.name = xstrdup(wanted->name), .file = file});
  return &vec_last(&outputs);
}

static bool apply(const LogSetting *setting, Arena *arena, Error *error) {
  if (setting->selections && text_equals(setting->selections, "disable")) {
    vec_each (output, &outputs) {
      log_file_close(&output->file);
      free(output->name);
    }
    outputs.count = 0;
    return true;
  }
  Output wanted = {0};
  Output *output = parse_setting(setting, &wanted, arena, error) ? find_or_open(&wanted, error) : NULL;
  if (!output) return false;
  output->decorators = wanted.decorators;
  for (LogTopic topic = 0; topic < TOPIC_COUNT; topic++)
    if (wanted.levels[topic] != UNCHANGED) output->levels[topic] = wanted.levels[topic];
  return true;
}

bool log_apply(const LogSetting *setting, Error *error) {
  LOCK_SCOPE(&lock);
  Arena arena = {0};
  bool applied = apply(setting, &arena, error);
  arena_destroy(&arena);
  for (LogTopic topic = 0; topic < TOPIC_COUNT; topic++) {
    uint8_t most = LEVEL_OFF;
    vec_each (output, &outputs) most = MAX(most, output->levels[topic]);
    store_relaxed(&log_levels[topic], most);
  }
  return applied;
}

// Cuts off the text before the next colon that is not in quotes.
static const char *take_part(char **text) {
  char *start = *text, *at = start;
  for (bool quoted = false; *at && (quoted || *at != ':'); at++) quoted ^= *at == '"';
  *text = at + (*at != '\0');
  *at = '\0';
  return start;
}

bool log_configure(const char *text, Error *error) {
  // Lines are always written at once.
  if (text_starts_with(text, "async")) return true;
  char *copy = xstrdup(text), *rest = copy;
  LogSetting setting = {.selections = take_part(&rest)};
  setting.output = take_part(&rest);
  setting.decorators = take_part(&rest);
  setting.output_options = rest;
  bool applied = log_apply(&setting, error);
  free(copy);
  return applied;
}

bool log_goes_to_standard_output(LogTopic topic) {
  LOCK_SCOPE(&lock);
  vec_each (output, &outputs)
    if (text_equals(output->name, "stdout")) return output->levels[topic] >= LEVEL_INFO;
  return false;
}
