// Backtraces, choosing a frame, and a frame's variables.
#include "common/text.h"
#include "debugger/cli/arguments.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/console.h"
#include "debugger/cli/listing.h"
#include "debugger/cli/search.h"
#include "debugger/jdwp/interrupt.h"
#include "debugger/target/flow.h"

enum {
  ELEMENTS_OF_A_LOCAL = 50, // Locals are listed together, so each shows less than `print` would.
  REPEATS_SHOWN = 10,       // Of a deep recursion.
  // HotSpot walks the stack for each variable that it reads: all arguments of 10,000 frames take over a
  // minute.
  FRAMES_WITH_ARGUMENTS = 200,
};

typedef enum VariableKind { ARGUMENTS, LOCALS } VariableKind;

static void show_variable(Shell *shell, const char *indent, const char *name, Value value) {
  Format format = shell->format;
  if (format.elements != SIZE_MAX) format.elements = MIN(format.elements, ELEMENTS_OF_A_LOCAL);
  if (value_is_string(value)) format.elements = shell->format.elements;
  say("%s", indent);
  say_styled(STYLE_VARIABLE, "%s", name);
  say(" = ");
  say_value(value.tag ? format_to_text(shell->debugger.target, value, &format, &shell->debugger.scratch)
                      : UNREADABLE_VARIABLE);
}

// What a local or anonymous class has captured is in fields, but reads as locals in the source.
static size_t show_captured(Shell *shell, Frame frame, const Method *method, const char *indent) {
  size_t count = 0;
  vec_each (field, type_fields(method->holder)) {
    if (method_is_static(method) || !text_starts_with(field->name, "val$")) continue;
    show_variable(shell, indent, field->name + strlen("val$"),
                  field_read(field, frame_this(shell->debugger.target, frame)));
    count++;
  }
  return count;
}

static void show_variables(Shell *shell, Frame frame, VariableKind kind, const char *indent) {
  Target *target = shell->debugger.target;
  Location location = frame_location(target, frame);
  Variables variables = flow_variables_at(location, &shell->debugger.scratch);
  Value *values = frame_read(target, frame, variables.items, variables.count);
  size_t count = 0;
  for (size_t i = 0; i < variables.count; i++) {
    if (variables.items[i].is_argument != (kind == ARGUMENTS)) continue;
    show_variable(shell, indent, variables.items[i].name, values[i]);
    count++;
  }
  if (kind == LOCALS) count += show_captured(shell, frame, location.method, indent);
  if (!count) say_line("%sNo %s.", indent, kind == ARGUMENTS ? "arguments" : "locals");
}

static bool info_variables(Shell *shell, VariableKind kind) {
  if (!debugger_require_frame(&shell->debugger)) return false;
  show_variables(shell, shell->debugger.frame, kind, "");
  return true;
}

static bool info_locals(Shell *shell, const char *arguments UNUSED) { return info_variables(shell, LOCALS); }
static bool info_args(Shell *shell, const char *arguments UNUSED) { return info_variables(shell, ARGUMENTS); }

typedef struct Backtrace {
  bool with_locals, unfolded;
  uint32_t first, end;
} Backtrace;

static bool parse_backtrace(Shell *shell, const char *arguments, uint32_t frame_count, Backtrace *backtrace) {
  *backtrace = (Backtrace){.end = frame_count};
  for (int count; *arguments;) {
    if (take_word(&arguments, "full") || take_word(&arguments, "-full")) {
      backtrace->with_locals = true;
    } else if (take_word(&arguments, "-all") || take_word(&arguments, "all") ||
               take_word(&arguments, "-no-filters")) {
      backtrace->unfolded = true;
    } else if (take_number(&arguments, &count)) {
      backtrace->end = MIN(frame_count, (uint32_t)count);
    } else if (*arguments++ == '-' && take_number(&arguments, &count)) {
      backtrace->first = frame_count - MIN(frame_count, (uint32_t)count);
    } else {
      return shell_fail(shell, "backtrace takes full, -all, N or -N");
    }
  }
  return true;
}

// The innermost and the selected frame are always shown.
static uint32_t foldable_frames(const Debugger *debugger, uint32_t level, uint32_t end) {
  uint32_t count = 0;
  for (Method *method; level + count < end && level + count && level + count != debugger->frame.level;
       count++)
    if (!(method = frame_location(debugger->target, (Frame){debugger->frame.thread, level + count}).method) ||
        !(method_is_foreign(method) || debugger_skips_package_of(debugger, method)))
      break;
  return count;
}

// The outermost of the frames is the one that the program's own code called.
static void show_fold(Target *target, Frame first, uint32_t count) {
  Frame last = {first.thread, first.level + count - 1};
  const Method *entry = frame_location(target, last).method;
  say_styled(STYLE_FAINT, "    ... %u library frames (#%u-#%u) from %s.%s", count, first.level, last.level,
             entry->holder->name, entry->name);
  say_newline();
}

// How many frames from this one on are at the same place, apart from the last of them and the selected one.
static uint32_t repeated_frames(const Debugger *debugger, Frame frame, uint32_t end) {
  Location location = frame_location(debugger->target, frame);
  uint32_t level = frame.level;
  while (level + 1 < end && level != debugger->frame.level &&
         location_equals(frame_location(debugger->target, (Frame){frame.thread, level + 1}), location))
    level++;
  return level - frame.level;
}

// Shows a line in place of several frames if it can, and returns how many those are.
static uint32_t fold(const Debugger *debugger, Frame frame, uint32_t end) {
  Target *target = debugger->target;
  Location location = frame_location(target, frame);
  uint32_t count = foldable_frames(debugger, frame.level, end);
  if (count > 1) show_fold(target, frame, count);
  if (count > 1 || (count && method_is_hidden(location.method))) return count;
  bool is_repeat =
      frame.level >= REPEATS_SHOWN &&
      location_equals(frame_location(target, (Frame){frame.thread, frame.level - REPEATS_SHOWN}), location);
  count = is_repeat ? repeated_frames(debugger, frame, end) : 0;
  if (count < REPEATS_SHOWN) return 0;
  say_styled(STYLE_FAINT, "    ... %u more frames (#%u-#%u) of the same call", count, frame.level,
             frame.level + count - 1);
  say_newline();
  return count;
}

static bool backtrace(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  if (!debugger_require_frame(debugger)) return false;
  uint32_t frame_count = thread_frame_count(debugger->target, debugger->frame.thread), lines = 0;
  Backtrace shown;
  if (!parse_backtrace(shell, arguments, frame_count, &shown)) return false;
  for (Frame frame = {debugger->frame.thread, shown.first};
       frame.level < shown.end && !interrupt_pending();) {
    Location location = frame_location(debugger->target, frame);
    if (!location.method) return false;
    uint32_t folded = shown.unfolded ? 0 : fold(debugger, frame, shown.end);
    if (!folded && (shown.with_locals || ++lines <= FRAMES_WITH_ARGUMENTS)) {
      show_numbered_frame(shell, frame);
      if (shown.with_locals) show_variables(shell, frame, LOCALS, "        ");
    } else if (!folded) {
      say("#%u ", frame.level);
      show_location(location);
      say_newline();
    }
    frame.level += MAX(folded, 1);
  }
  if (shown.end < frame_count) say_line("(More stack frames follow...)");
  return true;
}

static bool select_frame(Shell *shell, uint32_t level) {
  shell->debugger.frame.level = level;
  show_numbered_frame(shell, shell->debugger.frame);
  show_current_line(shell);
  return true;
}

// Goes on in the same direction past the proxies through which lambdas are called.
static bool select_visible_frame(Shell *shell, uint32_t level, int direction) {
  Debugger *debugger = &shell->debugger;
  for (Method *method;
       level && (method = frame_location(debugger->target, (Frame){debugger->frame.thread, level}).method) &&
       method_is_hidden(method);)
    level += direction;
  return select_frame(shell, MIN(level, thread_frame_count(debugger->target, debugger->frame.thread) - 1));
}

static bool frame(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  if (!debugger_require_frame(debugger)) return false;
  int level = (int)debugger->frame.level;
  const char *rest = arguments;
  if (*rest && (!take_number(&rest, &level) || *rest ||
                (uint32_t)level >= thread_frame_count(debugger->target, debugger->frame.thread)))
    return shell_fail(shell, "No frame at level %s", arguments);
  return select_frame(shell, level);
}

static bool frame_apply(Shell *shell, const char *command) {
  Debugger *debugger = &shell->debugger;
  int count = INT32_MAX;
  if (!debugger_require_frame(debugger)) return false;
  if ((!take_word(&command, "all") && !take_number(&command, &count)) || !*command)
    return shell_fail(shell,
                      "\"all\" or a count, and a command are needed, as in \"frame apply 3 info locals\"");
  Frame selected = debugger->frame;
  uint64_t resumptions = shell->resumptions;
  for (uint32_t level = 0; level < (uint32_t)count && !interrupt_pending(); level++) {
    if (!frame_location(debugger->target, (Frame){selected.thread, level}).method) break;
    debugger->frame = (Frame){selected.thread, level};
    show_numbered_frame(shell, debugger->frame);
    shell_apply(shell, command);
    if (!debugger->target || shell->resumptions != resumptions) return true;
  }
  debugger->frame = selected;
  return true;
}

static bool info_frame(Shell *shell, const char *arguments UNUSED) {
  Debugger *debugger = &shell->debugger;
  if (!debugger_require_frame(debugger)) return false;
  Target *target = debugger->target;
  Frame selected = debugger->frame;
  Location location = frame_location(target, selected);
  ThreadInfo thread = thread_info(target, selected.thread);
  say_line("Stack level %u of %u, in thread %d \"%s\":", selected.level,
           thread_frame_count(target, selected.thread), thread.number, thread.name);
  say(" %s", method_full_name(location.method, &debugger->scratch));
  show_position(location);
  if (location_line(location)) say(", bytecode %u", location.bci);
  say_newline();
  Location caller = frame_location(target, (Frame){selected.thread, selected.level + 1});
  if (caller.method) {
    say(" called by ");
    show_location(caller);
    say_newline();
  }
  if (!method_is_static(location.method)) show_variable(shell, " ", "this", frame_this(target, selected));
  show_variables(shell, selected, ARGUMENTS, " ");
  return true;
}

static bool up(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  int count = 1;
  if (!debugger_require_frame(debugger) || !parse_count(arguments, &count, &debugger->error)) return false;
  uint32_t outermost = thread_frame_count(debugger->target, debugger->frame.thread) - 1;
  if (debugger->frame.level >= outermost) return shell_fail(shell, "Initial frame selected; you can't go up");
  return select_visible_frame(shell, MIN(debugger->frame.level + count, outermost), 1);
}

static bool down(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  int count = 1;
  if (!debugger_require_frame(debugger) || !parse_count(arguments, &count, &debugger->error)) return false;
  if (!debugger->frame.level)
    return shell_fail(shell, "Bottom (innermost) frame selected; you can't go down");
  return select_visible_frame(shell, debugger->frame.level - MIN(debugger->frame.level, (uint32_t)count), -1);
}

// clang-format off
const Command STACK_COMMANDS[] = {
    {"backtrace", backtrace, "[full] [-all] [N | -N]", "Show the stack",
     "Runs of frames of the JDK or of skipped packages, and deep recursions, are folded unless -all is given. \"full\" adds local\n"
     "variables. N shows the innermost frames, and -N the outermost.", "bt\nbt full 3\nbt -all", .aliases = "bt where"},
    {"frame", frame, "[N]", "Select a frame, or show the selected one", .aliases = "f"},
    {"frame apply", frame_apply, "all | N COMMAND", "Run a command in every frame, or in the innermost N",
     .examples = "frame apply 3 info locals"},
    {"up", up, "[N]", "Select the caller's frame", .repeat = REPEAT_WHOLE},
    {"down", down, "[N]", "Select the callee's frame", .repeat = REPEAT_WHOLE},
    {"info locals", info_locals, "", "Show the local variables",
     .details = "In a class compiled without -g they are named by slot (slot3), and arguments by position (arg0)."},
    {"info args", info_args, "", .summary = "Show the arguments"},
    {"info frame", info_frame, "", .summary = "Show the selected frame's method, caller, receiver and arguments"},
    {0},
};
// clang-format on
