// The table of commands, which yields dispatch, abbreviations, completion, help and the manual. Each group
// lives in a file of its own, beside the functions that run its commands.
#pragma once

#include "debugger/cli/shell.h"

typedef enum Completion {
  COMPLETE_NOTHING,
  COMPLETE_LOCATION,
  COMPLETE_EXPRESSION,
  COMPLETE_COMMAND,
  COMPLETE_FILE
} Completion;

// What an empty line does after the command.
typedef enum Repeat { REPEAT_NEVER, REPEAT_WHOLE, REPEAT_BARE } Repeat;

typedef struct Command {
  const char *name; // One or more words.
  // Gets the rest of the line without the spaces around it. On failure the debugger's error says why.
  bool (*run)(Shell *shell, const char *arguments);
  const char *usage, *summary;
  const char *details, *examples; // Either may be NULL. There is an example on each line.
  const char *aliases;            // Separated by spaces, or NULL.
  Completion completion;
  Repeat repeat;
  bool opens_block; // It reads further lines, up to `end`.
} Command;

typedef struct CommandGroup {
  const char *title;
  const Command *commands; // Until one without a name.
} CommandGroup;

extern const Command BREAK_COMMANDS[], RUN_COMMANDS[], REVERSE_COMMANDS[], STACK_COMMANDS[], DATA_COMMANDS[],
    SOURCE_COMMANDS[], THREAD_COMMANDS[], HEAP_COMMANDS[], SCRIPT_COMMANDS[], SHELL_COMMANDS[];
// Until one without a title.
extern const CommandGroup COMMAND_GROUPS[];

// Matches as many words as name a command, each of which may be abbreviated. Returns the full words, such as
// "info breakpoints" or just "info", to be freed; or NULL with an error.
char *command_match(const char *line, const char **rest, Error *error);
// Returns NULL if these full words are only the start of commands.
const Command *command_named(const char *name);
// Both of those together.
const Command *command_parse(const char *line, const char **arguments, Error *error);
// Appends the different words that begin with `start` and can follow `parent` (or ""), in the table's order.
void command_next_words(const char *parent, const char *start, Arena *arena, Strings *words);
