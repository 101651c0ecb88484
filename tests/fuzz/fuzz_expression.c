// cjdb's parsers of what users type: expressions, formats, locations and the start of a line to complete.
#include "debugger/cli/arguments.h"
#include "debugger/cli/commands.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>

// None of them writes a file, starts a program or connects anywhere.
static const char *const COMMANDS[] = {
    "print", "whatis",      "printf",    "set variable", "echo",     "break",     "dprintf",
    "watch", "catch throw", "condition", "ignore",       "display",  "undisplay", "info breakpoints",
    "list",  "clear",       "delete",    "skip",         "set args", "help",      "complete"};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes) {
  static bool is_quiet;
  if (!is_quiet) is_quiet = freopen("/dev/null", "w", stdout);
  char *line = xstrndup((const char *)data, size_bytes), *text = command_copy(line);
  Shell shell;
  shell_init(&shell);
  class_path_add(&shell.debugger.class_path, FIXTURES, "/");
  // Every input is printed, and is also given to two other commands that its length picks.
  command_named("print")->run(&shell, text);
  for (size_t i = 0; i < 2; i++)
    command_named(COMMANDS[(size_bytes + i) % COUNT_OF(COMMANDS)])->run(&shell, text);
  shell_destroy(&shell);
  free(text);
  free(line);
  return 0;
}
