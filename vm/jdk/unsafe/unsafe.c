// The rest of Unsafe: layouts, classes and threads. In each, args[0] is the Unsafe itself.
#include "common/text.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/library.h"
#include "vm/jdk/reflect/convert.h"
#include "vm/jdk/reflect/members.h"
#include "vm/runtime/blocking.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

static const Field *field_argument(Thread *t, const Value *args, bool is_static) {
  const Field *field = reflect_to_field(args[1].ref);
  if (field_is_static(field) == is_static) return field;
  throw_illegal_argument(t, NULL);
  return NULL;
}

static Value object_field_offset(Thread *t, Value *args) {
  const Field *field = field_argument(t, args, false);
  return long_value(field ? field->offset : 0);
}

static Value static_field_offset(Thread *t, Value *args) {
  const Field *field = field_argument(t, args, true);
  return long_value(field ? field->offset : 0);
}

static Value static_field_base(Thread *t, Value *args) {
  const Field *field = field_argument(t, args, true);
  return ref_value(field ? class_mirror(field->holder) : NULL);
}

static Value named_field_offset(Thread *t, Value *args) {
  const Symbol *name = string_to_symbol(args[2].ref);
  each_field (field, class_of_mirror(args[1].ref)) {
    if (field->name == name && !(field->flags & FIELD_INJECTED)) return long_value(field->offset);
  }
  throw_new(t, JAVA_LANG "InternalError", "%s", name->text);
  return NO_VALUE;
}

static const Class *array_class_argument(Thread *t, const Value *args) {
  const Class *cls = class_of_mirror(args[1].ref);
  if (class_is_array(cls)) return cls;
  throw_illegal_argument(t, "not an array class");
  return NULL;
}

static Value array_base_offset(Thread *t, Value *args) {
  const Class *cls = array_class_argument(t, args);
  return int_value(cls ? (int32_t)array_offset(cls->element_shift, 0) : 0);
}

static Value array_index_scale(Thread *t, Value *args) {
  const Class *cls = array_class_argument(t, args);
  return int_value(cls ? 1 << cls->element_shift : 0);
}

static Value should_be_initialized(Thread *t UNUSED, Value *args) {
  return int_value(!class_is_initialized(class_of_mirror(args[1].ref)));
}

static Value ensure_initialized(Thread *t, Value *args) {
  class_initialize(t, class_of_mirror(args[1].ref));
  return NO_VALUE;
}

static Value allocate_instance(Thread *t, Value *args) {
  if (!args[1].ref) return int_value(throw_null_pointer(t));
  Class *cls = class_of_mirror(args[1].ref);
  if (cls == known.Class)
    return int_value(throw_new(t, JAVA_LANG "IllegalAccessException", "java.lang.Class"));
  if (class_is_primitive(cls)) return int_value(throw_new(t, JAVA_LANG "InstantiationException", NULL));
  return ref_value(instance_new(t, cls, JAVA_LANG "InstantiationException"));
}

// defineClass0(name, bytes, offset, length, loader, protectionDomain)
static Value define_class(Thread *t, Value *args) {
  int32_t offset = args[3].i, length = args[4].i, available = array_length(args[2].ref);
  if (offset < 0 || length < 0 || length > available - offset)
    return int_value(throw_new(t, JAVA_LANG "ArrayIndexOutOfBoundsException", NULL));
  ClassDefinition definition = {
      .loader = loader_of(args[5].ref), .size_bytes = length, .protection_domain = &args[6].ref};
  if (args[1].ref) {
    char *name = text_replace(string_to_utf8(args[1].ref), '.', '/');
    definition.name = symbol_of(name);
    free(name);
  }
  // The array may move while the class is defined.
  uint8_t *bytes = memcpy(xmalloc(length), (char *)array_data(args[2].ref) + offset, length);
  definition.bytes = bytes;
  Class *cls = class_define(t, &definition);
  free(bytes);
  return ref_value(library_mirror(cls));
}

static Value throw_exception(Thread *t, Value *args) {
  t->exception = args[1].ref;
  if (!t->exception) throw_null_pointer(t);
  return NO_VALUE;
}

static Value park(Thread *t, Value *args) {
  thread_park(t, args[1].i, args[2].j);
  return NO_VALUE;
}

static Value unpark(Thread *t UNUSED, Value *args) {
  if (object_is_a(args[1].ref, known.Thread)) thread_unpark(args[1].ref);
  return NO_VALUE;
}

static Value load_average(Thread *t UNUSED, Value *args) {
  double averages[3];
  int count = getloadavg(averages, args[2].i);
  if (count > 0) access_write_bytes(args[1].ref, WIDE_ARRAY_BASE, averages, count * sizeof *averages);
  return int_value(count);
}

static Value uncompressed_object(Thread *t UNUSED, Value *args) { return ref_value(*(Object **)args[1].j); }

// The natives that write cache lines back are absent: the library calls them only if the VM gives a line's
// size.
// clang-format off
BUILTINS(unsafe, "jdk/internal/misc/Unsafe",
         {"registerNatives", NULL, builtin_nothing},
         {"objectFieldOffset0", NULL, object_field_offset},
         {"objectFieldOffset1", NULL, named_field_offset},
         {"staticFieldOffset0", NULL, static_field_offset},
         {"staticFieldBase0", NULL, static_field_base},
         {"arrayBaseOffset0", NULL, array_base_offset},
         {"arrayIndexScale0", NULL, array_index_scale},
         {"shouldBeInitialized0", NULL, should_be_initialized},
         {"ensureClassInitialized0", NULL, ensure_initialized},
         {"allocateInstance", NULL, allocate_instance},
         {"defineClass0", NULL, define_class},
         {"throwException", NULL, throw_exception},
         {"park", NULL, park},
         {"unpark", NULL, unpark},
         {"getLoadAverage0", NULL, load_average},
         {"getUncompressedObject", NULL, uncompressed_object});
// clang-format on
