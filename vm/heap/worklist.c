#include "vm/heap/worklist.h"

static Worklist lists[MAX_WORKERS];
static uint32_t list_count;
static struct __attribute__((aligned(64))) { uint32_t busy, hungry; } workers;

void worklists_prepare(uint32_t worker_count) {
  list_count = worker_count;
  workers.busy = 1; // Worker 0, so that no helper gives up before it has started.
}

Worklist *worklist_join(uint32_t worker) {
  if (worker) fetch_add(&workers.busy, 1);
  return &lists[worker];
}

void worklist_grow(Worklist *list) {
  size_t count = list->top - list->base, capacity = MAX(2 * count, 1024);
  list->base = xrealloc(list->base, capacity * sizeof(Task));
  list->top = list->base + count;
  list->end = list->base + capacity;
}

void worklist_offer(Worklist *list) {
  size_t count = list->top - list->base, given = count / 2;
  if (!given || !load_relaxed(&workers.hungry) || load_relaxed(&list->has_offer)) return;
  LOCK_SCOPE(&list->lock);
  vec_reserve(&list->offered, given);
  // Every other one, since the sizes of tasks tend to halve from each to the next.
  Task *kept = list->base;
  for (size_t i = 0; i < count; i++) {
    if (i % 2 == 0 && i / 2 < given)
      list->offered.items[i / 2] = list->base[i];
    else
      *kept++ = list->base[i];
  }
  list->top = kept;
  list->offered.count = given;
  store_relaxed(&list->has_offer, true);
}

static bool take_offer(Worklist *list, Worklist *victim) {
  LOCK_SCOPE(&victim->lock);
  vec_each (task, &victim->offered) worklist_push(list, *task);
  victim->offered.count = 0;
  store_relaxed(&victim->has_offer, false);
  return !worklist_is_empty(list);
}

static Worklist *find_victim(const Worklist *list) {
  for (uint32_t i = 0; i < list_count; i++) {
    Worklist *victim = &lists[(list - lists + i) % list_count];
    if (load_relaxed(&victim->has_offer)) return victim;
  }
  return NULL;
}

// A worker takes back its own offer before it stops being busy, so none is left when nobody is.
bool worklist_steal(Worklist *list) {
  for (;;) {
    for (Worklist *victim; (victim = find_victim(list));)
      if (take_offer(list, victim)) return true;
    fetch_add(&workers.hungry, 1);
    fetch_add(&workers.busy, -1);
    for (uint32_t spins = 0; load_acquire(&workers.busy) && !find_victim(list);) workers_back_off(&spins);
    fetch_add(&workers.hungry, -1);
    if (!load_acquire(&workers.busy)) return false;
    fetch_add(&workers.busy, 1);
  }
}
