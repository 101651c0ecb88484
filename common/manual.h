// A program's --help, manual page, Markdown reference and shell completions, all from one description of it.
#pragma once

#include "common/error.h"

#include <stdio.h>

// An option, a command, an example or a file.
typedef struct ManualEntry {
  const char *name;
  const char *alias; // These two may be NULL.
  const char
      *usage; // What follows the name. For an option, a|b lists its values, and FILE, PATH or DIR is one.
  const char *summary; // A sentence without its full stop.
} ManualEntry;

// A shell completes options and subcommands, but not the commands of a program's own prompt.
typedef enum ManualRole {
  MANUAL_PROSE,
  MANUAL_OPTIONS,
  MANUAL_SUBCOMMANDS,
  MANUAL_PROMPT_COMMANDS
} ManualRole;

typedef struct ManualSection {
  const char *title;
  ManualRole role; // Prose is neither completed nor in the Markdown.
  const ManualEntry *entries;
  size_t count;
} ManualSection;

typedef struct Manual {
  const char *program, *purpose, *synopsis, *description;
  const ManualSection *sections;
  size_t section_count;
} Manual;

// `kind` is help, man, markdown, bash or zsh.
bool manual_write(const Manual *manual, const char *kind, FILE *out, Error *error);
