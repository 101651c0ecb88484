#include "common/text.h"
#include "common/vec.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/launcher/sharing/module_graph.h"
#include "vm/runtime/strings.h"

// Nothing here reaches a safepoint, so objects stay where they are.
typedef struct GraphWriter {
  Map numbers; // Of objects, and of classes.
  VEC(Object *) objects;
  VEC(const Class *) classes;
  VEC(const Module *) modules;
  Map constants;      // The static, final or stable Field of each object that is in one.
  Map module_names;   // As a set of Strings.
  Map module_numbers; // By serial.
  bool unsuitable;
} GraphWriter;

static void write_text(Buffer *out, const Symbol *text) {
  buffer_u16(out, text ? (uint16_t)text->length : 0);
  if (text) buffer_append(out, text->text, text->length);
}

static uint32_t object_number(GraphWriter *w, Object *object) {
  if (object && !map_get(&w->numbers, (uintptr_t)object)) {
    vec_push(&w->objects, object);
    map_put(&w->numbers, (uintptr_t)object, (void *)w->objects.count);
  }
  return (uint32_t)(uintptr_t)map_get(&w->numbers, (uintptr_t)object);
}

static void write_class_and_hash(GraphWriter *w, Buffer *out, GraphObject kind, const Class *cls,
                                 const Object *object) {
  if (!map_get(&w->numbers, (uintptr_t)cls)) {
    vec_push(&w->classes, cls);
    map_put(&w->numbers, (uintptr_t)cls, (void *)w->classes.count);
  }
  w->unsuitable |=
      cls->loader != boot_loader || (class_element(cls)->flags & CLASS_HIDDEN) || class_is_primitive(cls);
  buffer_u8(out, kind);
  buffer_u16(out, (uint16_t)((uintptr_t)map_get(&w->numbers, (uintptr_t)cls) - 1));
  buffer_u32(out, object->status >> HASH_SHIFT);
}

// The constants of jdk.internal, the class loaders among them, are what the library takes from the graph.
static void note_constants(Class *cls, void *writer) {
  if (!class_is_initialized(cls) || !text_starts_with(cls->name->text, "java/")) return;
  each_field (field, cls) {
    Object *value = field_is_static(field) && field->type == TYPE_REF ? field_get(field, NULL).ref : NULL;
    bool is_constant = (field->access & ACC_FINAL) || (field->flags & FIELD_STABLE);
    if (value && is_constant && object_class(value) != known.String)
      map_put(&((GraphWriter *)writer)->constants, (uintptr_t)value, field);
  }
}

static void note_module(Module *module, void *writer) {
  GraphWriter *w = writer;
  if (!module->name) return;
  vec_push(&w->modules, module);
  map_put(&w->module_numbers, module->serial, (void *)w->modules.count);
  map_put(&w->module_names, (uintptr_t)field_ref(module_object(module), OFFSET(Module, name)), module);
}

// What belongs to one run: the VM's own fields, the class path, and values that the library puts back.
static bool is_left_out(const Field *field) {
  return (field->flags & FIELD_INJECTED) ||
         (class_is_subtype(field->holder, known.ClassLoader) &&
          (field->name == SYM("ucp") || field->name == SYM("classLoaderValueMap")));
}

static void write_copy(GraphWriter *w, Buffer *out, const Object *object) {
  const Class *cls = object_class(object);
  w->unsuitable |= cls->shape == SHAPE_REFERENCE || class_is_subtype(cls, known.Thread) ||
                   (cls->flags & CLASS_FINALIZABLE);
  write_class_and_hash(w, out, GRAPH_COPY, cls, object);
  if (class_is_array(cls)) buffer_u32(out, (uint32_t)array_length(object));
  Object *copy = memcpy(xmalloc(object_bytes(object)), object, object_bytes(object));
  for (const Class *holder = cls; holder; holder = holder->super) {
    each_field (field, holder)
      if (!field_is_static(field) && is_left_out(field))
        memset(object_at(copy, field->offset), 0, 1U << type_shift(field->type));
  }
  for (uint32_t i = 0; i < graph_reference_count(object); i++) {
    Ref *slot = object_at(copy, graph_reference_offset(cls, i));
    *slot = object_number(w, ref_decode(*slot));
  }
  buffer_append(out, copy + 1, object_bytes(object) - sizeof *copy);
  free(copy);
}

static void write_object(GraphWriter *w, Buffer *out, Object *object) {
  const Field *constant = map_get(&w->constants, (uintptr_t)object);
  if (object_class(object) == known.Class) {
    write_class_and_hash(w, out, GRAPH_MIRROR, class_of_mirror(object), object);
  } else if (constant) {
    write_class_and_hash(w, out, GRAPH_CONSTANT, constant->holder, object);
    write_text(out, constant->name);
  } else if (map_get(&w->module_names, (uintptr_t)object)) {
    buffer_u8(out, GRAPH_INTERNED);
    write_text(out, string_to_symbol(object));
  } else {
    write_copy(w, out, object);
  }
}

static void write_module_set(GraphWriter *w, Buffer *out, const Map *set) {
  buffer_u16(out, (uint16_t)set->count);
  map_each (entry, set) {
    uintptr_t number = (uintptr_t)map_get(&w->module_numbers, entry->key);
    w->unsuitable |= !number;
    buffer_u16(out, (uint16_t)(number - 1));
  }
}

#define each_package(package, of)            \
  map_each (entry_, &(of)->loader->packages) \
    for (const Package *package = entry_->value; package && package->module == (of); package = NULL)

static void write_definition(GraphWriter *w, Buffer *out, const Module *module) {
  uint32_t package_count = 0,
           number = (uint32_t)(uintptr_t)map_get(&w->numbers, (uintptr_t)module_object(module));
  w->unsuitable |= !number;
  buffer_u32(out, number);
  write_text(out, module->name);
  write_text(out, module->version);
  write_text(out, module->location);
  buffer_u8(out, module->open * GRAPH_OPEN | module->reads_all_unnamed * GRAPH_TO_UNNAMED);
  each_package(package, module) package_count++;
  buffer_u32(out, package_count);
  each_package(package, module) write_text(out, package->name);
}

static void write_modules(GraphWriter *w, Buffer *out) {
  buffer_u32(out, (uint32_t)w->modules.count);
  vec_each (module, &w->modules) write_definition(w, out, *module);
  vec_each (module, &w->modules) {
    write_module_set(w, out, &(*module)->reads);
    each_package(package, *module) {
      buffer_u8(out,
                package->exported_to_all * GRAPH_TO_ALL | package->exported_to_unnamed * GRAPH_TO_UNNAMED);
      write_module_set(w, out, &package->exports);
    }
  }
}

static bool add_roots(GraphWriter *w) {
  for (size_t i = 0; i < COUNT_OF(graph_roots); i++) {
    const Class *cls = class_find_loaded(boot_loader, symbol_of(graph_roots[i].class_name));
    if (!cls || !object_number(w, field_get(known_field(cls, graph_roots[i].field), NULL).ref)) return false;
  }
  return true;
}

// The process ends afterwards, so the writer's tables are not freed.
void module_graph_write(Buffer *out) {
  static GraphWriter writer;
  static Buffer rest;
  GraphWriter *w = &writer;
  if (!module_graph_is_default() || !add_roots(w)) return;
  classes_each(note_constants, w);
  modules_each(note_module, w);
  for (size_t i = 0; i < w->objects.count; i++) write_object(w, &rest, w->objects.items[i]);
  write_modules(w, &rest);
  if (w->unsuitable) return;
  buffer_u32(out, (uint32_t)w->classes.count);
  vec_each (cls, &w->classes) write_text(out, (*cls)->name);
  buffer_u32(out, (uint32_t)w->objects.count);
  buffer_append(out, rest.data, rest.length);
}
