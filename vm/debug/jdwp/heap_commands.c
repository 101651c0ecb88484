// The commands that search or dump the heap.
#include "common/map.h"
#include "vm/debug/core/ids.h"
#include "vm/debug/jdwp/commands.h"
#include "vm/heap/heap.h"
#include "vm/heap/slots.h"
#include "vm/service/heap_dump.h"

static void each_live_object(Thread *t, void (*visit)(Object *object, void *context), void *context) {
  heap_collect(t, "Debugger");
  STOPPED_WORLD_SCOPE(t);
  heap_each_object(visit, context);
}

typedef struct Search {
  List list;
  int32_t most;  // 0 for all.
  Handle target; // The object referred to, or the mirror of the class whose instances are wanted.
  bool refers;
} Search;

static void add_found(Search *search, Object *object) {
  if ((search->most && search->list.count == (uint32_t)search->most) ||
      search->list.out->length >= MAX_PACKET_BYTES)
    return;
  list_add(&search->list);
  put_tagged_object(search->list.out, object);
}

static void search_heap(Call *call, Object *target, void (*visit)(Object *object, void *search)) {
  Search search = {list_begin(call->out), read_int(call), handle_new(call->t, target), false};
  if (require(call, search.most >= 0, JDWP_ERROR_ILLEGAL_ARGUMENT)) each_live_object(call->t, visit, &search);
}

static void add_if_instance(Object *object, void *context) {
  Search *search = context;
  if (class_mirror(object_class(object)) == *search->target) add_found(search, object);
}

static void instances(Call *call, Class *cls) { search_heap(call, class_mirror(cls), add_if_instance); }

static void check_slot(Ref *slot, void *context) { // NOLINT(readability-non-const-parameter): a callback.
  Search *search = context;
  search->refers |= ref_decode(*slot) == *search->target;
}

static void add_if_referrer(Object *object, void *context) {
  Search *search = context;
  search->refers = class_mirror(object_class(object)) == *search->target;
  object_each_slot(object, check_slot, search);
  if (search->refers) add_found(search, object);
}

static void referring_objects(Call *call, Object *object) { search_heap(call, object, add_if_referrer); }

static void count_instance(Object *object, void *counts) {
  int64_t *count = map_get(counts, object->class_word);
  if (count) ++*count;
}

// A class that is unknown or gone has no instances.
static uint32_t class_key(uint64_t id) {
  const Object *mirror = id_object(id);
  return object_is_a(mirror, known.Class) ? (uint32_t)(uintptr_t)class_of_mirror(mirror) : 0;
}

static void instance_counts(Call *call) {
  int32_t count = read_count(call);
  const uint8_t *ids = cursor_take(&call->in, (size_t)count * sizeof(uint64_t));
  if (failed(call)) return;
  Map counts = {0};
  Arena arena = {0};
  for (size_t i = 0; i < (size_t)count; i++)
    map_put(&counts, class_key(load_be64(ids + 8 * i)), arena_new(&arena, int64_t));
  if (count) each_live_object(call->t, count_instance, &counts);
  put_int(call->out, count);
  for (size_t i = 0; i < (size_t)count; i++) {
    const int64_t *instance_count = map_get(&counts, class_key(load_be64(ids + 8 * i)));
    put_long(call->out, instance_count ? *instance_count : 0);
  }
  map_destroy(&counts);
  arena_destroy(&arena);
}

static void put_addresses(void *context) {
  Call *call = context;
  int32_t count = read_count(call);
  put_int(call->out, count);
  while (count--) put_long(call->out, (int64_t)(uintptr_t)id_object(read_long(call)));
}

static void dump(Call *call) {
  char *path = read_text(call);
  HeapDumpRequest request = {.path = path, .live_only = true, .at_snapshot = put_addresses, .context = call};
  Error error;
  Retention retention = ids_retain(RETAIN_NONE);
  if (!failed(call) && !heap_dump(call->t, &request, NULL, &error)) {
    call->error = JDWP_ERROR_ACCESS_DENIED;
    call->explains_error = true;
    call->out->length = 0;
    put_text(call->out, error.message);
  }
  ids_retain(retention);
  free(path);
}

const Command heap_commands[] = {
    {JDWP_VM_INSTANCE_COUNTS, .handle = instance_counts},
    {JDWP_TYPE_INSTANCES, .on_class = instances},
    {JDWP_OBJECT_REFERRING_OBJECTS, .on_object = referring_objects},
    {JDWP_HEAP_DUMP, STOPS_WORLD, .handle = dump},
    {0},
};
