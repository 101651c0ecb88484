// Making, changing, listing and saving breakpoints of all kinds.
#include "debugger/cli/break_commands.h"

#include "common/text.h"
#include "debugger/cli/arguments.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/console.h"
#include "debugger/cli/listing.h"
#include "debugger/cli/report.h"
#include "debugger/cli/saved_breakpoints.h"
#include "debugger/cli/search.h"
#include "debugger/expr/printf.h"
#include "debugger/jdwp/interrupt.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

bool resolve_location(Shell *shell, Breakpoint *breakpoint, const char *text, Resolution *resolution) {
  Debugger *debugger = &shell->debugger;
  *resolution = (Resolution){0};
  const char *digits = text + (*text == '+' || *text == '-');
  int offset = 0;
  if (!*text || (digits > text && take_number(&digits, &offset) && !*digits)) {
    if (!debugger_require_frame(debugger))
      return shell_fail(shell, "A location is needed, such as File.java:12 or Class.method");
    Location here = frame_location(debugger->target, debugger->frame);
    const char *path = location_path(here);
    text = arena_printf(&debugger->scratch, "%s:%" PRId64, path ? path : here.method->holder->name,
                        (int64_t)location_line(here) + (*text == '-' ? -offset : offset));
  }
  if (isdigit((unsigned char)*text)) listing_default(shell);
  return resolve_code(debugger, breakpoint, text, shell->listing.path, resolution);
}

static void announce(const Breakpoint *breakpoint, const Resolution *resolution) {
  say("%s %d", breakpoint_title(breakpoint), breakpoint->number);
  size_t count = resolution->locations.count;
  if (count) {
    Location first = resolution->locations.items[0];
    const char *path = location_path(first);
    say(" at ");
    say_styled(STYLE_METHOD, "%s.%s", first.method->holder->name, first.method->name);
    if (path && location_line(first)) say(": file %s, line %d", file_name(path), location_line(first));
    say(".");
    if (count > 1) say(" (%zu locations)", count);
  } else if (breakpoint->kind == BREAK_CATCH) {
    say(" (throw%s%s)", *breakpoint->spec.text ? " " : "", breakpoint->spec.text);
  } else {
    say(breakpoint_is_watch(breakpoint) ? ": %s" : " (%s) pending.", breakpoint->spec.text);
  }
  say_newline();
  if (resolution->doubt) say_line("%s", resolution->doubt);
}

static bool restrict_to_thread(Shell *shell, Breakpoint *breakpoint, const char *text) {
  int number = 0;
  if (!debugger_require_program(&shell->debugger) || !parse_count(text, &number, &shell->debugger.error))
    return false;
  breakpoint->thread = thread_by_number(shell->debugger.target, number);
  return breakpoint->thread;
}

// Takes "PLACE [thread N] [if CONDITION]". Frees the breakpoint on failure.
static bool add(Shell *shell, Breakpoint *breakpoint, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  char *place = arena_strdup(&debugger->scratch, arguments);
  const char *condition = split_at_keyword(place, "if");
  const char *thread = text_equals(place, "thread") ? NULL : split_at_keyword(place, "thread");
  if (condition) breakpoint->condition = arena_strdup(&breakpoint->arena, condition);
  Resolution resolution = {0};
  bool ok = !thread || restrict_to_thread(shell, breakpoint, thread);
  if (ok && breakpoint_is_watch(breakpoint))
    ok = *place ? resolve_watch(debugger, breakpoint, place, &resolution)
                : shell_fail(shell, "A field or an array element is needed");
  else if (ok)
    ok = breakpoint->kind == BREAK_CATCH ? resolve_catch(debugger, breakpoint, place, &resolution)
                                         : resolve_location(shell, breakpoint, place, &resolution);
  if (!ok) breakpoint_free(breakpoint);
  if (ok && (ok = breakpoint_add(debugger, breakpoint, false))) {
    announce(breakpoint, &resolution);
    dollars_set(&debugger->dollars, "$bpnum", value_integer(JDWP_TAG_INT, breakpoint->number),
                &debugger->error);
  }
  vec_destroy(&resolution.locations);
  return ok;
}

static bool add_temporary(Shell *shell, BreakKind kind, const char *arguments) {
  Breakpoint *breakpoint = breakpoint_new(kind);
  breakpoint->disposition = DISPOSITION_DELETE;
  return add(shell, breakpoint, arguments);
}

// gdb's -location is how a watchpoint on an object's field always works here.
static bool add_watch(Shell *shell, BreakKind kind, const char *arguments) {
  if (!take_word(&arguments, "-l")) take_word(&arguments, "-location");
  return add(shell, breakpoint_new(kind), arguments);
}

static bool break_command(Shell *shell, const char *arguments) {
  return add(shell, breakpoint_new(BREAK_CODE), arguments);
}
static bool rbreak(Shell *shell, const char *arguments) {
  if (!*arguments) return shell_fail(shell, "A regular expression is needed, such as ^Shop\\.add");
  MethodList methods = {0};
  bool ok = search_methods(shell, arguments, &methods);
  for (size_t i = 0; ok && i < methods.count && !interrupt_pending(); i++) {
    if (method_has_code(methods.items[i]))
      ok = break_command(shell, method_full_name(methods.items[i], &shell->debugger.scratch));
  }
  vec_destroy(&methods);
  return ok;
}

static bool tbreak(Shell *shell, const char *arguments) {
  return add_temporary(shell, BREAK_CODE, arguments);
}
static bool trace(Shell *shell, const char *arguments) {
  return add(shell, breakpoint_new(BREAK_TRACE), arguments);
}
static bool watch(Shell *shell, const char *arguments) { return add_watch(shell, BREAK_WATCH, arguments); }
static bool rwatch(Shell *shell, const char *arguments) { return add_watch(shell, BREAK_READ, arguments); }
static bool awatch(Shell *shell, const char *arguments) { return add_watch(shell, BREAK_ACCESS, arguments); }
static bool catch_throw(Shell *shell, const char *arguments) {
  return add(shell, breakpoint_new(BREAK_CATCH), arguments);
}
static bool tcatch_throw(Shell *shell, const char *arguments) {
  return add_temporary(shell, BREAK_CATCH, arguments);
}

static bool dprintf_command(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  const char *format = strchr(arguments, '"');
  if (!format)
    return shell_fail(shell,
                      "A location and a format are needed, as in: dprintf Shop.java:21,\"sum=%%d\\n\", sum");
  if (!printf_parse(format, &debugger->scratch, &(PrintfCall){0}, &debugger->error)) return false;
  size_t place_length = format - arguments;
  while (place_length && strchr(" \t,", arguments[place_length - 1])) place_length--;
  Breakpoint *breakpoint = breakpoint_new(BREAK_DPRINTF);
  breakpoint->format = arena_strdup(&breakpoint->arena, format);
  return add(shell, breakpoint, arena_strndup(&debugger->scratch, arguments, place_length));
}

static Breakpoint *take_breakpoint(Shell *shell, const char **arguments) {
  int number = shell->debugger.last_breakpoint_number;
  if (take_word(arguments, "$bpnum") || take_number(arguments, &number))
    return breakpoint_find(&shell->debugger, number);
  shell_fail(shell, "The number of a breakpoint is needed");
  return NULL;
}

static bool condition(Shell *shell, const char *arguments) {
  Breakpoint *breakpoint = take_breakpoint(shell, &arguments);
  if (!breakpoint || !breakpoint_set_condition(&shell->debugger, breakpoint, *arguments ? arguments : NULL))
    return false;
  if (!*arguments) say_line("Breakpoint %d now unconditional.", breakpoint->number);
  return true;
}

static bool ignore(Shell *shell, const char *arguments) {
  Breakpoint *breakpoint = take_breakpoint(shell, &arguments);
  int count;
  if (!breakpoint) return false;
  if (!take_number(&arguments, &count) || *arguments)
    return shell_fail(shell, "A count is needed after the breakpoint's number");
  breakpoint->ignore_count = count;
  say_line("Will ignore next %d crossing%s of breakpoint %d.", count, plural(count), breakpoint->number);
  return breakpoint->kind != BREAK_DPRINTF || breakpoint_rebind(&shell->debugger, breakpoint);
}

static bool commands(Shell *shell, const char *arguments) {
  const char *which = *arguments ? arguments : "$bpnum";
  Breakpoint *breakpoint = take_breakpoint(shell, &which);
  if (!breakpoint && !shell->script) return false;
  if (!shell->script)
    say_line("Type commands for breakpoint %d, one per line. End with a line saying just \"end\".",
             breakpoint->number);
  // A script's list is read even without a breakpoint, or its lines would run as commands of their own.
  Lines lines;
  if (!shell_read_block(shell, &lines)) breakpoint = NULL;
  if (breakpoint) {
    breakpoint->commands.count = 0;
    vec_each (line, &lines) vec_push(&breakpoint->commands, arena_strdup(&breakpoint->arena, *line));
  }
  lines_destroy(&lines);
  return breakpoint;
}

static bool do_nothing(Shell *shell UNUSED, const char *arguments UNUSED) { return true; }

// Applies a change to the breakpoints in a list of numbers and ranges, or to all.
static bool change_each(Shell *shell, const char *arguments,
                        bool (*change)(Debugger *debugger, Breakpoint *breakpoint)) {
  Debugger *debugger = &shell->debugger;
  take_word(&arguments, "breakpoints");
  do {
    int first = 1, last = INT32_MAX;
    if (take_word(&arguments, "$bpnum"))
      first = last = debugger->last_breakpoint_number;
    else if (*arguments && !take_range(&arguments, &first, &last))
      return shell_fail(shell, "\"%s\" is not a list of breakpoint numbers", arguments);
    if (first == last && !breakpoint_find(debugger, first)) return false;
    for (size_t i = debugger->breakpoints.count; i--;) {
      Breakpoint *breakpoint = debugger->breakpoints.items[i];
      if (breakpoint->number >= first && breakpoint->number <= last && !change(debugger, breakpoint))
        return false;
    }
  } while (*arguments);
  return true;
}

static bool delete_one(Debugger *debugger, Breakpoint *breakpoint) {
  breakpoint_delete(debugger, breakpoint);
  return true;
}

static bool enable_one(Debugger *debugger, Breakpoint *breakpoint) {
  breakpoint->enabled = true;
  return breakpoint_rebind(debugger, breakpoint);
}

static bool enable_one_once(Debugger *debugger, Breakpoint *breakpoint) {
  breakpoint->disposition = DISPOSITION_DISABLE;
  return enable_one(debugger, breakpoint);
}

static bool enable_one_to_delete(Debugger *debugger, Breakpoint *breakpoint) {
  breakpoint->disposition = DISPOSITION_DELETE;
  return enable_one(debugger, breakpoint);
}

static bool disable_one(Debugger *debugger, Breakpoint *breakpoint) {
  breakpoint->enabled = false;
  return breakpoint_rebind(debugger, breakpoint);
}

static bool delete_command(Shell *shell, const char *arguments) {
  return change_each(shell, arguments, delete_one);
}
static bool enable(Shell *shell, const char *arguments) {
  if (take_word(&arguments, "once")) return change_each(shell, arguments, enable_one_once);
  return change_each(shell, arguments, take_word(&arguments, "delete") ? enable_one_to_delete : enable_one);
}
static bool disable(Shell *shell, const char *arguments) {
  return change_each(shell, arguments, disable_one);
}

static bool is_at(const Breakpoint *breakpoint, const Breakpoint *wanted, const Locations *locations) {
  if (breakpoint->kind > BREAK_TRACE) return false;
  if (text_equals(breakpoint->spec.text, wanted->spec.text)) return true;
  vec_each (site, &breakpoint->sites) {
    vec_each (location, locations)
      if (location_equals(site->filter.location, *location)) return true;
  }
  return false;
}

static bool clear(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  Breakpoint *wanted = breakpoint_new(BREAK_CODE);
  Resolution resolution;
  bool ok = resolve_location(shell, wanted, arguments, &resolution), found = false;
  for (size_t i = debugger->breakpoints.count; ok && i--;) {
    Breakpoint *breakpoint = debugger->breakpoints.items[i];
    if (!is_at(breakpoint, wanted, &resolution.locations)) continue;
    say_line("Deleted breakpoint %d.", breakpoint->number);
    found = delete_one(debugger, breakpoint);
  }
  if (ok && !found) ok = shell_fail(shell, "No breakpoint at %s", wanted->spec.text);
  vec_destroy(&resolution.locations);
  breakpoint_free(wanted);
  return ok;
}

static void show_sites(const Breakpoint *breakpoint, Arena *arena) {
  vec_each (site, &breakpoint->sites) {
    Location location = site->filter.location;
    if (!location.method ||
        (site > breakpoint->sites.items && site[-1].filter.location.method == location.method))
      continue;
    say("\tin ");
    say_styled(STYLE_METHOD, "%s", method_full_name(location.method, arena));
    show_position(location);
    say_line("%s", site->condition_in_vm ? ", tested inside the VM" : "");
  }
}

static void show_breakpoint(Shell *shell, const Breakpoint *breakpoint) {
  static const char *const TYPES[] = {
      [BREAK_CODE] = "breakpoint",  [BREAK_DPRINTF] = "dprintf",      [BREAK_TRACE] = "trace",
      [BREAK_WATCH] = "watchpoint", [BREAK_READ] = "read watchpoint", [BREAK_ACCESS] = "acc watchpoint",
      [BREAK_CATCH] = "catchpoint"};
  static const char *const DISPOSITIONS[] = {
      [DISPOSITION_KEEP] = "keep", [DISPOSITION_DISABLE] = "dis", [DISPOSITION_DELETE] = "del"};
  Target *target = shell->debugger.target;
  bool is_pending = target && breakpoint->enabled && !breakpoint->sites.count;
  say_line("%-7d %-15s %-4s %-3s %s%s", breakpoint->number, TYPES[breakpoint->kind],
           DISPOSITIONS[breakpoint->disposition], breakpoint->enabled ? "y" : "n",
           *breakpoint->spec.text ? breakpoint->spec.text : "any exception", is_pending ? " <pending>" : "");
  show_sites(breakpoint, &shell->debugger.scratch);
  if (breakpoint->thread) say_line("\tstop only in thread %d", thread_number(target, breakpoint->thread));
  if (breakpoint->condition) say_line("\tstop only if %s", breakpoint->condition);
  if (breakpoint->format) say_line("\tprintf %s", breakpoint->format);
  if (breakpoint->hit_count)
    say_line("\tbreakpoint already hit %" PRId64 " time%s", breakpoint->hit_count,
             plural(breakpoint->hit_count));
  if (breakpoint->ignore_count)
    say_line("\tWill ignore next %" PRId64 " crossing%s of breakpoint.", breakpoint->ignore_count,
             plural(breakpoint->ignore_count));
  vec_each (command, &breakpoint->commands) say_line("\t  %s", *command);
}

static bool list_breakpoints(Shell *shell, const char *arguments, bool watchpoints_only) {
  int number = 0;
  if (!parse_count(arguments, &number, &shell->debugger.error) ||
      (number && !breakpoint_find(&shell->debugger, number)))
    return false;
  size_t shown = 0;
  vec_each (breakpoint, &shell->debugger.breakpoints) {
    if ((number && (*breakpoint)->number != number) ||
        (watchpoints_only && !breakpoint_is_watch(*breakpoint)))
      continue;
    if (!shown++) say_line("Num     Type            Disp Enb What");
    show_breakpoint(shell, *breakpoint);
  }
  if (!shown) say_line(watchpoints_only ? "No watchpoints." : "No breakpoints or watchpoints.");
  return true;
}

static bool info_breakpoints(Shell *shell, const char *arguments) {
  return list_breakpoints(shell, arguments, false);
}
static bool info_watchpoints(Shell *shell, const char *arguments) {
  return list_breakpoints(shell, arguments, true);
}

static bool save_breakpoints(Shell *shell, const char *arguments) {
  const char *path = parse_path(arguments, &shell->debugger.scratch, &shell->debugger.error);
  if (!path || !breakpoints_save(&shell->debugger, path)) return false;
  say_line("Saved to file '%s'.", path);
  return true;
}

// clang-format off
const Command BREAK_COMMANDS[] = {
    {"break", break_command, "[LOCATION] [thread N] [if CONDITION]", "Stop at a line or a method",
     "A location is FILE:LINE, a LINE of the current file, +N or -N lines from here,\n"
     "CLASS.METHOD with or without the types of its parameters, or a METHOD of any of your classes.\n"
     "A line's lambdas stop too; \"lambda N\" picks the Nth, and \"lambda 0\" none.\n"
     "The class need not be loaded yet. On cjvm, a condition is tested inside the VM.",
     "break Shop.java:21 if order.id == 7\nbreak Shop.total\nbreak Shop.add(String, int)\nbreak Order.<init>\nbreak Shop.java:30 lambda 2",
     "b br", .completion = COMPLETE_LOCATION},
    {"tbreak", tbreak, "[LOCATION] [if CONDITION]", "Stop at a line or a method once", .completion = COMPLETE_LOCATION},
    {"rbreak", rbreak, "REGEX", "Stop at each of your methods that matches", "It is matched as by \"info functions\".",
     .examples = "rbreak ^Shop\\.add\nrbreak Order\\.set"},
    {"dprintf", dprintf_command, "LOCATION,\"FORMAT\", ARGUMENT...", "Print at a location without stopping",
     "The format is that of printf.", "dprintf Shop.java:23,\"sum=%d for %s\\n\", sum, order", .completion = COMPLETE_LOCATION},
    {"trace", trace, "METHOD [if CONDITION]", "Log a method's calls, results and durations without stopping",
     "A duration includes the debugger's own delay, which is a fraction of a millisecond for each traced call.",
     "trace Shop.total", .completion = COMPLETE_LOCATION},
    {"watch", watch, "FIELD | ELEMENT [if CONDITION]", "Stop when a field or an array element changes",
     "CLASS.FIELD watches every instance, and EXPRESSION.FIELD one object. Array elements need cjvm.",
     "watch Order.items\nwatch order.items if order.items > 5\nwatch counts[3]", .completion = COMPLETE_EXPRESSION},
    {"rwatch", rwatch, "FIELD | ELEMENT [if CONDITION]", "Stop when it is read", .completion = COMPLETE_EXPRESSION},
    {"awatch", awatch, "FIELD | ELEMENT [if CONDITION]", "Stop when it is read or written", .completion = COMPLETE_EXPRESSION},
    {"catch throw", catch_throw, "[CLASS] [if CONDITION]", "Stop when an exception is thrown",
     "Subclasses count. Without a class, exceptions that the JDK throws and catches by itself are left out. $exception is the\n"
     "exception. Uncaught exceptions and OutOfMemoryError always stop the program.",
     "catch throw\ncatch throw IOException", .completion = COMPLETE_LOCATION},
    {"tcatch throw", tcatch_throw, "[CLASS]", "Stop when an exception is thrown, once", .completion = COMPLETE_LOCATION},
    {"condition", condition, "N [CONDITION]", "Set or remove a breakpoint's condition",
     "If a condition throws, the program stops and you are told why.", "condition 1 name.equals(\"tea\") && count > 2",
     "cond", .completion = COMPLETE_EXPRESSION},
    {"ignore", ignore, "N COUNT", "Pass a breakpoint that many times", .examples = "ignore 1 99"},
    {"commands", commands, "[N]", "Give a breakpoint commands to run when it is hit",
     "They follow on lines of their own, up to \"end\". A command that resumes the program is the last to run.",
     .examples = "commands\nsilent\nprint order\ncontinue\nend", .opens_block = true},
    {"silent", do_nothing, "", .summary = "As the first of a breakpoint's commands, keep the stop from being announced"},
    {"delete", delete_command, "[N | N-M]...", "Delete breakpoints, or all", NULL, "delete 2 4-6", .aliases = "d del"},
    {"clear", clear, "[LOCATION]", "Delete the breakpoints at a location", .completion = COMPLETE_LOCATION},
    {"enable", enable, "[once | delete] [N | N-M]...", "Enable breakpoints, or all",
     "With \"once\" a breakpoint is disabled again when it is hit, and with \"delete\" it is deleted.", .aliases = "en"},
    {"disable", disable, "[N | N-M]...", "Disable breakpoints, or all", .aliases = "dis"},
    {"info breakpoints", info_breakpoints, "[N]", .summary = "List breakpoints and where they are bound"},
    {"info watchpoints", info_watchpoints, "", .summary = "List watchpoints"},
    {"save breakpoints", save_breakpoints, "FILE", "Write commands that set the breakpoints again",
     "\"source FILE\" reads them back.", .completion = COMPLETE_FILE},
    {0},
};
// clang-format on
