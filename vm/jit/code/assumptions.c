#include "vm/jit/code/assumptions.h"

#include "vm/heap/statistics.h"
#include "vm/jit/code/registry.h"
#include "vm/runtime/access.h"
#include "vm/runtime/safepoint.h"

bool assume_not_overridden(Graph *g, Method *method) {
  if (load_relaxed(&method->overridden)) return false;
  store_ordered(&method_history(method)->assumed_final, true);
  if (load_ordered(&method->overridden)) return false;
  vec_each (assumed, &g->not_overridden) {
    if (*assumed == method) return true;
  }
  list_push(g->arena, &g->not_overridden, method);
  return true;
}

static bool assumes_too_much(const CompiledCode *code, const void *context UNUSED) {
  vec_each (method, &code->not_overridden) {
    if ((*method)->overridden) return true;
  }
  return false;
}

static MethodJit *broken_assumption(const Method *method) {
  MethodJit *history = method->overridden ? load_acquire(&method->jit) : NULL;
  return history && load_acquire(&history->assumed_final) ? history : NULL;
}

void assumptions_hierarchy_changed(Thread *t, Class *added) {
  const Class *super = added->super;
  fence_full();
  bool broken = false;
  for (uint32_t i = 0; super && i < super->vtable_length; i++)
    broken |= added->vtable[i] != super->vtable[i] && broken_assumption(super->vtable[i]);
  if (!broken) return;
  world_stop(t);
  registry_invalidate(assumes_too_much, NULL);
  for (uint32_t i = 0; i < super->vtable_length; i++) {
    MethodJit *history = broken_assumption(super->vtable[i]);
    if (history) history->assumed_final = false;
  }
  world_resume(t);
}

// By identity hash: whether code may have folded such a call site. Most changes then cost nothing.
// The compiler's thread may not give an object its hash (Thread.only_reads), so the next change does.
static bool folded_call_sites[1 << 14], folded_without_hash;

static bool *folded_flag(Object *call_site) {
  return &folded_call_sites[(uint32_t)object_hash(call_site) % COUNT_OF(folded_call_sites)];
}

Object *assume_target(Graph *g, Object *call_site, const Field *target) {
  store_ordered(object_peek_hash(call_site) ? folded_flag(call_site) : &folded_without_hash, true);
  list_push(g->arena, &g->call_sites, call_site);
  return field_ref(call_site, target->offset);
}

static bool folds_call_site(const CompiledCode *code, const void *changed) {
  bool folds = false;
  vec_each (call_site, &code->call_sites) {
    if (**call_site == changed)
      folds = true;
    else if (**call_site)
      *folded_flag(**call_site) = true;
  }
  return folds;
}

void assumptions_call_site_changed(Thread *t, Handle call_site) {
  fence_full();
  if (!load_ordered(&folded_without_hash) && !load_ordered(folded_flag(*call_site))) return;
  world_stop(t);
  *folded_flag(*call_site) = folded_without_hash = false;
  registry_invalidate(folds_call_site, *call_site);
  world_resume(t);
}

static bool has_lost_constant(const CompiledCode *code, const void *context UNUSED) {
  vec_each (cell, &code->objects)
    if (*cell && !**cell) return true;
  return false;
}

// Constants that have lived through AGE_MAX young collections are old.
static void check_constants(Thread *t UNUSED, const Collection *collection) {
  static uint32_t newest_serials[AGE_MAX + 2], turn;
  if (collection->kind == COLLECTION_FULL) {
    registry_invalidate(has_lost_constant, NULL);
    return;
  }
  uint32_t *oldest = &newest_serials[turn++ % COUNT_OF(newest_serials)];
  *oldest = registry_invalidate_since(*oldest, has_lost_constant, NULL);
}

void assumptions_watch_constants(void) {
  static CollectionListener listener = {.finished = check_constants};
  heap_add_listener(&listener);
}
