// Writing to descriptors.
#pragma once

#include "common/base.h"

#include <errno.h>
#include <unistd.h>

// Returns false, with errno set, unless all was written.
static inline bool write_all(int fd, const void *data, size_t size_bytes) {
  for (size_t done = 0; done < size_bytes;) {
    ssize_t count = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size_bytes - done));
    if (count < 0) return false;
    done += (size_t)count;
  }
  return true;
}
