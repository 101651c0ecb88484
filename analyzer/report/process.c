// The views of the process that the heap belonged to.
#include "analyzer/report/views.h"

#include "analyzer/analysis/loaders.h"
#include "analyzer/analysis/runtime.h"
#include "analyzer/analysis/threads.h"
#include "analyzer/analysis/values.h"

enum { SHOWN_FRAMES = 64, MAX_PROPERTY_CHARACTERS = 1 << 20 };

// Lists each frame's locals under it. They are ordered from the outermost frame on.
static void show_stack(Page *page, const JavaThread *thread) {
  Heap *heap = page->analysis->heap;
  Arena *arena = &page->arena;
  bool for_people = output_is_for_people(page->out);
  StackTrace stack = heap_trace(heap, thread->trace_serial);
  Locals locals = heap_locals(heap, thread->object.id);
  uint32_t shown = for_people && !page->query.exact ? MIN(stack.count, SHOWN_FRAMES) : stack.count;
  if (for_people) {
    output_table(page->out, "frames", arena_printf(arena, "Stack of \"%s\"", thread->name), TABLE_TREE,
                 "depth frame detail retained address");
  }
  for (uint32_t depth = 0; depth < shown; depth++) {
    Cell frame = cell_text(frame_text(arena, &stack.frames[depth]));
    bool bare = !locals.count || locals.items[locals.count - 1].number != depth;
    if (for_people) output_row(page->out, cell_integer(0), frame, cell_null(), cell_null(), cell_null());
    if (!for_people && bare) {
      output_row(page->out, cell_text(thread->name), cell_integer(depth), frame, cell_null(), cell_null(),
                 cell_null(), cell_null());
    }
    for (; locals.count && locals.items[locals.count - 1].number == depth; locals.count--) {
      const Root *root = &locals.items[locals.count - 1];
      if (locals.count > 1 && root[-1].number == depth && root[-1].object == root->object) continue;
      Object local = heap_object(heap, root->object);
      Cell cells[] = {cell_text(thread->name),
                      cell_integer(depth),
                      for_people ? cell_integer(1) : frame,
                      cell_text(object_title(&local, arena)),
                      cell_text(page_describe(page, &local)),
                      cell_bytes(heap_retained(heap, local.id)),
                      cell_address(local.address)};
      output_cells(page->out, cells + (for_people ? 2 : 0), COUNT_OF(cells) - (for_people ? 2 : 0));
    }
  }
  if (shown < stack.count)
    output_note(page->out, "  ... and %s (--exact shows them).",
                counted(arena, stack.count - shown, "more frame", "more frames"));
}

bool view_threads(Page *page) {
  const Threads *threads = threads_of(page->analysis);
  size_t limit = page_limit(page, 50, SIZE_MAX), matching = 0;
  VEC(const JavaThread *) shown = {0};
  output_table(page->out, "threads", NULL, TABLE_PLAIN, "name state daemon retained address note");
  for (const JavaThread *thread = threads->items; thread < threads->items + threads->count; thread++) {
    if ((page->query.target && !class_name_matches(thread->name, page->query.target)) || matching++ >= limit)
      continue;
    output_row(page->out, cell_text(thread->name), cell_text(thread->state),
               cell_text(thread->daemon ? "yes" : "no"), cell_bytes(thread->retained_bytes),
               cell_address(thread->object.address),
               cell_text(thread == threads->out_of_memory ? "ran out of memory" : NULL));
    if (heap_trace(page->analysis->heap, thread->trace_serial).count) vec_push(&shown, thread);
  }
  output_omitted(page->out, matching, limit);
  if (!output_is_for_people(page->out))
    output_table(page->out, "frames", NULL, TABLE_PLAIN, "thread depth frame local detail retained address");
  output_markup(page->out, "<details><summary>Stacks, with what each frame holds</summary>\n");
  vec_each (thread, &shown) show_stack(page, *thread);
  output_markup(page->out, "</details>\n");
  vec_destroy(&shown);
  return true;
}

static int compare_leaked_first(const void *left, const void *right) {
  const Loader *a = *(const Loader *const *)left, *b = *(const Loader *const *)right;
  return a->strongly_held != b->strongly_held ? COMPARE(b->strongly_held, a->strongly_held) : COMPARE(a, b);
}

bool view_loaders(Page *page) {
  const Loaders *loaders = loaders_of(page->analysis);
  Arena *arena = &page->arena;
  const Loader **order = arena_array(arena, const Loader *, loaders->count);
  for (size_t i = 0; i < loaders->count; i++) order[i] = &loaders->items[i];
  qsort(order, loaders->count, sizeof(const Loader *), compare_leaked_first);
  size_t limit = page_limit(page, 20, SIZE_MAX);
  output_table(page->out, "loaders", "Class loaders", TABLE_PLAIN,
               "loader state classes duplicates instances retained address pinned_by");
  for (size_t i = 0; i < MIN(loaders->count, limit); i++) {
    const Loader *loader = order[i];
    const char *pin = loader->strongly_held
                          ? path_through_owner(page->analysis, loader->object.id, arena).owner->label
                      : loader->state ? "nothing but weak references"
                                      : NULL;
    output_row(page->out, cell_text(object_title(&loader->object, arena)),
               cell_text(loader_state_name(loader->state)), cell_count(loader->class_count),
               cell_count(loader->duplicate_count), cell_count(loader->instances),
               cell_bytes(loader->retained_bytes), cell_address(loader->object.address), cell_text(pin));
  }
  output_omitted(page->out, loaders->count, limit);
  output_table(page->out, "duplicate_classes", "Classes that several loaders define", TABLE_PLAIN,
               "class copies instances");
  for (size_t i = 0; i < MIN(loaders->duplicate_count, limit); i++) {
    const DuplicateClass *duplicate = &loaders->duplicates[i];
    output_row(page->out, cell_text(duplicate->name), cell_count(duplicate->copies),
               cell_count(duplicate->instances));
  }
  output_omitted(page->out, loaders->duplicate_count, limit);
  if (loaders->count && order[0]->strongly_held && output_is_for_people(page->out)) {
    Path path = path_through_owner(page->analysis, order[0]->object.id, arena);
    show_path(page, &path, "What pins the first", true);
  }
  return true;
}

bool view_off_heap(Page *page) {
  OffHeap off_heap = off_heap_of(page->analysis);
  Charge direct = ledger_total(&off_heap.direct), mapped = ledger_total(&off_heap.mapped);
  output_note(page->out, "Outside the heap, direct buffers hold %s and mapped files %s.",
              bytes_text(&page->arena, direct.bytes), bytes_text(&page->arena, mapped.bytes));
  output_table(page->out, "buffers", NULL, TABLE_PLAIN, "held_by kind buffers capacity example");
  size_t limit = page_limit(page, 20, SIZE_MAX);
  for (int is_mapped = 0; is_mapped <= 1; is_mapped++) {
    const Ledger *ledger = is_mapped ? &off_heap.mapped : &off_heap.direct;
    for (const Charge *charge = ledger->items; charge && charge < ledger->items + MIN(ledger->count, limit);
         charge++) {
      output_row(page->out, cell_text(charge->owner->label), cell_text(is_mapped ? "mapped" : "direct"),
                 cell_count(charge->count), cell_bytes(charge->bytes),
                 cell_address(heap_address(page->analysis->heap, charge->example)));
    }
  }
  output_omitted(page->out, off_heap.direct.count + off_heap.mapped.count, page->out->row_count);
  off_heap_destroy(&off_heap);
  return true;
}

bool view_finalizers(Page *page) {
  Finalizable *classes;
  size_t count = finalizables_of(page->analysis, &classes, &page->arena),
         limit = page_limit(page, 20, SIZE_MAX);
  uint64_t waiting = 0;
  for (size_t i = 0; i < count; i++) waiting += classes[i].waiting;
  output_note(page->out, "%s for the finalizer thread.",
              counted(&page->arena, waiting, "object waits", "objects wait"));
  output_table(page->out, "classes", NULL, TABLE_PLAIN, "class with_finalizer waiting waiting_retained");
  for (size_t i = 0; i < MIN(count, limit); i++) {
    output_row(page->out, cell_text(classes[i].class->name), cell_count(classes[i].registered),
               cell_count(classes[i].waiting), cell_bytes(classes[i].waiting_bytes));
  }
  output_omitted(page->out, count, limit);
  return true;
}

typedef struct Property {
  const char *name, *value;
} Property;

typedef struct Properties {
  Page *page;
  VEC(Property) all;
} Properties;

static const char *text_at(Page *page, uint64_t address) {
  Object object = heap_object_at(page->analysis->heap, address);
  Buffer text = {0};
  bool is_string = string_append(page->analysis->heap, &object, MAX_PROPERTY_CHARACTERS, &text) >= 0;
  const char *copy = is_string ? arena_strndup(&page->arena, text.data, text.length) : object.class->name;
  buffer_destroy(&text);
  return copy;
}

static bool add_property(void *context, uint64_t key, uint64_t value) {
  Properties *properties = context;
  vec_push(&properties->all, (Property){text_at(properties->page, key), text_at(properties->page, value)});
  return true;
}

static int compare_properties(const void *a, const void *b) {
  return strcmp(((const Property *)a)->name, ((const Property *)b)->name);
}

bool view_properties(Page *page) {
  Properties properties = {.page = page};
  Collection table;
  if (system_properties(page->analysis, &table))
    collection_each(page->analysis, &table, add_property, &properties);
  vec_sort(&properties.all, compare_properties);
  output_table(page->out, "properties", NULL, TABLE_PLAIN, "name value");
  vec_each (property, &properties.all)
    output_row(page->out, cell_text(property->name), cell_text(property->value));
  vec_destroy(&properties.all);
  return true;
}
