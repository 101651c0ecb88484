// The class archives that a user's VMs make for themselves when none was installed for the JDK in use. They
// lie in $XDG_CACHE_HOME/cjvm or ~/.cache/cjvm, under their keys. An archive is code, so the folder is used
// only if nobody else can write to it. Every failure here is silent, since it only costs time.
#pragma once

#include "common/base.h"

// Where the archive with this key belongs, for the caller to free. NULL without a folder that can be trusted.
char *archive_cache_path(uint64_t key);
// Starts a process that writes that archive, and does not wait for it. Does nothing if another VM has just
// tried.
void archive_cache_fill(uint64_t key);
