// A preloaded library that makes one of libjvm.so's calls go wrong. FAULT names the kind, and FAULT_AT which
// of the calls of that kind, from 1:
//   malloc   malloc, calloc or realloc finds no memory
//   mmap     mmap finds none
//   thread   pthread_create and fork fail, from then on
//   disk     the disk is full, from then on
//   kill     the process is killed as it is about to write, flush or rename a file
//   vanish   the process is killed as it is about to map memory
// With FAULT_ANYWHERE set, the calls of the whole program count, once its libraries have started.
// It says "[fault]" on standard error when that happens.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define NEXT(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))
#define STRIKES(kind, lasts, error) strikes(__builtin_return_address(0), kind, lasts, error)

// dlsym itself allocates.
void *__libc_malloc(size_t size_bytes);
void *__libc_calloc(size_t count, size_t size_bytes);
void *__libc_realloc(void *memory, size_t size_bytes);

static bool anywhere;

__attribute__((constructor)) static void start(void) { anywhere = getenv("FAULT_ANYWHERE"); }

static bool counts(const void *caller) {
  struct dl_find_object library;
  return anywhere || (_dl_find_object((void *)caller, &library) == 0 &&
                      strstr(library.dlfo_link_map->l_name, "libjvm.so"));
}

static bool strikes(const void *caller, const char *kind, bool lasts, int error) {
  static long count;
  const char *wanted = getenv("FAULT"), *at = getenv("FAULT_AT");
  if (!wanted || !at || strcmp(wanted, kind) != 0 || !counts(caller)) return false;
  long past = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED) - strtol(at, NULL, 10);
  if (past == 0) syscall(SYS_write, STDERR_FILENO, "[fault]\n", strlen("[fault]\n"));
  if (past < 0 || (past > 0 && !lasts)) return false;
  errno = error;
  return true;
}

EXPORT void *malloc(size_t size_bytes) {
  return STRIKES("malloc", false, ENOMEM) ? NULL : __libc_malloc(size_bytes);
}

EXPORT void *calloc(size_t count, size_t size_bytes) {
  return STRIKES("malloc", false, ENOMEM) ? NULL : __libc_calloc(count, size_bytes);
}

EXPORT void *realloc(void *memory, size_t size_bytes) {
  return STRIKES("malloc", false, ENOMEM) ? NULL : __libc_realloc(memory, size_bytes);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size_bytes) {
  return STRIKES("malloc", false, ENOMEM) ? NULL : NEXT(aligned_alloc)(alignment, size_bytes);
}

EXPORT void *mmap(void *address, size_t size_bytes, int protection, int flags, int fd, off_t offset) {
  if (STRIKES("vanish", false, 0)) raise(SIGKILL);
  if (STRIKES("mmap", false, ENOMEM)) return MAP_FAILED;
  return NEXT(mmap)(address, size_bytes, protection, flags, fd, offset);
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                          void *argument) {
  return STRIKES("thread", true, EAGAIN) ? EAGAIN : NEXT(pthread_create)(thread, attributes, body, argument);
}

EXPORT pid_t fork(void) { return STRIKES("thread", true, EAGAIN) ? -1 : NEXT(fork)(); }

static bool is_named_file(int fd) {
  struct stat status;
  return fd > STDERR_FILENO && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink;
}

EXPORT ssize_t write(int fd, const void *data, size_t size_bytes) {
  if (is_named_file(fd) && STRIKES("kill", false, 0)) raise(SIGKILL);
  if (is_named_file(fd) && STRIKES("disk", true, ENOSPC)) return -1;
  return syscall(SYS_write, fd, data, size_bytes);
}

EXPORT ssize_t pwrite(int fd, const void *data, size_t size_bytes, off_t offset) {
  if (is_named_file(fd) && STRIKES("kill", false, 0)) raise(SIGKILL);
  return STRIKES("disk", true, ENOSPC) ? -1 : syscall(SYS_pwrite64, fd, data, size_bytes, offset);
}

EXPORT __typeof__(pwrite64) pwrite64 __attribute__((alias("pwrite")));

EXPORT int posix_fallocate(int fd, off_t offset, off_t size_bytes) {
  return STRIKES("disk", true, ENOSPC) ? ENOSPC : NEXT(posix_fallocate)(fd, offset, size_bytes);
}

EXPORT int fsync(int fd) {
  if (STRIKES("kill", false, 0)) raise(SIGKILL);
  return STRIKES("disk", true, ENOSPC) ? -1 : NEXT(fsync)(fd);
}

EXPORT int rename(const char *from, const char *to) {
  if (STRIKES("kill", false, 0)) raise(SIGKILL);
  return STRIKES("disk", true, ENOSPC) ? -1 : NEXT(rename)(from, to);
}

EXPORT int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags) {
  if (STRIKES("kill", false, 0)) raise(SIGKILL);
  return STRIKES("disk", true, ENOSPC) ? -1 : NEXT(renameat2)(from_folder, from, to_folder, to, flags);
}
