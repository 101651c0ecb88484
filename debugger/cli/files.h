// The files that cjdb keeps or writes for its user.
#pragma once

#include "common/buffer.h"

#include <sys/types.h>

// A file in one of the user's folders, to be freed: under the folder that `variable` names, else under
// `fallback` in the home folder. Returns NULL without either.
char *user_file(const char *variable, const char *fallback, const char *name);
// If it fails, as on a full disk, the file stays as it was. `mode` is for a new one.
bool file_replace(const char *path, const Buffer *contents, mode_t mode, Error *error);
