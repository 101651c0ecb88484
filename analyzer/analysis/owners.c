#include "analyzer/analysis/owners.h"

#include "analyzer/analysis/collections.h"
#include "analyzer/analysis/threads.h"
#include "common/text.h"

typedef struct Owners {
  VEC(Owner *) all;
  TextMap by_label;
  Map by_field;
  uint32_t *owner_numbers, *structures; // By object. The latter holds one more than the answer.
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

void owners_destroy(Owners *owners) {
  if (!owners) return;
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

const Owner *owner_numbered(const Analysis *analysis, uint32_t number) {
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
                   *own = &stack.frames[own_frame(stack, local->number)];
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

static uint32_t decide_owner(Analysis *analysis, ObjectId object, ObjectId holder);

// A ThreadLocal's value is named after the field that holds the ThreadLocal.
static const Owner *thread_local_owner(Analysis *analysis, const Object *entry) {
  Owners *owners = owners_of(analysis);
  if (owners->naming_thread_local) return NULL;
  Object key = object_follow(analysis->heap, entry, "referent");
  ObjectId holder = heap_via(analysis->heap, key.id);
  owners->naming_thread_local = true;
  uint32_t number = holder == NO_OBJECT ? 0 : decide_owner(analysis, key.id, holder);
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
  if (strength == LOCAL) return local_owner(analysis, slot.local);
  if (strength == FINAL) return intern(analysis, "the finalizer", OWNER_CLEANUP, false);
  if (strength == PHANTOM) return intern(analysis, "a cleaner that has not run yet", OWNER_CLEANUP, false);
  if (slot.kind == LINK_STATIC) return field_owner(analysis, &slot);
  if (slot.kind != LINK_FIELD || strength != STRONG) return NULL;
  if (holder->class == owners_of(analysis)->thread_local_entry) return thread_local_owner(analysis, holder);
  return slot.declarer->traits & TRAIT_LIBRARY || holder->class == held->class ? NULL
                                                                               : field_owner(analysis, &slot);
}

// Returns the answer for `object`, or 0 if it is the same as for its holder. There is always one if `holder`
// is NO_OBJECT.
typedef uint32_t Decision(Analysis *analysis, ObjectId object, ObjectId holder);

static uint32_t climb(Analysis *analysis, uint32_t **memory, ObjectId start, Decision *decide) {
  Heap *heap = analysis->heap;
  if (!*memory) *memory = analysis_array(analysis, heap->object_count, sizeof(uint32_t));
  uint32_t *answers = *memory;
  ObjectId top = start;
  while (!answers[top]) {
    ObjectId holder = heap_via(heap, top);
    if (!(answers[top] = decide(analysis, top, holder))) top = holder;
  }
  for (ObjectId object = start; object != NO_OBJECT && !answers[object]; object = heap_via(heap, object)) {
    answers[object] = answers[top];
  }
  return answers[top];
}

static uint32_t decide_owner(Analysis *analysis, ObjectId object, ObjectId holder) {
  Heap *heap = analysis->heap;
  if (holder == NO_OBJECT) {
    char label[64] = "GC root: ";
    strncat(label, root_label(heap, object), sizeof label - strlen(label) - 1);
    return intern(analysis, label, OWNER_ROOT, false)->number;
  }
  const JavaClass *class = reachable_class(heap, holder);
  bool special =
      class == heap->classes.class_class || class->traits & TRAIT_THREAD || class->referent_strength;
  if (!special && (class->traits & TRAIT_LIBRARY || class == reachable_class(heap, object))) return 0;
  Object from = heap_object(heap, holder), to = heap_object(heap, object);
  const Owner *owner = owner_through(analysis, &from, &to);
  return owner ? owner->number : 0;
}

const Owner *owner_of(Analysis *analysis, ObjectId object) {
  if (object >= analysis->heap->object_count) object = BOOT_LOADER;
  return owner_numbered(analysis, climb(analysis, &owners_of(analysis)->owner_numbers, object, decide_owner));
}

ObjectId owned_object(Analysis *analysis, ObjectId object) {
  for (ObjectId holder; !decide_owner(analysis, object, holder = heap_via(analysis->heap, object));)
    object = holder;
  return object;
}

static uint32_t decide_structure(Analysis *analysis, ObjectId object, ObjectId holder) {
  Heap *heap = analysis->heap;
  if (holder == NO_OBJECT) return object + 1;
  const JavaClass *part = reachable_class(heap, object), *whole = reachable_class(heap, holder);
  if (whole == heap->classes.class_class || whole->traits & (TRAIT_THREAD | TRAIT_LOADER)) return object + 1;
  if (part == whole) return 0;
  if (whole == owners_of(analysis)->thread_local_entry) return object + 1;
  bool inside = part->is_array || part->traits & TRAIT_NODE
                    ? whole->traits & TRAIT_LIBRARY || class_is_collection(analysis, whole)
                    : class_is_collection(analysis, part) && class_is_wrapper(analysis, whole);
  return inside ? 0 : object + 1;
}

ObjectId structure_of(Analysis *analysis, ObjectId object) {
  if (object >= analysis->heap->object_count) return object;
  return climb(analysis, &owners_of(analysis)->structures, object, decide_structure) - 1;
}
