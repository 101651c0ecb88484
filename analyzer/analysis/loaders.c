#include "analyzer/analysis/loaders.h"

#include "analyzer/analysis/values.h"
#include "common/text.h"

enum { MANY_GENERATED_LOADERS = 100, FEW_CLASSES = 16 };

const char *loader_state_name(LoaderState state) {
  static const char *const names[] = {"live", "generated", "duplicate", "stopped"};
  return names[state];
}

void loader_add_subtrees(Heap *heap, const Loader *loader, Subtrees *subtrees) {
  vec_push(subtrees, heap_position(heap, loader->object.id));
  for (uint32_t i = 0; i < loader->class_count; i++)
    vec_push(subtrees, heap_position(heap, loader->classes[i]->object));
}

static int compare_names(const void *left, const void *right) {
  const JavaClass *a = *(const JavaClass *const *)left, *b = *(const JavaClass *const *)right;
  int order = strcmp(a->name, b->name);
  return order ? order : COMPARE(a->loader_address, b->loader_address);
}

static int compare_defining_loaders(const void *left, const void *right) {
  const JavaClass *a = *(const JavaClass *const *)left, *b = *(const JavaClass *const *)right;
  return a->loader_address != b->loader_address ? COMPARE(a->loader_address, b->loader_address)
                                                : COMPARE(a->number, b->number);
}

static int compare_duplicates(const void *left, const void *right) {
  const DuplicateClass *a = left, *b = right;
  return a->copies != b->copies ? COMPARE(b->copies, a->copies) : strcmp(a->name, b->name);
}

static int compare_loaders(const void *left, const void *right) {
  const Loader *a = left, *b = right;
  return a->retained_bytes != b->retained_bytes ? COMPARE(b->retained_bytes, a->retained_bytes)
                                                : COMPARE(a->object.id, b->object.id);
}

// Marks in `duplicated`, by class number, the classes that more than one loader defines.
static void find_duplicates(Analysis *analysis, ClassList *classes, bool *duplicated) {
  VEC(DuplicateClass) found = {0};
  vec_sort(classes, compare_names);
  for (size_t first = 0, end; first < classes->count; first = end) {
    DuplicateClass duplicate = {.name = classes->items[first]->name};
    for (end = first; end < classes->count && text_equals(classes->items[end]->name, duplicate.name); end++) {
      duplicate.copies +=
          end == first || classes->items[end]->loader_address != classes->items[end - 1]->loader_address;
      duplicate.instances += classes->items[end]->reachable.objects;
    }
    if (duplicate.copies < 2 || classes->items[first]->is_array) continue;
    for (size_t i = first; i < end; i++) duplicated[classes->items[i]->number] = true;
    vec_push(&found, duplicate);
  }
  vec_sort(&found, compare_duplicates);
  analysis->loaders->duplicate_count = found.count;
  analysis->loaders->duplicates = vec_into_arena(&found, &analysis->arena);
}

// Tomcat's loaders keep their life cycle in `state`, and a URLClassLoader's class path knows if it was
// closed.
static LoaderState find_state(Analysis *analysis, const Loader *loader) {
  Heap *heap = analysis->heap;
  Object state = object_follow(heap, &loader->object, "state"),
         class_path = object_follow(heap, &loader->object, "ucp");
  if (text_ends_with(state.class->name, ".LifecycleState")) {
    const char *name = object_preview(analysis, &state, &analysis->arena);
    return name && (text_starts_with(name, "STOP") || text_starts_with(name, "DESTROY")) ? LOADER_STOPPED
                                                                                         : LOADER_LIVE;
  }
  if (object_field(heap, &class_path, "closed").bits) return LOADER_STOPPED;
  uint32_t named_classes = 0;
  for (uint32_t i = 0; i < loader->class_count; i++) {
    named_classes += !loader->classes[i]->is_array && !strstr(loader->classes[i]->name, "$$Lambda");
  }
  bool built_in = !loader->object.address || strstr(loader->object.class->name, "$AppClassLoader") ||
                  strstr(loader->object.class->name, "$PlatformClassLoader");
  if (built_in) return LOADER_LIVE;
  if (2 * loader->duplicate_count > named_classes) return LOADER_TWIN;
  const JavaClass *class = loader->object.class;
  bool generated =
      class->reachable.objects >= MANY_GENERATED_LOADERS && named_classes <= FEW_CLASSES &&
      !text_ends_with(class->name, ".reflect.DelegatingClassLoader"); // The JDK's, for reflection.
  return generated ? LOADER_GENERATED : LOADER_LIVE;
}

static Loader describe_loader(Analysis *analysis, const JavaClass **classes, uint32_t count,
                              const bool *duplicated) {
  Heap *heap = analysis->heap;
  Loader loader = {heap_object(heap, heap_find(heap, classes[0]->loader_address)), .classes = classes,
                   .class_count = count};
  for (uint32_t i = 0; i < count; i++) {
    loader.duplicate_count += duplicated[classes[i]->number];
    loader.instances += classes[i]->reachable.objects;
  }
  Subtrees subtrees = {0};
  loader_add_subtrees(heap, &loader, &subtrees);
  loader.retained_bytes = subtrees_settle(heap, &subtrees);
  vec_destroy(&subtrees);
  loader.state = find_state(analysis, &loader);
  loader.strongly_held = loader.state != LOADER_LIVE && !heap_weakness(heap, loader.object.id);
  return loader;
}

const Loaders *loaders_of(Analysis *analysis) {
  if (analysis->loaders) return analysis->loaders;
  Heap *heap = analysis->heap;
  Loaders *loaders = analysis->loaders = arena_new(&analysis->arena, Loaders);
  ClassList list = {0};
  vec_each (class, &heap->classes.all) {
    if (heap_position(heap, (*class)->object)) vec_push(&list, *class);
  }
  bool *duplicated = xcalloc(heap->classes.all.count, sizeof *duplicated);
  find_duplicates(analysis, &list, duplicated);
  vec_sort(&list, compare_defining_loaders);
  size_t count = list.count;
  const JavaClass **classes = vec_into_arena(&list, &analysis->arena);

  VEC(Loader) found = {0};
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && classes[end]->loader_address == classes[first]->loader_address) end++;
    Loader loader = describe_loader(analysis, classes + first, end - first, duplicated);
    if (loader.object.kind) vec_push(&found, loader);
  }
  free(duplicated);
  vec_sort(&found, compare_loaders);
  loaders->count = found.count;
  loaders->items = vec_into_arena(&found, &analysis->arena);
  return loaders;
}

Loader loader_at(Analysis *analysis, ObjectId object) {
  const Loaders *loaders = loaders_of(analysis);
  for (size_t i = 0; i < loaders->count; i++) {
    if (loaders->items[i].object.id == object) return loaders->items[i];
  }
  return (Loader){.state = LOADER_LIVE};
}
