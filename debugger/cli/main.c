// cjdb: reads the command line, gets hold of the program, and runs the commands.
#include "debugger/cli/arguments.h"
#include "debugger/cli/console.h"
#include "debugger/cli/files.h"
#include "debugger/cli/manual.h"
#include "debugger/cli/options.h"
#include "debugger/cli/run_commands.h"
#include "debugger/control/lifecycle.h"
#include "debugger/jdwp/attach.h"
#include "debugger/jdwp/interrupt.h"
#include "debugger/jdwp/sockets.h"

#include <locale.h>
#include <unistd.h>

enum { STATUS_COMMAND_FAILED = 1, STATUS_CANNOT_START = 2 };

static void run_file(Shell *shell, const char *path) {
  if (shell_run_file(shell, path)) return;
  say_error(shell->debugger.error.message);
  shell->any_failed = true;
}

// Never one from the current folder: a checkout that you debug must not get to run commands.
static void run_init_file(Shell *shell) {
  const char *home = getenv("HOME");
  char *paths[] = {user_file("XDG_CONFIG_HOME", ".config", "init"),
                   home && *home == '/' ? xasprintf("%s/.cjdbinit", home) : NULL};
  bool found = false;
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    if (!found && (found = paths[i] && access(paths[i], F_OK) == 0)) run_file(shell, paths[i]);
    free(paths[i]);
  }
}

static bool take_program(Shell *shell, const GivenOptions *given) {
  Debugger *debugger = &shell->debugger;
  const char *address = option_value(given, OPTION_ATTACH), *pid_text = option_value(given, OPTION_PID);
  debugger->program.java = option_value(given, OPTION_JAVA);
  vec_each (option, given)
    if (option->id == OPTION_DIRECTORY) sources_add_root(&debugger->sources, option->value);
  if (!address && !pid_text) {
    if (debugger->program.kind == PROGRAM_NONE && debugger->program.options.count)
      return shell_fail(shell, "No class, jar or source file follows the Java option %s; see cjdb --help",
                        debugger->program.options.items[0]);
    return debugger_prepare(debugger);
  }
  if (debugger->program.kind != PROGRAM_NONE || (address && pid_text))
    return shell_fail(shell, "Give one program to launch or to attach to, not two");
  if (debugger->program.class_path) class_path_add(&debugger->class_path, debugger->program.class_path, ".");
  int pid = 0;
  if (pid_text && (!parse_count(pid_text, &pid, &debugger->error) || !pid))
    return shell_fail(shell, "\"%s\" is not a process id", pid_text);
  return shell_attach(shell, address ? socket_connect(address, &debugger->error)
                                     : attach_for_jdwp(pid, &debugger->error));
}

// Neighbouring -ex options make one script, so that `commands` can read its list from them.
static void run_given_commands(Shell *shell, const GivenOptions *given) {
  Strings lines = {0};
  vec_each (option, given) {
    if (option->id == OPTION_EVAL) vec_push(&lines, option->value);
    if (option->id != OPTION_COMMAND) continue;
    shell_run_lines(shell, &lines);
    lines.count = 0;
    run_file(shell, option->value);
  }
  shell_run_lines(shell, &lines);
  vec_destroy(&lines);
}

static int cannot_start(Shell *shell) {
  error_prefix(&shell->debugger.error, "cjdb");
  say_error(shell->debugger.error.message);
  return STATUS_CANNOT_START;
}

static int debug(Shell *shell, const GivenOptions *given) {
  bool is_batch = option_value(given, OPTION_BATCH);
  interrupt_install();
  if (!is_batch && !option_value(given, OPTION_QUIET))
    say_line("cjdb " CJ_VERSION ". Type \"help\" for the commands.");
  console_flush();
  if (!take_program(shell, given)) return cannot_start(shell);
  if (!option_value(given, OPTION_NO_INIT)) run_init_file(shell);
  run_given_commands(shell, given);
  if (!is_batch) shell_interact(shell);
  if (shell->exit_status >= 0) return shell->exit_status;
  return is_batch && shell->any_failed ? STATUS_COMMAND_FAILED : EXIT_SUCCESS;
}

static int obey(Shell *shell, const GivenOptions *given) {
  const char *document = option_value(given, OPTION_HELP) ? "help" : option_value(given, OPTION_GENERATE);
  if (option_value(given, OPTION_VERSION))
    say_line("cjdb " CJ_VERSION);
  else if (!document)
    return debug(shell, given);
  else if (!manual_print(document, &shell->debugger.error))
    return cannot_start(shell);
  return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
  setlocale(LC_CTYPE, "");
  console_init();
  Shell shell;
  shell_init(&shell);
  GivenOptions given = {0};
  bool parsed = options_parse(argv + 1, argc - 1, &given, &shell.debugger.program, &shell.debugger.error);
  int status = parsed ? obey(&shell, &given) : cannot_start(&shell);
  vec_destroy(&given);
  shell_destroy(&shell);
  Error error;
  if (console_close(&error)) return status;
  error_prefix(&error, "cjdb");
  say_error(error.message);
  return status ? status : STATUS_COMMAND_FAILED;
}
