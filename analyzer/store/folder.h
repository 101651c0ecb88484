// The folder that holds what is known about a dump, and files in it that appear only when complete.
#pragma once

#include "common/arena.h"
#include "common/error.h"

// Resolves links too. Returns a path that leads nowhere as it is.
const char *absolute_path(Arena *arena, const char *path);

// Makes the folder if need be, and returns its absolute path or NULL. Unless one is `wanted`, it is beside
// the dump, or in the user's cache if that place is not writable or is someone else's.
const char *folder_for_dump(Arena *arena, const char *dump_path, const char *wanted, Error *error);

// Waits until no other process has the folder, and returns a descriptor to close when done, or -1.
int folder_lock(const char *folder, Error *error);

// A file that is written under a temporary name, readable by its owner alone.
typedef struct Draft {
  char *path, *final_path;
} Draft;

// Names the file but does not create it. A draft that a killed process left behind is removed.
Draft draft_begin(const char *final_path);
// Returns a descriptor or -1.
int draft_create(const Draft *draft, Error *error);
// Gives the file its name if `complete`, and otherwise removes it. Returns whether it is now in place.
bool draft_end(Draft *draft, bool complete, Error *error);
// Removes the drafts under way. For a signal handler.
void drafts_abandon(void);

// Replaces a file in one step.
bool draft_write_file(const char *path, const void *data, size_t size_bytes, Error *error);
