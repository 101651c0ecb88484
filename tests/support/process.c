#include "tests/support/process.h"

#include "common/arena.h"
#include "common/buffer.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_MILLIS = 300 * 1000 };

static Arena texts;
static char *scratch;

static int remove_entry(const char *path, const struct stat *info UNUSED, int type UNUSED,
                        struct FTW *walk UNUSED) {
  return remove(path);
}

static void remove_scratch(void) { nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

const char *scratch_path(const char *name) {
  if (!scratch) {
    scratch = arena_strdup(&texts, P_tmpdir "/cjvm-test-XXXXXX");
    require(mkdtemp(scratch));
    require(atexit(remove_scratch) == 0);
  }
  return format_text("%s/%s", scratch, name);
}

const char *scratch_write(const char *name, const void *data, size_t size_bytes) {
  const char *path = scratch_path(name);
  FILE *file = fopen(path, "wb");
  require(file);
  size_t written = fwrite(data, 1, size_bytes, file);
  require(fclose(file) == 0 && written == size_bytes);
  return path;
}

static const char *keep(Buffer *text) {
  const char *kept = arena_strndup(&texts, text->data, text->length);
  buffer_destroy(text);
  return kept;
}

const char *read_text(const char *path) {
  Buffer text = {0};
  Error error;
  if (!buffer_read_file(&text, path, &error)) fail_now("%s", error.message);
  return keep(&text);
}

const char *format_text(const char *format, ...) {
  Buffer text = {0};
  va_list args;
  va_start(args, format);
  buffer_vprintf(&text, format, args);
  va_end(args);
  return keep(&text);
}

static bool ends_in_time(pid_t child) {
  struct pollfd ending = {.fd = pidfd_open(child, 0), .events = POLLIN};
  bool ended = ending.fd < 0 || poll(&ending, 1, TIMEOUT_MILLIS) > 0;
  close(ending.fd);
  return ended;
}

Outcome run_argv(const char *input, const char *const *argv) {
  const char *in = scratch_write(".in", input ? input : "", input ? strlen(input) : 0);
  const char *out = scratch_write(".out", "", 0), *err = scratch_write(".err", "", 0);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in, O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out, O_WRONLY | O_APPEND, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err, O_WRONLY | O_APPEND, 0);
  posix_spawn_file_actions_addchdir_np(&actions, scratch);
  pid_t child;
  int failure = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure) fail_now("cannot run %s: %s", argv[0], strerror(failure));

  bool in_time = ends_in_time(child);
  if (!in_time) kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  Outcome outcome = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_text(out),
                     read_text(err)};
  if (!in_time) fail_now("%s timed out:\n%s%s", argv[0], outcome.out, outcome.err);
  return outcome;
}

void check_status(const char *file, int line, Outcome outcome, int expected) {
  if (outcome.status == expected) return;
  fail_test(file, line, "status %d, not %d:\n%s%s", outcome.status, expected, outcome.out, outcome.err);
}
