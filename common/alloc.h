// Allocation for bookkeeping, where nothing useful can follow a failure: these print a message and exit with
// status 2. Memory whose size follows the input (a dump's arrays, the Java heap) is allocated elsewhere.
#pragma once

#include "common/base.h"

#define ALLOCATOR __attribute__((returns_nonnull, warn_unused_result))

void *xmalloc(size_t size_bytes) ALLOCATOR;
void *xcalloc(size_t count, size_t size_bytes) ALLOCATOR;
void *xrealloc(void *memory, size_t size_bytes) ALLOCATOR;
// The size is a multiple of the alignment.
void *xaligned_alloc(size_t alignment, size_t size_bytes) ALLOCATOR;
char *xstrdup(const char *text) ALLOCATOR;
char *xstrndup(const char *text, size_t length) ALLOCATOR;
char *xasprintf(const char *format, ...) PRINTF_LIKE(1) ALLOCATOR;
