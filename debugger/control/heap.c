#include "debugger/control/heap.h"

#include "common/text.h"
#include "debugger/expr/evaluate.h"
#include "debugger/jdwp/attach.h"
#include "debugger/target/invoke.h"

#include <sys/stat.h>
#include <unistd.h>

static bool dump_on_cjvm(Target *target, const char *path, Value object, uint64_t *address) {
  Link *link = &target->link;
  Ticket ticket = link_begin(link, JDWP_HEAP_DUMP);
  link_put_string(link, path);
  link_put_u32(link, address != NULL);
  if (address) link_put_id(link, ID_OBJECT, object.object);
  Reply reply = link_await(link, ticket);
  if (reply.code == JDWP_ERROR_ACCESS_DENIED)
    return error_set(target->error, "%s", reply_string(&reply, &target->scratch));
  if (address && reply_u32(&reply)) *address = reply_u64(&reply);
  return reply.ok;
}

// HotSpot makes a root of every object that the debugger has seen while the VM as a whole is suspended, which
// would distort the dump. So for the dump each thread is suspended by itself, except the one that writes it.
static bool dump_through_listener(Debugger *debugger, const char *path) {
  Target *target = debugger->target;
  Link *link = &target->link;
  Ids held = {0};
  Threads threads = target_threads(target);
  vec_each (thread, &threads) {
    if (!text_equals(thread->name, "Attach Listener") && link_ask(link, JDWP_THREAD_SUSPEND, thread->id).ok)
      vec_push(&held, thread->id);
  }
  link_call(link, JDWP_VM_RESUME);
  Buffer answer = {0};
  bool ok = attach_run(debugger->process.pid, "dumpheap", path, "-live", &answer, &debugger->error);
  if (ok && !answer.length) ok = error_set(&debugger->error, "The VM ended while it wrote the dump");
  const char *text = buffer_text(&answer), *reason = strchr(text, '\n') ? strchr(text, '\n') + 1 : text;
  if (ok && !strstr(text, "Heap dump file created"))
    ok = error_set(&debugger->error, "%.*s", (int)strcspn(reason, "\n"), reason);
  if (!ok) unlink(path); // HotSpot leaves what it had written.
  link_call(link, JDWP_VM_SUSPEND);
  vec_each (thread, &held) link_ask(link, JDWP_THREAD_RESUME, *thread);
  target_forget_state(target);
  buffer_destroy(&answer);
  vec_destroy(&held);
  return ok;
}

// The file is written on the VM's own machine.
static bool dump_through_call(Debugger *debugger, const char *path) {
  Scope scope = debugger_scope(debugger, debugger->frame);
  scope.target->call_timeout_millis = 0;
  Node *call = parse_expression(
      "java.lang.management.ManagementFactory"
      ".getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class).dumpHeap(\"\", true)",
      scope.arena, scope.error);
  call->arguments.items[0]->value.text = path;

  return evaluate(&scope, call, &(Value){0});
}

bool heap_dump(Debugger *debugger, const char *path, Value object, uint64_t *address) {
  if (!debugger_require_program(debugger)) return false;
  Target *target = debugger->target;
  char *folder = *path == '/' ? NULL : getcwd(NULL, 0);
  if (folder) path = arena_printf(&debugger->scratch, "%s/%s", folder, path);
  free(folder);
  if (lstat(path, &(struct stat){0}) == 0) return error_set(&debugger->error, "%s exists already", path);
  if (target->is_cjvm) return dump_on_cjvm(target, path, object, address);
  target_unpin_all(target);
  return debugger->attached ? dump_through_call(debugger, path) : dump_through_listener(debugger, path);
}

static bool is_subtype(Type *candidate, const Type *type) {
  if (type->tag == JDWP_TYPE_TAG_INTERFACE)
    return !type_is_array(candidate) && type_extends(candidate, type->signature);
  while (candidate && candidate != type) candidate = type_super(candidate);
  return candidate;
}

// JDWP lists no subclasses, so every class has to be asked, unless there can be none.
static Types family_of(Type *type) {
  Target *target = type->target;
  Types family = {0};
  Reply modifiers = link_ask(&target->link, JDWP_TYPE_MODIFIERS, type->id);
  if (type_is_array(type) || (reply_u32(&modifiers) & ACC_FINAL)) {
    vec_push(&family, type);
    return family;
  }
  const Types *all = target_types(target);
  types_load(target, all->items, all->count,
             type->tag == JDWP_TYPE_TAG_INTERFACE ? TYPE_SUPER | TYPE_INTERFACES : TYPE_SUPER);
  vec_each (candidate, all)
    if (is_subtype(*candidate, type)) vec_push(&family, *candidate);
  return family;
}

bool heap_find_instances(Debugger *debugger, Type *type, size_t limit, Values *instances, uint64_t *total) {
  Target *target = debugger->target;
  Types family = family_of(type);
  const uint64_t *counts = types_count_instances(target, family.items, family.count);
  *total = 0;
  for (size_t i = 0; counts && i < family.count; i++) {
    *total += counts[i];
    ValueList found;
    if (counts[i] && instances->count < limit &&
        type_instances(family.items[i], MIN(limit - instances->count, INT32_MAX), &found))
      vec_each (instance, &found) vec_push(instances, *instance);
  }
  vec_destroy(&family);
  return counts;
}

static Trace reply_trace(Reply *reply, Arena *arena) {
  Trace trace = {.count = reply_count(reply)};
  trace.items = arena_array(arena, TraceFrame, trace.count);
  vec_each (frame, &trace) {
    frame->class_name = reply_string(reply, arena);
    frame->method = reply_string(reply, arena);
    frame->file = reply_string(reply, arena);
    frame->line = (int)reply_u32(reply);
  }
  return trace;
}

// The VM names an array class as Class.getName does, by its signature with dots.
static const char *reply_class_name(Reply *reply, Arena *arena) {
  const char *name = reply_string(reply, arena);
  return *name == '[' ? signature_to_name(arena, with_replaced(arena, name, '.', '/')) : name;
}

static bool require_sampler(Debugger *debugger) {
  return debugger_require_program(debugger) &&
         target_require_cjvm(debugger->target, "Finding where objects were allocated");
}

bool heap_allocation_trace(Debugger *debugger, Value object, Trace *trace, int64_t *sample_bytes) {
  if (!require_sampler(debugger)) return false;
  Reply reply = link_ask(&debugger->target->link, JDWP_HEAP_ALLOCATION_TRACE, object.object);
  *sample_bytes = (int64_t)reply_u64(&reply);
  *trace = reply_trace(&reply, &debugger->scratch);
  return reply.ok;
}

bool heap_mark(Debugger *debugger, int64_t sample_bytes) {
  if (!require_sampler(debugger)) return false;
  Link *link = &debugger->target->link;
  Ticket ticket = link_begin(link, JDWP_HEAP_MARK);
  link_put_u64(link, sample_bytes);
  return link_await(link, ticket).ok;
}

size_t trace_own_frame(const Trace *trace) {
  for (size_t i = 0; i < trace->count; i++)
    if (!name_is_library(trace->items[i].class_name) && !strstr(trace->items[i].class_name, "$$Lambda"))
      return i;
  return 0;
}

static int by_bytes(const void *a, const void *b) {
  return COMPARE(((const Growth *)b)->bytes, ((const Growth *)a)->bytes);
}

// The first of each line is kept, with the sums of all.
static void merge_by_line(Growths *growths, Arena *arena) {
  TextMap by_line = {0};
  size_t kept = 0;
  vec_each (growth, growths) {
    const TraceFrame *frame = growth->trace.count ? &growth->trace.items[growth->own_frame] : NULL;
    const char *key =
        frame ? arena_printf(arena, "%s.%s:%d", frame->class_name, frame->method, frame->line) : "";
    Growth *first = text_map_get(&by_line, key);
    if (first) {
      first->bytes += growth->bytes;
      first->objects += growth->objects;
    } else {
      growths->items[kept] = *growth;
      text_map_put(&by_line, key, &growths->items[kept++]);
    }
  }
  growths->count = kept;
  text_map_destroy(&by_line);
}

bool heap_growth(Debugger *debugger, Growths *growths) {
  if (!require_sampler(debugger)) return false;
  Arena *arena = &debugger->scratch;
  Reply reply = link_call(&debugger->target->link, JDWP_HEAP_GROWTH);
  if (reply.code == JDWP_ERROR_NOT_FOUND)
    return error_set(&debugger->error, "There is no mark yet; \"heap mark\" sets one");
  growths->count = reply_count(&reply);
  growths->items = arena_array(arena, Growth, growths->count);
  vec_each (growth, growths) {
    growth->bytes = (int64_t)reply_u64(&reply);
    growth->objects = (int64_t)reply_u64(&reply);
    growth->class_name = reply_class_name(&reply, arena);
    growth->trace = reply_trace(&reply, arena);
    growth->own_frame = trace_own_frame(&growth->trace);
  }
  vec_sort(growths, by_bytes);
  merge_by_line(growths, arena);
  vec_sort(growths, by_bytes);
  return reply.ok;
}
