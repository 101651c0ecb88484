// A sink for large dumps. A second thread writes one block while the next is being filled. It times writing
// through the page cache and around it, and goes the faster way: on a fast disk, finding pages to cache a
// dump in costs more than the disk does.
#pragma once

#include "heapdump/writer.h"

// The descriptor is that of a new regular file, and stays the caller's to close. Returns false without
// memory.
bool file_sink_open(HprofSink *sink, int fd);
// Writes what is left. Returns false, with errno set, if any write has failed.
bool file_sink_close(HprofSink *sink);
