// Gets from the file that a user names to plain HPROF in memory. Files are recognised by content, never by
// name.
#pragma once

#include "heapdump/reader.h"

// Whether the descriptor is a regular file that is not compressed, and so can be mapped as it is.
bool hprof_input_is_plain(int fd);

// Copies a pipe, a gzip file or the largest entry of a zip file to the empty regular file `out_fd`.
// Compressed data that stops early is no error: the reader will find the dump cut off.
bool hprof_input_unpack(int in_fd, int out_fd, Error *error);

// Maps a plain file and checks its header. If it is another kind of file, the error names the kind.
bool hprof_map(HprofFile *file, int fd, Error *error);
// Takes a part of a mapped file out of the resident set. It stays readable.
void hprof_release_pages(const HprofFile *file, uint64_t begin, uint64_t end);
void hprof_unmap(HprofFile *file);
