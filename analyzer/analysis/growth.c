#include "analyzer/analysis/growth.h"

#include "analyzer/analysis/ledger.h"
#include "common/parallel.h"

#include <ctype.h>

enum { SUSPECT_PERCENT_OF_GROWTH = 10, SMALLEST_SUSPECT_BYTES = 64 << 10, MAX_CAUSE_STEPS = 32 };

typedef struct Tally {
  Arena *arena;
  TextMap by_name;
  VEC(Change *) changes;
} Tally;

// A lambda's class has an address in its name, which differs from run to run.
static const char *stable_name(Arena *arena, const char *name) {
  const char *address = strstr(name, "0x0");
  if (!address || address == name || !strchr("+./", address[-1])) return name;
  const char *rest = address + 2;
  while (isxdigit((unsigned char)*rest)) rest++;
  return arena_printf(arena, "%.*s%s", (int)(address - 1 - name), name, rest);
}

static Change *change_named(Tally *tally, const char *name) {
  name = stable_name(tally->arena, name);
  Change *change = text_map_get(&tally->by_name, name);
  if (change) return change;
  change = arena_copy(tally->arena, &(Change){.name = name, .example = NO_OBJECT}, sizeof *change);
  text_map_put(&tally->by_name, name, change);
  vec_push(&tally->changes, change);
  return change;
}

static int compare_changes(const void *left, const void *right) {
  const Change *a = left, *b = right;
  return change_bytes(a) != change_bytes(b) ? COMPARE(change_bytes(b), change_bytes(a))
                                            : strcmp(a->name, b->name);
}

static Changes finish_tally(Tally *tally) {
  Changes changes = {arena_array(tally->arena, Change, tally->changes.count), 0};
  vec_each (change, &tally->changes) {
    if (change_bytes(*change) || change_objects(*change) || (*change)->caused_bytes)
      changes.items[changes.count++] = **change;
  }
  qsort(changes.items, changes.count, sizeof(Change), compare_changes);
  text_map_destroy(&tally->by_name);
  vec_destroy(&tally->changes);
  return changes;
}

static void tally_classes(Tally *tally, const Heap *heap, int side) {
  vec_each (class, &heap->classes.all) {
    if (!(*class)->reachable.objects) continue;
    Change *change = change_named(tally, (*class)->name);
    change->objects[side] += (int64_t)(*class)->reachable.objects;
    change->bytes[side] += (int64_t)(*class)->reachable.bytes;
  }
}

typedef struct Side {
  Analysis *analysis;
  Ledger ledger;
} Side;

static void charge_all(void *sides, size_t index) {
  Side *side = (Side *)sides + index;
  Heap *heap = side->analysis->heap;
  for (Position position = 1; position < heap->position_count; position++)
    ledger_charge(side->analysis, &side->ledger, tree_object(heap, position), tree_shallow(heap, position));
}

static void tally_owners(Tally *tally, const Ledger *ledger, int side) {
  vec_each (charge, ledger) {
    if (!charge->count) continue;
    Change *change = change_named(tally, charge->owner->label);
    change->objects[side] += (int64_t)charge->count;
    change->bytes[side] += (int64_t)charge->bytes;
    if (side) change->example = charge->example;
  }
}

// A field that grew because there are more objects with that field is a symptom. The cause is what holds
// those.
static Change *cause_of(Tally *owners, Tally *classes, Analysis *after, Change *change) {
  for (int step = 0; step < MAX_CAUSE_STEPS && owner_of(after, change->example)->kind == OWNER_FIELD;
       step++) {
    ObjectId holder = heap_via(after->heap, owned_object(after, change->example));
    const Change *holders = change_named(classes, reachable_class(after->heap, holder)->name);
    // Their number must explain at least half of the field's growth.
    double holder_growth = share_of((uint64_t)MAX(change_objects(holders), 0), (uint64_t)holders->objects[1]);
    if (2 * holder_growth < share_of((uint64_t)MAX(change_bytes(change), 0), (uint64_t)change->bytes[1]))
      break;
    Change *above = change_named(owners, owner_of(after, holder)->label);
    if (above == change || change_bytes(above) <= 0 || above->example == NO_OBJECT) break;
    change = above;
  }
  return change;
}

static int compare_suspects(const void *left, const void *right) {
  return COMPARE(((const GrowthSuspect *)right)->growth_bytes, ((const GrowthSuspect *)left)->growth_bytes);
}

Growth growth_between(Analysis *before, Analysis *after, Arena *arena) {
  Tally classes = {.arena = arena}, owners = {.arena = arena};
  Side sides[] = {{.analysis = before}, {.analysis = after}};
  parallel_for_on(before == after ? 1 : parallel_width(), COUNT_OF(sides), charge_all, sides);
  for (int side = 0; side <= 1; side++) {
    tally_classes(&classes, sides[side].analysis->heap, side);
    tally_owners(&owners, &sides[side].ledger, side);
    vec_destroy(&sides[side].ledger);
  }
  int64_t grown_bytes = 0;
  for (size_t i = 0; i < owners.changes.count; i++) {
    Change *change = owners.changes.items[i];
    if (change_bytes(change) <= 0) continue;
    grown_bytes += change_bytes(change);
    cause_of(&owners, &classes, after, change)->caused_bytes += change_bytes(change);
  }
  Growth growth = {finish_tally(&classes), .owners = finish_tally(&owners)};
  VEC(GrowthSuspect) suspects = {0};
  for (const Change *change = growth.owners.items; change < growth.owners.items + growth.owners.count;
       change++) {
    if (change->caused_bytes < SMALLEST_SUSPECT_BYTES ||
        change->caused_bytes * 100 < grown_bytes * SUSPECT_PERCENT_OF_GROWTH)
      continue;
    vec_push(&suspects, (GrowthSuspect){owner_of(after, change->example), change->caused_bytes,
                                        path_to(after, owned_object(after, change->example), arena)});
  }
  vec_sort(&suspects, compare_suspects);
  growth.suspect_count = suspects.count;
  growth.suspects = vec_into_arena(&suspects, arena);
  return growth;
}
