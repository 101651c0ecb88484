// JDK 25's jdk.internal.vm.ThreadSnapshot, from which the library writes thread dumps: a thread's state,
// frames and locks at one moment.
#include "vm/jdk/entry.h"
#include "vm/jdk/lang/stack_trace.h"
#include "vm/jdk/library.h"
#include "vm/runtime/frames.h"

// The ordinals of ThreadSnapshot.BlockerLockType.
enum { PARK_BLOCKER, WAITING_TO_LOCK, WAITING_ON };

typedef struct OwnedLock {
  Handle object;
  int32_t depth;
} OwnedLock;
typedef VEC(OwnedLock) OwnedLocks;

static void capture_locks(Thread *t, const Thread *thread, OwnedLocks *locks) {
  int32_t depth = 0;
  const HeldLock *held = thread->locks_top - 1;
  each_frame (frame, thread) {
    for (; held >= thread->locks && (!held->frame || held->frame == frame.position); held--)
      if (held->frame && held->object != thread->awaited)
        vec_push(locks, (OwnedLock){handle_new(t, held->object), depth});
    depth += !(frame.method->flags & METHOD_HIDDEN);
  }
}

static void capture_state(const Thread *thread, Object *snapshot) {
  Object *parked_on = field_ref(thread->object, OFFSET(Thread, parkBlocker));
  SET_REF(snapshot, name, field_ref(thread->object, OFFSET(Thread, name)));
  SET_INT(snapshot, threadStatus, thread->status);
  SET_INT(snapshot, blockerTypeOrdinal,
          thread->contended ? WAITING_TO_LOCK
          : thread->awaited ? WAITING_ON
                            : PARK_BLOCKER);
  SET_REF(snapshot, blockerObject,
          thread->contended ? thread->contended
          : thread->awaited ? thread->awaited
                            : parked_on);
}

static Object *lock_array(Thread *t, const OwnedLocks *locks) {
  Class *element = BOOT_CLASS(t, "jdk/internal/vm/ThreadSnapshot$ThreadLock");
  Handle array = library_new_array(t, element, locks->count);
  for (size_t i = 0; array && i < locks->count; i++) {
    Handle lock = library_new(t, element);
    if (!lock) return NULL;
    SET_INT(*lock, depth, locks->items[i].depth);
    SET_REF(*lock, obj, *locks->items[i].object);
    array_set_ref(*array, i, *lock);
  }
  return handle_get(array);
}

JVM_EXPORT jobject JVM_CreateThreadSnapshot(JNIEnv *env, jobject object) {
  ENTER_VM(env);
  Handle snapshot = library_new(t, BOOT_CLASS(t, "jdk/internal/vm/ThreadSnapshot"));
  if (!snapshot) return NULL;
  CapturedStack stack = {0};
  OwnedLocks locks = {0};
  world_stop(t);
  const Thread *thread = thread_of(object_of(object));
  if (thread) {
    capture_state(thread, *snapshot);
    stack_capture(t, thread, SIZE_MAX, false, &stack);
    capture_locks(t, thread, &locks);
  }
  world_resume(t);
  bool filled = thread && PUT_REF(t, snapshot, stackTrace, stack_trace_new(t, &stack)) &&
                PUT_REF(t, snapshot, locks, lock_array(t, &locks));
  vec_destroy(&stack);
  vec_destroy(&locks);
  return filled ? (jobject)snapshot : NULL;
}
