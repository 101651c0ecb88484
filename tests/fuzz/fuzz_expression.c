// cjdb's parsers of what users type: expressions, formats, locations and the start of a line to complete.
#include "debugger/cli/shell.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>

static const char *const COMMANDS[] = {"print",  "print",    "whatis",  "printf",   "set var",
                                       "echo",   "break",    "dprintf", "watch",    "list",
                                       "delete", "set args", "help",    "complete", "complete print"};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes) {
  static bool is_quiet;
  if (!is_quiet) is_quiet = freopen("/dev/null", "w", stdout);
  char *text = xstrndup((const char *)data, size_bytes);
  Shell shell;
  shell_init(&shell);
  for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
    char *line = xasprintf("%s %s", COMMANDS[i], text);
    shell_dispatch(&shell, line);
    free(line);
  }
  shell_destroy(&shell);
  free(text);
  return 0;
}
