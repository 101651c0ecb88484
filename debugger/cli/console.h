// All of the debugger's output. Names, messages and source text come from the program, so whatever is
// formatted here has its control characters escaped, newlines included; only tabs pass.
#pragma once

#include "common/base.h"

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
// Before the program, which shares our output, gets to run.
void console_flush(void);
static inline const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }
