#include "tests/e2e/debugger/terminal.h"

#include "tests/support/process.h"
#include "tests/support/test.h"

#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MILLIS = 60 * 1000, CANNOT_EXECUTE = 127 };

Terminal terminal_start(const char *const *argv) {
  const char *home = scratch_path("");
  Terminal terminal = {0};
  terminal.pid = forkpty(&terminal.master, NULL, NULL, &(struct winsize){.ws_row = 50, .ws_col = 200});
  require(terminal.pid >= 0);
  if (terminal.pid) return terminal;
  setenv("HOME", home, true);
  setenv("TERM", "xterm", true);
  unsetenv("NO_COLOR");
  unsetenv("XDG_STATE_HOME");
  unsetenv("XDG_CONFIG_HOME");
  if (chdir(home) == 0) execvp(argv[0], (char *const *)argv);
  _exit(CANNOT_EXECUTE);
}

void terminal_type(Terminal *terminal, const char *keys) {
  require(write(terminal->master, keys, strlen(keys)) == (ssize_t)strlen(keys));
}

static bool read_more(Terminal *terminal) {
  char bytes[4096];
  ssize_t length = poll(&(struct pollfd){terminal->master, POLLIN, 0}, 1, PATIENCE_MILLIS) > 0
                       ? read(terminal->master, bytes, sizeof bytes)
                       : 0;
  for (ssize_t i = 0; i < length; i++)
    if (bytes[i] && bytes[i] != '\r') buffer_u8(&terminal->screen, bytes[i]);
  return length > 0;
}

const char *terminal_expect(Terminal *terminal, const char *text) {
  const char *found;
  while (!(found = strstr(buffer_text(&terminal->screen) + terminal->seen, text))) {
    if (read_more(terminal)) continue;
    kill(terminal->pid, SIGKILL);
    fail_now("\"%s\" did not come after byte %zu of:\n%s", text, terminal->seen,
             buffer_text(&terminal->screen));
  }
  found += strlen(text);
  terminal->seen = found - terminal->screen.data;
  return format_text("%.*s", (int)strcspn(found, "\n"), found);
}

void terminal_expect_prompt(Terminal *terminal) {
  terminal_expect(terminal, "(cjdb) ");
  struct termios mode;
  for (int waited = 0;
       waited < PATIENCE_MILLIS && tcgetattr(terminal->master, &mode) == 0 && (mode.c_lflag & ICANON);
       waited++)
    poll(NULL, 0, 1);
}

void terminal_command(Terminal *terminal, const char *line) {
  terminal_expect_prompt(terminal);
  terminal_type(terminal, format_text("%s\n", line));
}

int terminal_finish(Terminal *terminal) {
  while (read_more(terminal)) continue;
  close(terminal->master);
  buffer_destroy(&terminal->screen);
  int status = 0;
  require(waitpid(terminal->pid, &status, 0) == terminal->pid);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
