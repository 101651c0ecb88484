#include "debugger/target/process.h"

#include "common/alloc.h"
#include "debugger/jdwp/attach.h"
#include "debugger/jdwp/interrupt.h"
#include "debugger/jdwp/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_POLL_MILLIS = 2, CANNOT_EXECUTE = 127, STREAM_COUNT = 3 };

char *program_locate(const char *name) {
  if (strchr(name, '/')) return access(name, X_OK) ? NULL : realpath(name, NULL);
  const char *search = getenv("PATH");
  char *folders = xstrdup(search ? search : ""), *rest = folders, *found = NULL;
  for (char *folder; !found && (folder = strsep(&rest, ":"));) {
    char *path = xasprintf("%s/%s", *folder ? folder : ".", name);
    found = program_locate(path);
    free(path);
  }
  free(folders);
  return found;
}

static _Noreturn void become(const char *const *argv, const int *streams, const Redirection *redirection,
                             pid_t parent) {
  // Ctrl-C does not reach a group of its own. That group is in the background, which must not stop it.
  if (!redirection->takes_terminal) {
    setpgid(0, 0);
    signal(SIGTTIN, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(CANNOT_EXECUTE);
  for (int fd = 0; fd < STREAM_COUNT; fd++)
    if (streams[fd] >= 0) dup2(streams[fd], fd);
  if (redirection->merges_errors) dup2(STDOUT_FILENO, STDERR_FILENO);
  execvp(argv[0], (char *const *)argv);
  _exit(CANNOT_EXECUTE);
}

static bool open_stream(const char *path, int flags, int *fd, Error *error) {
  *fd = path ? open(path, flags | O_CLOEXEC, 0666) : -1;
  return !path || *fd >= 0 || error_set_errno(error, "Cannot open %s", path);
}

static bool open_output(OutputFile file, int *fd, Error *error) {
  return open_stream(file.path, O_WRONLY | O_CREAT | (file.append ? O_APPEND : O_TRUNC), fd, error);
}

bool process_start(Process *process, const char *const *argv, const Redirection *redirection, Error *error) {
  *process = (Process){0};
  char *program = program_locate(argv[0]);
  if (!program) return error_set(error, "Cannot run %s: there is no such program", argv[0]);
  free(program);
  int streams[STREAM_COUNT] = {-1, -1, -1};
  if (!open_stream(redirection->input, O_RDONLY, &streams[STDIN_FILENO], error) ||
      !open_output(redirection->output, &streams[STDOUT_FILENO], error) ||
      !open_output(redirection->errors, &streams[STDERR_FILENO], error))
    goto out;
  if (streams[STDIN_FILENO] < 0 && !redirection->takes_terminal)
    streams[STDIN_FILENO] = relay_open(&process->relay);
  pid_t parent = getpid(), child = fork();
  if (child == 0) become(argv, streams, redirection, parent);
  if (child < 0) {
    error_set_errno(error, "Cannot run %s", argv[0]);
    relay_close(&process->relay);
  }
  process->pid = MAX(child, 0);
out:
  for (int fd = 0; fd < STREAM_COUNT; fd++)
    if (streams[fd] >= 0) close(streams[fd]);
  return process->pid;
}

static bool reap(Process *process, int flags) {
  pid_t reaped;
  while ((reaped = waitpid(process->pid, &process->wait_status, flags)) < 0 && errno == EINTR) continue;
  if (!reaped) return false;
  if (WIFSIGNALED(process->wait_status)) attach_remove_socket(process->pid);
  process->pid = 0;
  return true;
}

int process_accept(Process *process, int listener, Error *error) {
  while (poll(&(struct pollfd){listener, POLLIN, 0}, 1, INTERRUPT_POLL_MILLIS) <= 0) {
    if (interrupt_take()) {
      error_set(error, "Interrupted while the VM was starting");
      return -1;
    }
    if (reap(process, WNOHANG)) {
      Arena arena = {0};
      error_set(error, "The VM %s before it could be debugged", process_describe_end(process, &arena));
      arena_destroy(&arena);
      return -1;
    }
  }
  return socket_accept(listener, error);
}

bool process_wait(Process *process) {
  while (process->pid && !reap(process, WNOHANG)) {
    if (interrupt_take()) return false;
    poll(&(struct pollfd){relay_input_fd(&process->relay), POLLIN, 0}, 1, EXIT_POLL_MILLIS);
    relay_pump(&process->relay);
  }
  return true;
}

void process_kill(Process *process) {
  if (process->pid) {
    kill(process->pid, SIGKILL);
    reap(process, 0);
  }
  relay_close(&process->relay);
}

const char *process_describe_end(const Process *process, Arena *arena) {
  int status = process->wait_status;
  if (!WIFSIGNALED(status))
    return WEXITSTATUS(status) ? arena_printf(arena, "exited with code %d", WEXITSTATUS(status))
                               : "exited normally";
  const char *name = sigabbrev_np(WTERMSIG(status));
  return name ? arena_printf(arena, "was killed by SIG%s", name)
              : arena_printf(arena, "was killed by signal %d", WTERMSIG(status));
}
