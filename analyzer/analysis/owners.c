#include "analyzer/analysis/owners.h"

#include "analyzer/analysis/collections.h"
#include "analyzer/analysis/memo.h"
#include "analyzer/analysis/threads.h"
#include "common/text.h"

#include <stdio.h>

typedef struct Owners {
  VEC(Owner *) all;
  TextMap by_label;
  Map by_field;
  Memo owner_numbers, structures; // The latter are one more than the object.
  const JavaClass *thread_local_entry;
  bool naming_thread_local;
} Owners;

static Owners *owners_of(Analysis *analysis) {
  if (!analysis->owners) {
    analysis->owners = arena_new(&analysis->arena, Owners);
    analysis->owners->thread_local_entry =
        classes_find(&analysis->heap->classes, "java.lang.ThreadLocal$ThreadLocalMap$Entry");
  }
  return analysis->owners;
}

void owners_destroy(Analysis *analysis) {
  Owners *owners = analysis->owners;
  if (!owners) return;
  memo_destroy(&owners->owner_numbers, analysis);
  memo_destroy(&owners->structures, analysis);
  vec_destroy(&owners->all);
  text_map_destroy(&owners->by_label);
  map_destroy(&owners->by_field);
}

static Owner *intern(Analysis *analysis, const char *label, OwnerKind kind, bool is_users) {
  Owners *owners = owners_of(analysis);
  Owner *owner = text_map_get(&owners->by_label, label);
  if (owner) return owner;
  owner = arena_new(&analysis->arena, Owner);
  *owner = (Owner){arena_strdup(&analysis->arena, label), kind, is_users, owners->all.count + 1};
  vec_push(&owners->all, owner);
  text_map_put(&owners->by_label, label, owner);
  return owner;
}

static const Owner *owner_numbered(const Analysis *analysis, uint32_t number) {
  return analysis->owners->all.items[number - 1];
}

static bool is_users_local(Heap *heap, const Root *local) {
  StackTrace stack = thread_stack(heap, local->thread);
  return local->number < stack.count && !class_name_is_library(stack.frames[local->number].class_name);
}

// A thread's locals come outermost first, and the outermost of the user's is the likeliest to have made the
// object.
Slot best_slot(Heap *heap, const Object *holder, const Object *held) {
  Slot best = {.kind = LINK_CLASS}, slot;
  SlotCursor cursor = object_slots(holder);
  for (bool first = true; object_next_reference_to(heap, &cursor, held->address, &slot); first = false) {
    if (slot_strength(holder, &slot) == STRONG) return slot;
    bool users = slot.kind == LINK_LOCAL && is_users_local(heap, slot.local);
    if (first || users) best = slot;
    if (users) break;
  }
  return best;
}

const char *local_label(Heap *heap, const Root *local, Arena *arena, bool *is_users) {
  StackTrace stack = thread_stack(heap, local->thread);
  *is_users = false;
  if (local->number >= stack.count) return hprof_root_kinds[local->kind].description;
  const StackFrame *frame = &stack.frames[local->number],
                   *own = &stack.frames[stack.own_frames[local->number]];
  *is_users = !class_name_is_library(own->class_name);
  const char *label = arena_printf(arena, "local in %s.%s", frame->class_name, frame->method);
  return own == frame ? label
                      : arena_printf(arena, "%s, called from %s.%s", label, own->class_name, own->method);
}

const char *root_label(Heap *heap, ObjectId object) {
  const Root *root = heap_root_of(heap, object);
  if (!root || (root->kind == HPROF_ROOT_UNKNOWN && heap->summary.truncated))
    return "assumed, as the dump is cut off";
  return hprof_root_kinds[root->kind].description;
}

static const Owner *field_owner(Analysis *analysis, const Slot *slot) {
  Owners *owners = owners_of(analysis);
  Owner *owner = map_get(&owners->by_field, (uintptr_t)slot->field);
  if (owner) return owner;
  owner = intern(analysis, arena_printf(&analysis->arena, "%s.%s", slot->declarer->name, slot->field->name),
                 slot->kind == LINK_STATIC ? OWNER_STATIC : OWNER_FIELD,
                 !(slot->declarer->traits & TRAIT_LIBRARY));
  map_put(&owners->by_field, (uintptr_t)slot->field, owner);
  return owner;
}

static const Owner *local_owner(Analysis *analysis, const Root *local) {
  Arena arena = {0};
  bool is_users;
  const char *label = local_label(analysis->heap, local, &arena, &is_users);
  const Owner *owner = intern(analysis, label, OWNER_LOCAL, is_users);
  arena_destroy(&arena);
  return owner;
}

// A reference on a path. `holder` is NO_OBJECT, and its class NULL, where the path starts.
typedef struct Hop {
  ObjectId object, holder;
  const JavaClass *class, *holder_class;
} Hop;

static Hop hop_to(Heap *heap, ObjectId object) {
  ObjectId holder = heap_via(heap, object);
  return (Hop){object, holder, reachable_class(heap, object),
               holder == NO_OBJECT ? NULL : reachable_class(heap, holder)};
}

static uint32_t decide_owner(Analysis *analysis, const Hop *hop);

// A ThreadLocal's value is named after the field that holds the ThreadLocal.
static const Owner *thread_local_owner(Analysis *analysis, const Object *entry) {
  Owners *owners = owners_of(analysis);
  if (owners->naming_thread_local) return NULL;
  Object key = object_follow(analysis->heap, entry, "referent");
  Hop hop = hop_to(analysis->heap, key.id);
  owners->naming_thread_local = true;
  uint32_t number = hop.holder_class ? decide_owner(analysis, &hop) : 0;
  owners->naming_thread_local = false;
  const Owner *field = number ? owner_numbered(analysis, number) : NULL;
  char *label = xasprintf("ThreadLocal %s", field      ? field->label
                                            : key.kind ? "in no field of the program"
                                                       : "that was collected");
  const Owner *owner = intern(analysis, label, OWNER_THREAD_LOCAL, field && field->is_users);
  free(label);
  return owner;
}

const Owner *owner_through(Analysis *analysis, const Object *holder, const Object *held) {
  if (holder->kind == OBJECT_ARRAY) return NULL;
  Slot slot = best_slot(analysis->heap, holder, held);
  Strength strength = slot_strength(holder, &slot);
  if (slot.kind == LINK_LOCAL) return local_owner(analysis, slot.local);
  if (strength == FINAL) return intern(analysis, "the finalizer", OWNER_CLEANUP, false);
  if (strength == PHANTOM) return intern(analysis, "a cleaner that has not run yet", OWNER_CLEANUP, false);
  if (slot.kind == LINK_STATIC) return field_owner(analysis, &slot);
  if (slot.kind != LINK_FIELD || strength != STRONG) return NULL;
  if (holder->class == owners_of(analysis)->thread_local_entry) return thread_local_owner(analysis, holder);
  return slot.declarer->traits & TRAIT_LIBRARY || holder->class == held->class ? NULL
                                                                               : field_owner(analysis, &slot);
}

const Owner *owner_by_field(Analysis *analysis, const Object *holder, const Object *held) {
  Slot slot = best_slot(analysis->heap, holder, held);
  return slot.field ? field_owner(analysis, &slot) : owner_of(analysis, held->id);
}

// Returns the answer for the hop's object, or 0 if it is the same as for its holder. There is always one
// where a path starts.
typedef uint32_t Decision(Analysis *analysis, const Hop *hop);

// `over` must be a kind of shortcut along which `decide` would only return 0.
static inline uint32_t climb(Analysis *analysis, Memo *answers, ObjectId start, Decision *decide,
                             ShortcutKind over) {
  Heap *heap = analysis->heap;
  ObjectId object = start;
  uint32_t answer;
  uint64_t steps = 0;
  for (; !(answer = memo_get(answers, object)); object = heap_climb(heap, object, steps++, over)) {
    Hop hop = hop_to(heap, object);
    if ((answer = decide(analysis, &hop))) break;
  }
  object = start;
  for (uint64_t step = 0; object != NO_OBJECT; object = heap_climb(heap, object, step++, over)) {
    memo_put(answers, analysis, object, answer);
    if (step == steps) break;
  }
  return answer;
}

static uint32_t decide_owner(Analysis *analysis, const Hop *hop) {
  Heap *heap = analysis->heap;
  const JavaClass *class = hop->holder_class;
  if (!class) {
    char label[64];
    snprintf(label, sizeof label, "GC root: %s", root_label(heap, hop->object));
    return intern(analysis, label, OWNER_ROOT, false)->number;
  }
  if (!class_may_own(&heap->classes, class, hop->class)) return 0;
  Object from = heap_object(heap, hop->holder),
         to = {.address = heap_address(heap, hop->object), .class = hop->class};
  const Owner *owner = owner_through(analysis, &from, &to);
  return owner ? owner->number : 0;
}

const Owner *owner_of(Analysis *analysis, ObjectId object) {
  if (object >= analysis->heap->object_count) object = BOOT_LOADER;
  return owner_numbered(
      analysis, climb(analysis, &owners_of(analysis)->owner_numbers, object, decide_owner, OVER_NO_OWNER));
}

ObjectId owned_object(Analysis *analysis, ObjectId object) {
  Hop hop = hop_to(analysis->heap, object);
  for (uint64_t steps = 0; !decide_owner(analysis, &hop); steps++)
    hop = hop_to(analysis->heap, heap_climb(analysis->heap, hop.object, steps, OVER_NO_OWNER));
  return hop.object;
}

static uint32_t decide_structure(Analysis *analysis, const Hop *hop) {
  const JavaClass *part = hop->class, *whole = hop->holder_class;
  ObjectId object = hop->object;
  if (!whole || class_is_hub(&analysis->heap->classes, whole)) return object + 1;
  if (part == whole) return 0;
  if (whole == owners_of(analysis)->thread_local_entry) return object + 1;
  bool inside = part->is_array || part->traits & TRAIT_NODE
                    ? whole->traits & TRAIT_LIBRARY || class_is_collection(analysis, whole)
                    : class_is_collection(analysis, part) && class_is_wrapper(analysis, whole);
  return inside ? 0 : object + 1;
}

ObjectId structure_of(Analysis *analysis, ObjectId object) {
  if (object >= analysis->heap->object_count) return object;
  return climb(analysis, &owners_of(analysis)->structures, object, decide_structure, OVER_ONE_CLASS) - 1;
}
