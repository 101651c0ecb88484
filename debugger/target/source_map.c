#include "debugger/target/source_map.h"

#include "common/map.h"
#include "common/text.h"
#include "debugger/target/lines.h"

#include <ctype.h>

#define CALLS_STRATUM "KotlinDebug"
#define KOTLIN_LIBRARY "kotlin/"

enum { DEFAULT_STRATUM_LINE = 2 };

typedef struct Stratum {
  Map paths_by_id;
  Texts paths;
  LineRanges ranges;
} Stratum;

// Takes a number that follows `mark`, or any for "". Returns `otherwise` if there is none.
static int64_t take_marked(const char **text, const char *mark, int64_t otherwise) {
  if (!text_starts_with(*text, mark) || !isdigit((unsigned char)(*text)[strlen(mark)])) return otherwise;
  char *end;
  int64_t number = strtoll(*text + strlen(mark), &end, 10);
  *text = end;
  return MIN(number, INT32_MAX);
}

// "ID NAME", or "+ ID NAME" with a path on the next line. Kotlin puts a class's name there, so only its
// folders count. Returns how many lines it took.
static size_t read_file(Stratum *stratum, const char *line, const char *next_line, Arena *arena) {
  bool has_path = *line == '+';
  line += strspn(line, "+ \t");
  int64_t id = take_marked(&line, "", -1);
  const char *name = file_name(line + strspn(line, " \t")), *location = has_path ? next_line : "";
  location += strspn(location, "/");
  char *path = arena_printf(arena, "%.*s%s", (int)(file_name(location) - location), location, name);
  if (id >= 0 && *name) {
    map_put(&stratum->paths_by_id, id, path);
    stratum->paths.items[stratum->paths.count++] = path;
  }
  return 1 + has_path;
}

// "LINE[#FILE][,COUNT]:RAW[,EACH]". Without a file it is that of the range before.
static void read_range(Stratum *stratum, const char *line) {
  LineRange range = {.first_line = take_marked(&line, "", -1)};
  range.file = take_marked(&line, "#", stratum->ranges.count ? vec_last(&stratum->ranges).file : 0);
  range.line_count = take_marked(&line, ",", 1);
  range.first_raw_line = take_marked(&line, ":", -1);
  range.raw_lines_each = take_marked(&line, ",", 1);
  if (range.first_line > 0 && range.first_raw_line >= 0)
    stratum->ranges.items[stratum->ranges.count++] = range;
}

static Stratum read_stratum(Texts lines, const char *name, const char *own_path, Arena *arena) {
  Stratum stratum = {.paths.items = arena_array(arena, const char *, lines.count),
                     .ranges.items = arena_array(arena, LineRange, lines.count)};
  bool is_wanted = false;
  char section = 0;
  for (size_t i = 0; i < lines.count; i++) {
    const char *line = lines.items[i];
    if (*line == '*') section = line[1];
    if (text_starts_with(line, "*S ")) is_wanted = text_equals(line + strlen("*S "), name);
    if (*line == '*' || !is_wanted) continue;
    if (section == 'F')
      i += read_file(&stratum, line, i + 1 < lines.count ? lines.items[i + 1] : "", arena) - 1;
    if (section == 'L') read_range(&stratum, line);
  }
  size_t kept = 0;
  vec_each (range, &stratum.ranges) {
    const char *path = map_get(&stratum.paths_by_id, range->file);
    range->path = path && !text_equals(path, own_path) ? path : NULL;
    if (path) stratum.ranges.items[kept++] = *range;
  }
  stratum.ranges.count = kept;
  map_destroy(&stratum.paths_by_id);
  return stratum;
}

SourceMap source_map_parse(const char *text, const char *own_path, Arena *arena) {
  Texts lines = split_lines(text, arena);
  if (lines.count <= DEFAULT_STRATUM_LINE || !text_equals(lines.items[0], "SMAP")) return (SourceMap){0};
  Stratum origins = read_stratum(lines, lines.items[DEFAULT_STRATUM_LINE], own_path, arena);
  SourceMap map = {
      origins.ranges, read_stratum(lines, CALLS_STRATUM, own_path, arena).ranges, {origins.paths.items, 0}};
  vec_each (path, &origins.paths)
    if (!text_equals(*path, own_path)) map.paths.items[map.paths.count++] = *path;
  return map;
}

static const LineRange *range_of(const LineRanges *ranges, int raw_line) {
  vec_each (range, ranges) {
    int64_t offset = raw_line - range->first_raw_line;
    if (offset >= 0 && offset < range->line_count * range->raw_lines_each) return range;
  }
  return NULL;
}

SourceLine source_map_translate(const SourceMap *map, int raw_line) {
  const LineRange *origin = range_of(&map->origins, raw_line), *call = range_of(&map->calls, raw_line);
  if (!origin) return (SourceLine){.line = raw_line};
  // All of a call's range means its one line, though Kotlin 1.3 writes it as a range of several.
  if (call && origin->path && text_starts_with(origin->path, KOTLIN_LIBRARY))
    return (SourceLine){call->path, (int)call->first_line, false};
  int64_t line = origin->first_line + (raw_line - origin->first_raw_line) / origin->raw_lines_each;
  return (SourceLine){origin->path, (int)MIN(line, INT32_MAX), call != NULL};
}
