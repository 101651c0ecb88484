#include "vm/jdk/lang/stack_walk.h"

#include "vm/classes/polymorphic.h"
#include "vm/interp/interp.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/invoke/member_name.h"
#include "vm/jdk/lang/stack_trace.h"
#include "vm/jdk/library.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"

enum { WALK_FOR_CALLER = 0x4 };
enum { MODE_INTERPRETED = 1, MODE_COMPILED = 2 };

static bool is_walker(const Class *cls) {
  return is_boot_class(cls, SYM("java/lang/StackWalker")) ||
         extends_boot_class(cls, SYM("java/lang/StackStreamFactory$AbstractStackWalker"));
}

StackWalk stack_walk_begin(Thread *t, int64_t mode, int32_t skipped, FrameRecorder record) {
  StackWalk walk = {.mode = mode, .record = record};
  walk.more = frames_first(t, &walk.frame);
  while (walk.more && is_walker(walk.frame.method->holder)) walk.more = frames_next(&walk.frame);
  while (walk.more && skipped-- > 0) walk.more = frames_next(&walk.frame);
  return walk;
}

int32_t stack_walk_fill(Thread *t, StackWalk *walk, Handle buffer, int32_t start, int32_t end) {
  int32_t index = walk->batch_start = start;
  for (; walk->more && index < MIN(end, array_length(*buffer)); walk->more = frames_next(&walk->frame)) {
    HANDLE_SCOPE(t);
    if ((walk->frame.method->flags & METHOD_HIDDEN) && !(walk->mode & WALK_SHOW_HIDDEN)) continue;
    if (!walk->record(t, walk, buffer, index++)) break;
  }
  return index;
}

Object *stack_walk_consume(Thread *t, StackWalk *walk, Handle walker, int32_t skipped, int32_t count,
                           int32_t end) {
  if (t->exception) return NULL;
  Method *callback =
      class_find_method(object_class(*walker), SYM("doStackWalk"), SYM("(JIIII)Ljava/lang/Object;"));
  return call_exact(t, callback, walker, (int64_t)(intptr_t)walk, skipped, count, walk->batch_start, end).ref;
}

// The slots from `first` on as an Object[], in which a primitive is a PrimitiveSlot of 64 bits.
static Object *live_slots(Thread *t, const StackFrame *frame, uint32_t first, uint32_t count) {
  Handle slots = library_new_array(t, known.Object, count);
  for (uint32_t i = 0; slots && i < count; i++) {
    Value value = NO_VALUE;
    if (!frame_read_local(frame, first + i, TYPE_REF, &value)) {
      frame_read_local(frame, first + i, TYPE_LONG, &value);
      value = call_static_named(t, "java/lang/LiveStackFrameInfo", "asPrimitive",
                                "(J)Ljava/lang/LiveStackFrame$PrimitiveSlot;", value.j);
    }
    if (!PUT_ELEMENT(t, slots, i, value.ref)) return NULL;
  }
  return handle_get(slots);
}

static Object *live_monitors(Thread *t, const StackFrame *frame) {
  Handle first = t->handles_top;
  for (const HeldLock *held = t->locks_top - 1; held >= t->locks; held--)
    if (held->frame == frame->position) handle_new(t, held->object);
  return library_array_of_handles(t, known.Object, first);
}

bool stack_walk_describe(Thread *t, const StackWalk *walk, Handle info) {
  const StackFrame *frame = &walk->frame;
  SET_INT(*info, bci, (int32_t)frame->bci);
  if (!(walk->mode & WALK_LIVE_FRAMES) || method_is_native(frame->method)) return true;
  SET_INT(*info, mode, frame->activation->kind->compiled ? MODE_COMPILED : MODE_INTERPRETED);
  return PUT_REF(t, info, locals, live_slots(t, frame, 0, frame->method->max_locals)) &&
         PUT_REF(t, info, monitors, live_monitors(t, frame));
}

static bool record_member_name(Thread *t, const StackWalk *walk, Handle buffer, int32_t index) {
  Handle info = handle_new(t, array_ref(*buffer, index));
  return member_name_set_method(t, handle_new(t, GET_REF(*info, memberName)), walk->frame.method) &&
         stack_walk_describe(t, walk, info);
}

static bool record_class(Thread *t, const StackWalk *walk, Handle buffer, int32_t index) {
  const Method *method = walk->frame.method;
  if ((walk->mode & WALK_FOR_CALLER) && index == walk->batch_start &&
      (method->flags & METHOD_CALLER_SENSITIVE))
    return throw_new(t, JAVA_LANG "UnsupportedOperationException",
                     "StackWalker::getCallerClass called from @CallerSensitive %s.%s method",
                     class_java_name(method->holder)->text, method->name->text);
  array_set_ref(*buffer, index, class_mirror(method->holder));
  return true;
}

Object *stack_walk_by_member_names(Thread *t, Handle walker, int64_t mode, int32_t skipped, int32_t count,
                                   int32_t start, Handle buffer) {
  StackWalk walk =
      stack_walk_begin(t, mode, skipped, mode & WALK_CLASSES_ONLY ? record_class : record_member_name);
  int32_t end = stack_walk_fill(t, &walk, buffer, start, start + count);
  return stack_walk_consume(t, &walk, walker, skipped, count, end);
}

JVM_EXPORT jobject JVM_CallStackWalk(JNIEnv *env, jobject walker, jlong mode, jint skipped, jint count,
                                     jint start, jobjectArray buffer) {
  ENTER_VM(env);
  return local_ref(
      t, stack_walk_by_member_names(t, (Handle)walker, mode, skipped, count, start, (Handle)buffer));
}

JVM_EXPORT jint JVM_MoreStackWalk(JNIEnv *env, jobject walker UNUSED, jlong mode UNUSED, jlong anchor,
                                  jint count, jint start, jobjectArray buffer) {
  ENTER_VM(env);
  return stack_walk_fill(t, (StackWalk *)anchor, (Handle)buffer, start, start + count);
}

// From JDK 22 on, a StackFrameInfo holds the ResolvedMethodName itself.
static Method *described_method(const Object *info) {
  const Field *member_name = optional_field(object_class(info), "memberName");
  if (member_name) return member_name_method(field_ref(info, member_name->offset));
  return (Method *)field_long(GET_REF(info, classOrMemberName), OFFSET(ResolvedMethodName, vmtarget));
}

JVM_EXPORT void JVM_InitStackTraceElement(JNIEnv *env, jobject element, jobject frame_info) {
  ENTER_VM(env);
  const Object *info = object_of(frame_info);
  stack_trace_element_fill(t, (Handle)element, (BacktraceEntry){described_method(info), GET_INT(info, bci)});
}
