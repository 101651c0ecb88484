#include "analyzer/analysis/runtime.h"

static void charge_buffers(Analysis *analysis, const JavaClass *class, OffHeap *off_heap) {
  Heap *heap = analysis->heap;
  InstanceCursor cursor = heap_instances(heap, class);
  while (heap_next_instance(heap, &cursor)) {
    Object buffer = tree_object_at(heap, cursor.position);
    int64_t capacity = value_integer(object_field(heap, &buffer, "capacity"));
    if (capacity <= 0 || !object_field(heap, &buffer, "cleaner").bits) continue;
    bool mapped = object_field(heap, &buffer, "fd").bits;
    ledger_charge(analysis, mapped ? &off_heap->mapped : &off_heap->direct, buffer.id, (uint64_t)capacity);
  }
  instance_cursor_destroy(&cursor);
}

OffHeap off_heap_of(Analysis *analysis) {
  OffHeap off_heap = {0};
  vec_each (class, &analysis->heap->classes.all) {
    if ((*class)->reachable.objects && class_extends(*class, "java.nio.DirectByteBuffer"))
      charge_buffers(analysis, *class, &off_heap);
  }
  ledger_sort(&off_heap.direct);
  ledger_sort(&off_heap.mapped);
  return off_heap;
}

void off_heap_destroy(OffHeap *off_heap) {
  vec_destroy(&off_heap->direct);
  vec_destroy(&off_heap->mapped);
}

static int compare_finalizables(const void *left, const void *right) {
  const Finalizable *a = left, *b = right;
  if (a->waiting != b->waiting) return COMPARE(b->waiting, a->waiting);
  return a->registered != b->registered ? COMPARE(b->registered, a->registered)
                                        : COMPARE(a->class->number, b->class->number);
}

size_t finalizables_of(Analysis *analysis, Finalizable **classes, Arena *arena) {
  Heap *heap = analysis->heap;
  Finalizable *all = *classes = arena_array(arena, Finalizable, heap->classes.all.count);
  const JavaClass *finalizer = classes_find(&heap->classes, "java.lang.ref.Finalizer");
  if (!finalizer) return 0;
  InstanceCursor cursor = heap_instances(heap, finalizer);
  while (heap_next_instance(heap, &cursor)) {
    Object reference = tree_object_at(heap, cursor.position),
           referent = object_follow(heap, &reference, "referent");
    if (!referent.kind) continue;
    Finalizable *entry = &all[referent.class->number];
    entry->class = referent.class;
    entry->registered++;
    if (heap_via(heap, referent.id) != reference.id) continue;
    entry->waiting++;
    entry->waiting_bytes += heap_retained(heap, referent.id);
  }
  instance_cursor_destroy(&cursor);
  size_t count = 0;
  for (size_t i = 0; i < heap->classes.all.count; i++) {
    if (all[i].registered) all[count++] = all[i];
  }
  qsort(all, count, sizeof *all, compare_finalizables);
  return count;
}

bool system_properties(Analysis *analysis, Collection *properties) {
  const JavaClass *class = classes_find(&analysis->heap->classes, "java.lang.System");
  Object system = heap_object(analysis->heap, class ? class->object : NO_OBJECT);
  Object table = object_follow(analysis->heap, &system, "props");
  return collection_open(analysis, &table, properties);
}
