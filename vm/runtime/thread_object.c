// A Thread's java.lang.Thread. From JDK 19 some of its fields lie in a second object, Thread.holder.
#include "vm/runtime/thread_object.h"
#include "vm/classes/loader.h"
#include "vm/heap/heap.h"
#include "vm/runtime/call.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/strings.h"

enum { NORMAL_PRIORITY = 5 };

Handle system_thread_group;

Thread *thread_of(const Object *object) { return (Thread *)field_long(object, OFFSET(Thread, eetop)); }

// NULL while a constructor has yet to make the holder, and for a virtual thread.
static Object *holder_of(const Object *object) {
  return OFFSET(Thread, holder) ? field_ref(object, OFFSET(Thread, holder)) : (Object *)object;
}

static Field *held_field(const Object *holder, const char *name) {
  return known_field(OFFSET(Thread, holder) ? object_class(holder) : known.Thread, name);
}

Value thread_object_get(const Object *object, const char *field) {
  Object *holder = holder_of(object);
  return holder ? field_get(held_field(holder, field), holder) : NO_VALUE;
}

static void set_held(const Object *object, const char *field, Value value) {
  Object *holder = holder_of(object);
  if (holder) field_set(held_field(holder, field), holder, value);
}

static void thread_object_set_status(Object *object, ThreadStatus status) {
  static uint32_t offset;
  Object *holder = holder_of(object);
  if (!holder) return;
  if (!load_relaxed(&offset)) store_relaxed(&offset, held_field(holder, "threadStatus")->offset);
  store_release((int32_t *)object_at(holder, load_relaxed(&offset)), status);
}

void thread_set_status(Thread *t, ThreadStatus status) {
  t->status = status;
  if (t->object) thread_object_set_status(t->object, status);
}

void thread_object_bind(Object *object, Thread *thread) {
  store_ordered((Thread **)object_at(object, OFFSET(Thread, eetop)), thread);
}

static bool allocate_object(Thread *t) {
  t->object = heap_allocate(t, known.Thread);
  if (!t->object) return false;
  thread_object_bind(t->object, t);
  set_held(t->object, "priority", int_value(NORMAL_PRIORITY));
  return true;
}

// Returns a handle to null for a NULL name, and NULL on failure.
static Handle new_name(Thread *t, const char *name) {
  Handle text = handle_new(t, name ? string_new(t, name) : NULL);
  return t->exception ? NULL : text;
}

bool thread_create_object(Thread *t, Handle group, const char *name) {
  HANDLE_SCOPE(t);
  Handle text = new_name(t, name);
  if (!text || !class_initialize(t, known.Thread) || !allocate_object(t)) return false;
  const char *descriptor = name ? "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"
                                : "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V";
  call_exact(t, known_method(known.Thread, "<init>", descriptor), &t->object, group, text);
  if (t->exception) return false;
  set_held(t->object, "daemon", int_value(t->daemon));
  thread_set_status(t, STATUS_RUNNABLE);

  // Where groups list their threads, the library adds the first thread itself.
  Method *add = class_declared_method(known.ThreadGroup, SYM("add"), SYM("(Ljava/lang/Thread;)V"));
  if (add && t->serial > 1 && !t->internal) call_exact(t, add, group, &t->object);
  if (!t->exception && !t->internal && hooks.thread_started) hooks.thread_started(t);
  return !t->exception;
}

bool thread_create_bare_object(Thread *t, const char *name) {
  HANDLE_SCOPE(t);
  Handle text = new_name(t, name);
  if (!text || !allocate_object(t)) return false;
  field_set_ref(t->object, OFFSET(Thread, name), *text);
  if (OFFSET(Thread, holder)) {
    Class *holder_class =
        class_load_descriptor(t, boot_loader, known_field(known.Thread, "holder")->descriptor->text);
    Object *holder = holder_class ? heap_allocate(t, holder_class) : NULL;
    if (!holder) return false;
    field_set_ref(t->object, OFFSET(Thread, holder), holder);
  }
  set_held(t->object, "priority", int_value(NORMAL_PRIORITY));
  set_held(t->object, "group", ref_value(handle_get(system_thread_group)));
  set_held(t->object, "daemon", int_value(true));
  thread_set_status(t, STATUS_RUNNABLE);
  return true;
}

bool thread_object_is_virtual(const Object *object) {
  const Class *cls = class_find_loaded(boot_loader, SYM("java/lang/BaseVirtualThread"));
  return cls && object_is_a(object, cls);
}

bool thread_is_listed(const Thread *thread) {
  return !thread->internal && thread->object && thread_of(thread->object) &&
         !thread_object_is_virtual(thread->object);
}
