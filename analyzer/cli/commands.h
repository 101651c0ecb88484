// cjmat's commands. One table serves the command line, the shell, the server and the manual.
#pragma once

#include "analyzer/cli/options.h"

typedef enum CommandFlag {
  COMMAND_KEYED = 1,     // It prints several tables.
  COMMAND_TWO_DUMPS = 2, // Its first argument is a later dump.
  COMMAND_OWN_INPUT = 4, // It reads the dump without an analysis.
  COMMAND_NOT_IN_SHELL = 8,
} CommandFlag;

// What a command is given.
typedef struct Call {
  Page page;
  const Options *options;
  const char *const *arguments; // After the dump.
  size_t argument_count;
} Call;

// It has either a view, whose target is its one argument, or a function of its own.
typedef struct Command {
  ManualEntry entry;
  uint8_t least_arguments, most_arguments, flags;
  View *view;
  bool (*run)(Call *call);
} Command;

extern const Command commands[];
extern const size_t command_count;
// The command that runs when none is named.
extern const Command *const main_command;

const Command *command_find(const char *name);
bool command_accepts(const Command *command, size_t argument_count, Error *error);
// Prints to standard output.
bool command_run(const Command *command, Call *call);

bool print_manual(const char *kind, Error *error);
void print_error(const Error *error);
