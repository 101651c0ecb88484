// Drives a program in a pseudo-terminal, as a user at a keyboard would.
#pragma once

#include "common/buffer.h"

#include <sys/types.h>

typedef struct Terminal {
  int master;
  pid_t pid;
  Buffer screen; // All output so far, without carriage returns.
  size_t seen;   // How much of it terminal_expect has passed.
} Terminal;

// Starts a NULL-terminated command in the scratch folder, which is also its home. `env` can come first to add
// variables.
Terminal terminal_start(const char *const *argv);
#define terminal_run(...) terminal_start((const char *[]){__VA_ARGS__, NULL})
void terminal_type(Terminal *terminal, const char *keys);
// Waits for this text after that last expected, and returns the rest of its line so far. Fails after a
// minute.
const char *terminal_expect(Terminal *terminal, const char *text);
// Waits for the prompt, and until it reads keys one by one.
void terminal_expect_prompt(Terminal *terminal);
// Waits for the prompt and types a line.
void terminal_command(Terminal *terminal, const char *line);
// Waits for the end and returns the exit status, or 128 plus the signal.
int terminal_finish(Terminal *terminal);
