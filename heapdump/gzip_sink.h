// A sink that compresses as HotSpot does: a gzip member for each block, so that readers can inflate the
// blocks in parallel. It loads zlib when opened, which keeps that library out of the VM's start-up; a process
// that forks to dump opens the sink first.
#pragma once

#include "heapdump/writer.h"

// `level` is 1 (fastest) to 9. The descriptor stays the caller's to close.
bool hprof_gzip_sink_open(HprofSink *sink, int fd, int level, Error *error);
void hprof_gzip_sink_close(HprofSink *sink);
