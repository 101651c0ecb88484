// Identifiers are 8 bytes. A class has that of its mirror, and a method or field its address.
#include "vm/debug/jdwp/wire.h"

#include "vm/classes/pool.h"
#include "vm/debug/core/ids.h"
#include "vm/runtime/strings.h"

int32_t read_count(Call *call) {
  int32_t count = read_int(call);
  if (!require(call, count >= 0, JDWP_ERROR_ILLEGAL_ARGUMENT)) return 0;
  return require(call, (size_t)count <= cursor_left(&call->in), JDWP_ERROR_INTERNAL) ? count : 0;
}

static void append_recoded(Buffer *out, const char *text, size_t length, Utf8Kind kind) {
  uint16_t *units = xcalloc(length + 1, sizeof *units);
  text_append_utf16(out, units, text_to_utf16(text, length, units), kind);
  free(units);
}

char *read_text(Call *call) {
  size_t length;
  const char *text = jdwp_take_string(&call->in, &length);
  Buffer modified = {0};
  append_recoded(&modified, text, length, UTF8_MODIFIED);
  return buffer_take(&modified);
}

Object *read_object_or_null(Call *call) {
  uint64_t id = read_long(call);
  Object *object = id ? id_object(id) : NULL;
  return require(call, object || !id, JDWP_ERROR_INVALID_OBJECT) ? object : NULL;
}

Object *read_object(Call *call) {
  Object *object = read_object_or_null(call);
  require(call, object, JDWP_ERROR_INVALID_OBJECT);
  return object;
}

Object *read_instance(Call *call, const Class *cls, JdwpError otherwise) {
  Object *object = read_object(call);
  return require(call, object_is_a(object, cls), otherwise) ? object : NULL;
}

Object *read_thread(Call *call) { return read_instance(call, known.Thread, JDWP_ERROR_INVALID_THREAD); }

Object *read_array(Call *call) {
  Object *object = read_object(call);
  return object && require(call, class_is_array(object_class(object)), JDWP_ERROR_INVALID_ARRAY) ? object
                                                                                                 : NULL;
}

Class *read_class_or_null(Call *call) {
  const Object *mirror = read_object_or_null(call);
  Class *cls = object_is_a(mirror, known.Class) ? class_of_mirror(mirror) : NULL;
  require(call, cls || !mirror, JDWP_ERROR_INVALID_CLASS);
  return cls;
}

Class *read_class(Call *call) {
  Class *cls = read_class_or_null(call);
  require(call, cls, JDWP_ERROR_INVALID_OBJECT);
  return cls;
}

static bool is_element(uint64_t address, const void *array, size_t count, size_t element_bytes) {
  uint64_t offset = address - (uintptr_t)array;
  return offset < count * element_bytes && offset % element_bytes == 0;
}

static bool declares_method(const Class *cls, uint64_t id) {
  return is_element(id, cls->methods, cls->method_count, sizeof(Method));
}

static bool declares_field(const Class *cls, uint64_t id) {
  return is_element(id, cls->fields, cls->field_count, sizeof(Field)) &&
         !(((const Field *)(uintptr_t)id)->flags & FIELD_INJECTED);
}

static void *read_member(Call *call, const Class *cls, bool (*declares)(const Class *cls, uint64_t id),
                         JdwpError otherwise) {
  uint64_t id = read_long(call);
  bool found = false;
  for (const Class *super = cls; super && !found; super = super->super) found = declares(super, id);
  for (uint32_t i = 0; cls && !found && i < cls->secondary_count; i++)
    found = declares(cls->secondaries[i], id);
  return require(call, found, otherwise) ? (void *)(uintptr_t)id : NULL;
}

Method *read_method(Call *call, const Class *cls) {
  return read_member(call, cls, declares_method, JDWP_ERROR_INVALID_METHODID);
}

Field *read_field(Call *call, const Class *cls) {
  return read_member(call, cls, declares_field, JDWP_ERROR_INVALID_FIELDID);
}

Location read_location(Call *call) {
  read_byte(call);
  Method *method = read_method(call, read_class(call));
  uint64_t bci = read_long(call);
  if (!method || !require(call, class_is_prepared(method->holder), JDWP_ERROR_CLASS_NOT_PREPARED) ||
      !require(call, method_has_instruction_at(method, bci), JDWP_ERROR_INVALID_LOCATION))
    return (Location){0};
  return (Location){method, bci};
}

DebugThread *require_suspended(Call *call, const Object *thread) {
  DebugThread *record = debug_thread_find(thread);
  if (!record || !record->suspend_count) {
    fail(call, JDWP_ERROR_THREAD_NOT_SUSPENDED);
    return NULL;
  }
  return require(call, record->thread, JDWP_ERROR_INVALID_THREAD) ? record : NULL;
}

BasicType read_tag(Call *call) {
  uint8_t tag = read_byte(call);
  if (jdwp_tag_is_reference(tag)) return TYPE_REF;
  return require(call, jdwp_primitive_bytes(tag) >= 0, JDWP_ERROR_INVALID_TAG) ? (BasicType)tag : TYPE_VOID;
}

static Value read_primitive(Call *call, BasicType type) {
  switch (jdwp_primitive_bytes(type)) {
  case 1: return int_value(type == TYPE_BOOLEAN ? read_byte(call) != 0 : read_byte(call));
  case 2: return int_value(cursor_u16(&call->in));
  case 4: return int_value(read_int(call));
  case 8: return long_value(read_long(call));
  default: return NO_VALUE;
  }
}

HeldValue read_untagged_value(Call *call, BasicType type) {
  Value value = type == TYPE_REF ? ref_value(read_object_or_null(call))
                                 : value_truncate(type, read_primitive(call, type));
  return value_hold(call->t, type, value);
}

HeldValue read_value(Call *call) { return read_untagged_value(call, read_tag(call)); }

static size_t begin_text(Buffer *out) {
  put_int(out, 0);
  return out->length;
}

static void end_text(Buffer *out, size_t start) { store_be32(out->data + start - 4, out->length - start); }

void put_text(Buffer *out, const char *text) {
  size_t start = begin_text(out);
  if (text) append_recoded(out, text, strlen(text), UTF8_STANDARD);
  end_text(out, start);
}

void put_symbol(Buffer *out, const Symbol *symbol) { put_text(out, symbol ? symbol->text : NULL); }

void put_string_text(Buffer *out, const Object *string) {
  size_t start = begin_text(out);
  if (string && string_value(string)) string_append(out, string, UTF8_STANDARD);
  end_text(out, start);
}

void put_object(Buffer *out, Object *object) { put_long(out, (int64_t)id_of(object)); }

static JdwpTag tag_of(const Object *object) {
  if (!object) return JDWP_TAG_OBJECT;
  const Class *cls = object_class(object);
  if (cls == known.String) return JDWP_TAG_STRING;
  if (cls == known.Class) return JDWP_TAG_CLASS_OBJECT;
  if (class_is_array(cls)) return JDWP_TAG_ARRAY;
  if (class_is_subtype(cls, known.Thread)) return JDWP_TAG_THREAD;
  if (class_is_subtype(cls, known.ThreadGroup)) return JDWP_TAG_THREAD_GROUP;
  return class_is_subtype(cls, known.ClassLoader) ? JDWP_TAG_CLASS_LOADER : JDWP_TAG_OBJECT;
}

void put_tagged_object(Buffer *out, Object *object) {
  put_byte(out, tag_of(object));
  put_object(out, object);
}

void put_class(Buffer *out, const Class *cls) { put_object(out, cls ? class_mirror(cls) : NULL); }

void put_tagged_class(Buffer *out, const Class *cls) {
  if (class_is_array(cls))
    put_byte(out, JDWP_TYPE_TAG_ARRAY);
  else
    put_byte(out, class_is_interface(cls) ? JDWP_TYPE_TAG_INTERFACE : JDWP_TYPE_TAG_CLASS);
  put_class(out, cls);
}

// The slash before a hidden class's suffix becomes a dot.
void put_name_as_signature(Buffer *out, const char *java_name) {
  char *signature = xasprintf(*java_name == '[' ? "%s" : "L%s;", java_name);
  for (char *at = signature; (at = strpbrk(at, "./")); at++) *at = *at == '.' ? '/' : '.';
  put_text(out, signature);
  free(signature);
}

void put_class_signature(Buffer *out, const Class *cls) {
  if (class_is_primitive(cls))
    put_text(out, (char[]){(char)cls->element_type, 0});
  else
    put_name_as_signature(out, class_java_name(cls)->text);
}

void put_class_status(Buffer *out, const Class *cls) {
  ClassState state = cls->shape >= SHAPE_OBJECT_ARRAY ? CLASS_LOADED : load_acquire(&cls->state);
  put_int(out, (state >= CLASS_LINKED ? JDWP_CLASS_STATUS_VERIFIED | JDWP_CLASS_STATUS_PREPARED : 0) |
                   (state == CLASS_INITIALIZED ? JDWP_CLASS_STATUS_INITIALIZED : 0) |
                   (state == CLASS_ERRONEOUS ? JDWP_CLASS_STATUS_ERROR : 0));
}

void put_generic_signature(Buffer *out, const ConstantPool *pool, Attribute attributes) {
  Attribute signature = attributes.data ? attribute_find(pool, attributes, "Signature") : (Attribute){0};
  put_symbol(out, signature.data ? pool_utf8(pool, load_be16(signature.data)) : NULL);
}

void put_method(Buffer *out, const Method *method) {
  put_long(out, method->flags & METHOD_OBSOLETE ? 0 : (int64_t)(uintptr_t)method);
}

void put_field(Buffer *out, const Field *field) { put_long(out, (int64_t)(uintptr_t)field); }

void put_location(Buffer *out, Location location) {
  if (!location.method) {
    enum { LOCATION_BYTES = 25 };
    memset(buffer_extend(out, LOCATION_BYTES), 0, LOCATION_BYTES);
    return;
  }
  put_tagged_class(out, location.method->holder);
  put_method(out, location.method);
  put_long(out, method_is_native(location.method) ? -1 : (int64_t)location.bci);
}

void put_untagged_value(Buffer *out, BasicType type, Value value) {
  switch (jdwp_primitive_bytes(type)) {
  case 0: break;
  case 1: put_byte(out, value.i); break;
  case 2: buffer_u16(out, value.i); break;
  case 4: put_int(out, value.i); break;
  case 8: put_long(out, value.j); break;
  default: put_object(out, value.ref);
  }
}

void put_value(Buffer *out, BasicType type, Value value) {
  put_byte(out, type == TYPE_REF ? (uint8_t)tag_of(value.ref) : type);
  put_untagged_value(out, type, value);
}

List list_begin(Buffer *out) {
  List list = {out, out->length, 0};
  put_int(out, 0);
  return list;
}

void list_add(List *list) { store_be32(list->out->data + list->count_offset, ++list->count); }
