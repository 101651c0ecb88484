#include "common/text.h"
#include "vm/classes/archive.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/heap/heap.h"
#include "vm/launcher/sharing/module_graph.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/options.h"
#include "vm/runtime/strings.h"

typedef struct GraphReader {
  Cursor in;
  Arena arena;
  Class **classes;
  uint32_t class_count, object_count;
  Handle objects;           // An array, by number.
  const uint8_t **contents; // By number, for copies.
} GraphReader;

bool module_graph_is_default(void) {
  vec_each (property, &options.properties) {
    if (text_starts_with(property->key, "jdk.module.") ||
        text_starts_with(property->key, "jdk.system.module.") ||
        text_equals(property->key, "java.system.class.loader"))
      return false;
  }
  return !options.boot_class_path_append && !options.agents.count;
}

static const Symbol *read_text(Cursor *in) {
  size_t length = cursor_u16(in);
  return length ? symbol_intern((const char *)cursor_take(in, length), length) : NULL;
}

static bool read_classes(Thread *t, GraphReader *r) {
  r->class_count = cursor_u32(&r->in);
  r->classes = arena_array(&r->arena, Class *, r->class_count);
  for (uint32_t i = 0; i < r->class_count; i++)
    if (!(r->classes[i] = class_load(t, boot_loader, read_text(&r->in)))) return false;
  return true;
}

// Hash tables in the graph depend on it. Returns false if the object has another already.
static bool give_hash(Object *object, uint32_t hash) {
  if (hash && !(object->status >> HASH_SHIFT)) fetch_or(&object->status, hash << HASH_SHIFT);
  return !hash || object->status >> HASH_SHIFT == hash;
}

static Object *read_object(Thread *t, GraphReader *r, uint32_t number) {
  GraphObject kind = cursor_u8(&r->in);
  if (kind == GRAPH_INTERNED) return string_intern_symbol(t, read_text(&r->in));
  Class *cls = r->classes[cursor_u16(&r->in)];
  uint32_t hash = cursor_u32(&r->in);
  Object *object = NULL;
  if (kind == GRAPH_MIRROR) {
    object = class_mirror(cls);
  } else if (kind == GRAPH_CONSTANT) {
    if (class_initialize(t, cls)) object = field_get(known_field(cls, read_text(&r->in)->text), NULL).ref;
  } else {
    object = class_is_array(cls) ? heap_allocate_array(t, cls, (int32_t)cursor_u32(&r->in))
                                 : heap_allocate(t, cls);
    if (object) r->contents[number] = cursor_take(&r->in, object_bytes(object) - sizeof *object);
  }
  return object && give_hash(object, hash) ? object : NULL;
}

static bool read_objects(Thread *t, GraphReader *r) {
  r->object_count = cursor_u32(&r->in);
  r->contents = arena_array(&r->arena, const uint8_t *, r->object_count + 1);
  r->objects = handle_new(t, heap_allocate_array(t, known.ObjectArray, (int32_t)r->object_count + 1));
  for (uint32_t number = 1; *r->objects && number <= r->object_count; number++) {
    Object *object = read_object(t, r, number);
    if (!object) return false;
    array_set_ref(*r->objects, number, object);
  }
  return *r->objects;
}

static void fill_objects(const GraphReader *r) {
  for (uint32_t number = 1; number <= r->object_count; number++) {
    if (!r->contents[number]) continue;
    Object *object = array_ref(*r->objects, number);
    memcpy(object + 1, r->contents[number], object_bytes(object) - sizeof *object);
    for (uint32_t i = 0, count = graph_reference_count(object); i < count; i++) {
      size_t offset = graph_reference_offset(object_class(object), i);
      field_set_ref(object, offset, array_ref(*r->objects, (uint32_t)field_int(object, offset)));
    }
  }
}

static void read_definition(GraphReader *r, ModuleDefinition *definition) {
  definition->object = array_ref(*r->objects, cursor_u32(&r->in));
  definition->loader = loader_of(field_ref(definition->object, OFFSET(Module, loader)));
  definition->name = read_text(&r->in);
  definition->version = read_text(&r->in);
  definition->location = read_text(&r->in);
  uint8_t traits = cursor_u8(&r->in);
  definition->open = traits & GRAPH_OPEN;
  definition->package_count = cursor_u32(&r->in);
  definition->packages = arena_array(&r->arena, const Symbol *, definition->package_count);
  for (uint32_t i = 0; i < definition->package_count; i++) definition->packages[i] = read_text(&r->in);
  Error error;
  if (!module_define(definition, &error)) fatal("the class archive's modules are damaged: %s", error.message);
  if (traits & GRAPH_TO_UNNAMED) module_add_reads(module_of(definition->object), NULL);
}

static void read_modules(GraphReader *r) {
  uint32_t count = cursor_u32(&r->in);
  ModuleDefinition *modules = arena_array(&r->arena, ModuleDefinition, count);
  for (uint32_t i = 0; i < count; i++) read_definition(r, &modules[i]);
  for (const ModuleDefinition *module = modules; module < modules + count; module++) {
    for (uint32_t left = cursor_u16(&r->in); left; left--)
      module_add_reads(module_of(module->object), module_of(modules[cursor_u16(&r->in)].object));
    for (uint32_t i = 0; i < module->package_count; i++) {
      Package *package = package_find(module->loader, module->packages[i]);
      uint8_t traits = cursor_u8(&r->in);
      package->exported_to_all = traits & GRAPH_TO_ALL;
      package->exported_to_unnamed = traits & GRAPH_TO_UNNAMED;
      for (uint32_t left = cursor_u16(&r->in); left; left--)
        package_export_to(package, module_of(modules[cursor_u16(&r->in)].object));
    }
  }
}

// The classes of the objects are initialised last, since some of their initialisers look for the roots.
static bool hand_over(Thread *t, const GraphReader *r) {
  for (size_t i = 0; i < COUNT_OF(graph_roots); i++) {
    const Class *cls = class_load_boot(t, graph_roots[i].class_name);
    if (!cls) return false;
    field_set(known_field(cls, graph_roots[i].field), NULL, ref_value(array_ref(*r->objects, i + 1)));
  }
  for (uint32_t number = 1; number <= r->object_count; number++)
    if (!class_initialize(t, object_class(array_ref(*r->objects, number)))) return false;
  return true;
}

// The graph is of no use if the initialiser of some constant has led the library to make its own.
static bool has_made_loaders(void) {
  const Class *loaders = class_find_loaded(boot_loader, SYM("jdk/internal/loader/ClassLoaders"));
  return loaders && loaders->state >= CLASS_INITIALIZING;
}

bool module_graph_restore(Thread *t) {
  GraphReader reader = {.in = archive_module_graph()};
  if (!cursor_left(&reader.in) || !module_graph_is_default()) return true;
  HANDLE_SCOPE(t);
  if (read_classes(t, &reader) && read_objects(t, &reader) && !has_made_loaders()) {
    fill_objects(&reader);
    read_modules(&reader);
    hand_over(t, &reader);
  }
  arena_destroy(&reader.arena);
  return !t->exception;
}
