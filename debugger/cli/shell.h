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

typedef struct UserCommand {
  char *name;
  Lines body;
} UserCommand;

typedef struct Shell {
  Debugger debugger;
  struct Prompt *prompt; // NULL unless the user is at a terminal.
  struct Script *script; // The innermost one being run, or NULL.
  int script_depth;
  bool quitting, any_failed;
  int exit_status;        // That `quit` was given, or -1.
  uint64_t interruptions; // How often Ctrl-C has ended a command.
  VEC(UserCommand) user_commands;
  char *log_path;  // NULL for the default.
  char *repeat;    // What an empty line does, or NULL.
  Lines triggered; // The commands of the breakpoints just hit.
  uint64_t resumptions;
  uint64_t triggered_at; // The count of resumptions while such commands run, and else 0.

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
// The same for one of several threads or frames, where a failure is only noted.
void shell_apply(Shell *shell, const char *line);
// Each reports failures itself. A file stops at its first; `lines` do not.
void shell_run_lines(Shell *shell, const Strings *lines);
bool shell_run_file(Shell *shell, const char *path);
// Reads commands from standard input until it ends or the user quits.
void shell_interact(Shell *shell);
// Reads the lines up to the matching `end` from wherever the current command came from. Fails at Ctrl-C. The
// caller destroys the lines either way.
bool shell_read_block(Shell *shell, Lines *block);
// How a line changes the nesting of blocks: 1, 0, or -1 for `end`.
int block_nesting(const char *line);
// Stops at the first line that fails, which has then been reported.
bool shell_run_block(Shell *shell, Texts lines);
// Whether a script may go on. A breakpoint's commands end with the first that resumes the program.
bool shell_goes_on(const Shell *shell);
// Returns NULL if `define` has made none of this name.
UserCommand *shell_user_command(const Shell *shell, const char *name, size_t length);

// Sets the error and returns false.
#define shell_fail(shell, ...) error_set(&(shell)->debugger.error, __VA_ARGS__)
// For expressions in the selected frame.
Scope shell_scope(Shell *shell);
static inline Texts lines_as_texts(const Lines *lines) {
  return (Texts){(const char **)lines->items, lines->count};
}
void lines_destroy(Lines *lines);
