#include "vm/service/snapshot.h"

#include "vm/classes/unloading.h"
#include "vm/heap/heap.h"
#include "vm/heap/slots.h"
#include "vm/runtime/access.h"

#include <stdio.h>

enum { ID_BYTES = 8 };

typedef VEC(HprofField) FieldList;

static uint64_t id_of(const Object *object) { return (uintptr_t)object; }

static void add_candidate(Class *cls, void *context) {
  Snapshot *snapshot = context;
  if (!class_is_primitive(cls) && handle_get(cls->mirror)) vec_push(&snapshot->candidates, cls);
}

void snapshot_list_classes(Snapshot *snapshot) {
  classes_each(add_candidate, snapshot);
  if (!snapshot->out_of_memory) return;
  const Class *error = class_find_loaded(boot_loader, SYM("java/lang/OutOfMemoryError"));
  snapshot->error_constructor = known_method(error, "<init>", "()V");
}

uint64_t snapshot_symbol(Snapshot *snapshot, const Symbol *symbol) {
  if (!symbol) symbol = SYM("");
  if (!map_get(&snapshot->symbols, (uintptr_t)symbol)) {
    map_put(&snapshot->symbols, (uintptr_t)symbol, snapshot);
    hprof_write_utf8(snapshot->writer, (uintptr_t)symbol, symbol->text, symbol->length);
  }
  return (uintptr_t)symbol;
}

static void plan_instances(Snapshot *snapshot, DumpedClass *dumped) {
  size_t most = 0;
  for (const Class *cls = dumped->cls; cls; cls = cls->super) most += cls->field_count;
  dumped->fields = arena_array(&snapshot->arena, DumpedField, most);
  for (const Class *cls = dumped->cls; cls; cls = cls->super) {
    each_field (field, cls) {
      if (field_is_static(field)) continue;
      DumpedField plan = {field->offset, 1 << type_shift(field->type), field->type == TYPE_REF};
      dumped->fields[dumped->field_count++] = plan;
      dumped->field_bytes += plan.is_reference ? ID_BYTES : plan.size_bytes;
    }
  }
}

// The format has no place for the fields of a java.lang.Class object, so they appear as statics such as
// <classValueMap>.
static const Symbol *mirror_field_name(const Field *field) {
  if (field_is_static(field) || field->type != TYPE_REF || field->offset == OFFSET(Class, classLoader))
    return NULL;
  char name[128];
  snprintf(name, sizeof name, "<%s>", field->name->text);
  return symbol_of(name);
}

// What an unloadable loader's classes have resolved appears as an array, whose identifier is the Loader's
// address.
#define RESOLVED_REFERENCES "<resolved_references>"

static void announce_classes(Snapshot *snapshot) {
  vec_each (candidate, &snapshot->candidates) {
    const Class *cls = *candidate;
    if (snapshot->marked_only && !heap_is_marked(class_mirror(cls))) continue;
    DumpedClass *dumped = arena_new(&snapshot->arena, DumpedClass);
    *dumped =
        (DumpedClass){.cls = cls, .id = id_of(class_mirror(cls)), .serial = ++snapshot->last_class_serial};
    plan_instances(snapshot, dumped);
    map_put(&snapshot->classes, (uintptr_t)cls, dumped);
    hprof_write_load_class(snapshot->writer, dumped->serial, dumped->id,
                           snapshot_symbol(snapshot, cls->name));
    each_field (field, cls) snapshot_symbol(snapshot, field->name);
  }
  each_field (field, known.Class) snapshot_symbol(snapshot, mirror_field_name(field));
  snapshot_symbol(snapshot, SYM(RESOLVED_REFERENCES));
}

static HprofField describe_field(const Field *field, const Symbol *name, const Object *holder) {
  HprofField described = {(uintptr_t)name, hprof_type_of_descriptor(field->descriptor->text[0]), 0};
  if (holder) described.value = access_load(holder, field->offset, field->type).bits;
  return described;
}

typedef struct LoaderRoots {
  RootVisitor base;
  VEC(uint64_t) ids;
} LoaderRoots;

static void add_loader_root(RootVisitor *visitor, Object **slot) {
  if (*slot) vec_push(&((LoaderRoots *)visitor)->ids, id_of(*slot));
}

static void write_resolved_references(Snapshot *snapshot, Loader *loader, FieldList *statics) {
  LoaderRoots roots = {.base = {add_loader_root}};
  loader_visit_roots(loader, &roots.base);
  uint32_t count = hprof_begin_object_array(snapshot->writer, (uintptr_t)loader, HPROF_EMPTY_TRACE,
                                            id_of(class_mirror(known.ObjectArray)), roots.ids.count);
  for (uint32_t i = 0; i < count; i++) hprof_write_element(snapshot->writer, roots.ids.items[i]);
  vec_destroy(&roots.ids);
  vec_push(statics, (HprofField){(uintptr_t)SYM(RESOLVED_REFERENCES), HPROF_OBJECT, (uintptr_t)loader});
}

static void write_class(Snapshot *snapshot, const DumpedClass *dumped) {
  const Class *cls = dumped->cls;
  const Object *mirror = class_mirror(cls);
  FieldList statics = {0}, fields = {0};
  each_field (field, cls) {
    if (field_is_static(field))
      vec_push(&statics, describe_field(field, field->name, mirror));
    else
      vec_push(&fields, describe_field(field, field->name, NULL));
  }
  each_field (field, known.Class) {
    bool is_set = !field_is_static(field) && field->type == TYPE_REF && field_ref(mirror, field->offset);
    if (is_set && mirror_field_name(field))
      vec_push(&statics, describe_field(field, mirror_field_name(field), mirror));
  }
  if (!cls->owner->permanent && !cls->next_in_loader)
    write_resolved_references(snapshot, cls->owner, &statics);
  HprofClassDump record = {
      .id = dumped->id,
      .super_id = cls->super ? id_of(class_mirror(cls->super)) : 0,
      .loader_id = id_of(loader_object(cls->loader)),
      .signers_id = id_of(field_ref(mirror, OFFSET(Class, signers))),
      .protection_domain_id = id_of(field_ref(mirror, OFFSET(Class, protectionDomain))),
      .trace_serial = HPROF_EMPTY_TRACE,
      .instance_bytes = dumped->field_bytes,
      .static_count = MIN(statics.count, UINT16_MAX),
      .field_count = fields.count,
      .statics = statics.items,
      .fields = fields.items,
  };
  hprof_write_class(snapshot->writer, &record);
  vec_destroy(&statics);
  vec_destroy(&fields);
}

static inline uint32_t trace_serial_of(Snapshot *snapshot, const Object *object) {
  for (; snapshot->next_traced < snapshot->traced.count; snapshot->next_traced++) {
    const TracedObject *traced = &snapshot->traced.items[snapshot->next_traced];
    if (traced->object > object) break;
    if (traced->object == object) return traced->trace_serial;
  }
  return HPROF_EMPTY_TRACE;
}

static inline void write_instance(HprofWriter *writer, const Object *object, const DumpedClass *dumped,
                                  uint32_t trace) {
  uint8_t *out = hprof_write_instance(writer, id_of(object), trace, dumped->id, dumped->field_bytes);
  for (const DumpedField *field = dumped->fields, *end = field + dumped->field_count; field < end; field++) {
    const void *value = object_at(object, field->offset);
    if (field->is_reference) {
      store_be64(out, id_of(ref_decode(*(const Ref *)value)));
      out += ID_BYTES;
      continue;
    }
    if (field->size_bytes == 4)
      store_be32(out, *(const uint32_t *)value);
    else if (field->size_bytes == 8)
      store_be64(out, *(const uint64_t *)value);
    else if (field->size_bytes == 2)
      store_be16(out, *(const uint16_t *)value);
    else
      *out = *(const uint8_t *)value;
    out += field->size_bytes;
  }
}

static void write_object(Object *object, void *context) {
  Snapshot *snapshot = context;
  HprofWriter *writer = snapshot->writer;
  const Class *cls = object_class(object);
  uint32_t trace = trace_serial_of(snapshot, object);
  if (cls->shape == SHAPE_PRIMITIVE_ARRAY) {
    hprof_write_primitive_array(writer, id_of(object), trace,
                                hprof_type_of_descriptor((char)cls->element_type), array_data(object),
                                array_length(object));
    return;
  }
  // Only the mirrors of primitive types, and of classes whose definition failed, are plain instances.
  if (cls->shape == SHAPE_MIRROR && map_get(&snapshot->classes, (uintptr_t)mirrored_class(object))) return;
  if (snapshot->last_class->cls != cls) snapshot->last_class = map_get(&snapshot->classes, (uintptr_t)cls);
  const DumpedClass *dumped = snapshot->last_class;
  if (cls->shape != SHAPE_OBJECT_ARRAY) {
    write_instance(writer, object, dumped, trace);
    return;
  }
  const Ref *elements = array_slots(object).start;
  uint32_t count = hprof_begin_object_array(writer, id_of(object), trace, dumped->id, array_length(object));
  for (uint32_t i = 0; i < count; i++) hprof_write_element(writer, id_of(ref_decode(elements[i])));
}

void snapshot_write(Snapshot *snapshot) {
  announce_classes(snapshot);
  hprof_write_trace(snapshot->writer, HPROF_EMPTY_TRACE, 0, NULL, 0);
  snapshot_write_thread_stacks(snapshot);
  snapshot_write_allocation_traces(snapshot);
  // Classes and roots come first, so that a dump that was cut off can still be analysed.
  vec_each (cls, &snapshot->candidates) {
    const DumpedClass *dumped = map_get(&snapshot->classes, (uintptr_t)*cls);
    if (dumped) write_class(snapshot, dumped);
  }
  snapshot_write_roots(snapshot);
  snapshot->last_class = map_get(&snapshot->classes, (uintptr_t)known.Object);
  (snapshot->marked_only ? heap_each_marked_object : heap_each_object)(write_object, snapshot);
}

void snapshot_destroy(Snapshot *snapshot) {
  vec_destroy(&snapshot->candidates);
  vec_destroy(&snapshot->traced);
  map_destroy(&snapshot->classes);
  map_destroy(&snapshot->symbols);
  arena_destroy(&snapshot->arena);
}
