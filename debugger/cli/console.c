#include "debugger/cli/console.h"

#include "common/alloc.h"
#include "common/io.h"
#include "common/text.h"
#include "debugger/jdwp/interrupt.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const ESCAPES[] = {
    [STYLE_METHOD] = "\033[33m",    [STYLE_FILE] = "\033[32m",    [STYLE_VARIABLE] = "\033[36m",
    [STYLE_KEYWORD] = "\033[1;34m", [STYLE_LITERAL] = "\033[31m", [STYLE_FAINT] = "\033[2m",
    [STYLE_STRONG] = "\033[1m",
};

static bool colour, is_inside_line;
static FILE *diversion;
static int output_errno;

static bool (*is_muted)(const void *context);
static const void *mute_context;

static struct Log {
  char *path; // NULL while there is none.
  int fd;
  FILE *tee; // Unbuffered. Writes to standard output and the log.
  bool has_failed;
} logged;

void console_init(void) {
  const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
  colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) && terminal && !text_equals(terminal, "dumb");
}

void console_set_colour(bool enabled) { colour = enabled; }
bool console_has_colour(void) { return colour && !diversion; }

void console_mute_while(bool (*predicate)(const void *context), const void *context) {
  is_muted = predicate;
  mute_context = context;
}

static void end_log(void) {
  if (logged.path) close(logged.fd);
  free(logged.path);
  logged.path = NULL;
}

static void write_log(const char *bytes, size_t size_bytes) {
  if (!logged.path || write_all(logged.fd, bytes, size_bytes)) return;
  Error error;
  error_set_errno(&error, "Logging has stopped. Cannot write %s", logged.path);
  end_log();
  logged.has_failed = true;
  say_error(error.message);
}

static ssize_t write_both(void *cookie UNUSED, const char *bytes, size_t size_bytes) {
  fwrite(bytes, 1, size_bytes, stdout);
  write_log(bytes, size_bytes);
  return (ssize_t)size_bytes;
}

bool console_log_to(const char *path, Error *error) {
  end_log();
  if (!path) return true;
  if (!logged.tee && (logged.tee = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_both})))
    setvbuf(logged.tee, NULL, _IONBF, 0);
  logged.fd = logged.tee ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;
  if (logged.fd < 0) return error_set_errno(error, "Cannot write %s", path);
  logged.path = xstrdup(path);
  return true;
}

void console_log_input(const char *prompt, const char *line) {
  is_inside_line = false;
  char *text = xasprintf("%s%s\n", prompt, line);
  write_log(text, strlen(text));
  free(text);
}

FILE *console_divert(FILE *stream) {
  FILE *previous = diversion;
  diversion = stream;
  return previous;
}

FILE *console_stream(void) { return diversion ? diversion : logged.path ? logged.tee : stdout; }

// A write that Ctrl-C cuts short loses only what the user has asked to stop.
static void note_failed_output(void) {
  if (errno != EINTR) output_errno = errno;
}

bool console_close(Error *error) {
  console_flush();
  end_log();
  errno = output_errno ? output_errno : EIO;
  if (output_errno || (ferror(stdout) && !interrupt_has_come()))
    return error_set_errno(error, "Cannot write the output");
  return !logged.has_failed || error_set(error, "The log is incomplete");
}

static void append_escaped(Buffer *out, const char *text) {
  for (const char *tab; (tab = strchr(text, '\t')); text = tab + 1) {
    text_append_printable(out, text, tab - text);
    buffer_u8(out, '\t');
  }
  text_append_printable(out, text, strlen(text));
}

// Colours bypass the log.
static void say_formatted(Style style, const char *format, va_list args) {
  Buffer text = {0}, safe = {0};
  buffer_vprintf(&text, format, args);
  append_escaped(&safe, buffer_text(&text));
  bool styled = console_has_colour() && style != STYLE_PLAIN;
  if (styled) fputs(ESCAPES[style], stdout);
  say_verbatim(buffer_text(&safe));
  if (styled) fputs("\033[m", stdout);
  buffer_destroy(&text);
  buffer_destroy(&safe);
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

void say_newline(void) { say_verbatim("\n"); }

void say_fresh_line(void) {
  if (is_inside_line) say_newline();
}

void say_prompt(const char *text) {
  fputs(text, stdout);
  console_flush();
}

void say_verbatim(const char *text) {
  if (!*text || (is_muted && is_muted(mute_context))) return;
  if (fputs(text, console_stream()) == EOF && !diversion) note_failed_output();
  if (!diversion) is_inside_line = !text_ends_with(text, "\n");
}

void say_value(const char *text) {
  say_verbatim(text);
  say_newline();
}

void say_error(const char *message) {
  console_flush();
  Buffer line = {0};
  append_escaped(&line, message);
  buffer_puts(&line, *message && strchr(".?!", message[strlen(message) - 1]) ? "\n" : ".\n");
  fputs(buffer_text(&line), stderr);
  write_log(line.data, line.length);
  buffer_destroy(&line);
}

void console_flush(void) {
  if (fflush(stdout)) note_failed_output();
}
