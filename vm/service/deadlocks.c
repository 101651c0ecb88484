#include "vm/service/deadlocks.h"

#include "common/map.h"
#include "vm/classes/loader.h"
#include "vm/heap/heap.h"
#include "vm/runtime/access.h"
#include "vm/runtime/monitor.h"

static const Field *owner_field(void) {
  static const Field *field;
  if (field) return field;
  Class *cls = class_find_loaded(boot_loader, SYM("java/util/concurrent/locks/AbstractOwnableSynchronizer"));
  return field = cls ? known_field(cls, "exclusiveOwnerThread") : NULL;
}

Object *synchronizer_owner(const Object *object) {
  const Field *field = owner_field();
  return field && object_is_a(object, field->holder) ? field_ref(object, field->offset) : NULL;
}

static void add_if_owned(Object *object, void *context) {
  OwnedSynchronizers *list = context;
  Object *owner = synchronizer_owner(object);
  if (owner) vec_push(list, (OwnedSynchronizer){object, owner});
}

OwnedSynchronizers synchronizers_find_owned(void) {
  OwnedSynchronizers list = {0};
  if (owner_field()) heap_each_object(add_if_owned, &list);
  return list;
}

Object *thread_park_blocker(const Thread *thread) {
  bool parked = thread->status == STATUS_PARKED || thread->status == STATUS_PARKED_TIMED;
  return parked && thread->object ? field_ref(thread->object, OFFSET(Thread, parkBlocker)) : NULL;
}

Thread *thread_blocker(const Thread *thread, bool synchronizers) {
  if (thread->contended) {
    Thread *owner = monitor_owner(thread->contended);
    return owner == thread ? NULL : owner;
  }
  Object *owner = synchronizers ? synchronizer_owner(thread_park_blocker(thread)) : NULL;
  return owner ? thread_of(owner) : NULL;
}

ThreadList deadlocks_find(bool synchronizers) {
  ThreadList cycles = {0};
  Map reached_from = {0};
  each_thread (start) {
    Thread *at = start;
    for (; at && !map_get(&reached_from, (uintptr_t)at); at = thread_blocker(at, synchronizers))
      map_put(&reached_from, (uintptr_t)at, start);
    if (!at || map_get(&reached_from, (uintptr_t)at) != start) continue;
    Thread *member = at;
    do vec_push(&cycles, member);
    while ((member = thread_blocker(member, synchronizers)) != at);
    vec_push(&cycles, NULL);
  }
  map_destroy(&reached_from);
  return cycles;
}
