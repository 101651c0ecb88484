// A log's file, which rotates as HotSpot's do: when it is full, or left from an earlier run, it becomes the
// next of PATH.0, PATH.1 and so on, or replaces the oldest of them.
#pragma once

#include "common/error.h"

typedef struct LogFile {
  int fd;
  char *path;             // NULL for a standard stream.
  uint64_t archive_count; // 0 never rotates.
  uint64_t limit_bytes;   // 0 rotates only at the start.
  uint64_t written_bytes, next_archive;
  bool has_failed;
} LogFile;

// The caller has set archive_count and limit_bytes. In the pattern, %p is the process and %t the time.
bool log_file_open(LogFile *file, const char *pattern, Error *error);
// What cannot be written to a file is lost, with a warning the first time.
void log_file_write(LogFile *file, const char *text, size_t length);
void log_file_close(LogFile *file);
