#include "debugger/control/debugger.h"

#include "common/text.h"
#include "debugger/control/breakpoints.h"
#include "debugger/control/hits.h"
#include "debugger/control/lifecycle.h"
#include "debugger/target/collections.h"
#include "debugger/target/flow.h"
#include "debugger/target/format.h"

#include <ftw.h>
#include <stdio.h>

enum { DEFAULT_CALL_TIMEOUT_SECONDS = 10, OPEN_FOLDERS = 16 };

void debugger_init(Debugger *debugger, Observer observer) {
  *debugger = (Debugger){.observer = observer, .call_timeout_seconds = DEFAULT_CALL_TIMEOUT_SECONDS};
  debugger->sources.class_path = &debugger->class_path;
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int kind UNUSED,
                        struct FTW *position UNUSED) {
  remove(path);
  return 0;
}

void remove_tree(const char *path) { nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS); }

static void ignore_notice(const char *line UNUSED) {}

void debugger_destroy(Debugger *debugger) {
  debugger->observer.notice = ignore_notice;
  debugger_end_program(debugger);
  while (debugger->breakpoints.count) breakpoint_delete(debugger, vec_last(&debugger->breakpoints));
  vec_destroy(&debugger->breakpoints);
  vec_destroy(&debugger->pending_accesses);
  vec_destroy(&debugger->traced_calls);
  vec_each (skip, &debugger->skips) free(*skip);
  vec_destroy(&debugger->skips);
  if (debugger->private_folder) remove_tree(debugger->private_folder);
  free(debugger->private_folder);
  buffer_destroy(&debugger->typed_ahead);
  dollars_destroy(&debugger->dollars);
  sources_destroy(&debugger->sources);
  class_path_destroy(&debugger->class_path);
  program_destroy(&debugger->program);
  arena_destroy(&debugger->scratch);
}

static void dispose_objects(Debugger *debugger) {
  Ids in_use = {0};
  vec_push(&in_use, debugger->reported_out_of_memory);
  vec_each (value, &debugger->dollars.history) vec_push(&in_use, value->object);
  vec_each (named, &debugger->dollars.named) vec_push(&in_use, named->value.object);
  vec_each (breakpoint, &debugger->breakpoints) {
    vec_push(&in_use, (*breakpoint)->fixed.instance);
    vec_push(&in_use, (*breakpoint)->fixed.array);
  }
  vec_each (pending, &debugger->pending_accesses) {
    vec_push(&in_use, pending->hit.old_value.object);
    vec_push(&in_use, pending->hit.new_value.object);
  }
  target_dispose_objects(debugger->target, &in_use);
  vec_destroy(&in_use);
}

void debugger_release(Debugger *debugger) {
  arena_destroy(&debugger->scratch);
  if (!debugger->target) return;
  if (!debugger->target->link.unanswered && target_has_seen_many(debugger->target)) dispose_objects(debugger);
  target_release(debugger->target);
}

void debugger_notify(Debugger *debugger, const char *format, ...) {
  Buffer line = {0};
  va_list args;
  va_start(args, format);
  buffer_vprintf(&line, format, args);
  va_end(args);
  debugger->observer.notice(buffer_text(&line));
  buffer_destroy(&line);
}

bool debugger_require_program(Debugger *debugger) {
  return debugger->target || error_set(&debugger->error, "The program is not being run");
}

bool debugger_require_frame(Debugger *debugger) {
  return (debugger->target && frame_location(debugger->target, debugger->frame).method) ||
         error_set(&debugger->error, "No stack");
}

Scope debugger_scope(Debugger *debugger, Frame frame) {
  Target *target = debugger->target;
  if (target) target->call_timeout_millis = debugger->call_timeout_seconds * 1000;
  Location location = target ? frame_location(target, frame) : (Location){0};
  return (Scope){target,
                 location,
                 location.method ? frame : (Frame){0},
                 .may_run_code = target != NULL,
                 &debugger->sources,
                 &debugger->dollars,
                 target ? &target->scratch : &debugger->scratch,
                 &debugger->error};
}

const char *debugger_private_folder(Debugger *debugger) {
  if (debugger->private_folder) return debugger->private_folder;
  const char *base = getenv("TMPDIR");
  char *folder = xasprintf("%s/cjdb-XXXXXX", base && *base ? base : "/tmp");
  if (mkdtemp(folder))
    debugger->private_folder = realpath(folder, NULL);
  else
    error_set_errno(&debugger->error, "Cannot make the temporary folder %s", folder);
  free(folder);
  return debugger->private_folder;
}

// Read from the fields of System's properties, since a stop need not allow calls.
static const char *system_property(Target *target, const char *name) {
  Type *system = target_find_type(target, "Ljava/lang/System;", NULL);
  Field *field = system ? type_find_field(system, "props") : NULL;
  Contents properties;
  if (!field || !contents_read(target, field_read(field, (Value){0}), 0, SIZE_MAX, &properties)) return NULL;
  objects_prefetch(target, properties.items.items, properties.items.count);
  for (size_t i = 0; i + 1 < properties.items.count; i += 2) {
    const char *key = object_text(target, properties.items.items[i]);
    if (key && text_equals(key, name)) return object_text(target, properties.items.items[i + 1]);
  }
  return NULL;
}

const SourceFile *debugger_find_source(Debugger *debugger, const char *path) {
  if (path && debugger->target && !debugger->sources.java_home &&
      name_is_library(with_replaced(&debugger->scratch, path, '/', '.'))) {
    const char *home = system_property(debugger->target, "java.home");
    sources_set_java_home(&debugger->sources, home ? home : "");
  }
  return sources_find(&debugger->sources, path);
}

bool method_is_foreign(Method *method) {
  return name_is_library(method->holder->name) || method_is_generated(method);
}

bool skip_is_package(const char *skip) { return text_ends_with(skip, ".*") && strchr(skip, '*')[1] == 0; }

bool debugger_skips_package_of(const Debugger *debugger, const Method *method) {
  vec_each (skip, &debugger->skips)
    if (skip_is_package(*skip) && strncmp(method->holder->name, *skip, strlen(*skip) - 1) == 0) return true;
  return false;
}

Frame debugger_own_frame(Debugger *debugger, uint64_t thread) {
  Method *method;
  for (Frame frame = {thread, 0}; (method = frame_location(debugger->target, frame).method); frame.level++)
    if (!method_is_foreign(method)) return frame;
  return (Frame){thread, 0};
}

void describe_call(Target *target, Frame frame, Buffer *out) {
  Location location = frame_location(target, frame);
  if (!location.method) return buffer_puts(out, "?");
  buffer_printf(out, "%s.%s (", location.method->holder->name, location.method->name);
  Variables variables = flow_variables_at(location, &target->scratch);
  size_t count = 0;
  while (count < variables.count && variables.items[count].is_argument) count++;
  Value *values = frame_read(target, frame, variables.items, count);
  for (size_t i = 0; i < count; i++) {
    buffer_printf(out, "%s%s=", i ? ", " : "", variables.items[i].name);
    if (values[i].tag)
      format_value(target, values[i], FORMAT_BRIEF, out);
    else
      buffer_puts(out, UNREADABLE_VARIABLE);
  }
  buffer_u8(out, ')');
}
