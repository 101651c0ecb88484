#include "analyzer/analysis/values.h"

#include "analyzer/analysis/collections.h"
#include "analyzer/analysis/threads.h"
#include "common/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { PREVIEW_CHARACTERS = 100, PREVIEW_ELEMENTS = 12, REPLACEMENT_CHARACTER = 0xfffd };

static bool is_surrogate(uint16_t unit, uint16_t first) { return (unit & 0xfc00) == first; }

static void append_units(Buffer *out, const uint8_t *data, size_t count, bool big_endian) {
  uint16_t *units = xmalloc(count * sizeof *units);
  for (size_t i = 0; i < count; i++)
    units[i] = big_endian ? load_be16(data + 2 * i) : data[2 * i] | data[2 * i + 1] << 8;
  for (size_t i = 0; i < count; i++) {
    if (is_surrogate(units[i], 0xd800) && i + 1 < count && is_surrogate(units[i + 1], 0xdc00)) {
      i++;
    } else if (is_surrogate(units[i], 0xd800) || is_surrogate(units[i], 0xdc00)) {
      units[i] = REPLACEMENT_CHARACTER;
    }
  }
  text_append_utf16(out, units, count, UTF8_STANDARD);
  free(units);
}

static bool holds_text(const JavaClass *class) {
  return text_starts_with(class->name, "java.lang.String") &&
         (text_equals(class->name, "java.lang.String") ||
          class_extends(class, "java.lang.AbstractStringBuilder"));
}

int64_t string_append(Heap *heap, const Object *object, size_t limit, Buffer *out) {
  bool bare = object->kind == OBJECT_ARRAY && object->element_type == HPROF_CHAR;
  if (!bare && !holds_text(object->class)) return -1;
  Object array = bare ? *object : object_follow(heap, object, "value");
  bool chars = array.element_type == HPROF_CHAR;
  if (!array.data || (!chars && array.element_type != HPROF_BYTE)) return -1;
  bool wide = chars || object_field(heap, object, "coder").bits;
  uint64_t capacity = array.data_bytes >> wide;
  // Until JDK 7 a string was a slice of its array; a builder still is. Android keeps a flag in the count.
  Value count = heap->dump.android ? (Value){0} : object_field(heap, object, "count");
  uint64_t first = MIN(object_field(heap, object, "offset").bits, capacity);
  uint64_t length = MIN(count.type ? count.bits : capacity, capacity - first);
  if (wide) {
    append_units(out, array.data + 2 * first, MIN(length, limit), chars);
  } else {
    text_append_latin1(out, array.data + first, MIN(length, limit), UTF8_STANDARD);
  }
  return (int64_t)length;
}

const char *string_printable(Heap *heap, const Object *object, size_t limit, Arena *arena) {
  Buffer text = {0};
  int64_t length = string_append(heap, object, limit, &text);
  if (length > 0 && (uint64_t)length > limit) buffer_puts(&text, "...");
  const char *printable = length < 0 ? NULL : arena_printable(arena, text.data, text.length);
  buffer_destroy(&text);
  return printable;
}

bool class_is_box(const JavaClass *class) {
  static const char *const boxes[] = {"Integer", "Long", "Double",    "Float",
                                      "Short",   "Byte", "Character", "Boolean"};
  if (!text_starts_with(class->name, "java.lang.")) return false;
  for (size_t i = 0; i < COUNT_OF(boxes); i++) {
    if (text_equals(class->name + strlen("java.lang."), boxes[i])) return true;
  }
  return false;
}

Value box_value(const Heap *heap, const Object *object) {
  return class_is_box(object->class) ? object_field(heap, object, "value") : (Value){0};
}

double value_real(Value value) {
  union {
    uint32_t narrow_bits;
    float narrow;
    uint64_t wide_bits;
    double wide;
  } number;
  if (value.type == HPROF_FLOAT) {
    number.narrow_bits = (uint32_t)value.bits;
    return number.narrow;
  }
  number.wide_bits = value.bits;
  return number.wide;
}

const char *primitive_text(Value value, Arena *arena) {
  switch (value.type) {
  case HPROF_BOOLEAN: return value.bits ? "true" : "false";
  case HPROF_FLOAT: return arena_printf(arena, "%.7g", value_real(value));
  case HPROF_DOUBLE: return arena_printf(arena, "%.15g", value_real(value));
  case HPROF_CHAR:
    return value.bits >= ' ' && value.bits <= '~' ? arena_printf(arena, "'%c'", (int)value.bits)
                                                  : arena_printf(arena, "'\\u%04x'", (unsigned)value.bits);
  default: return arena_printf(arena, "%" PRId64, value_integer(value));
  }
}

const char *object_title(const Object *object, Arena *arena) {
  if (object->id == BOOT_LOADER) return "<boot loader>";
  return object->kind == OBJECT_CLASS ? arena_printf(arena, "class %s", object->mirrored->name)
                                      : object->class->name;
}

const char *object_detail(Analysis *analysis, const Object *object, Arena *arena) {
  if (object->class->traits & TRAIT_THREAD)
    return arena_printf(arena, "\"%s\"", thread_name(analysis->heap, object, arena));
  if (object->kind == OBJECT_ARRAY)
    return arena_printf(arena, "length %s", count_text(arena, object->length));
  Collection collection;
  if (!collection_open(analysis, object, &collection)) return NULL;
  int64_t size = collection_size(analysis, &collection);
  return collection.is_map ? counted(arena, size, "entry", "entries")
                           : counted(arena, size, "element", "elements");
}

static const char *array_preview(const Heap *heap, const Object *array, Arena *arena) {
  const char *text = "";
  for (uint32_t i = 0; i < MIN(array->length, PREVIEW_ELEMENTS); i++) {
    text = arena_printf(arena, "%s%s%s", text, i ? ", " : "",
                        primitive_text(object_element(heap, array, i), arena));
  }
  return array->length <= PREVIEW_ELEMENTS
             ? arena_printf(arena, "{%s}", text)
             : arena_printf(arena, "{%s, ...} length %s", text, count_text(arena, array->length));
}

const char *object_preview(Analysis *analysis, const Object *object, Arena *arena) {
  Heap *heap = analysis->heap;
  const char *text = string_printable(heap, object, PREVIEW_CHARACTERS, arena);
  if (text) return arena_printf(arena, "\"%s\"", text);
  Value boxed = box_value(heap, object);
  if (boxed.type) return primitive_text(boxed, arena);
  if (object->kind == OBJECT_ARRAY && object->element_type != HPROF_OBJECT && object->data) {
    return array_preview(heap, object, arena);
  }
  if (class_extends(object->class, "java.lang.Enum")) {
    Object base = object_jdk_part(object), name = object_follow(heap, &base, "name");
    return string_printable(heap, &name, PREVIEW_CHARACTERS, arena);
  }
  return object_detail(analysis, object, arena);
}

const char *count_text(Arena *arena, int64_t count) {
  char digits[24];
  int length = snprintf(digits, sizeof digits, "%" PRId64, count);
  char *text = arena_alloc(arena, 2 * (size_t)length + 1), *at = text;
  for (int i = 0; i < length; i++) {
    if (i > (count < 0) && (length - i) % 3 == 0) *at++ = ',';
    *at++ = digits[i];
  }
  return text;
}

const char *bytes_text(Arena *arena, int64_t bytes) {
  static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
  if (bytes > -1024 && bytes < 1024) return arena_printf(arena, "%" PRId64 " B", bytes);
  double amount = (double)bytes / 1024;
  size_t unit = 0;
  for (; fabs(amount) >= 1023.95 && unit + 1 < COUNT_OF(units); unit++) amount /= 1024;
  return arena_printf(arena, "%.1f %s", amount, units[unit]);
}

const char *counted(Arena *arena, int64_t count, const char *one, const char *many) {
  return arena_printf(arena, "%s %s", count_text(arena, count), count == 1 ? one : many);
}
