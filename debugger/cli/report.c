#include "debugger/cli/report.h"

#include "common/text.h"
#include "debugger/cli/console.h"
#include "debugger/cli/listing.h"
#include "debugger/expr/evaluate.h"
#include "debugger/target/invoke.h"

enum { MAX_CAUSES = 8, MAX_FRAMES_TO_ORIGIN = 100 };

const char *breakpoint_title(const Breakpoint *breakpoint) {
  static const char *const TITLES[] = {
      [BREAK_CODE] = "Breakpoint",      [BREAK_DPRINTF] = "Dprintf",
      [BREAK_TRACE] = "Trace",          [BREAK_WATCH] = "Watchpoint",
      [BREAK_READ] = "Read watchpoint", [BREAK_ACCESS] = "Access (read/write) watchpoint",
      [BREAK_CATCH] = "Catchpoint"};
  bool is_temporary = breakpoint->disposition == DISPOSITION_DELETE;
  if (is_temporary && breakpoint->kind == BREAK_CODE) return "Temporary breakpoint";
  return is_temporary && breakpoint->kind == BREAK_CATCH ? "Temporary catchpoint" : TITLES[breakpoint->kind];
}

static const char *value_text_of(Shell *shell, Value value, const Format *format) {
  return format_to_text(shell->debugger.target, value, format, &shell->debugger.scratch);
}

void show_recorded_value(Shell *shell, Value value, const Format *format) {
  Buffer text = {0};
  bool is_cut_short = format_value(shell->debugger.target, value, format, &text);
  size_t number = dollars_record(&shell->debugger.dollars, value);
  say("$%zu = ", number);
  say_value(buffer_text(&text));
  buffer_destroy(&text);
  if (!is_cut_short || format->brief || shell->has_hinted_at_more) return;
  shell->has_hinted_at_more = true;
  say_styled(STYLE_FAINT,
             "(Cut short. \"print -elements unlimited $%zu\" shows all of it; see \"help print\".)", number);
  say_newline();
}

bool show_display(Shell *shell, const Display *display) {
  Scope scope = shell_scope(shell);
  Value value;
  if (!evaluate_text(&scope, display->expression, &value)) return false;
  Format format = shell->format;
  format.radix = display->radix;
  say("%d: ", display->number);
  if (display->radix) say("/%c ", display->radix);
  say("%s = ", display->expression);
  say_value(value_text_of(shell, value, &format));
  return true;
}

// Some exceptions, NullPointerException above all, make up their message only when asked for it.
static const char *exception_message(Shell *shell, Value exception, bool may_call) {
  Target *target = shell_scope(shell).target;
  Value message = object_get(target, exception, "detailMessage");
  if (value_is_null(message) && may_call &&
      !object_call(target, exception, "getMessage", "()" SIGNATURE_STRING, &message))
    return NULL;
  return object_text(target, message);
}

static void show_exception(Shell *shell, Value exception, bool may_call) {
  Type *type = object_type(shell->debugger.target, exception);
  const char *message = exception_message(shell, exception, may_call);
  say_styled(STYLE_STRONG, "%s", type ? type->name : "?");
  if (message) say(": %s", message);
}

// A `finally` block catches an exception and throws it again, and the program stops only at the last of
// those.
static void show_origin(Shell *shell, Value exception) {
  Target *target = shell->debugger.target;
  Value trace;
  if (!object_call(target, exception, "getStackTrace", "()[Ljava/lang/StackTraceElement;", &trace)) return;
  Location here = frame_location(target, shell->debugger.frame);
  ValueList elements = array_read(target, trace, 0, MAX_FRAMES_TO_ORIGIN);
  vec_each (element, &elements) {
    const char *holder = object_text(target, object_get(target, *element, "declaringClass"));
    const char *method = object_text(target, object_get(target, *element, "methodName"));
    const char *file = object_text(target, object_get(target, *element, "fileName"));
    int line = (int)object_get(target, *element, "lineNumber").integer;
    if (!holder || name_is_library(holder)) continue;
    if (method && file && here.method &&
        (line != location_line(here) || !text_equals(holder, here.method->holder->name)))
      say_line("It comes from %s.%s at %s:%d.", holder, method, file, line);
    return;
  }
}

static void show_uncaught(Shell *shell, const Stop *stop) {
  Target *target = shell->debugger.target;
  say("Uncaught exception in thread \"%s\": ", thread_info(target, stop->thread).name);
  Value exception = stop->exception;
  for (int i = 0; i < MAX_CAUSES; i++) {
    show_exception(shell, exception, true);
    say_newline();
    Value cause = object_get(target, exception, "cause");
    if (!value_is_object(cause) || cause.object == exception.object) break;
    say("Caused by: ");
    exception = cause;
  }
  show_origin(shell, stop->exception);
}

static void show_watch_hit(Shell *shell, const Hit *hit, Location now) {
  say_line("%s %d: %s", breakpoint_title(hit->breakpoint), hit->breakpoint->number,
           hit->breakpoint->spec.text);
  if (hit->old_value.tag) {
    say("Old value = ");
    say_value(value_text_of(shell, hit->old_value, &shell->format));
  }
  say(hit->old_value.tag ? "New value = " : "Value = ");
  say_value(value_text_of(shell, hit->new_value, &shell->format));
  if (hit->access.method == now.method && location_line(hit->access) == location_line(now)) return;
  say("Written by ");
  show_location(hit->access);
  say_newline();
}

static bool is_silent(const Hit *hit) {
  const Strings *commands = &hit->breakpoint->commands;
  return !hit->failure && commands->count && text_equals(commands->items[0], "silent");
}

// Leaves the line open for the frame. Returns false if nothing is to be shown.
static bool show_hits(Shell *shell, const Stop *stop) {
  const Hit *leading = NULL;
  bool any_shown = false;
  vec_each (hit, &stop->hits) {
    if (is_silent(hit)) continue;
    any_shown = true;
    if (hit->failure)
      say_line("Error in the condition of breakpoint %d (%s): %s.", hit->breakpoint->number,
               hit->breakpoint->condition, hit->failure);
    if (breakpoint_is_watch(hit->breakpoint))
      show_watch_hit(shell, hit, frame_location(shell->debugger.target, shell->debugger.frame));
    else if (!leading)
      leading = hit;
  }
  if (!leading) return any_shown;
  say("%s %d", breakpoint_title(leading->breakpoint), leading->breakpoint->number);
  if (leading->breakpoint->kind == BREAK_CATCH) {
    say(" (");
    show_exception(shell, stop->exception, true);
    say(")");
  }
  say(", ");
  return true;
}

// Returns false if the stop is silent.
static bool show_reason(Shell *shell, const Stop *stop) {
  static const char *const HISTORY_ENDS[] = {
      [JDWP_HISTORY_START] = "This is where recording began.",
      [JDWP_HISTORY_DROPPED] = "Older history was dropped to stay within the limit; see \"help record\".",
      [JDWP_HISTORY_PRESENT] = "This is the present; going on runs the program again.",
  };
  switch (stop->reason) {
  case STOP_HIT: return show_hits(shell, stop);
  case STOP_UNCAUGHT_EXCEPTION: show_uncaught(shell, stop); break;
  case STOP_OUT_OF_MEMORY:
    say("Out of memory in thread \"%s\"%s", thread_info(shell->debugger.target, stop->thread).name,
        stop->exception.tag ? ": " : ".");
    if (stop->exception.tag) show_exception(shell, stop->exception, false);
    say_newline();
    break;
  case STOP_HISTORY_END:
    say_line("No more reverse-execution history. %s",
             HISTORY_ENDS[MIN(stop->history_end, JDWP_HISTORY_PRESENT)]);
    break;
  default: break;
  }
  return true;
}

static void show_thread_switch(Shell *shell, const Stop *stop) {
  if (stop->thread == shell->shown_thread) return;
  ThreadInfo thread = thread_info(shell->debugger.target, stop->thread);
  if (shell->shown_thread || thread.number != 1)
    say_line("[Switching to thread %d \"%s\"]", thread.number, thread.name);
  shell->shown_thread = stop->thread;
}

static void show_place(Shell *shell, const Stop *stop) {
  Frame frame = shell->debugger.frame;
  Location location = frame_location(shell->debugger.target, frame);
  if (!location.method) return say_line("The program has not started yet; \"continue\" starts it.");
  if (stop->reason != STOP_ARRIVED || stop->changed_frame || !location_line(location)) {
    if (frame.level && stop->reason != STOP_HIT) say("#%-2u ", frame.level);
    show_call(shell, frame);
    say_newline();
  }
  show_current_line(shell);
  if (stop->returned.tag && stop->returned.tag != JDWP_TAG_VOID) {
    say("Value returned is ");
    show_recorded_value(shell, stop->returned, &shell->format);
  }
  vec_each (display, &shell->displays) show_display(shell, display);
  if (stop->reason == STOP_OUT_OF_MEMORY)
    say_line("\"info leaks\" names what holds the memory, \"info heap\" counts it by class, and \"dump heap "
             "FILE\" saves it.");
}

static void dispose(Debugger *debugger, Breakpoint *breakpoint) {
  if (breakpoint->disposition == DISPOSITION_DISABLE) {
    breakpoint->enabled = false;
    breakpoint_rebind(debugger, breakpoint);
  } else if (breakpoint->disposition == DISPOSITION_DELETE) {
    breakpoint_delete(debugger, breakpoint);
  }
}

void report_stop(Shell *shell, Stop *stop) {
  shell->resumptions++;
  shell->interruptions += stop->reason == STOP_INTERRUPTED;
  shell->hit_breakpoint = stop->hits.count ? stop->hits.items[0].breakpoint->number : 0;
  if (stop->reason == STOP_ENDED) {
    say_line("[Program %s]", stop->ending);
    shell->shown_thread = 0;
  } else {
    bool all_silent = stop->reason == STOP_HIT;
    vec_each (hit, &stop->hits) all_silent &= is_silent(hit);
    if (!all_silent) show_thread_switch(shell, stop);
    if (show_reason(shell, stop)) show_place(shell, stop);
  }
  vec_each (hit, &stop->hits) {
    vec_each (command, &hit->breakpoint->commands)
      if (!hit->failure) vec_push(&shell->triggered, xstrdup(*command));
  }
  // One breakpoint may have been hit twice, as when it is bound in a class and its subclass.
  for (size_t i = shell->debugger.breakpoints.count; i--;) {
    Breakpoint *breakpoint = shell->debugger.breakpoints.items[i];
    bool was_hit = false;
    vec_each (hit, &stop->hits) was_hit |= hit->breakpoint == breakpoint;
    if (was_hit) dispose(&shell->debugger, breakpoint);
  }
  vec_destroy(&stop->hits);
}
