// Starting, moving and ending the program, forwards and backwards.
#include "debugger/cli/run_commands.h"

#include "common/text.h"
#include "debugger/cli/arguments.h"
#include "debugger/cli/break_commands.h"
#include "debugger/cli/command_line.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/console.h"
#include "debugger/cli/listing.h"
#include "debugger/cli/report.h"
#include "debugger/control/lifecycle.h"
#include "debugger/control/record.h"
#include "debugger/control/run.h"
#include "debugger/expr/evaluate.h"
#include "debugger/jdwp/attach.h"
#include "debugger/jdwp/interrupt.h"
#include "debugger/jdwp/sockets.h"

#include <inttypes.h>

static bool get_ready(Shell *shell, bool backwards) {
  console_flush();
  return debugger_require_program(&shell->debugger) && debugger_set_direction(&shell->debugger, backwards);
}

static bool report(Shell *shell, Stop *stop) {
  if (stop->reason == STOP_INTERRUPTED) say_verbatim("\nProgram interrupted.\n");
  report_stop(shell, stop);
  return true;
}

static bool resume(Shell *shell, const char *arguments, bool backwards) {
  Debugger *debugger = &shell->debugger;
  int count = 1;
  if (!parse_count(arguments, &count, &debugger->error) || !get_ready(shell, backwards)) return false;
  if (count > 1) {
    Breakpoint *breakpoint = breakpoint_find(debugger, shell->hit_breakpoint);
    if (!breakpoint) return shell_fail(shell, "The program is not stopped at a breakpoint");
    breakpoint->ignore_count = count - 1;
  }
  Stop stop;
  return run_continue(debugger, &stop) && report(shell, &stop);
}

static bool continue_command(Shell *shell, const char *arguments) { return resume(shell, arguments, false); }
static bool reverse_continue(Shell *shell, const char *arguments) { return resume(shell, arguments, true); }

static bool set_arguments(Shell *shell, const char *text) {
  return command_line_apply(text, &shell->debugger.program, &shell->debugger.error);
}

// The program inherits ours.
static bool set_environment(Shell *shell, const char *arguments) {
  size_t length = strcspn(arguments, "= \t");
  const char *value = skip_spaces(arguments + length);
  if (!length) return shell_fail(shell, "The name of a variable is needed");
  return setenv(arena_strndup(&shell->debugger.scratch, arguments, length),
                skip_spaces(value + (*value == '=')), true) == 0 ||
         error_set_errno(&shell->debugger.error, "Cannot set it");
}

static bool unset_environment(Shell *shell, const char *arguments) {
  return unsetenv(arguments) == 0 || shell_fail(shell, "The name of a variable is needed");
}

static bool run_command(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  if (debugger->attached) {
    if (!frame_location(debugger->target, debugger->frame).method) return resume(shell, "", false);
    return shell_fail(shell, "An attached program cannot be started again; \"continue\" lets it go on");
  }
  if (*arguments && !set_arguments(shell, arguments)) return false;
  console_flush();
  shell->shown_thread = 0;
  return debugger_launch(debugger) && resume(shell, "", false);
}

static bool start_command(Shell *shell, const char *arguments) {
  const char *main_class = shell->debugger.program.main_class;
  const char *line =
      main_class ? arena_printf(&shell->debugger.scratch, "tbreak %s.main", main_class) : "tbreak main";
  return shell_dispatch(shell, line) && run_command(shell, arguments);
}

static bool move(Shell *shell, const char *arguments, MotionKind kind, bool backwards) {
  Debugger *debugger = &shell->debugger;
  int count = 1;
  if (!parse_count(arguments, &count, &debugger->error)) return false;
  for (StopReason reason = STOP_ARRIVED; count-- && reason == STOP_ARRIVED && !interrupt_pending();) {
    Stop stop;
    if (!get_ready(shell, backwards) || !run_motion(debugger, kind, &stop)) return false;
    reason = stop.reason;
    report(shell, &stop);
    if (reason == STOP_ARRIVED && kind >= MOTION_STEP_INSTRUCTION) show_current_instruction(shell);
  }
  return true;
}

static bool step(Shell *shell, const char *arguments) { return move(shell, arguments, MOTION_STEP, false); }
static bool next(Shell *shell, const char *arguments) { return move(shell, arguments, MOTION_NEXT, false); }
static bool stepi(Shell *shell, const char *arguments) {
  return move(shell, arguments, MOTION_STEP_INSTRUCTION, false);
}
static bool nexti(Shell *shell, const char *arguments) {
  return move(shell, arguments, MOTION_NEXT_INSTRUCTION, false);
}
static bool reverse_step(Shell *shell, const char *arguments) {
  return move(shell, arguments, MOTION_STEP, true);
}
static bool reverse_next(Shell *shell, const char *arguments) {
  return move(shell, arguments, MOTION_NEXT, true);
}
static bool reverse_stepi(Shell *shell, const char *arguments) {
  return move(shell, arguments, MOTION_STEP_INSTRUCTION, true);
}

static bool leave_frame(Shell *shell, const char *arguments, bool backwards) {
  Debugger *debugger = &shell->debugger;
  if (*arguments) return shell_fail(shell, "This command takes no arguments");
  if (!get_ready(shell, backwards) || !debugger_require_frame(debugger)) return false;
  if (debugger->frame.level + 1 < thread_frame_count(debugger->target, debugger->frame.thread)) {
    say(backwards ? "Run back to call of " : "Run till exit from ");
    show_numbered_frame(shell, debugger->frame);
  }
  return move(shell, "", MOTION_FINISH, backwards);
}

static bool finish(Shell *shell, const char *arguments) { return leave_frame(shell, arguments, false); }
static bool reverse_finish(Shell *shell, const char *arguments) {
  return leave_frame(shell, arguments, true);
}

static bool run_to(Shell *shell, const char *location, bool in_inner_frames) {
  Debugger *debugger = &shell->debugger;
  if (!*location) return shell_fail(shell, "A location is missing");
  if (!get_ready(shell, false) || !debugger_require_frame(debugger)) return false;
  Breakpoint *breakpoint = breakpoint_new(BREAK_CODE);
  Resolution resolution;
  bool ok = resolve_location(shell, breakpoint, location, &resolution);
  vec_destroy(&resolution.locations);
  if (!ok) {
    breakpoint_free(breakpoint);
    return false;
  }
  if (resolution.doubt) say_line("%s", resolution.doubt);
  console_flush();
  Stop stop;
  return run_to_location(debugger, breakpoint, in_inner_frames, &stop) && report(shell, &stop);
}

static bool until(Shell *shell, const char *arguments) {
  return *arguments ? run_to(shell, arguments, false) : move(shell, "", MOTION_UNTIL, false);
}
static bool advance(Shell *shell, const char *arguments) { return run_to(shell, arguments, true); }

static bool return_command(Shell *shell, const char *arguments) {
  if (!get_ready(shell, false) || !debugger_require_frame(&shell->debugger)) return false;
  Scope scope = shell_scope(shell);
  const Method *method = scope.location.method;
  const char *result = method_result(method);
  if (*result == JDWP_TAG_VOID && *arguments) return shell_fail(shell, "%s returns no value", method->name);
  if (*result != JDWP_TAG_VOID && !*arguments)
    return shell_fail(shell, "%s must return a value of type %s", method->name,
                      signature_to_name(scope.arena, result));
  Value value = {0};
  Stop stop;
  return (!*arguments || evaluate_text(&scope, arguments, &value)) &&
         run_return(&shell->debugger, value, &stop) && report(shell, &stop);
}

static bool reenter(Shell *shell, const char *arguments UNUSED) {
  Stop stop;
  if (!get_ready(shell, false) || !debugger_require_frame(&shell->debugger) ||
      !run_reenter(&shell->debugger, &stop))
    return false;
  return report(shell, &stop);
}

static bool reload(Shell *shell, const char *arguments) {
  size_t count;
  console_flush();
  if (!debugger_reload(&shell->debugger, arguments, &count)) return false;
  if (count)
    say_line("Reloaded %zu class%s. Calls under way keep the old code; \"reenter\" starts one again.", count,
             count == 1 ? "" : "es");
  else
    say_line("No loaded class has a newer file.");
  return true;
}

bool shell_attach(Shell *shell, int socket) {
  Debugger *debugger = &shell->debugger;
  if (!debugger_attach(debugger, socket)) return false;
  say_line("Attached to %s %s.", debugger->target->vm_name, debugger->target->vm_version);
  Stop stop;
  run_interrupt(debugger, &stop);
  shell->shown_thread = 0;
  report_stop(shell, &stop);
  return true;
}

static bool attach(Shell *shell, const char *arguments) {
  const char *rest = arguments;
  int pid;
  Error *error = &shell->debugger.error;
  if (shell->debugger.target)
    return shell_fail(shell, "A program is being debugged already; \"kill\" it or \"detach\" first");
  if (take_number(&rest, &pid) && !*rest && pid > 0) return shell_attach(shell, attach_for_jdwp(pid, error));
  return strchr(arguments, ':') ? shell_attach(shell, socket_connect(arguments, error))
                                : shell_fail(shell, "A process id or HOST:PORT is needed");
}

static bool detach(Shell *shell, const char *arguments UNUSED) {
  Debugger *debugger = &shell->debugger;
  if (!debugger_require_program(debugger)) return false;
  bool launched = !debugger->attached;
  say_line(launched ? "Detached. Waiting for the program to end; Ctrl-C kills it."
                    : "Detached. The program runs on.");
  console_flush();
  debugger_detach(debugger);
  if (launched) say_line("[Program %s]", debugger_await_process(debugger));
  return true;
}

static bool kill_command(Shell *shell, const char *arguments UNUSED) {
  if (!debugger_require_program(&shell->debugger)) return false;
  debugger_kill(&shell->debugger);
  say_line("[Program killed]");
  return true;
}

static bool skip(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  if (!take_word(&arguments, "function")) take_word(&arguments, "class");
  if (!*arguments) {
    if (!debugger_require_frame(debugger)) return false;
    const Method *method = shell_scope(shell).location.method;
    arguments = arena_printf(&debugger->scratch, "%s.%s", method->holder->name, method->name);
  }
  if (strpbrk(arguments, " \t:"))
    return shell_fail(shell, "\"%s\" is not a class, a method or a pattern such as com.acme.*", arguments);
  vec_push(&debugger->skips, xstrdup(arguments));
  say_line("%s will be skipped when stepping.", arguments);
  return true;
}

static bool skip_delete(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  int number = 0;
  if (!parse_count(arguments, &number, &debugger->error)) return false;
  if ((size_t)number > debugger->skips.count) return shell_fail(shell, "No skip number %d", number);
  for (size_t i = debugger->skips.count; i--;) {
    if (number && i + 1 != (size_t)number) continue;
    free(debugger->skips.items[i]);
    vec_remove(&debugger->skips, i);
  }
  return true;
}

static bool skip_jdk(Shell *shell, const char *arguments) {
  bool skips;
  if (!parse_switch(arguments, &skips, &shell->debugger.error)) return false;
  shell->debugger.steps_into_library = !skips;
  return true;
}

static bool info_skip(Shell *shell, const char *arguments UNUSED) {
  const Debugger *debugger = &shell->debugger;
  say_line("Stepping skips generated code%s.", debugger->steps_into_library ? "" : " and the JDK");
  for (size_t i = 0; i < debugger->skips.count; i++) say_line("%-4zu%s", i + 1, debugger->skips.items[i]);
  return true;
}

static bool record(Shell *shell, const char *arguments) {
  int mebibytes = 0;
  take_word(&arguments, "full");
  return parse_count(arguments, &mebibytes, &shell->debugger.error) &&
         record_start(&shell->debugger, mebibytes * MIB);
}

static bool record_stop_command(Shell *shell, const char *arguments UNUSED) {
  if (!record_stop(&shell->debugger)) return false;
  say_line("Recording has stopped and its history is gone. The program is in the present.");
  return true;
}

static bool info_record(Shell *shell, const char *arguments UNUSED) {
  RecordStatus status;
  if (!record_status(&shell->debugger, &status)) return false;
  if (!status.recording)
    say_line("Nothing is being recorded.");
  else
    say_line("Recording, and in the %s. The history takes %" PRIu64 " KiB of at most %" PRIu64 " MiB%s.",
             status.in_past ? "past" : "present", status.used_bytes / KIB, status.limit_bytes / MIB,
             status.has_dropped ? "; its oldest part has been dropped" : "");
  return true;
}

// clang-format off
const Command RUN_COMMANDS[] = {
    {"run", run_command, "[ARGS] [< FILE] [> FILE] [2> FILE]", "Start the program, or start it again",
     "Breakpoints are kept, and a source file that has changed is compiled again. Without ARGS, the last ones are used.",
     "run\nrun --port 8080 < input.txt", "r", .completion = COMPLETE_FILE},
    {"start", start_command, "[ARGS]", "Start the program and stop at its main method", .completion = COMPLETE_FILE},
    {"set args", set_arguments, "[ARGS]", "Set the arguments for the next run", .completion = COMPLETE_FILE},
    {"set environment", set_environment, "NAME=VALUE", .summary = "Set an environment variable for the next run"},
    {"unset environment", unset_environment, "NAME", .summary = "Remove an environment variable for the next run"},
    {"continue", continue_command, "[N]", "Let the program go on",
     "With N, it stops at this breakpoint only on the Nth hit from now. Ctrl-C stops a running program.",
     .aliases = "c cont", .repeat = REPEAT_WHOLE},
    {"step", step, "[N]", "Run to the next line, entering calls",
     "The JDK and generated code are passed over, but your code that they call back is entered, such as a lambda in a stream.",
     .aliases = "s", .repeat = REPEAT_WHOLE},
    {"next", next, "[N]", "Run to the next line, over calls", "The calls run at full speed.", .aliases = "n", .repeat = REPEAT_WHOLE},
    {"finish", finish, "", "Run until the selected frame returns, and show the value", .aliases = "fin", .repeat = REPEAT_WHOLE},
    {"until", until, "[LOCATION]", "Run to a later line, or to a location in this frame",
     "Without a location it is like next, but runs a loop to its end. It also stops if the frame returns.",
     "until\nuntil 42", "u", COMPLETE_LOCATION, .repeat = REPEAT_WHOLE},
    {"advance", advance, "LOCATION", "Run to a location, or until this frame returns", NULL,
     "advance Shop.total", .completion = COMPLETE_LOCATION, .repeat = REPEAT_WHOLE},
    {"stepi", stepi, "[N]", "Run one bytecode instruction", .aliases = "si", .repeat = REPEAT_WHOLE},
    {"nexti", nexti, "[N]", "Run one bytecode instruction, over calls", .aliases = "ni", .repeat = REPEAT_WHOLE},
    {"return", return_command, "[EXPRESSION]", "Make the selected frame return now",
     "Its finally blocks do not run.", "return\nreturn 42", "ret", .completion = COMPLETE_EXPRESSION},
    {"reenter", reenter, "", "Call the selected frame's method again from its start", .details = "What it has done to the heap is not undone."},
    {"reload", reload, "[CLASS]", "Replace the code of classes whose files have changed",
     "Only the bodies of methods may differ. A program that was started from its source file is compiled first.",
     "shell javac -g -d out src/Shop.java\nreload", .completion = COMPLETE_LOCATION},
    {"skip", skip, "[CLASS | METHOD | PATTERN]", "Keep step out of some code",
     "The default is the current method. Code that a skipped package calls back is still entered.",
     "skip Logger\nskip Shop.audit\nskip org.slf4j.*", .completion = COMPLETE_LOCATION},
    {"skip delete", skip_delete, "[N]", .summary = "Remove a skip, or all"},
    {"skip jdk", skip_jdk, "on | off", .summary = "Choose whether step passes over the JDK"},
    {"info skip", info_skip, "", .summary = "List what step passes over"},
    {"attach", attach, "PID | HOST:PORT", "Debug a program that is running",
     "A process id needs cjvm. Any JVM that was started with -agentlib:jdwp can be reached by its port.",
     .examples = "attach 4242\nattach localhost:5005"},
    {"detach", detach, "", .summary = "Let the program run on without the debugger"},
    {"kill", kill_command, "", "End the program", .aliases = "k"},
    {0},
};

const Command REVERSE_COMMANDS[] = {
    {"record", record, "[MEBIBYTES]", "Record what the program does, so that it can be run backwards (cjvm)",
     "When the history reaches its limit, the oldest part is dropped. In the past, nothing can be changed or called, and\n"
     "going forwards repeats no input or output.",
     "record\ncontinue\nwatch account.balance\nreverse-continue", .aliases = "rec"},
    {"record stop", record_stop_command, "", .summary = "Stop recording and return to the present"},
    {"info record", info_record, "", .summary = "Show how much has been recorded"},
    {"reverse-continue", reverse_continue, "[N]", "Run backwards to a breakpoint or watchpoint",
     "A watchpoint stops just before the write. As in gdb, its new value is the earlier one.", .aliases = "rc", .repeat = REPEAT_WHOLE},
    {"reverse-step", reverse_step, "[N]", "Go back to the previous line, entering calls", .aliases = "rs", .repeat = REPEAT_WHOLE},
    {"reverse-next", reverse_next, "[N]", "Go back to the previous line, over calls", .aliases = "rn", .repeat = REPEAT_WHOLE},
    {"reverse-stepi", reverse_stepi, "[N]", "Go back one bytecode instruction", .aliases = "rsi", .repeat = REPEAT_WHOLE},
    {"reverse-finish", reverse_finish, "", "Go back to where the selected frame was called", .repeat = REPEAT_WHOLE},
    {0},
};
// clang-format on
