#include "vm/os/commands.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_COMMANDS_BYTES = 16 * KIB };

void expand_process_id(char *out, size_t size_bytes, const char *text) {
  size_t length = 0;
  for (; *text && length + 1 < size_bytes; text++) {
    if (text[0] == '%' && text[1] == 'p') {
      length += snprintf(out + length, size_bytes - length, "%d", getpid());
      text++;
    } else {
      text += text[0] == '%' && text[1] == '%';
      out[length++] = *text;
    }
  }
  out[MIN(length, size_bytes - 1)] = '\0';
}

static void run_command(char *command) {
  dprintf(STDOUT_FILENO, "#   Executing /bin/sh -c \"%s\"...\n", command);
  pid_t child;
  int failure = posix_spawn(&child, "/bin/sh", NULL, NULL, (char *[]){"sh", "-c", command, NULL}, environ);
  if (failure)
    dprintf(STDOUT_FILENO, "# The command did not start: %s\n", strerror(failure));
  else
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
}

void run_flag_commands(const char *flag_name, const char *commands) {
  dprintf(STDOUT_FILENO, "# -XX:%s=\"%s\"\n", flag_name, commands);
  char expanded[MAX_COMMANDS_BYTES], *rest = expanded;
  expand_process_id(expanded, sizeof expanded, commands);
  // Half a command may do something else than the whole.
  if (strlen(expanded) == sizeof expanded - 1) {
    dprintf(STDOUT_FILENO, "# They are not run, since they have more than %d bytes\n",
            MAX_COMMANDS_BYTES - 2);
    return;
  }
  while (rest) {
    char *command = strsep(&rest, ";");
    command += strspn(command, " ");
    if (*command) run_command(command);
  }
}
