#include "debugger/cli/console.h"

#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const ESCAPES[] = {
    [STYLE_METHOD] = "\033[33m",    [STYLE_FILE] = "\033[32m",    [STYLE_VARIABLE] = "\033[36m",
    [STYLE_KEYWORD] = "\033[1;34m", [STYLE_LITERAL] = "\033[31m", [STYLE_FAINT] = "\033[2m",
    [STYLE_STRONG] = "\033[1m",
};

static bool colour;

void console_init(void) {
  const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
  colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) && terminal && !text_equals(terminal, "dumb");
}

void console_set_colour(bool enabled) { colour = enabled; }
bool console_has_colour(void) { return colour; }

static void write_escaped(FILE *stream, const char *text) {
  Buffer safe = {0};
  for (const char *tab; (tab = strchr(text, '\t')); text = tab + 1) {
    text_append_printable(&safe, text, tab - text);
    buffer_u8(&safe, '\t');
  }
  text_append_printable(&safe, text, strlen(text));
  fputs(buffer_text(&safe), stream);
  buffer_destroy(&safe);
}

static void say_formatted(Style style, const char *format, va_list args) {
  Buffer text = {0};
  buffer_vprintf(&text, format, args);
  bool styled = colour && style != STYLE_PLAIN;
  if (styled) say_verbatim(ESCAPES[style]);
  write_escaped(stdout, buffer_text(&text));
  if (styled) say_verbatim("\033[m");
  buffer_destroy(&text);
}

void say(const char *format, ...) {
  va_list args;
  va_start(args, format);
  say_formatted(STYLE_PLAIN, format, args);
  va_end(args);
}

void say_styled(Style style, const char *format, ...) {
  va_list args;
  va_start(args, format);
  say_formatted(style, format, args);
  va_end(args);
}

void say_line(const char *format, ...) {
  va_list args;
  va_start(args, format);
  say_formatted(STYLE_PLAIN, format, args);
  va_end(args);
  say_newline();
}

void say_newline(void) { putchar('\n'); }
void say_verbatim(const char *text) { fputs(text, stdout); }

void say_value(const char *text) { puts(text); }

void say_error(const char *message) {
  console_flush();
  write_escaped(stderr, message);
  fputs(*message && strchr(".?!", message[strlen(message) - 1]) ? "\n" : ".\n", stderr);
}

void console_flush(void) { fflush(stdout); }
