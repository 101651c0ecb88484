// cjdb's command line. One table yields the parser, --help, the manual page and the shells' completions.
#pragma once

#include "common/manual.h"
#include "debugger/control/program.h"

typedef enum OptionId {
  OPTION_JAVA,
  OPTION_ATTACH,
  OPTION_PID,
  OPTION_EVAL,
  OPTION_COMMAND,
  OPTION_BATCH,
  OPTION_ARGS,
  OPTION_DIRECTORY,
  OPTION_NO_INIT,
  OPTION_QUIET,
  OPTION_HELP,
  OPTION_VERSION,
  OPTION_GENERATE,
  OPTION_COUNT,
} OptionId;

extern const ManualEntry OPTIONS[OPTION_COUNT];

// The options in the order given; what is not cjdb's own goes to the program.
typedef VEC(struct GivenOption {
  OptionId id;
  const char *value;
}) GivenOptions;

bool options_parse(char *const *words, size_t count, GivenOptions *given, Program *program, Error *error);
// The value given last ("" for an option without one), or NULL.
const char *option_value(const GivenOptions *given, OptionId id);
