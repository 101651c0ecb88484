#include "debugger/control/lifecycle.h"

#include "common/clock.h"
#include "debugger/control/breakpoints.h"
#include "debugger/control/hits.h"
#include "debugger/jdwp/interrupt.h"

#include <sys/stat.h>
#include <sys/wait.h>

static bool compile_and_survey(Debugger *debugger, bool always) {
  Program *program = &debugger->program;
  const char *folder = program->kind == PROGRAM_SOURCE ? debugger_private_folder(debugger) : "";
  bool had_root = program->source_root;
  if (!folder || !program_compile(program, folder, always, &debugger->error)) return false;
  if (!had_root && program->source_root) sources_add_root(&debugger->sources, program->source_root);
  sources_refresh(&debugger->sources);
  class_path_refresh(&debugger->class_path);
  return program_survey(program, &debugger->class_path, &debugger->error);
}

bool debugger_prepare(Debugger *debugger) { return compile_and_survey(debugger, false); }

static void bind_class(void *debugger, Type *type) { breakpoints_bind_class(debugger, type); }

static void report_silence(void *debugger) {
  debugger_notify(debugger, "The VM is slow to answer. Ctrl-C gives up waiting.");
}

// The VM's own list also covers argument files, and is all there is after attaching.
static void read_class_path(Debugger *debugger) {
  Reply reply = link_call(&debugger->target->link, JDWP_VM_CLASS_PATHS);
  const char *base = reply_string(&reply, &debugger->scratch);
  for (uint32_t left = reply_count(&reply); left && reply.ok; left--)
    class_path_add(&debugger->class_path, reply_string(&reply, &debugger->scratch), base);
  sources_refresh(&debugger->sources);
}

static void await_start(Target *target) {
  while (!target->events.count && !target->link.lost && !interrupt_pending()) {
    if (!link_has_events(&target->link)) link_poll(&target->link, INTERRUPT_POLL_MILLIS, -1);
    target_receive_events(target, 0);
  }
}

static bool connect_to(Debugger *debugger, int socket, bool attached) {
  Target *target = socket < 0 ? NULL : target_open(socket, &debugger->error);
  if (!target) return false;
  debugger->target = target;
  debugger->attached = attached;
  clock_gettime(CLOCK_REALTIME_COARSE, &debugger->loaded_at); // The clock of file times.
  target->context = target->link.context = debugger;
  target->link.on_silence = report_silence;
  target->on_class_prepare = bind_class;
  target->on_collected = hits_print_collected;
  if (!attached) await_start(target);
  target_threads(target);
  read_class_path(debugger);
  debugger->uncaught_exceptions = request_set(target, JDWP_EVENT_EXCEPTION, &(Filter){.uncaught = true});
  Filter errors = {.exception_class = target_find_type(target, "Ljava/lang/OutOfMemoryError;", NULL),
                   .caught = true,
                   .uncaught = true};
  debugger->out_of_memory =
      errors.exception_class ? request_set(target, JDWP_EVENT_EXCEPTION, &errors) : (Request){0};
  breakpoints_rebind(debugger);
  return true;
}

bool debugger_launch(Debugger *debugger) {
  if (debugger->program.kind == PROGRAM_NONE)
    return error_set(&debugger->error,
                     "There is no program to run. Start cjdb with a class, a jar or a source file");
  debugger_end_program(debugger);
  vec_each (breakpoint, &debugger->breakpoints) {
    (*breakpoint)->hit_count = 0;
    (*breakpoint)->ever_bound = false;
  }
  if (debugger_prepare(debugger) &&
      connect_to(debugger, program_launch(&debugger->program, &debugger->process, &debugger->error), false))
    return true;
  process_kill(&debugger->process);
  return false;
}

bool debugger_attach(Debugger *debugger, int socket) { return connect_to(debugger, socket, true); }

static void disconnect(Debugger *debugger) {
  if (!debugger->target) return;
  target_close(debugger->target);
  debugger->target = NULL;
  debugger->frame = (Frame){0};
  debugger->attached = debugger->recording = debugger->backwards = false;
  debugger->reported_out_of_memory = 0;
  debugger->pending_accesses.count = debugger->traced_calls.count = 0;
  debugger->sources.java_home = NULL;
  breakpoints_forget_program(debugger);
  dollars_forget_objects(&debugger->dollars);
}

void debugger_detach(Debugger *debugger) {
  if (debugger->target) link_call(&debugger->target->link, JDWP_VM_DISPOSE);
  disconnect(debugger);
}

void debugger_kill(Debugger *debugger) {
  if (debugger->attached) {
    Link *link = &debugger->target->link;
    Ticket ticket = link_begin(link, JDWP_VM_EXIT);
    link_put_u32(link, EXIT_FAILURE);
    link_await(link, ticket);
  }
  process_kill(&debugger->process);
  disconnect(debugger);
}

void debugger_end_program(Debugger *debugger) {
  if (debugger->attached) debugger_detach(debugger);
  debugger_kill(debugger);
}

static void report_unbound(Debugger *debugger) {
  vec_each (it, &debugger->breakpoints) {
    const Breakpoint *breakpoint = *it;
    if (breakpoint->enabled && breakpoint->number && !breakpoint->ever_bound &&
        breakpoint->kind != BREAK_CATCH)
      debugger_notify(debugger, "%s %d (%s) was never bound: no class that matches it was loaded.",
                      breakpoint_is_watch(breakpoint) ? "Watchpoint" : "Breakpoint", breakpoint->number,
                      breakpoint->spec.text);
  }
}

const char *debugger_await_process(Debugger *debugger) {
  Process *process = &debugger->process;
  process_wait(process);
  relay_pause(&process->relay, &debugger->typed_ahead);
  process_kill(process);
  if (WIFEXITED(process->wait_status))
    dollars_set(&debugger->dollars, "$_exitcode",
                value_integer(JDWP_TAG_INT, WEXITSTATUS(process->wait_status)), &debugger->error);
  return process_describe_end(process, &debugger->scratch);
}

const char *debugger_await_end(Debugger *debugger) {
  bool attached = debugger->attached, dead = debugger->target->dead;
  const char *loss = debugger->target->link.loss;
  disconnect(debugger);
  if (attached) return dead ? "has ended" : arena_printf(&debugger->scratch, "is out of reach. %s", loss);
  const char *ending = debugger_await_process(debugger);
  if (dead) report_unbound(debugger);
  return ending;
}

static bool has_changed(Debugger *debugger, const ClassEntry *entry) {
  struct stat status;
  if (entry->in_archive || stat(class_entry_file(entry, &debugger->scratch), &status)) return false;
  const struct timespec *changed = &status.st_mtim, *loaded = &debugger->loaded_at;
  return changed->tv_sec != loaded->tv_sec ? changed->tv_sec > loaded->tv_sec
                                           : changed->tv_nsec > loaded->tv_nsec;
}

typedef struct Replacement {
  Type *type;
  Buffer bytes;
} Replacement;

typedef VEC(Replacement) Replacements;

static Replacements find_replacements(Debugger *debugger, const char *class_name) {
  Replacements replacements = {0};
  TextMap wanted = {0};
  vec_each (entry, class_path_classes(&debugger->class_path)) {
    if (!text_map_get(&wanted, entry->name) &&
        (*class_name ? name_matches(entry->name, class_name) : has_changed(debugger, entry)))
      text_map_put(&wanted, entry->name, entry);
  }
  vec_each (type, target_types(debugger->target)) {
    const ClassEntry *entry = text_map_get(&wanted, (*type)->name);
    Replacement replacement = {.type = *type};
    if (entry && class_path_read(&debugger->class_path, entry, &replacement.bytes))
      vec_push(&replacements, replacement);
    else
      buffer_destroy(&replacement.bytes);
  }
  text_map_destroy(&wanted);
  return replacements;
}

static bool redefine(Link *link, const Replacements *replacements) {
  Ticket ticket = link_begin(link, JDWP_VM_REDEFINE_CLASSES);
  link_put_u32(link, replacements->count);
  vec_each (it, replacements) {
    link_put_id(link, ID_TYPE, it->type->id);
    link_put_u32(link, it->bytes.length);
    buffer_append(&link->out, it->bytes.data, it->bytes.length);
  }
  return link_await(link, ticket).ok;
}

bool debugger_reload(Debugger *debugger, const char *class_name, size_t *count) {
  if (!debugger_require_program(debugger) || !compile_and_survey(debugger, true)) return false;
  Replacements replacements = find_replacements(debugger, class_name);
  *count = replacements.count;
  bool ok =
      *count ? redefine(&debugger->target->link, &replacements)
             : !*class_name || error_set(&debugger->error,
                                         "No loaded class \"%s\" has a file on the class path", class_name);
  vec_each (it, &replacements) {
    if (ok) it->type->known_parts &= ~(TYPE_METHODS | TYPE_SOURCE | TYPE_SOURCE_MAP);
    buffer_destroy(&it->bytes);
  }
  vec_destroy(&replacements);
  if (!ok) return false;
  if (!*class_name) clock_gettime(CLOCK_REALTIME_COARSE, &debugger->loaded_at);
  target_forget_state(debugger->target);
  breakpoints_rebind(debugger);
  return true;
}
