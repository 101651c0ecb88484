// Local, global and weak references. Local ones are the thread's handles from Thread.locals_base up.
#include "vm/heap/cells.h"
#include "vm/jdk/jni/functions.h"
#include "vm/runtime/upcalls.h"

// A frame from PushLocalFrame. It begins one slot above the handles before it, so that bases always differ.
typedef struct LocalFrame {
  Handle base, outer_base;
} LocalFrame;

// A native method may return without tidying up, so both lists can hold stale entries. They are dropped when
// met, which keeps the cost away from every native call.
typedef struct JniThread {
  VEC(Handle) deleted;
  VEC(LocalFrame) frames;
} JniThread;

enum { MAX_LOCAL_CAPACITY = 65536 };

static JniThread *jni_thread(Thread *t) {
  if (!t->jni) t->jni = xcalloc(1, sizeof *t->jni);
  return t->jni;
}

void jni_thread_release(Thread *t) {
  if (!t->jni) return;
  vec_destroy(&t->jni->deleted);
  vec_destroy(&t->jni->frames);
  free(t->jni);
  t->jni = NULL;
}

jobject jni_local_new(Thread *t, Object *object) {
  if (!object) return NULL;
  JniThread *jni = t->jni;
  while (jni && jni->deleted.count && vec_last(&jni->deleted) >= t->locals_base) {
    Handle slot = vec_pop(&jni->deleted);
    if (slot >= t->handles_top || *slot) continue;
    *slot = object;
    return (jobject)slot;
  }
  return (jobject)handle_new(t, object);
}

static jobject new_local(JNIEnv *env, jobject reference) {
  ENTER_VM(env);
  return jni_local_new(t, object_of(reference));
}

static void delete_local(JNIEnv *env, jobject reference) {
  ENTER_VM(env);
  Handle slot = (Handle)reference;
  // A method's arguments lie in its frame, and stay.
  if (slot < t->handles || slot >= t->handles_top || !*slot) return;
  *slot = NULL;
  if (slot < t->locals_base) return;
  if (slot + 1 == t->handles_top)
    t->handles_top = slot;
  else
    vec_push(&jni_thread(t)->deleted, slot);
}

static jint ensure_capacity(JNIEnv *env, jint capacity) {
  Thread *t = thread_of_env(env);
  bool fits = capacity >= 0 && capacity <= MAX_LOCAL_CAPACITY && capacity < t->handles_end - t->handles_top;
  return fits ? JNI_OK : JNI_ERR;
}

static JniThread *without_stale_frames(Thread *t) {
  JniThread *jni = jni_thread(t);
  while (jni->frames.count && vec_last(&jni->frames).base > t->locals_base) jni->frames.count--;
  return jni;
}

static jint push_frame(JNIEnv *env, jint capacity) {
  if (ensure_capacity(env, capacity) != JNI_OK) return JNI_ERR;
  ENTER_VM(env);
  JniThread *jni = without_stale_frames(t);
  handle_new(t, NULL);
  vec_push(&jni->frames, (LocalFrame){t->handles_top, t->locals_base});
  t->locals_base = t->handles_top;
  return JNI_OK;
}

static jobject pop_frame(JNIEnv *env, jobject result) {
  ENTER_VM(env);
  Object *object = object_of(result);
  JniThread *jni = without_stale_frames(t);
  if (jni->frames.count && vec_last(&jni->frames).base == t->locals_base) {
    LocalFrame frame = vec_pop(&jni->frames);
    t->handles_top = frame.base - 1;
    t->locals_base = frame.outer_base;
  }
  return jni_local_new(t, object);
}

static jobject new_global(JNIEnv *env, jobject reference) {
  ENTER_VM(env);
  Object *object = object_of(reference);
  return object ? (jobject)cell_new_global(object) : NULL;
}

static jweak new_weak(JNIEnv *env, jobject reference) {
  ENTER_VM(env);
  Object *object = object_of(reference);
  return object ? (jweak)cell_new_weak(object) : NULL;
}

static void delete_cell(JNIEnv *env, jobject reference, CellKind kind) {
  ENTER_VM(env);
  if (reference && cell_kind((Handle)reference) == kind) cell_free((Handle)reference);
}

static void delete_global(JNIEnv *env, jobject reference) { delete_cell(env, reference, CELL_GLOBAL); }
static void delete_weak(JNIEnv *env, jweak reference) { delete_cell(env, reference, CELL_WEAK); }

static jboolean is_same_object(JNIEnv *env, jobject a, jobject b) {
  ENTER_VM(env);
  return object_of(a) == object_of(b);
}

static jobjectRefType reference_type(JNIEnv *env, jobject reference) {
  if (!reference) return JNIInvalidRefType;
  ENTER_VM(env);
  switch (cell_kind((Handle)reference)) {
  case CELL_GLOBAL: return JNIGlobalRefType;
  case CELL_WEAK: return JNIWeakGlobalRefType;
  default: return JNILocalRefType;
  }
}

void jni_add_references(JniFunctions *table) {
  table->NewLocalRef = new_local;
  table->DeleteLocalRef = delete_local;
  table->EnsureLocalCapacity = ensure_capacity;
  table->PushLocalFrame = push_frame;
  table->PopLocalFrame = pop_frame;
  table->NewGlobalRef = new_global;
  table->DeleteGlobalRef = delete_global;
  table->NewWeakGlobalRef = new_weak;
  table->DeleteWeakGlobalRef = delete_weak;
  table->IsSameObject = is_same_object;
  table->GetObjectRefType = reference_type;
}
