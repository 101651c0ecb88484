#include "analyzer/graph/classes.h"

#include "common/text.h"

enum { MAX_INHERITANCE_DEPTH = 4096 };

JavaClass *classes_add(Classes *classes, const char *name, uint64_t address) {
  JavaClass *class = arena_new(&classes->arena, JavaClass);
  *class = (JavaClass){.number = classes->all.count, .name = name, .object = NO_OBJECT, .address = address};
  class->fields = class->statics = arena_array(&classes->arena, Field, 0);
  vec_push(&classes->all, class);
  if (address) map_put(&classes->by_address, address, class);
  return class;
}

void classes_destroy(Classes *classes) {
  arena_destroy(&classes->arena);
  vec_destroy(&classes->all);
  map_destroy(&classes->by_address);
}

JavaClass *classes_find(const Classes *classes, const char *name) {
  JavaClass *found = NULL;
  vec_each (class, &classes->all) {
    if (!text_equals((*class)->name, name)) continue;
    if (!(*class)->loader_address) return *class;
    if (!found) found = *class;
  }
  return found;
}

const char *arena_printable(Arena *arena, const char *text, size_t length) {
  size_t plain = 0;
  while (plain < length && text[plain] >= ' ' && text[plain] <= '~') plain++;
  if (plain == length) return arena_strndup(arena, text, length);
  Buffer escaped = {0};
  text_append_printable(&escaped, text, length);
  const char *copy = arena_strndup(arena, escaped.data, escaped.length);
  buffer_destroy(&escaped);
  return copy;
}

const char *class_name_from_dump(Arena *arena, const char *name, size_t length) {
  size_t dimensions = 0;
  while (dimensions < length && name[dimensions] == '[') dimensions++;
  name += dimensions;
  length -= dimensions;
  if (dimensions && length == 1 && hprof_type_of_descriptor(*name) != HPROF_OBJECT) {
    name = hprof_type_name(hprof_type_of_descriptor(*name));
    length = strlen(name);
  } else if (dimensions && length >= 2 && name[0] == 'L' && name[length - 1] == ';') {
    name++;
    length -= 2;
  }
  Buffer text = {0};
  text_append_printable(&text, name, length);
  for (size_t i = 0; i < text.length; i++) {
    if (text.data[i] == '/') text.data[i] = '.';
  }
  while (dimensions--) buffer_puts(&text, "[]");
  const char *result = arena_strndup(arena, text.data, text.length);
  buffer_destroy(&text);
  return result;
}

const char *class_simple_name(const char *name) {
  const char *dot = strrchr(name, '.');
  return dot && dot[1] ? dot + 1 : name;
}

bool class_name_is_library(const char *name) {
  static const char *const prefixes[] = {"java.",
                                         "javax.",
                                         "jdk.",
                                         "sun.",
                                         "com.sun.",
                                         "android.util.",
                                         "dalvik.",
                                         "libcore.",
                                         "kotlin.",
                                         "scala.",
                                         "clojure.lang.",
                                         "com.google.common.",
                                         "com.github.benmanes.caffeine.",
                                         "it.unimi.dsi.fastutil.",
                                         "gnu.trove.",
                                         "org.apache.commons.collections",
                                         "org.eclipse.collections.",
                                         "com.carrotsearch.hppc.",
                                         "org.jctools.",
                                         "org.springframework.util.Concurrent"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
    if (*name == *prefixes[i] && text_starts_with(name, prefixes[i])) return true;
  }
  return false;
}

bool class_extends(const JavaClass *class, const char *name) {
  while (class && !text_equals(class->name, name)) class = class->super;
  return class;
}

const Field *class_find_field(const JavaClass *class, const char *name, uint64_t *offset) {
  for (; class; class = class->super) {
    for (const Field *field = class->fields; field < class->fields + class->field_count; field++) {
      if (*field->name != *name || !text_equals(field->name, name)) continue;
      *offset += field->offset;
      return field;
    }
    *offset += class->own_value_bytes;
  }
  return NULL;
}

static bool is_node_name(const char *name) {
  static const char *const endings[] = {"Node", "Entry", "$TreeBin", "Segment", "Index", "$ThreadLocalMap"};
  if (text_equals(name, "java.util.concurrent.atomic.AtomicReferenceArray")) return true;
  for (size_t i = 0; i < COUNT_OF(endings); i++) {
    if (text_ends_with(name, endings[i])) return strchr(name, '$') || strstr(name, "collection");
  }
  return false;
}

static void find_traits(JavaClass *class) {
  static const char *const references[STRENGTH_COUNT] = {[SOFT] = "java.lang.ref.SoftReference",
                                                         [WEAK] = "java.lang.ref.Reference",
                                                         [FINAL] = "java.lang.ref.FinalReference",
                                                         [PHANTOM] = "java.lang.ref.PhantomReference"};
  const char *name = class->name;
  class->is_array = text_ends_with(name, "[]");
  if (class->super) {
    class->traits = class->super->traits & (TRAIT_THREAD | TRAIT_LOADER);
    class->referent_strength = class->super->referent_strength;
  }
  if (class->is_array || class_name_is_library(name)) {
    class->traits |= TRAIT_LIBRARY | (is_node_name(name) ? TRAIT_NODE : 0);
  }
  if (!text_starts_with(name, "java.lang.")) return;
  if (text_equals(name, "java.lang.Thread")) class->traits |= TRAIT_THREAD;
  if (text_equals(name, "java.lang.ClassLoader")) class->traits |= TRAIT_LOADER;
  for (Strength strength = SOFT; strength < STRENGTH_COUNT; strength++) {
    if (text_equals(name, references[strength])) class->referent_strength = strength;
  }
}

static void lay_out_values(Classes *classes, JavaClass *class, unsigned id_bytes) {
  class->reference_offsets = arena_array(&classes->arena, uint32_t, class->field_count);
  bool declares_referent = class->referent_strength && !(class->super && class->super->referent_strength);
  for (Field *field = class->fields; field < class->fields + class->field_count; field++) {
    field->offset = class->own_value_bytes;
    class->own_value_bytes += hprof_type_bytes(field->type, id_bytes);
    if (field->type != HPROF_OBJECT) continue;
    if (declares_referent && !class->referent && text_equals(field->name, "referent")) {
      class->referent = field;
    } else {
      class->reference_offsets[class->reference_count++] = field->offset;
    }
  }
  class->value_bytes = class->own_value_bytes + (class->super ? class->super->value_bytes : 0);
}

static bool link_class(Classes *classes, JavaClass *class, unsigned id_bytes, unsigned depth) {
  if (class->linked) return true;
  class->super = map_get(&classes->by_address, class->super_address);
  if (depth > MAX_INHERITANCE_DEPTH) return false;
  if (class->super && !link_class(classes, class->super, id_bytes, depth + 1)) return false;
  class->depth = class->super ? class->super->depth + 1 : 0;
  find_traits(class);
  lay_out_values(classes, class, id_bytes);
  class->linked = true;
  return class->depth <= MAX_INHERITANCE_DEPTH;
}

static JavaClass *find_or_add(Classes *classes, const char *name) {
  JavaClass *class = classes_find(classes, name);
  return class ? class : classes_add(classes, name, 0);
}

bool classes_link(Classes *classes, unsigned id_bytes, Error *error) {
  classes->class_class = find_or_add(classes, "java.lang.Class");
  classes->loader_class = find_or_add(classes, "java.lang.ClassLoader");
  classes->unknown = find_or_add(classes, UNKNOWN_CLASS_NAME);
  classes->unknown_array = find_or_add(classes, UNKNOWN_CLASS_NAME "[]");
#define X(name, code, descriptor, bytes, java_name) \
  classes->primitive_arrays[code] = find_or_add(classes, java_name "[]");
  HPROF_PRIMITIVES(X)
#undef X
  vec_each (class, &classes->all) {
    if (link_class(classes, *class, id_bytes, 0)) continue;
    return error_set(error, "class %s inherits from itself, or from more than %d classes", (*class)->name,
                     MAX_INHERITANCE_DEPTH);
  }
  return true;
}
