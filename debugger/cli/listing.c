#include "debugger/cli/listing.h"

#include "common/text.h"
#include "debugger/cli/console.h"
#include "debugger/expr/lexer.h"

#include <ctype.h>

static const char KEYWORDS[] =
    " abstract assert boolean break byte case catch char class continue default do double else enum extends "
    "final finally float for if"
    " implements import instanceof int interface long native new package permits private protected public "
    "record return sealed short"
    " static super switch synchronized this throw throws transient try var void volatile while yield ";
static const char CONSTANTS[] = " true false null ";

// A comment or a text block that is still open at the end of a line: what will close it, or NULL.
typedef const char *OpenSpan;

static bool is_among(const char *words, const char *word, size_t length) {
  for (const char *at = words; (at = memmem(at, strlen(at), word, length)); at += length)
    if (at[-1] == ' ' && at[length] == ' ') return true;
  return false;
}

static size_t quoted_length(const char *text) {
  size_t length = 1;
  while (text[length] && text[length] != *text) length += 1 + (text[length] == '\\' && text[length + 1]);
  return length + (text[length] != 0);
}

// Returns the length of the next run of one style.
static size_t next_span(const char *text, OpenSpan *open, Style *style) {
  size_t opener = 0;
  if (!*open && (text_starts_with(text, "/*") || text_starts_with(text, "\"\"\""))) {
    *open = *text == '/' ? "*/" : "\"\"\"";
    opener = strlen(*open);
  }
  if (*open) {
    const char *close = strstr(text + opener, *open);
    size_t length = close ? (size_t)(close - text) + strlen(*open) : strlen(text);
    *style = **open == '*' ? STYLE_FAINT : STYLE_LITERAL;
    if (close) *open = NULL;
    return length;
  }
  *style = text_starts_with(text, "//")    ? STYLE_FAINT
           : *text == '"' || *text == '\'' ? STYLE_LITERAL
                                           : STYLE_PLAIN;
  if (*style != STYLE_PLAIN) return *style == STYLE_FAINT ? strlen(text) : quoted_length(text);
  size_t length = 0;
  while (is_name_character(text[length])) length++;
  if (!length) return 1;
  if (isdigit((unsigned char)*text) || is_among(CONSTANTS, text, length)) *style = STYLE_LITERAL;
  if (is_among(KEYWORDS, text, length)) *style = STYLE_KEYWORD;
  return length;
}

static void colour_line(const char *line, OpenSpan *open, bool shown) {
  for (size_t length; *line; line += length) {
    Style style;
    length = next_span(line, open, &style);
    if (shown) say_styled(style, "%.*s", (int)length, line);
  }
}

void list_lines(const SourceFile *file, int first, int last) {
  OpenSpan open = NULL;
  first = MAX(first, 1);
  for (int number = console_has_colour() ? 1 : first; number <= MIN(last, (int)file->lines.count); number++) {
    if (number >= first) say("%d\t", number);
    colour_line(file->lines.items[number - 1], &open, number >= first);
    if (number >= first) say_newline();
  }
}

void show_position(Location location) {
  const char *path = location_path(location), *file = path ? file_name(path) : NULL;
  int line = location_line(location);
  if (!method_has_code(location.method)) return say(" in native code");
  if (!line) return say(" at bytecode %u", location.bci);
  say(" at ");
  say_styled(STYLE_FILE, "%s", file ? file : "line ");
  say("%s%d", file ? ":" : "", line);
}

void show_location(Location location) {
  say_styled(STYLE_METHOD, "%s.%s", location.method->holder->name, location.method->name);
  show_position(location);
}

void show_call(Shell *shell, Frame frame) {
  Location location = frame_location(shell->debugger.target, frame);
  if (!location.method) return say("(no frames)");
  Buffer call = {0};
  describe_call(shell->debugger.target, frame, &call);
  const char *text = buffer_text(&call);
  int name_length = (int)strcspn(text, " ");
  say_styled(STYLE_METHOD, "%.*s", name_length, text);
  say("%s", text + name_length);
  buffer_destroy(&call);
  show_position(location);
}

void show_numbered_frame(Shell *shell, Frame frame) {
  say("#%-2u ", frame.level);
  show_call(shell, frame);
  say_newline();
}

void listing_move(Shell *shell, const char *path, int centre) {
  char *copy = xstrdup(path);
  free(shell->listing.path);
  shell->listing = (Listing){copy, .centre = centre};
}

bool show_current_line(Shell *shell) {
  Debugger *debugger = &shell->debugger;
  Location location = frame_location(debugger->target, debugger->frame);
  int line = location.method ? location_line(location) : 0;
  const char *path = line ? location_path(location) : NULL;
  if (!path) return false;
  listing_move(shell, path, line);
  const SourceFile *file = debugger_find_source(debugger, path);
  if (file && (size_t)line <= file->lines.count)
    list_lines(file, line, line);
  else
    say_line("%d\tin %s", line, path);
  if (!file && !shell->has_hinted_at_sources)
    say_line("(Its source was not found. \"directory\" adds places to look, and \"disassemble\" shows the "
             "bytecode.)");
  shell->has_hinted_at_sources |= !file;
  return true;
}

void listing_default(Shell *shell) {
  Debugger *debugger = &shell->debugger;
  const char *main_class = shell->listing.path ? NULL : debugger->program.main_class;
  ClassEntry *entry = main_class ? class_path_find(&debugger->class_path, main_class) : NULL;
  Type *type = entry ? class_path_type(&debugger->class_path, entry) : NULL;
  if (!type || !type->source_path) return;
  int line = 1;
  vec_each (method, &type->methods)
    if (text_equals(method->name, "main")) line = MAX(location_line((Location){method, 0}), 1);
  listing_move(shell, type->source_path, line);
}

void show_instruction(const Instruction *instruction, bool is_current) {
  say_styled(is_current ? STYLE_STRONG : STYLE_PLAIN, "%s %5u: %s", is_current ? "=>" : "  ",
             instruction->bci, instruction->text);
  say_newline();
}

void show_current_instruction(Shell *shell) {
  Location location = frame_location(shell->debugger.target, shell->debugger.frame);
  Instructions instructions =
      location.method ? disassemble(location.method, &shell->debugger.scratch) : (Instructions){0};
  vec_each (instruction, &instructions)
    if (instruction->bci == location.bci) show_instruction(instruction, true);
}
