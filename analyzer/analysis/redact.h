// Copies a dump without the program's data. The copy starts as zeros and gets only what is known to be
// structure, so anything that is overlooked is left out rather than let through.
#pragma once

#include "common/error.h"

// `in_path` may be anything that can be analysed; the copy is plain HPROF. It never replaces a file.
bool redact_dump(const char *in_path, const char *out_path, Error *error);
