#include "debugger/control/held_threads.h"

#include "debugger/target/threads.h"

static void tell_each(Target *target, const Map *threads, JdwpCommand command) {
  Ticket *tickets = arena_array(&target->scratch, Ticket, threads->count);
  size_t count = 0;
  map_each (thread, threads) tickets[count++] = link_begin_about(&target->link, command, thread->key);
  for (size_t i = 0; i < count; i++) link_await(&target->link, tickets[i]);
}

void held_threads_take(HeldThreads *others, Target *target, uint64_t thread) {
  Threads threads = target_threads(target);
  vec_each (other, &threads)
    if (other->id != thread) map_put(&others->ids, other->id, others);
  tell_each(target, &others->ids, JDWP_THREAD_SUSPEND);
}

void held_threads_release(HeldThreads *others, Target *target) {
  tell_each(target, &others->ids, JDWP_THREAD_RESUME);
  vec_each (event, &others->postponed) vec_push(&target->events, *event);
  map_destroy(&others->ids);
  vec_destroy(&others->postponed);
}

void held_threads_postpone_events(HeldThreads *others, Target *target) {
  size_t kept = 0;
  vec_each (event, &target->events) {
    if (map_get(&others->ids, event->thread))
      vec_push(&others->postponed, *event);
    else
      target->events.items[kept++] = *event;
  }
  target->events.count = kept;
}
