#include "vm/runtime/log_file.h"

#include "common/alloc.h"
#include "common/buffer.h"
#include "common/clock.h"
#include "common/io.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char *expand(const char *pattern) {
  Buffer path = {0};
  for (; *pattern; pattern++) {
    if (pattern[0] != '%' || (pattern[1] != 'p' && pattern[1] != 't')) {
      buffer_u8(&path, *pattern);
    } else if (*++pattern == 'p') {
      buffer_printf(&path, "%d", getpid());
    } else {
      char text[32];
      strftime(text, sizeof text, "%F_%H-%M-%S", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
      buffer_puts(&path, text);
    }
  }
  return buffer_take(&path);
}

static char *archive_path(const LogFile *file, uint64_t number) {
  int digits = snprintf(NULL, 0, "%" PRIu64, file->archive_count - 1);
  return xasprintf("%s.%0*" PRIu64, file->path, digits, number);
}

// Negative if there is no such archive.
static int64_t archive_nanos(const LogFile *file, uint64_t number) {
  char *path = archive_path(file, number);
  struct stat status;
  bool exists = stat(path, &status) == 0;
  free(path);
  return exists ? status.st_mtim.tv_sec * NANOS_PER_SECOND + status.st_mtim.tv_nsec : -1;
}

static uint64_t oldest_archive(const LogFile *file) {
  uint64_t oldest = 0;
  int64_t oldest_nanos = INT64_MAX;
  for (uint64_t number = 0; number < file->archive_count && oldest_nanos >= 0; number++) {
    int64_t nanos = archive_nanos(file, number);
    if (nanos >= oldest_nanos) continue;
    oldest = number;
    oldest_nanos = nanos;
  }
  return oldest;
}

static void archive(LogFile *file) {
  char *path = archive_path(file, file->next_archive++ % file->archive_count);
  rename(file->path, path);
  free(path);
}

static bool create(LogFile *file, int truncation) {
  file->written_bytes = 0;
  file->fd = open(file->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | truncation, 0666);
  return file->fd >= 0;
}

bool log_file_open(LogFile *file, const char *pattern, Error *error) {
  file->path = expand(pattern);
  struct stat status;
  bool exists = lstat(file->path, &status) == 0;
  int truncation = exists && S_ISREG(status.st_mode) && !file->archive_count ? O_TRUNC : 0;
  if (exists && !S_ISREG(status.st_mode)) file->archive_count = 0;
  file->next_archive = oldest_archive(file);
  if (exists && file->archive_count) archive(file);
  if (create(file, truncation)) return true;
  error_set_errno(error, "Error opening log file '%s'", file->path);
  free(file->path);
  return false;
}

static void report_failure(LogFile *file) {
  if (file->path && !file->has_failed)
    fprintf(stderr, "cjvm: warning: lines are missing from the log %s: %s\n", file->path, strerror(errno));
  file->has_failed = true;
}

void log_file_write(LogFile *file, const char *text, size_t length) {
  if (!write_all(file->fd, text, length)) return report_failure(file);
  file->written_bytes += length;
  if (!file->archive_count || !file->limit_bytes || file->written_bytes < file->limit_bytes) return;
  close(file->fd);
  archive(file);
  if (!create(file, 0)) report_failure(file);
}

void log_file_close(LogFile *file) {
  if (file->path && file->fd >= 0) close(file->fd);
  free(file->path);
}
