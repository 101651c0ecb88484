// The user's shell commands for emergencies: -XX:OnError and -XX:OnOutOfMemoryError.
#pragma once

#include "common/base.h"

// Copies the text with %p as the process's id and %% as a percent sign, cutting it to fit. Allocates nothing.
void expand_process_id(char *out, size_t size_bytes, const char *text);

// Announces the flag on standard output, as HotSpot does, and runs its commands, which semicolons separate,
// one after another.
void run_flag_commands(const char *flag_name, const char *commands);
