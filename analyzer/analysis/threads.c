#include "analyzer/analysis/threads.h"

#include "analyzer/analysis/values.h"
#include "common/text.h"

enum { MAX_NAME_CHARACTERS = 200 };

const char *thread_name(Heap *heap, const Object *thread, Arena *arena) {
  Object base = object_jdk_part(thread), name = object_follow(heap, &base, "name");
  const char *text = string_printable(heap, &name, MAX_NAME_CHARACTERS, arena);
  if (text && *text) return text;
  Value id = object_field(heap, &base, "tid");
  return id.type ? arena_printf(arena, "#%lld", (long long)value_integer(id)) : "<unnamed>";
}

StackTrace thread_stack(Heap *heap, ObjectId thread) {
  const Root *root = heap_root_of(heap, thread);
  return root && root->kind == HPROF_ROOT_THREAD_OBJECT ? heap_trace(heap, root->number) : (StackTrace){0};
}

const char *frame_text(Arena *arena, const StackFrame *frame) {
  const char *place = frame->line == HPROF_LINE_NATIVE ? "Native Method"
                      : !frame->file                   ? "Unknown Source"
                      : frame->line > 0 ? arena_printf(arena, "%s:%d", frame->file, frame->line)
                                        : frame->file;
  return arena_printf(arena, "%s.%s(%s)", frame->class_name, frame->method, place);
}

const char *own_frame_text(Arena *arena, StackTrace trace) {
  return frame_text(arena, &trace.frames[trace.own_frames[0]]);
}

// The status holds JVMTI's bits for a thread's state.
static const char *state_name(Value status) {
  static const struct {
    uint32_t bit;
    const char *name;
  } states[] = {
      {0x4, "RUNNABLE"}, {0x400, "BLOCKED"}, {0x10, "WAITING"}, {0x20, "TIMED_WAITING"}, {0x2, "TERMINATED"}};
  for (size_t i = 0; i < COUNT_OF(states); i++) {
    if (status.bits & states[i].bit) return states[i].name;
  }
  return NULL;
}

static JavaThread read_thread(Analysis *analysis, const Root *root) {
  Heap *heap = analysis->heap;
  Object object = heap_object(heap, root->object), base = object_jdk_part(&object),
         holder = object_follow(heap, &base, "holder");
  const Object *fields =
      text_ends_with(holder.class->name, "$FieldHolder") ? &holder : &base; // From JDK 19 on.
  bool virtual = class_extends(object.class, "java.lang.BaseVirtualThread");
  return (JavaThread){object,
                      thread_name(heap, &object, &analysis->arena),
                      state_name(object_field(heap, fields, "threadStatus")),
                      virtual || object_field(heap, fields, "daemon").bits,
                      root->number,
                      heap_retained(heap, object.id)};
}

static int compare_threads(const void *left, const void *right) {
  const JavaThread *a = left, *b = right;
  return a->retained_bytes != b->retained_bytes ? COMPARE(b->retained_bytes, a->retained_bytes)
                                                : COMPARE(a->object.id, b->object.id);
}

// The JVM puts the error's constructor on top of that thread's stack.
static JavaThread *find_out_of_memory(Heap *heap, JavaThread *threads, size_t count) {
  sqlite3_stmt *query = database_prepare(
      &heap->database,
      "SELECT serial FROM cj_traces WHERE CAST(substr(locations, 2, 12) AS INTEGER) IN"
      " (SELECT id FROM cj_locations WHERE class = 'java.lang.OutOfMemoryError' AND method = '<init>')");
  JavaThread *found = NULL;
  while (!found && database_step(&heap->database, query)) {
    for (size_t i = 0; i < count; i++) {
      if (threads[i].trace_serial == sqlite3_column_int64(query, 0)) found = &threads[i];
    }
  }
  sqlite3_finalize(query);
  return found;
}

const Threads *threads_of(Analysis *analysis) {
  if (analysis->threads) return analysis->threads;
  VEC(JavaThread) found = {0};
  Numbers objects = heap_threads(analysis->heap);
  vec_each (object, &objects) {
    const Root *root = heap_root_of(analysis->heap, *object);
    if (root) vec_push(&found, read_thread(analysis, root));
  }
  vec_destroy(&objects);
  vec_sort(&found, compare_threads);
  JavaThread *failed = find_out_of_memory(analysis->heap, found.items, found.count);
  for (JavaThread *thread = failed; thread && thread > found.items; thread--) {
    JavaThread before = thread[-1];
    thread[-1] = *thread;
    *thread = before;
  }
  Threads *threads = analysis->threads = arena_new(&analysis->arena, Threads);
  threads->count = found.count;
  threads->items = vec_into_arena(&found, &analysis->arena);
  threads->out_of_memory = failed ? threads->items : NULL;
  return threads;
}
