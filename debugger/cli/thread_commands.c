// Threads, their locks, and deadlocks.
#include "common/text.h"
#include "debugger/cli/arguments.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/console.h"
#include "debugger/cli/listing.h"
#include "debugger/cli/search.h"
#include "debugger/jdwp/interrupt.h"
#include "debugger/target/locks.h"

#include <inttypes.h>

enum { MAX_NAME_COLUMNS = 32 };

static const char *const STATES[] = {[JDWP_THREAD_STATUS_ZOMBIE] = "ended",
                                     [JDWP_THREAD_STATUS_RUNNING] = "running",
                                     [JDWP_THREAD_STATUS_SLEEPING] = "sleeping",
                                     [JDWP_THREAD_STATUS_MONITOR] = "blocked",
                                     [JDWP_THREAD_STATUS_WAIT] = "waiting"};

// Where the thread is in the program's own code.
static void show_whereabouts(Shell *shell, uint64_t thread) {
  Location location = frame_location(shell->debugger.target, debugger_own_frame(&shell->debugger, thread));
  if (!location.method) return say("(no frames)");
  show_location(location);
}

static bool info_threads(Shell *shell, const char *arguments UNUSED) {
  Debugger *debugger = &shell->debugger;
  if (!debugger_require_program(debugger)) return false;
  Threads threads = target_threads(debugger->target);
  threads_prefetch_stacks(debugger->target, threads);
  const char **labels = arena_array(&debugger->scratch, const char *, threads.count);
  int width = 0;
  for (size_t i = 0; i < threads.count; i++) {
    labels[i] = arena_printf(&debugger->scratch, "\"%s\"%s", threads.items[i].name,
                             threads.items[i].is_virtual ? " (virtual)" : "");
    width = MAX(width, (int)MIN(strlen(labels[i]), MAX_NAME_COLUMNS));
  }
  say_line("  %-4s %-*s %-8s %s", "Id", width, "Name", "State", "Frame");
  for (size_t i = 0; i < threads.count && !interrupt_pending(); i++) {
    const ThreadInfo *thread = &threads.items[i];
    say("%c %-4d %-*s %-8s ", thread->id == debugger->frame.thread ? '*' : ' ', thread->number, width,
        labels[i], STATES[thread->status]);
    show_whereabouts(shell, thread->id);
    say_newline();
  }
  return true;
}

static uint64_t find_thread(Target *target, const char *text) {
  const char *rest = text;
  int number;
  if (take_number(&rest, &number) && !*rest) return thread_by_number(target, number);
  const char *name = parse_path(text, &target->scratch, target->error);
  Threads threads = target_threads(target);
  vec_each (thread, &threads)
    if (name && text_equals(thread->name, name)) return thread->id;
  error_set(target->error, "Unknown thread %s", text);
  return 0;
}

static bool thread_command(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  if (!debugger_require_program(debugger)) return false;
  uint64_t thread = *arguments ? find_thread(debugger->target, arguments) : debugger->frame.thread;
  if (!thread) return false;
  ThreadInfo info = thread_info(debugger->target, thread);
  say_line("[%s thread %s%d \"%s\"]", *arguments ? "Switching to" : "Current", *arguments ? "" : "is ",
           info.number, info.name);
  if (!*arguments) return true;
  debugger->frame = debugger_own_frame(debugger, thread);
  shell->shown_thread = thread;
  show_numbered_frame(shell, debugger->frame);
  show_current_line(shell);
  return true;
}

static bool thread_find(Shell *shell, const char *arguments) {
  regex_t regex;
  if (!debugger_require_program(&shell->debugger) ||
      !regex_compile(&regex, arguments, &shell->debugger.error))
    return false;
  Threads threads = target_threads(shell->debugger.target);
  bool any = false;
  vec_each (thread, &threads) {
    if (!regex_finds(&regex, thread->name)) continue;
    say_line("Thread %d has name \"%s\"", thread->number, thread->name);
    any = true;
  }
  regfree(&regex);
  if (!any) say_line("No threads match \"%s\".", arguments);
  return true;
}

static bool is_listed(const char *list, int number) {
  for (int first, last; take_range(&list, &first, &last);)
    if (number >= first && number <= last) return true;
  return false;
}

static bool thread_apply(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  if (!debugger_require_program(debugger)) return false;
  const char *command = arguments;
  bool to_all = take_word(&command, "all");
  while (!to_all && take_range(&command, &(int){0}, &(int){0})) continue;
  if (command == arguments || !*command)
    return shell_fail(shell, "Threads and a command are needed, as in \"thread apply all bt\"");
  Frame selected = debugger->frame;
  Threads threads = target_threads(debugger->target);
  if (to_all) threads_prefetch_stacks(debugger->target, threads);
  // A command may release the list, and one that resumes the program ends the round.
  Arena arena = {0};
  ThreadInfo *copies = arena_copy(&arena, threads.items, threads.count * sizeof *copies);
  for (size_t i = 0; i < threads.count; i++) copies[i].name = arena_strdup(&arena, copies[i].name);
  uint64_t resumptions = shell->resumptions;
  for (size_t i = 0;
       i < threads.count && debugger->target && shell->resumptions == resumptions && !interrupt_pending();
       i++) {
    if (!to_all && !is_listed(arguments, copies[i].number)) continue;
    ThreadInfo thread = copies[i];
    debugger->frame = (Frame){thread.id, 0};
    say_newline();
    say_line("Thread %d \"%s\" (%s%s):", thread.number, thread.name, thread.is_virtual ? "virtual, " : "",
             STATES[thread.status]);
    shell_apply(shell, command);
  }
  arena_destroy(&arena);
  if (debugger->target && shell->resumptions == resumptions) debugger->frame = selected;
  return true;
}

// Identifiers tell objects of one class apart, and stay the same while the connection lasts.
static void show_lock(Shell *shell, const Lock *lock) {
  Target *target = shell->debugger.target;
  Type *type = object_type(target, lock->object);
  const char *name = type ? name_without_package(type->name) : "?";
  Type *reflected = type && text_equals(type->signature, SIGNATURE_CLASS)
                        ? object_reflected_type(target, lock->object)
                        : NULL;
  if (reflected) return say("the monitor of %s.class", name_simple(reflected->name));
  if (lock->is_monitor)
    say("the monitor of %s", name_simple(name));
  else
    say("%.*s", (int)strcspn(name, "$"), name);
  say(" #%" PRIu64, lock->object.object);
}

static void show_thread_title(Shell *shell, const ThreadLocks *it) {
  say("Thread %d \"%s\" in ", it->thread.number, it->thread.name);
  show_whereabouts(shell, it->thread.id);
  say_newline();
}

static void show_wait(Shell *shell, const LockGraph *graph, const ThreadLocks *it) {
  say("    waits for ");
  show_lock(shell, &it->awaited);
  const ThreadLocks *owner = lock_graph_find(graph, it->awaited.owner);
  if (owner) say(", held by thread %d \"%s\"", owner->thread.number, owner->thread.name);
  say_newline();
}

static bool info_locks(Shell *shell, const char *arguments UNUSED) {
  if (!debugger_require_program(&shell->debugger)) return false;
  LockGraph graph;
  lock_graph_read(&graph, shell->debugger.target, true);
  bool any = false;
  vec_each (it, &graph.threads) {
    if (!it->held.count && !it->awaited.object.tag) continue;
    any = true;
    show_thread_title(shell, it);
    vec_each (lock, &it->held) {
      say("    holds ");
      show_lock(shell, lock);
      say_newline();
    }
    if (it->awaited.object.tag) show_wait(shell, &graph, it);
  }
  if (!any) say_line("No thread holds or waits for a lock.");
  if (graph.deadlock_count) say_line("Some of these threads are deadlocked; see \"info deadlocks\".");
  lock_graph_destroy(&graph);
  return true;
}

static bool info_deadlocks(Shell *shell, const char *arguments UNUSED) {
  if (!debugger_require_program(&shell->debugger)) return false;
  LockGraph graph;
  lock_graph_read(&graph, shell->debugger.target, false);
  if (!graph.deadlock_count) say_line("No deadlocks.");
  for (int number = 1; number <= graph.deadlock_count; number++) {
    const ThreadLocks *first = graph.threads.items;
    while (first->deadlock != number) first++;
    say_styled(STYLE_STRONG, "Deadlock %d:", number);
    say_newline();
    const ThreadLocks *it = first;
    do {
      show_thread_title(shell, it);
      show_wait(shell, &graph, it);
    } while ((it = lock_graph_find(&graph, it->awaited.owner)) != first);
  }
  lock_graph_destroy(&graph);
  return true;
}

// clang-format off
const Command THREAD_COMMANDS[] = {
    {"info threads", info_threads, "", .summary = "List the threads, each with its place in your code"},
    {"thread", thread_command, "[N | NAME]", "Select a thread, or show the selected one", .aliases = "t"},
    {"thread find", thread_find, "REGEX", .summary = "List the threads whose names match"},
    {"thread apply", thread_apply, "all | N... COMMAND", "Run a command in several threads",
     .examples = "thread apply all bt\nthread apply 1 4-6 info locals"},
    {"info locks", info_locks, "", .summary = "Show the monitors and java.util.concurrent locks that threads hold and wait for"},
    {"info deadlocks", info_deadlocks, "", .summary = "Find threads that wait for each other's locks"},
    {0},
};
// clang-format on
