// The diagnostic commands of jcmd and the DiagnosticCommand bean.
#pragma once

#include "common/buffer.h"
#include "vm/runtime/types.h"

enum { MAX_COMMAND_PARAMETERS = 6 };

typedef enum ParameterKind {
  PARAMETER_SWITCH,   // "-all", or "-all=false".
  PARAMETER_OPTION,   // "-gz=1".
  PARAMETER_REQUIRED, // By position.
  PARAMETER_OPTIONAL,
} ParameterKind;

typedef struct CommandParameter {
  const char *name; // NULL after the last.
  ParameterKind kind;
  const char *help;
} CommandParameter;

typedef struct Command {
  const char *name, *help;
  // `values` go with `parameters`. One that was not given is NULL, as is a switch that is off.
  bool (*run)(Thread *t, const char *const *values, Buffer *out);
  CommandParameter parameters[MAX_COMMAND_PARAMETERS];
  bool takes_raw_text; // values[0] is all that follows the name.
} Command;

extern const Command command_table[];
extern const size_t command_count;
// Returns NULL for an unknown name.
const Command *command_find(const char *name);

// Runs each line of the text. On failure, `out` ends with the reason, and no exception is pending.
bool commands_execute(Thread *t, const char *text, Buffer *out);
// Lists all commands for a NULL name.
bool command_print_help(const char *name, Buffer *out);

// Appends the system or agent properties in the format of a properties file. `method` is one of VMSupport's.
bool print_serialized_properties(Thread *t, const char *method, Buffer *out);
// Moves the pending exception, if there is one, to `out`. Returns whether there was none.
bool report_exception(Thread *t, Buffer *out);
// Sets a flag that may change while the VM runs.
bool set_manageable_flag(const char *name, const char *value, Buffer *out);
// Reads a gzip level.
bool parse_gzip_level(const char *text, int *level, Buffer *out);
