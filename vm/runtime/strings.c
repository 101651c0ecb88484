#include "vm/runtime/strings.h"

#include "vm/classes/loader.h"
#include "vm/heap/heap.h"
#include "vm/runtime/handles.h"

enum { CODER_LATIN1, CODER_UTF16 };

// The caller fills the value.
static Object *allocate_string(Thread *t, size_t count, int coder) {
  HANDLE_SCOPE(t);
  int32_t length = (int32_t)MIN(count << coder, INT32_MAX); // Too long for any array, if it is cut.
  Handle value = handle_new(t, heap_allocate_array(t, class_of_primitive_array(TYPE_BYTE), length));
  Object *string = *value ? heap_allocate(t, known.String) : NULL;
  if (!string) return NULL;
  field_set_ref(string, OFFSET(String, value), *value);
  field_set_byte(string, OFFSET(String, coder), (int8_t)coder);
  return string;
}

Object *string_from_utf16(Thread *t, const uint16_t *units, size_t count) {
  uint16_t all_bits = 0;
  for (size_t i = 0; i < count; i++) all_bits |= units[i];
  Object *string = allocate_string(t, count, all_bits > UINT8_MAX ? CODER_UTF16 : CODER_LATIN1);
  if (!string) return NULL;
  uint8_t *bytes = array_data(string_value(string));
  if (all_bits > UINT8_MAX)
    memcpy(bytes, units, count * sizeof *units);
  else
    for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)units[i];
  return string;
}

Object *string_from_utf8(Thread *t, const char *text, size_t length) {
  uint8_t all_bits = 0;
  for (size_t i = 0; i < length; i++) all_bits |= (uint8_t)text[i];
  if (all_bits <= INT8_MAX) {
    Object *string = allocate_string(t, length, CODER_LATIN1);
    if (string && length) memcpy(array_data(string_value(string)), text, length);
    return string;
  }
  uint16_t *units = xmalloc(length * sizeof *units);
  Object *string = string_from_utf16(t, units, text_to_utf16(text, length, units));
  free(units);
  return string;
}

Object *string_new(Thread *t, const char *text) { return string_from_utf8(t, text, strlen(text)); }

void string_get_utf16(const Object *string, size_t start, size_t count, uint16_t *units) {
  const uint8_t *bytes = array_data(string_value(string));
  if (string_is_latin1(string))
    for (size_t i = 0; i < count; i++) units[i] = bytes[start + i];
  else if (count)
    memcpy(units, bytes + start * sizeof *units, count * sizeof *units);
}

void string_append(Buffer *out, const Object *string, Utf8Kind kind) {
  const void *data = array_data(string_value(string));
  if (string_is_latin1(string))
    text_append_latin1(out, data, string_length(string), kind);
  else
    text_append_utf16(out, data, string_length(string), kind);
}

char *string_to_utf8(const Object *string) {
  Buffer text = {0};
  string_append(&text, string, UTF8_MODIFIED);
  return buffer_take(&text);
}

const Symbol *string_to_symbol(const Object *string) {
  char *text = string_to_utf8(string);
  const Symbol *symbol = symbol_of(text);
  free(text);
  return symbol;
}

typedef struct BoxKind {
  BasicType type;
  const char *class_name;
  Field *value; // NULL until needed.
} BoxKind;

static BoxKind box_kinds[] = {
    {TYPE_INT, "java/lang/Integer", NULL},     {TYPE_LONG, "java/lang/Long", NULL},
    {TYPE_BOOLEAN, "java/lang/Boolean", NULL}, {TYPE_DOUBLE, "java/lang/Double", NULL},
    {TYPE_CHAR, "java/lang/Character", NULL},  {TYPE_FLOAT, "java/lang/Float", NULL},
    {TYPE_BYTE, "java/lang/Byte", NULL},       {TYPE_SHORT, "java/lang/Short", NULL},
};

static const Field *box_field(Thread *t, BasicType type) {
  BoxKind *kind = box_kinds;
  while (kind->type != type) kind++;
  if (!load_acquire(&kind->value)) {
    Class *cls = class_load_boot(t, kind->class_name);
    if (!cls) return NULL;
    store_release(&kind->value, known_field(cls, "value"));
  }
  return kind->value;
}

Class *box_class(Thread *t, BasicType type) {
  const Field *field = box_field(t, type);
  return field ? field->holder : NULL;
}

Object *box_new(Thread *t, BasicType type, Value value) {
  const Field *field = box_field(t, type);
  Object *box = field ? heap_allocate(t, field->holder) : NULL;
  if (box) access_store(box, field->offset, type, value);
  return box;
}

BasicType box_read(const Object *box, Value *value) {
  if (!box || object_class(box)->loader != boot_loader) return TYPE_REF;
  Class *cls = object_class(box);
  for (BoxKind *kind = box_kinds; kind < box_kinds + COUNT_OF(box_kinds); kind++) {
    Field *field = load_acquire(&kind->value);
    if (!field && text_equals(cls->name->text, kind->class_name))
      store_release(&kind->value, field = known_field(cls, "value"));
    if (!field || field->holder != cls) continue;
    *value = access_load(box, field->offset, kind->type);
    return kind->type;
  }
  return TYPE_REF;
}
