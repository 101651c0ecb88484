// A backtrace is an int[]: a word of flags, then for each frame a Method, and its revision above the bci. If
// any of those methods could be unloaded, it is an Object[] instead: that int[], then the class loaders to
// keep alive.
#include "vm/runtime/backtrace.h"

#include "vm/classes/loader.h"
#include "vm/heap/heap.h"
#include "vm/runtime/access.h"
#include "vm/runtime/frames.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/options.h"

enum { TOP_IS_HIDDEN = 1, HEADER_WORDS = 1, FRAME_WORDS = 2, RESERVED_FRAMES = 128 };

typedef struct Capture {
  VEC(uint32_t) words;
  VEC(Loader *) loaders;
} Capture;

static bool is_own_call(const Method *method, const Symbol *name, const Class *throwable_class) {
  return method->name == name && class_is_subtype(throwable_class, method->holder);
}

static void note_loader(Capture *capture, Loader *loader) {
  if (loader == boot_loader || (capture->loaders.count && vec_last(&capture->loaders) == loader)) return;
  if (!loader_is_permanent(loader)) vec_push(&capture->loaders, loader);
}

static Capture capture_stack(const Thread *t, const Class *throwable_class, size_t max_frames) {
  Capture capture = {0};
  vec_reserve(&capture.words, 128);
  vec_push(&capture.words, 0);
  StackFrame frame;
  bool more = frames_first(t, &frame);
  while (more && is_own_call(frame.method, SYM("fillInStackTrace"), throwable_class))
    more = frames_next(&frame);
  while (more && is_own_call(frame.method, SYM("<init>"), throwable_class)) more = frames_next(&frame);
  if (more && (frame.method->flags & METHOD_HIDDEN)) capture.words.items[0] = TOP_IS_HIDDEN;
  for (; more && max_frames; more = frames_next(&frame)) {
    if (frame.method->flags & METHOD_HIDDEN) continue;
    vec_push(&capture.words, (uint32_t)(uintptr_t)frame.method);
    vec_push(&capture.words, (uint32_t)frame.method->revision << 16 | (uint16_t)frame.bci);
    note_loader(&capture, frame.method->holder->loader);
    max_frames--;
  }
  return capture;
}

static Object *words_of(const Object *backtrace) {
  return object_class(backtrace) == known.ObjectArray ? array_ref(backtrace, 0) : (Object *)backtrace;
}

// Stores the capture in a backtrace that has room for it, and frees it.
static void install(Capture *capture, Object *throwable, Object *backtrace) {
  if (backtrace) {
    memcpy(array_data(words_of(backtrace)), capture->words.items, capture->words.count * sizeof(uint32_t));
    for (size_t i = 0; i < capture->loaders.count; i++)
      array_set_ref(backtrace, i + 1, loader_object(capture->loaders.items[i]));
  }
  field_set_ref(throwable, OFFSET(Throwable, backtrace), backtrace);
  field_set_int(throwable, OFFSET(Throwable, depth),
                backtrace ? (int32_t)(capture->words.count / FRAME_WORDS) : 0);
  vec_destroy(&capture->words);
  vec_destroy(&capture->loaders);
}

static Object *allocate_backtrace(Thread *t, size_t word_count, size_t loader_count) {
  HANDLE_SCOPE(t);
  Handle words =
      handle_new(t, heap_allocate_array(t, class_of_primitive_array(TYPE_INT), (int32_t)word_count));
  if (!*words || !loader_count) return *words;
  Object *backtrace = heap_allocate_array(t, known.ObjectArray, (int32_t)loader_count + 1);
  if (backtrace) array_set_ref(backtrace, 0, *words);
  return backtrace;
}

void backtrace_fill(Thread *t, Handle throwable) {
  size_t max_frames = flags.MaxJavaStackTraceDepth > 0 ? (size_t)flags.MaxJavaStackTraceDepth : SIZE_MAX;
  Capture capture = capture_stack(t, object_class(*throwable), max_frames);
  Object *backtrace = allocate_backtrace(t, capture.words.count, capture.loaders.count);
  if (!backtrace) t->exception = NULL;
  install(&capture, *throwable, backtrace);
}

bool backtrace_reserve(Thread *t, Handle throwable) {
  Object *backtrace = allocate_backtrace(t, HEADER_WORDS + RESERVED_FRAMES * FRAME_WORDS, RESERVED_FRAMES);
  if (backtrace) field_set_ref(*throwable, OFFSET(Throwable, backtrace), backtrace);
  return backtrace;
}

void backtrace_fill_reserved(Thread *t, Object *throwable) {
  Capture capture = capture_stack(t, object_class(throwable), RESERVED_FRAMES);
  install(&capture, throwable, field_ref(throwable, OFFSET(Throwable, backtrace)));
}

BacktraceEntry backtrace_entry(const Object *backtrace, int32_t index) {
  const uint32_t *words =
      (uint32_t *)array_data(words_of(backtrace)) + HEADER_WORDS + (size_t)index * FRAME_WORDS;
  Method *method = (Method *)(uintptr_t)words[0];
  while (method->revision != words[1] >> 16) method = method->previous;
  return (BacktraceEntry){method, (uint16_t)words[1]};
}

bool backtrace_top_is_hidden(const Object *backtrace) {
  return *(uint32_t *)array_data(words_of(backtrace)) & TOP_IS_HIDDEN;
}
