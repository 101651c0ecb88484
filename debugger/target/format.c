#include "debugger/target/format.h"

#include "common/text.h"
#include "debugger/jdwp/interrupt.h"
#include "debugger/target/collections.h"
#include "debugger/target/numbers.h"
#include "debugger/target/well_known.h"

#include <inttypes.h>

enum {
  // Unless a depth is given, a value is opened as deep as this, or as it can be within its allowance of text.
  DEFAULT_DEPTH = 6,
  BASE_ALLOWANCE = 1000,
  ALLOWANCE_PER_ELEMENT = 200,
  BRIEF_ALLOWANCE = 80,
  BRIEF_CHARACTERS = 48,
  NESTED_SHARE = 10, // A nested collection shows this fraction of the elements, but at least this many.
};

typedef struct Printer {
  Target *target;
  const Format *format;
  Buffer *out;
  int depth_limit;
  size_t length_limit; // Past this the attempt is given up.
  Ids path;            // The objects being printed, outermost first.
  bool cut_short;
} Printer;

// Objects that only carry one other value.
static const struct Holder {
  const char *class_name, *field, *presence;
} HOLDERS[] = {
    {"java.util.Optional", "value", "value"},
    {"java.util.OptionalInt", "value", "isPresent"},
    {"java.util.OptionalLong", "value", "isPresent"},
    {"java.util.OptionalDouble", "value", "isPresent"},
    {"java.util.concurrent.atomic.AtomicBoolean", "value", NULL},
    {"java.util.concurrent.atomic.AtomicInteger", "value", NULL},
    {"java.util.concurrent.atomic.AtomicLong", "value", NULL},
    {"java.util.concurrent.atomic.AtomicReference", "value", NULL},
    {"java.lang.ref.WeakReference", "referent", NULL},
    {"java.lang.ref.SoftReference", "referent", NULL},
    {"java.lang.Thread", "name", NULL},
    {"java.lang.VirtualThread", "name", NULL},
};

static void print_value(Printer *printer, Value value);

static void put(Printer *printer, const char *text) { buffer_puts(printer->out, text); }
static void put_untrusted(Printer *printer, const char *text) {
  text_append_printable(printer->out, text, strlen(text));
}
static bool must_stop(const Printer *printer) {
  return printer->out->length > printer->length_limit || interrupt_pending();
}
static bool may_open(const Printer *printer) { return (int)printer->path.count <= printer->depth_limit; }

// Comes before an item of the object being printed, or with `closes` before its closing brace.
static void break_line(Printer *printer, bool closes) {
  buffer_printf(printer->out, "\n%*s", 2 * ((int)printer->path.count - closes), "");
}

static void separate(Printer *printer, bool is_first, bool on_lines) {
  put(printer, is_first ? "" : on_lines ? "," : ", ");
  if (on_lines) break_line(printer, false);
}

static void put_class(Printer *printer, const Type *type) {
  const char *name = name_simple(type->name), *lambda = strstr(name, "$$Lambda");
  size_t length = lambda ? (size_t)(lambda - name) + strlen("$$Lambda") : strlen(name);
  // List.of and its kin choose among classes such as List12 and ListN by size.
  if (text_starts_with(type->name, "java.util.ImmutableCollections$")) length = strcspn(name, "1N");
  text_append_printable(printer->out, name, length);
}

static size_t character_limit(const Printer *printer) {
  return printer->format->brief ? BRIEF_CHARACTERS : printer->format->elements;
}

// `length` is that of the whole string, of which `text` may be just the start; 0 if it is all there.
static void print_text(Printer *printer, const char *text, size_t length) {
  size_t shown_bytes = 0, characters = 0, limit = character_limit(printer);
  for (size_t at = 0; text[at]; at++) {
    if ((text[at] & 0xc0) != 0x80) characters++;
    if (characters <= limit) shown_bytes = at + 1;
  }
  literal_append(printer->out, text, shown_bytes, '"');
  if (MAX(length, characters) <= limit) return;
  printer->cut_short = true;
  put(printer, "...");
  if (!printer->format->brief) buffer_printf(printer->out, " (%zu characters)", MAX(length, characters));
}

static void print_start_of_text(Printer *printer, Value string) {
  Buffer text = {0};
  size_t length = string_append_start(printer->target, string, character_limit(printer), &text);
  print_text(printer, buffer_text(&text), length);
  buffer_destroy(&text);
}

// Reads the values, and the objects in their fields if those will be shown, in two batches.
static void prefetch(Printer *printer, const Value *values, size_t count) {
  objects_prefetch(printer->target, values, count);
  if ((int)printer->path.count >= printer->depth_limit) return;
  Values inner = {0};
  for (size_t i = 0; i < count; i++) {
    FieldValues fields = object_fields(printer->target, values[i]);
    vec_each (it, &fields)
      if (value_is_object(it->value)) vec_push(&inner, it->value);
  }
  objects_prefetch(printer->target, inner.items, inner.count);
  vec_destroy(&inner);
}

static void print_elements(Printer *printer, const Contents *contents) {
  const ValueList *items = &contents->items;
  prefetch(printer, items->items, items->count);
  bool on_lines = printer->format->pretty && items->count && value_is_reference(items->items[0]);
  put(printer, "{");
  for (size_t i = 0; i < items->count && !must_stop(printer); i++) {
    if (contents->kind == CONTENTS_MAP && i % 2)
      put(printer, " = ");
    else
      separate(printer, i == 0, on_lines);
    print_value(printer, items->items[i]);
  }
  if (contents->more) {
    separate(printer, !items->count, on_lines);
    put(printer, "...");
  }
  if (on_lines) break_line(printer, true);
  put(printer, "}");
}

static size_t element_limit(const Printer *printer) {
  size_t limit = printer->format->elements;
  if (!may_open(printer)) return 0;
  return printer->path.count == 1 || limit == SIZE_MAX ? limit
                                                       : MIN(limit, MAX(limit / NESTED_SHARE, NESTED_SHARE));
}

static bool print_collection(Printer *printer, Value object, const Type *type) {
  Contents contents;
  if (!contents_read(printer->target, object, 0, element_limit(printer), &contents)) return false;
  if (printer->path.count == 1 && !printer->format->brief && printer->length_limit != SIZE_MAX)
    printer->length_limit += contents.items.count * ALLOWANCE_PER_ELEMENT;
  printer->cut_short |= contents.more && may_open(printer);
  if (!type_is_array(type) || contents.more) {
    put_class(printer, type);
    bool is_map = contents.kind == CONTENTS_MAP;
    const char *noun =
        contents.size == 1 ? (is_map ? "entry" : "element") : (is_map ? "entries" : "elements");
    if (contents.size >= 0) buffer_printf(printer->out, " (%" PRId64 " %s)", contents.size, noun);
    if (contents.size >= 0 && !contents.items.count) return true;
    put(printer, " ");
  }
  print_elements(printer, &contents);
  return true;
}

// The link to an outer instance and the like would only repeat what is shown elsewhere.
static bool is_shown(const Printer *printer, const Field *field) {
  if (printer->format->raw) return true;
  if (text_equals(field->holder->signature, SIGNATURE_THROWABLE)) return false;
  return !text_starts_with(field->name, "this$");
}

static void print_fields(Printer *printer, Value object, bool braces_if_none) {
  FieldValues fields = object_fields(printer->target, object);
  Values shown = {0};
  vec_each (it, &fields)
    if (is_shown(printer, it->field)) vec_push(&shown, it->value);
  if (shown.count && may_open(printer)) {
    objects_prefetch(printer->target, shown.items, shown.count);
    bool is_first = true;
    put(printer, "{");
    vec_each (it, &fields) {
      if (!is_shown(printer, it->field) || must_stop(printer)) continue;
      separate(printer, is_first, printer->format->pretty);
      put_untrusted(printer, it->field->name);
      put(printer, "=");
      print_value(printer, it->value);
      is_first = false;
    }
    if (printer->format->pretty) break_line(printer, true);
    put(printer, "}");
  } else if (shown.count || braces_if_none) {
    put(printer, shown.count ? "{...}" : "{}");
  }
  vec_destroy(&shown);
}

static void print_throwable(Printer *printer, Value throwable, const Type *type) {
  put_class(printer, type);
  Value message = object_get(printer->target, throwable, "detailMessage");
  put(printer, "(");
  if (value_is_object(message)) print_value(printer, message);
  put(printer, ")");
  print_fields(printer, throwable, false);
  Value cause = object_get(printer->target, throwable, "cause");
  if (!value_is_object(cause) || cause.object == throwable.object || !may_open(printer)) return;
  put(printer, " caused by ");
  print_value(printer, cause);
}

static bool print_holder(Printer *printer, Value object, const Type *type) {
  for (const struct Holder *holder = HOLDERS; holder < HOLDERS + COUNT_OF(HOLDERS); holder++) {
    if (!text_equals(type->name, holder->class_name)) continue;
    put_class(printer, type);
    if (holder->presence && !object_get(printer->target, object, holder->presence).integer) {
      put(printer, ".empty");
    } else if (printer->path.count > (size_t)printer->depth_limit + 1) {
      put(printer, "[...]");
    } else {
      put(printer, "[");
      Value held = object_get(printer->target, object, holder->field);
      print_value(printer, text_ends_with(type->name, "Boolean") ? value_boolean(held.integer) : held);
      put(printer, "]");
    }
    return true;
  }
  return false;
}

static bool print_entry(Printer *printer, Value object, Type *type) {
  if (!name_is_library(type->name) || !may_open(printer) || !type_extends(type, "Ljava/util/Map$Entry;"))
    return false;
  Value key = object_get(printer->target, object, "key"),
        value = object_get(printer->target, object, "value");
  if (!value.tag) value = object_get(printer->target, object, "val");
  if (!key.tag || !value.tag) return false;
  print_value(printer, key);
  put(printer, " => ");
  print_value(printer, value);
  return true;
}

static bool print_as_text(Printer *printer, Value object, Type *type) {
  if (type_extends(type, "Ljava/lang/AbstractStringBuilder;")) {
    put_class(printer, type);
    put(printer, " ");
    print_start_of_text(printer, object);
    return true;
  }
  Buffer text = {0};
  bool known = well_known_append(printer->target, object, &text);
  put_untrusted(printer, buffer_text(&text));
  buffer_destroy(&text);
  return known;
}

static void print_enum(Printer *printer, Value constant) {
  FieldValues fields = object_fields(printer->target, constant);
  vec_each (it, &fields) {
    const char *name = text_equals(it->field->name, "name") ? object_text(printer->target, it->value) : NULL;
    if (name) return put_untrusted(printer, name); // The first is Enum's own.
  }
  put(printer, "<enum constant being made>");
}

static void print_object(Printer *printer, Value object, Type *type) {
  if (type_is_array(type)) {
    print_collection(printer, object, type);
    return;
  }
  if (!printer->format->raw) {
    if (primitive_by_box(type->signature)) return print_value(printer, value_unbox(printer->target, object));
    if (type_extends(type, SIGNATURE_ENUM)) return print_enum(printer, object);
    if (type_extends(type, SIGNATURE_THROWABLE)) return print_throwable(printer, object, type);
    if (print_as_text(printer, object, type) || print_holder(printer, object, type) ||
        print_collection(printer, object, type) || print_entry(printer, object, type))
      return;
  }
  put_class(printer, type);
  print_fields(printer, object, true);
}

static void print_value(Printer *printer, Value value) {
  if (!value.tag) return put(printer, "<unavailable>");
  if (!value_is_reference(value)) return number_append_formatted(printer->out, value, printer->format->radix);
  if (value_is_null(value)) return put(printer, "null");
  if (character_limit(printer) != SIZE_MAX && string_is_huge(printer->target, value))
    return print_start_of_text(printer, value);
  const char *text = object_text(printer->target, value);
  if (text) return print_text(printer, text, 0);
  Type *type = value_is_string(value) ? NULL : object_type(printer->target, value);
  if (!type) return put(printer, "<collected>");
  vec_each (outer, &printer->path) {
    if (*outer != value.object) continue;
    put(printer, "<cycle to ");
    put_class(printer, type);
    return put(printer, ">");
  }
  vec_push(&printer->path, value.object);
  print_object(printer, value, type);
  printer->path.count--;
}

bool format_value(Target *target, Value value, const Format *format, Buffer *out) {
  size_t start = out->length;
  int depth = format->depth ? format->depth : format->brief ? 2 : DEFAULT_DEPTH;
  int least_depth = format->depth || format->elements == SIZE_MAX ? depth : !format->brief;
  for (;; depth = depth > 3 ? depth / 2 : depth - 1) {
    size_t allowance = format->brief ? BRIEF_ALLOWANCE : BASE_ALLOWANCE;
    Printer printer = {target, format, out, depth,
                       .length_limit = depth > least_depth ? start + allowance : SIZE_MAX};
    print_value(&printer, value);
    vec_destroy(&printer.path);
    if (out->length <= printer.length_limit) return printer.cut_short;
    out->length = start;
  }
}

bool format_slice(Target *target, Value value, size_t first, size_t count, const Format *format,
                  Buffer *out) {
  Contents contents;
  if (!contents_read(target, value, first, count, &contents))
    return error_set(target->error, "Only arrays and collections have slices");
  contents.more = false;
  Printer printer = {target, format, out, format->depth ? format->depth : 3, .length_limit = SIZE_MAX};
  vec_push(&printer.path, value.object);
  print_elements(&printer, &contents);
  vec_destroy(&printer.path);
  return true;
}

const char *format_to_text(Target *target, Value value, const Format *format, Arena *arena) {
  Buffer text = {0};
  format_value(target, value, format, &text);
  const char *copy = arena_strdup(arena, buffer_text(&text));
  buffer_destroy(&text);
  return copy;
}
