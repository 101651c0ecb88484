// All of the debugger's output. Names, messages and source text come from the program, so whatever is
// formatted here has its control characters escaped, newlines included; only tabs pass.
#pragma once

#include "common/error.h"

#include <stdio.h>

typedef enum Style {
  STYLE_PLAIN,
  STYLE_METHOD,
  STYLE_FILE,
  STYLE_VARIABLE,
  STYLE_KEYWORD,
  STYLE_LITERAL,
  STYLE_FAINT,
  STYLE_STRONG
} Style;

// Colour is on if standard output is a terminal that can show it and NO_COLOR is not set.
void console_init(void);
void console_set_colour(bool enabled);
bool console_has_colour(void);

// While the predicate holds, nothing is said but errors. NULL removes it.
void console_mute_while(bool (*predicate)(const void *context), const void *context);
// Appends all further output to a private file as well, or for NULL no longer. A failure to write ends that.
bool console_log_to(const char *path, Error *error);
// Puts what the user typed in the log.
void console_log_input(const char *prompt, const char *line);
// Sends output to this stream alone, without colour, or for NULL to the user again. Returns the previous one.
FILE *console_divert(FILE *stream);
// For the analyzer, which writes its own output.
FILE *console_stream(void);
// Fails if any output could not be written.
bool console_close(Error *error);

void say(const char *format, ...) PRINTF_LIKE(1);
void say_styled(Style style, const char *format, ...) PRINTF_LIKE(2);
void say_line(const char *format, ...) PRINTF_LIKE(1);
void say_newline(void);
// For text that is our own, the user's own, or escaped already.
void say_verbatim(const char *text);
// A formatted value, which is escaped already and may span lines, and the end of the line.
void say_value(const char *text);
// To standard error, with a full stop unless it has its own.
void say_error(const char *message);
// Past the log, which gets it from console_log_input.
void say_prompt(const char *text);
// Ends the line if something stands on it.
void say_fresh_line(void);
// Before the program, which shares our output, gets to run.
void console_flush(void);
static inline const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }
