// Inflating a dump. HotSpot compresses each block of a dump as a gzip member of its own, but writes no index
// of them. So every place that looks like the start of a member is tried, on all processors, and a result
// counts only if it begins where the member before it ended.
#pragma once

#include "common/error.h"

#define GZIP_MAGIC "\x1f\x8b"

// Inflates a file or pipe into the empty regular file `out_fd`, as far as the data goes. Input that is not
// compressed is copied.
bool gunzip(int in_fd, int out_fd, Error *error);
