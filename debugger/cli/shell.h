// The command interpreter: what it remembers between commands, and where its lines come from.
#pragma once

#include "debugger/control/debugger.h"
#include "debugger/target/format.h"

typedef VEC(char *) Lines; // Owned.

typedef struct Display {
  int number;
  char *expression;
  char radix;
} Display;

// The part of a source file that was shown last.
typedef struct Listing {
  char *path; // Such as com/acme/Shop.java; NULL before anything was shown.
  int first, last;
  int centre; // If not 0, the next `list` is around this line.
} Listing;

typedef struct Shell {
  Debugger debugger;
  struct Prompt *prompt; // NULL unless the user is at a terminal.
  struct Script *script; // The innermost one being run, or NULL.
  int script_depth;
  bool quitting, any_failed;
  char *repeat;    // What an empty line does, or NULL.
  Lines triggered; // The commands of the breakpoints just hit.
  uint64_t resumptions;

  Format format;
  int list_size;
  Listing listing;
  VEC(Display) displays;
  int last_display_number;
  uint64_t shown_thread; // That of the last stop.
  int hit_breakpoint;    // The number of the one that caused it, or 0.
  bool has_hinted_at_more, has_hinted_at_sources;
} Shell;

void shell_init(Shell *shell);
void shell_destroy(Shell *shell);

// Runs one command as part of another. The error is left for the caller to report.
bool shell_dispatch(Shell *shell, const char *line);
// Each reports failures itself. A file stops at its first; `lines` do not.
void shell_run_lines(Shell *shell, const Strings *lines);
bool shell_run_file(Shell *shell, const char *path);
// Reads commands from standard input until it ends or the user quits.
void shell_interact(Shell *shell);
// The next line from wherever the current command came from, to be freed; or NULL.
char *shell_read_line(Shell *shell, const char *prompt);

// Sets the error and returns false.
#define shell_fail(shell, ...) error_set(&(shell)->debugger.error, __VA_ARGS__)
// For expressions in the selected frame.
Scope shell_scope(Shell *shell);
void lines_destroy(Lines *lines);
