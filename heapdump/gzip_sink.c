#include "heapdump/gzip_sink.h"

#include "common/alloc.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 20, GZIP_WINDOW_BITS = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };

#define ZLIB_FUNCTIONS(X) X(deflateInit2_) X(deflateSetHeader) X(deflate) X(deflateReset) X(deflateEnd)

typedef struct Compressor {
#define X(name) __typeof__(name) *name;
  ZLIB_FUNCTIONS(X)
#undef X
  z_stream stream;
  gz_header header;
  char comment[64];
  uint8_t output[2 * BLOCK_BYTES];
} Compressor;

static bool write_blocks(const HprofSink *sink, const void *data, size_t size_bytes) {
  Compressor *zlib = sink->state;
  HprofSink file = hprof_fd_sink(sink->fd);
  for (size_t done = 0; done < size_bytes; done += BLOCK_BYTES) {
    zlib->stream.next_in = (const uint8_t *)data + done;
    zlib->stream.avail_in = MIN(size_bytes - done, BLOCK_BYTES);
    zlib->stream.next_out = zlib->output;
    zlib->stream.avail_out = sizeof zlib->output;
    if (zlib->deflate(&zlib->stream, Z_FINISH) != Z_STREAM_END) {
      errno = EIO;
      return false;
    }
    if (!file.write(&file, zlib->output, zlib->stream.total_out)) return false;
    zlib->deflateReset(&zlib->stream);
    zlib->deflateSetHeader(&zlib->stream, NULL);
  }
  return true;
}

bool hprof_gzip_sink_open(HprofSink *sink, int fd, int level, Error *error) {
  void *library = dlopen("libz.so.1", RTLD_NOW);
  if (!library) return error_set(error, "cannot load zlib: %s", dlerror());
  Compressor *zlib = xcalloc(1, sizeof *zlib);
#define X(name) zlib->name = dlsym(library, #name);
  ZLIB_FUNCTIONS(X)
#undef X
  if (zlib->deflateInit2_(&zlib->stream, level, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                          Z_DEFAULT_STRATEGY, ZLIB_VERSION, sizeof zlib->stream) != Z_OK) {
    free(zlib);
    return error_set(error, "cannot compress at level %d", level);
  }
  snprintf(zlib->comment, sizeof zlib->comment, HPROF_GZIP_BLOCK_PREFIX "%d", BLOCK_BYTES);
  zlib->header.comment = (uint8_t *)zlib->comment;
  zlib->deflateSetHeader(&zlib->stream, &zlib->header);
  *sink = (HprofSink){.write = write_blocks, .state = zlib, .fd = fd};
  return true;
}

void hprof_gzip_sink_close(HprofSink *sink) {
  Compressor *zlib = sink->state;
  zlib->deflateEnd(&zlib->stream);
  free(zlib);
}
