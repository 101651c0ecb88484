// Array classes and primitive types, which the VM makes without a class file (JVMS 5.3.3).
#include "common/alloc.h"
#include "vm/classes/define.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/linkage_error.h"
#include "vm/classes/registry.h"
#include "vm/os/fatal.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"

static const struct {
  BasicType type;
  const char *name;
} primitive_names[] = {
    {TYPE_BYTE, "byte"},   {TYPE_BOOLEAN, "boolean"}, {TYPE_CHAR, "char"},
    {TYPE_SHORT, "short"}, {TYPE_INT, "int"},         {TYPE_LONG, "long"},
    {TYPE_FLOAT, "float"}, {TYPE_DOUBLE, "double"},   {TYPE_VOID, "void"},
};

static Class *primitives['Z' - 'A' + 1];
static Class *array_interfaces[2];

Class *class_of_primitive(BasicType type) {
  return type >= 'A' && type <= 'Z' ? primitives[type - 'A'] : NULL;
}
Class *class_of_primitive_array(BasicType element_type) {
  return primitives[element_type - 'A']->array_class;
}

static Class *synthetic_class_new(const Class *like, const Symbol *name, uint32_t vtable_length) {
  Class *cls = loader_alloc(like->owner, sizeof *cls + vtable_length * sizeof(Method *));
  cls->name = name;
  cls->state = CLASS_INITIALIZED;
  cls->owner = like->owner;
  cls->loader = like->loader;
  cls->module = like->module;
  cls->package = like->package;
  cls->access = (like->access & ACC_PUBLIC) | ACC_FINAL | ACC_ABSTRACT;
  cls->vtable_length = vtable_length;
  class_lay_out_statics(cls);
  return cls;
}

static const Symbol *array_name(const Class *component) {
  char *text = class_is_primitive(component) ? xasprintf("[%c", component->element_type)
               : class_is_array(component)   ? xasprintf("[%s", component->name->text)
                                             : xasprintf("[L%s;", component->name->text);
  const Symbol *name = symbol_of(text);
  free(text);
  return name;
}

// The superclass, with arrays covariant: that of String[][] is Object[][], and that of Object[][] is
// Object[].
static Class *covariant_super(const Class *cls) {
  if (!class_is_array(cls)) return cls->super;
  const Class *above_component = covariant_super(cls->component);
  return above_component ? above_component->array_class : known.Object;
}

// An array's supertypes are the arrays of its component's, one level deeper, and those that all arrays have.
static void set_supertypes(Class *cls, const Class *component) {
  class_set_display(cls, covariant_super(cls), component->depth == DISPLAY_DEPTH);
  cls->secondaries = loader_alloc(cls->owner, (component->secondary_count + 1 + COUNT_OF(array_interfaces)) *
                                                  sizeof(Class *));
  for (uint32_t i = 0; i <= component->secondary_count; i++) {
    const Class *super =
        i < component->secondary_count ? component->secondaries[i] : component->display[DISPLAY_DEPTH - 1];
    if (super) class_add_secondary(cls, super == component ? cls : super->array_class);
  }
  for (uint32_t i = 0; i < COUNT_OF(array_interfaces); i++) class_add_secondary(cls, array_interfaces[i]);
}

static Class *array_class_new(Class *component) {
  Class *cls = synthetic_class_new(component, array_name(component), known.Object->vtable_length);
  bool of_primitives = class_is_primitive(component);
  cls->shape = of_primitives ? SHAPE_PRIMITIVE_ARRAY : SHAPE_OBJECT_ARRAY;
  cls->element_type = of_primitives ? component->element_type : TYPE_REF;
  cls->element_shift = (uint8_t)type_shift(cls->element_type);
  cls->flags = CLASS_CLONEABLE;
  cls->component = component;
  cls->super = known.Object;
  cls->interfaces = array_interfaces;
  cls->interface_count = COUNT_OF(array_interfaces);
  memcpy(cls->vtable, known.Object->vtable, cls->vtable_length * sizeof(Method *));
  set_supertypes(cls, component);
  return cls;
}

static bool make_arrays_of_supertypes(Thread *t, const Class *component) {
  // Backwards, the most general come first, which keeps the recursion shallow.
  for (uint32_t i = component->secondary_count; i-- > 0;)
    if (component->secondaries[i] != component && !class_array_of(t, component->secondaries[i])) return false;
  Class *super = covariant_super(component);
  return !super || class_array_of(t, super);
}

Class *class_array_of(Thread *t, Class *component) {
  Class *cls = load_acquire(&component->array_class);
  if (LIKELY(cls)) return cls;
  if (component->element_type == TYPE_VOID || strspn(component->name->text, "[") >= MAX_ARRAY_DIMENSIONS) {
    throw_new(t, JAVA_LANG "IllegalArgumentException", NULL);
    return NULL;
  }
  HANDLE_SCOPE(t);
  handle_new(t, class_mirror(component));
  if (!make_arrays_of_supertypes(t, component)) return NULL;
  cls = array_class_new(component);
  if (!class_make_mirror(t, cls, NULL, NULL)) return NULL;
  LOCK_SCOPE(&classes_lock);
  if (component->array_class) {
    class_drop_mirror(cls);
    return component->array_class;
  }
  loader_list_class(cls);
  store_release(&component->array_class, cls);
  return cls;
}

void primitives_init(Thread *t) {
  array_interfaces[0] = known.Cloneable;
  array_interfaces[1] = known.Serializable;
  for (size_t i = 0; i < COUNT_OF(primitive_names); i++) {
    BasicType type = primitive_names[i].type;
    Class *cls = primitives[type - 'A'] =
        synthetic_class_new(known.Object, symbol_of(primitive_names[i].name), 0);
    cls->shape = SHAPE_PRIMITIVE;
    cls->element_type = type;
    class_set_display(cls, NULL, false);
    if (!class_make_mirror(t, cls, NULL, NULL) || (type != TYPE_VOID && !class_array_of(t, cls)))
      cannot_continue("the heap is too small to start");
  }
}
