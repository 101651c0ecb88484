// cjdb's command line. One table yields the parser, --help, the manual page and the shells' completions.
#pragma once

#include "debugger/control/program.h"

typedef enum OptionId {
  OPTION_JAVA,
  OPTION_ATTACH,
  OPTION_PID,
  OPTION_EVAL,
  OPTION_COMMAND,
  OPTION_BATCH,
  OPTION_DIRECTORY,
  OPTION_NO_INIT,
  OPTION_QUIET,
  OPTION_HELP,
  OPTION_VERSION,
  OPTION_GENERATE,
  OPTION_COUNT,
} OptionId;

typedef struct Option {
  const char *name, *short_name; // The short one may be NULL.
  const char *value;             // What its value is called, or NULL if it takes none.
  const char *summary;
} Option;

typedef struct Example {
  const char *command, *purpose;
} Example;

extern const Option OPTIONS[OPTION_COUNT];
// Each ends with an empty entry.
extern const char *const SYNOPSES[];
extern const Example EXAMPLES[];

// The options in the order given; what is not cjdb's own goes to the program.
typedef VEC(struct GivenOption {
  OptionId id;
  const char *value;
}) GivenOptions;

bool options_parse(char *const *words, size_t count, GivenOptions *given, Program *program, Error *error);
// The value given last ("" for an option without one), or NULL.
const char *option_value(const GivenOptions *given, OptionId id);
void options_print_help(void);
