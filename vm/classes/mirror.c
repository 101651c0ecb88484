#include "vm/classes/define.h"
#include "vm/classes/module.h"
#include "vm/classes/pool.h"
#include "vm/heap/cells.h"
#include "vm/heap/heap.h"
#include "vm/runtime/strings.h"

Class *class_of_mirror(const Object *mirror) { return (Class *)field_long(mirror, OFFSET(Class, vmclass)); }

static bool set_constant_values(Thread *t, Class *cls) {
  each_field (field, cls) {
    if (!field_is_static(field)) continue;
    Attribute attribute = attribute_find(cls->pool, field->attributes, "ConstantValue");
    if (!attribute.data) continue;
    uint32_t index = load_be16(attribute.data);
    Value value;
    if (!pool_number(cls->pool, index, &value)) {
      value.ref =
          string_intern_symbol(t, pool_utf8(cls->pool, constant_first(pool_constants(cls->pool), index)));
      if (!value.ref) return false;
    }
    access_store(class_mirror(cls), field->offset, field->type, value);
  }
  return true;
}

bool class_make_mirror(Thread *t, Class *cls, Handle protection_domain, Handle class_data) {
  Object *mirror = heap_allocate_mirror(t, cls);
  if (!mirror) return false;
  field_set_ref(mirror, OFFSET(Class, classLoader), loader_object(cls->loader));
  field_set_ref(mirror, OFFSET(Class, module), module_object(cls->module));
  field_set_ref(mirror, OFFSET(Class, protectionDomain), handle_get(protection_domain));
  field_set_ref(mirror, OFFSET(Class, classData), handle_get(class_data));
  if (cls->component) field_set_ref(mirror, OFFSET(Class, componentType), class_mirror(cls->component));
  if (OFFSET(Class, modifiers))
    field_set_short(mirror, OFFSET(Class, modifiers), (int16_t)class_modifiers(cls));
  if (OFFSET(Class, primitive)) field_set_byte(mirror, OFFSET(Class, primitive), class_is_primitive(cls));
  cls->mirror = loader_keep(cls->owner, mirror);
  return set_constant_values(t, cls);
}

void class_drop_mirror(Class *cls) {
  if (cls->mirror && cls->owner->permanent) cell_set(cls->mirror, NULL);
}
