#include "debugger/target/locks.h"

#define OWNABLE_SYNCHRONIZER "Ljava/util/concurrent/locks/AbstractOwnableSynchronizer;"
#define PARK_BLOCKER "parkBlocker"
#define LOCKS_PACKAGE "Ljava/util/concurrent/locks/"

static const char *const EXCLUSIVE_LOCKS[] = {
    LOCKS_PACKAGE "ReentrantLock$NonfairSync;",
    LOCKS_PACKAGE "ReentrantLock$FairSync;",
    LOCKS_PACKAGE "ReentrantReadWriteLock$NonfairSync;",
    LOCKS_PACKAGE "ReentrantReadWriteLock$FairSync;",
};

static Lock owned_lock(Target *target, Value synchronizer) {
  Type *type = object_type(target, synchronizer);
  if (!type || !type_extends(type, OWNABLE_SYNCHRONIZER)) return (Lock){0};
  Value owner = object_get(target, synchronizer, "exclusiveOwnerThread");
  return value_is_object(owner) ? (Lock){synchronizer, false, owner.object} : (Lock){0};
}

Lock thread_parked_on(Target *target, uint64_t thread) {
  return owned_lock(target, object_get(target, value_object(thread), PARK_BLOCKER));
}

ThreadLocks *lock_graph_find(const LockGraph *graph, uint64_t thread) {
  return map_get(&graph->by_thread, thread);
}

static void note_held(LockGraph *graph, Lock lock) {
  ThreadLocks *owner = lock_graph_find(graph, lock.owner);
  if (!owner) return;
  vec_each (held, &owner->held)
    if (held->object.object == lock.object.object) return;
  vec_push(&owner->held, lock);
}

static void read_monitors(LockGraph *graph, Target *target) {
  Link *link = &target->link;
  Map owners = {0};
  Ticket *tickets = arena_array(&target->scratch, Ticket, graph->threads.count);
  for (size_t i = 0; i < graph->threads.count; i++)
    tickets[i] = link_begin_about(link, JDWP_THREAD_OWNED_MONITORS, graph->threads.items[i].thread.id);
  vec_each (it, &graph->threads) {
    Reply reply = link_await(link, *tickets++);
    for (uint32_t left = reply_count(&reply); left; left--) {
      Lock lock = {reply_value(&reply), true, it->thread.id};
      note_held(graph, lock);
      map_put(&owners, lock.object.object, it);
    }
  }
  vec_each (it, &graph->threads) {
    if (it->thread.status != JDWP_THREAD_STATUS_MONITOR) continue;
    Reply reply = link_ask(link, JDWP_THREAD_CURRENT_CONTENDED_MONITOR, it->thread.id);
    Value monitor = reply_value(&reply);
    const ThreadLocks *owner = map_get(&owners, monitor.object);
    if (value_is_object(monitor) && owner != it)
      it->awaited = (Lock){monitor, true, owner ? owner->thread.id : 0};
  }
  map_destroy(&owners);
}

static void read_parked(LockGraph *graph, Target *target) {
  Values objects = {0};
  vec_each (it, &graph->threads)
    if (it->thread.status == JDWP_THREAD_STATUS_WAIT) vec_push(&objects, value_object(it->thread.id));
  objects_prefetch(target, objects.items, objects.count);
  vec_each (object, &objects) *object = object_get(target, *object, PARK_BLOCKER);
  objects_prefetch(target, objects.items, objects.count);
  vec_destroy(&objects);
  vec_each (it, &graph->threads) {
    if (it->thread.status != JDWP_THREAD_STATUS_WAIT) continue;
    it->awaited = thread_parked_on(target, it->thread.id);
    note_held(graph, it->awaited);
  }
}

static void search_held_locks(LockGraph *graph, Target *target) {
  for (size_t i = 0; i < COUNT_OF(EXCLUSIVE_LOCKS); i++) {
    Type *type = target_find_type(target, EXCLUSIVE_LOCKS[i], NULL);
    ValueList locks;
    if (!type || !type_instances(type, 0, &locks)) continue;
    objects_prefetch(target, locks.items, locks.count);
    vec_each (lock, &locks) note_held(graph, owned_lock(target, *lock));
  }
}

// Each thread waits for at most one other, so following the waits from any thread ends or enters one cycle.
static void find_cycles(LockGraph *graph) {
  Map reached_from = {0};
  vec_each (start, &graph->threads) {
    ThreadLocks *at = start;
    for (; at && !map_get(&reached_from, at->thread.id); at = lock_graph_find(graph, at->awaited.owner))
      map_put(&reached_from, at->thread.id, start);
    if (!at || at->deadlock || map_get(&reached_from, at->thread.id) != start) continue;
    graph->deadlock_count++;
    for (; !at->deadlock; at = lock_graph_find(graph, at->awaited.owner))
      at->deadlock = graph->deadlock_count;
  }
  map_destroy(&reached_from);
}

void lock_graph_read(LockGraph *graph, Target *target, bool search_heap) {
  Threads threads = target_threads(target);
  *graph = (LockGraph){.threads = {arena_array(&target->scratch, ThreadLocks, threads.count), threads.count}};
  for (size_t i = 0; i < threads.count; i++) {
    graph->threads.items[i].thread = threads.items[i];
    map_put(&graph->by_thread, threads.items[i].id, &graph->threads.items[i]);
  }
  read_monitors(graph, target);
  read_parked(graph, target);
  if (search_heap) search_held_locks(graph, target);
  find_cycles(graph);
}

void lock_graph_destroy(LockGraph *graph) {
  vec_each (it, &graph->threads) vec_destroy(&it->held);
  map_destroy(&graph->by_thread);
}
