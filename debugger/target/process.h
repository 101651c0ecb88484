// The processes that the debugger starts: the JVM and javac. None of them outlives it.
#pragma once

#include "common/arena.h"
#include "debugger/target/relay.h"

#include <sys/types.h>

typedef struct OutputFile {
  const char *path;
  bool append;
} OutputFile;

// Files for the standard streams. A NULL path shares ours.
typedef struct Redirection {
  const char *input;
  OutputFile output, errors;
  bool merges_errors;  // They go where the output goes.
  bool takes_terminal; // It uses ours directly, as an editor or a pager must, and gets Ctrl-C itself.
} Redirection;

// A zeroed Process is none.
typedef struct Process {
  pid_t pid;
  int wait_status; // Once it has ended.
  Relay relay;
} Process;

// Takes a NULL-terminated command, whose program is looked up in PATH.
bool process_start(Process *process, const char *const *argv, const Redirection *redirection, Error *error);
// Waits for the JVM to connect. Returns the socket, or -1 if it ends first or Ctrl-C is pressed.
int process_accept(Process *process, int listener, Error *error);
// Waits for the end, relaying input. Returns false at Ctrl-C.
bool process_wait(Process *process);
void process_kill(Process *process);
// "exited normally", "exited with code 3" or "was killed by SIGSEGV".
const char *process_describe_end(const Process *process, Arena *arena);
// Returns the real path of a program, to be freed, or NULL.
char *program_locate(const char *name);
