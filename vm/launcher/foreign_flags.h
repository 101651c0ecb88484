// HotSpot's flags that cjvm lacks, so that a command line written for HotSpot still starts.
#pragma once

#include "common/base.h"

typedef enum ForeignFlag {
  FOREIGN_UNKNOWN,
  FOREIGN_HARMLESS,  // There is nothing to say about it.
  FOREIGN_NO_EFFECT, // The user should hear that it does nothing.
} ForeignFlag;

ForeignFlag foreign_flag_kind(const char *name);
// The flag of cjvm or HotSpot whose name is closest to a misspelt one, for the caller to free, or NULL.
char *similar_flag(const char *name);
