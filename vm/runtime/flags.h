// The flags of runtime/options.h by name: for the command line, jinfo, jcmd and the diagnostic MXBean.
#pragma once

#include "common/buffer.h"
#include "vm/runtime/options.h"

typedef enum FlagType {
  FLAG_TYPE_BOOL,
  FLAG_TYPE_INT,
  FLAG_TYPE_SIZE,
  FLAG_TYPE_REAL,
  FLAG_TYPE_TEXT
} FlagType;

// Where a flag's value came from. The numbers are those of the management interface.
typedef enum FlagOrigin {
  ORIGIN_DEFAULT = 1,
  ORIGIN_COMMAND_LINE,
  ORIGIN_MANAGEMENT,
  ORIGIN_ENVIRONMENT,
  ORIGIN_CONFIG_FILE,
  ORIGIN_ERGONOMIC, // The VM changed it.
  ORIGIN_ATTACH,
} FlagOrigin;

typedef struct Flag {
  const char *name, *help;
  FlagType type;
  uint32_t offset; // Into Flags.
} Flag;

extern const Flag flag_table[];
extern const size_t flag_count;
#define each_flag(flag) for (const Flag *flag = flag_table; flag < flag_table + flag_count; flag++)

// Returns NULL for an unknown name.
const Flag *flag_find(const char *name);
static inline void *flag_value(const Flag *flag) { return (char *)&flags + flag->offset; }
FlagOrigin flag_origin(const Flag *flag);
// Whether it may change while the VM runs.
bool flag_is_manageable(const Flag *flag);
// Sets the flag from text, which is "true", "false", "1" or "0" for a boolean. Fails on a malformed value or
// one out of range.
bool flag_assign(const Flag *flag, const char *text, FlagOrigin origin, Error *error);
// Reads a decimal or hexadecimal number with an optional k, m, g or t.
bool flag_parse_size(const char *text, uint64_t *size_bytes);

// Appends the flag as an option: -XX:+Name or -XX:Name=value.
void flag_print_option(Buffer *out, const Flag *flag);
// -XX:+PrintCommandLineFlags and VM.flags: a line of the options for the flags that are not at their
// defaults.
void flags_print_changed(Buffer *out);
// -XX:+PrintFlagsFinal and VM.flags -all.
void flags_print_all(Buffer *out);
// -XX:+Help: a Markdown table of names, defaults and meanings, which the manual repeats.
void flags_print_help(Buffer *out);
