// --fail-if: a limit on a dump, or on its growth since an earlier one, that a build can fail on.
#pragma once

#include "analyzer/analysis/analysis.h"

// Only checks the syntax, so that a slip is reported before a long analysis.
bool check_is_valid(const char *check, bool has_baseline, Error *error);
// If the valid check holds, returns true and says so in `message`. `baseline` may be NULL.
bool check_holds(const char *check, Analysis *analysis, Analysis *baseline, Error *message);
