// Listing source code and bytecode.
#include "common/text.h"
#include "debugger/cli/arguments.h"
#include "debugger/cli/break_commands.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/console.h"
#include "debugger/cli/listing.h"
#include "debugger/cli/search.h"
#include "debugger/target/disassemble.h"

#include <ctype.h>
#include <unistd.h>

// Appends the locations that the text names. Fails if there are none.
static bool find_locations(Shell *shell, const char *text, Locations *locations) {
  Breakpoint *probe = breakpoint_new(BREAK_CODE);
  Resolution resolution;
  bool ok = resolve_location(shell, probe, text, &resolution);
  if (ok && !resolution.locations.count)
    ok = shell_fail(shell, "%s", resolution.doubt ? resolution.doubt : "That class is not loaded");
  *locations = resolution.locations;
  breakpoint_free(probe);
  return ok;
}

static bool move_to_line(Shell *shell, Location location, int line) {
  const char *path = location_path(location);
  if (!path) return shell_fail(shell, "%s does not name its source file", location.method->holder->name);
  listing_move(shell, path, MAX(line, 1));
  return true;
}

// The place in the class that has the first line of the file that the spec means. Nowhere if it has no code.
static Location first_line_of(const Spec *spec, Type *type) {
  Location first = {0};
  int first_line = INT32_MAX;
  vec_each (method, type_methods(type)) {
    vec_each (entry, method_lines(method)) {
      if (entry->source.line >= first_line || !spec_matches_file_of(spec, method, entry)) continue;
      first = (Location){method, entry->bci};
      first_line = entry->source.line;
    }
  }
  return first;
}

// A file or a class, with or without a line, needs no code at that line.
static bool move_to_file(Shell *shell, const char *text) {
  Debugger *debugger = &shell->debugger;
  Spec spec;
  if (!spec_parse(strchr(text, ':') ? text : arena_printf(&debugger->scratch, "%s:1", text), NULL,
                  &debugger->scratch, &spec, &debugger->error) ||
      !spec.line)
    return false;
  Types types = {0};
  resolve_types(debugger, &spec, &types);
  Type *type = types.count ? types.items[0] : NULL;
  vec_each (match, &types)
    if (spec.class_name && name_matches((*match)->name, spec.class_name)) type = *match;
  vec_destroy(&types);
  Location first = type ? first_line_of(&spec, type) : (Location){0};
  if (first.method)
    return move_to_line(shell, first, spec.file || strchr(text, ':') ? spec.line : location_line(first));
  const char *path = type ? type_source_path(type) : spec.file;
  if (!debugger_find_source(debugger, path)) return false;
  listing_move(shell, path, spec.line);
  return true;
}

static bool move_to(Shell *shell, const char *text) {
  if (move_to_file(shell, text)) return true;
  Locations locations;
  bool ok = find_locations(shell, text, &locations) &&
            move_to_line(shell, *locations.items, location_line(*locations.items));
  vec_destroy(&locations);
  return ok;
}

// Returns NULL with an error if there is none.
static const SourceFile *current_file(Shell *shell) {
  const char *path = shell->listing.path;
  const SourceFile *file = debugger_find_source(&shell->debugger, path);
  if (!path)
    shell_fail(shell, "There is no current source file; name one, as in \"list Shop.java:1\"");
  else if (!file)
    shell_fail(shell, "Cannot find %s; \"directory\" adds places to look", path);
  return file;
}

static bool list_range(Shell *shell, int first, int last) {
  Listing *listing = &shell->listing;
  const SourceFile *file = current_file(shell);
  if (!file) return false;
  if ((size_t)first > file->lines.count)
    return shell_fail(shell, "Line number %d out of range; \"%s\" has %zu lines", MAX(first, listing->centre),
                      file->name, file->lines.count);
  list_lines(file, first, last);
  *listing = (Listing){listing->path, first, MIN(last, (int)file->lines.count), 0};
  return true;
}

static bool list_from(Shell *shell, int first) {
  first = MAX(first, 1);
  return list_range(shell, first, (int)MIN((int64_t)first + shell->list_size - 1, INT32_MAX));
}

static bool list(Shell *shell, const char *arguments) {
  Listing *listing = &shell->listing;
  char *start = arena_strdup(&shell->debugger.scratch, arguments),
       *comma = strchr(start, '(') ? NULL : strchr(start, ',');
  if (comma) *comma = 0;
  listing_default(shell);
  if (text_equals(start, "-")) {
    int first = listing->centre ? listing->centre - shell->list_size / 2 : listing->first;
    return first > 1 ? list_range(shell, MAX(first - shell->list_size, 1), first - 1)
                     : shell_fail(shell, "Already at the start of the file");
  }
  const char *rest = start;
  int line;
  if (take_number(&rest, &line) && !*rest)
    listing->centre = MAX(line, 1);
  else if (text_equals(start, ".") ? !debugger_require_frame(&shell->debugger) || !move_to(shell, "")
                                   : *start && !move_to(shell, start))
    return false;
  if (!comma)
    return list_from(shell, listing->centre ? listing->centre - shell->list_size / 2 : listing->last + 1);
  int last = 0;
  if (!parse_count(skip_spaces(comma + 1), &last, &shell->debugger.error)) return false;
  if (!*start) return list_from(shell, last - shell->list_size + 1);
  return last ? list_range(shell, listing->centre, last) : list_from(shell, listing->centre);
}

static bool search_source(Shell *shell, const char *pattern, int direction) {
  Listing *listing = &shell->listing;
  listing_default(shell);
  const SourceFile *file = current_file(shell);
  regex_t regex;
  if (!file || !regex_compile(&regex, pattern, &shell->debugger.error)) return false;
  int64_t line = (int64_t)(listing->centre ? listing->centre : listing->last) + direction;
  line = MIN(line, (int64_t)file->lines.count + (direction > 0));
  while (line > 0 && (size_t)line <= file->lines.count && !regex_finds(&regex, file->lines.items[line - 1]))
    line += direction;
  regfree(&regex);
  if (line <= 0 || (size_t)line > file->lines.count) return shell_fail(shell, "Expression not found");
  listing->centre = (int)line;
  list_lines(file, listing->centre, listing->centre);
  return true;
}

static bool search(Shell *shell, const char *arguments) { return search_source(shell, arguments, 1); }
static bool reverse_search(Shell *shell, const char *arguments) {
  return search_source(shell, arguments, -1);
}

static bool info_line(Shell *shell, const char *arguments) {
  Locations locations;
  bool ok = find_locations(shell, arguments, &locations);
  vec_each (location, &locations) {
    const char *path = location_path(*location);
    say_line("Line %d of \"%s\" starts at bytecode %u of %s.", location_line(*location), path ? path : "?",
             location->bci, method_full_name(location->method, &shell->debugger.scratch));
  }
  vec_destroy(&locations);
  return ok;
}

static bool info_functions(Shell *shell, const char *arguments) {
  MethodList methods = {0};
  bool ok = search_methods(shell, arguments, &methods);
  vec_each (method, &methods) {
    say_styled(STYLE_METHOD, "%s", method_full_name(*method, &shell->debugger.scratch));
    if (method_has_code(*method)) show_position((Location){*method, 0});
    say_newline();
  }
  vec_destroy(&methods);
  return ok;
}

static bool directory(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  for (char *rest = arena_strdup(&debugger->scratch, arguments), *part; (part = strsep(&rest, ":"));) {
    const char *path = parse_path(part, &debugger->scratch, &debugger->error);
    if (!path) return false;
    if (access(path, R_OK)) return error_set_errno(&debugger->error, "Cannot read %s", path);
    sources_add_root(&debugger->sources, path);
  }
  return true;
}

static bool info_source(Shell *shell, const char *arguments UNUSED) {
  listing_default(shell);
  if (!shell->listing.path) return shell_fail(shell, "There is no current source file");
  const SourceFile *file = debugger_find_source(&shell->debugger, shell->listing.path);
  say_line("Current source file is %s", shell->listing.path);
  if (file)
    say_line("Located in %s, with %zu lines.", file->path, file->lines.count);
  else
    say_line("It was not found; \"directory\" adds places to look.");
  return true;
}

static int by_name(const void *a, const void *b) {
  return strcmp((*(Type *const *)a)->name, (*(Type *const *)b)->name);
}

static bool info_classes(Shell *shell, const char *arguments) {
  if (!debugger_require_program(&shell->debugger)) return false;
  Types matches = {0};
  vec_each (type, target_types(shell->debugger.target)) {
    if (!type_is_array(*type) &&
        (*arguments ? strstr((*type)->name, arguments) != NULL : !name_is_library((*type)->name)))
      vec_push(&matches, *type);
  }
  vec_sort(&matches, by_name);
  vec_each (type, &matches) say_line("%s", (*type)->name);
  if (!matches.count) say_line("No loaded class matches.");
  vec_destroy(&matches);
  return true;
}

static void show_bytecode(Shell *shell, Method *method, Location current) {
  Arena *arena = &shell->debugger.scratch;
  say_line("Bytecode of %s:", method_full_name(method, arena));
  Instructions instructions = disassemble(method, arena);
  vec_each (instruction, &instructions) {
    Location location = {method, instruction->bci};
    const SourceFile *file = debugger_find_source(&shell->debugger, location_path(location));
    if (file && location_starts_line(location))
      list_lines(file, location_line(location), location_line(location));
    show_instruction(instruction, location_equals(location, current));
  }
}

static bool disassemble_command(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  if (!debugger_require_program(debugger) || (!*arguments && !debugger_require_frame(debugger))) return false;
  Location current = frame_location(debugger->target, debugger->frame);
  Locations locations = {0};
  if (!*arguments) vec_push(&locations, current);
  bool ok = !*arguments || find_locations(shell, arguments, &locations);
  for (size_t i = 0; ok && i < locations.count; i++) {
    Method *method = locations.items[i].method;
    if (!method->holder->target)
      ok = shell_fail(shell, "%s is not loaded yet", method->holder->name);
    else if (!method_has_code(method))
      ok = shell_fail(shell, "%s is native", method->name);
    else if (!i || method != locations.items[i - 1].method)
      show_bytecode(shell, method, current);
  }
  vec_destroy(&locations);
  return ok;
}

// clang-format off
const Command SOURCE_COMMANDS[] = {
    {"list", list, "[LOCATION | FIRST,LAST | - | .]", "Show source code",
     "Without arguments it goes on from the last listing. \"-\" goes back, and \".\" returns to the selected frame.",
     "list\nlist Shop.total\nlist Shop.java:10,30\nlist java.util.HashMap.put", "l", COMPLETE_LOCATION, .repeat = REPEAT_BARE},
    {"search", search, "REGEX", "Show the next line of the current file that matches", .aliases = "fo forward-search", .repeat = REPEAT_WHOLE},
    {"reverse-search", reverse_search, "REGEX", "Show the last line before this one that matches", .repeat = REPEAT_WHOLE},
    {"directory", directory, "FOLDER | ARCHIVE", "Look for sources there first",
     "Maven and Gradle layouts, -sources.jar files and the JDK's src.zip are found unaided.",
     "directory ../library/src/main/java", "dir", .completion = COMPLETE_FILE},
    {"disassemble", disassemble_command, "[METHOD]", "Show a method's bytecode", .aliases = "disas", .completion = COMPLETE_LOCATION},
    {"info source", info_source, "", .summary = "Show where the current source file was found"},
    {"info line", info_line, "[LOCATION]", "Show the method and bytecode of a line", .completion = COMPLETE_LOCATION},
    {"info functions", info_functions, "[REGEX]", "List your methods, or those that match",
     "The expression is matched against the bare name, and against the name with its class and package.",
     .examples = "info functions ^add\ninfo functions Order\\."},
    {"info classes", info_classes, "[TEXT]", .summary = "List your loaded classes, or all whose names contain the text"},
    {0},
};
// clang-format on
