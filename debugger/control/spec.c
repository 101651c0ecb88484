#include "debugger/control/spec.h"

#include "common/text.h"
#include "debugger/expr/lexer.h"
#include "debugger/target/flow.h"
#include "debugger/target/sources.h"

#include <ctype.h>

// A member without a class could be in any class file. Beyond this many, they are not all read to find out.
enum { MAX_CLASSES_SEARCHED = 5000 };

static const char *const SOURCE_SUFFIXES[] = {".java", ".kt",  ".kts",  ".scala", ".groovy",
                                              ".clj",  ".jsp", ".jspf", ".jspx",  ".tag"};

static bool is_file_name(const char *text) {
  for (size_t i = 0; i < COUNT_OF(SOURCE_SUFFIXES); i++)
    if (text_ends_with(text, SOURCE_SUFFIXES[i])) return true;
  return false;
}

static bool is_dotted_name(const char *text) {
  for (const char *at = text; *at; at++)
    if (!is_name_character(*at) && !strchr("<>", *at) && (*at != '.' || at == text || !at[1] || at[1] == '.'))
      return false;
  return *text && !isdigit((unsigned char)*text);
}

static bool invalid(const Spec *spec, Error *error) {
  return error_set(error, "\"%s\" is not a location such as File.java:12 or Class.method", spec->text);
}

// Takes "21" or "21 lambda 2".
static bool parse_line(const char *text, Spec *spec, Error *error) {
  char *end;
  long line = strtol(text, &end, 10), lambda = ANY_LAMBDA;
  end += strspn(end, " \t");
  if (text_starts_with(end, "lambda")) {
    const char *number = end + strlen("lambda");
    lambda = strtol(number, &end, 10);
    if (end == number) lambda = 1;
    if (lambda < 0 || lambda > UINT16_MAX) return invalid(spec, error);
  }
  spec->line = (int)line;
  spec->lambda = (int)lambda;
  return (!*end && line > 0 && line <= INT32_MAX) || invalid(spec, error);
}

bool spec_parse_member(const char *text, Arena *arena, Spec *spec, Error *error) {
  *spec = (Spec){arena_strdup(arena, text), .lambda = ANY_LAMBDA};
  char *name = with_replaced(arena, arena_strndup(arena, text, strcspn(text, "( ")), '#', '.');
  const char *rest = text + strlen(name) + strspn(text + strlen(name), " ");
  if (!is_dotted_name(name) || (*rest && (*rest != '(' || !text_ends_with(rest, ")"))))
    return invalid(spec, error);
  if (*rest) spec->parameters = arena_strndup(arena, rest + 1, strlen(rest) - 2);
  char *dot = strrchr(name, '.');
  spec->member = dot ? dot + 1 : name;
  if (dot) spec->class_name = arena_strndup(arena, name, dot - name);
  return true;
}

static void set_file(Spec *spec, const char *path) {
  spec->file = path;
  if (text_ends_with(path, ".java")) spec->java_file = file_name(path);
}

bool spec_parse(const char *text, const char *default_file, Arena *arena, Spec *spec, Error *error) {
  const char *colon = strrchr(text, ':');
  if (!colon && !isdigit((unsigned char)*text) && !is_file_name(text))
    return spec_parse_member(text, arena, spec, error);
  *spec = (Spec){arena_strdup(arena, text), .lambda = ANY_LAMBDA};
  if (!colon && is_file_name(text)) return error_set(error, "A file needs a line number, as in %s:12", text);
  if (!colon && !default_file) return error_set(error, "There is no current file; write File.java:%s", text);
  const char *place = colon ? arena_strndup(arena, text, colon - text) : arena_strdup(arena, default_file);
  if (!colon) spec->text = arena_printf(arena, "%s:%s", place, text);
  if (colon && !isdigit((unsigned char)colon[1])) {
    const char *whole = spec->text;
    if (!is_file_name(place)) return invalid(spec, error);
    if (!spec_parse_member(colon + 1, arena, spec, error)) return false;
    spec->text = whole;
    set_file(spec, place);
    return true;
  }
  if (is_file_name(place) || !colon)
    set_file(spec, place);
  else if (is_dotted_name(place))
    spec->class_name = place;
  else
    return invalid(spec, error);
  return parse_line(colon ? colon + 1 : text, spec, error);
}

static bool is_path_suffix(const char *path, const char *suffix) {
  return text_ends_with(path, suffix) &&
         (strlen(path) == strlen(suffix) || path[strlen(path) - strlen(suffix) - 1] == '/');
}

// With a line, a class stands for those nested in it as well.
static bool matches_name(const Spec *spec, const char *name) {
  if (spec->is_own && name_is_library(name)) return false;
  if (!spec->class_name) return spec->file || !name_is_library(name);
  if (name_matches(name, spec->class_name)) return true;
  bool matches = false;
  for (const char *dollar = name; spec->line && !matches && (dollar = strchr(dollar + 1, '$'));) {
    char *outer = xstrndup(name, dollar - name);
    matches = name_matches(outer, spec->class_name);
    free(outer);
  }
  return matches;
}

static bool matches_file(const Spec *spec, const char *path) {
  return path && (is_path_suffix(path, spec->file) || is_path_suffix(spec->file, path));
}

bool spec_matches_type(const Spec *spec, Type *type) {
  if (type_is_array(type) || !matches_name(spec, type->name)) return false;
  if (!spec->file || matches_file(spec, type_source_path(type))) return true;
  if (!spec->line || spec->java_file) return false;
  vec_each (path, &type_source_map(type)->paths)
    if (matches_file(spec, *path)) return true;
  return false;
}

bool spec_matches_file_of(const Spec *spec, const Method *method, const LineEntry *entry) {
  const char *path = entry->source.path;
  return spec->file ? matches_file(spec, path ? path : type_source_path(method->holder))
                    : !path || !entry->source.is_inlined;
}

void spec_loaded_types(const Spec *spec, Target *target, Types *out) {
  Types near = {0};
  if (spec->file)
    target_types_from_file(target, file_name(spec->file), &near);
  else if (spec->class_name)
    target_types_named(target, spec->class_name, &near);
  size_t first = out->count;
  const Types *candidates = spec->file || spec->class_name ? &near : target_types(target);
  vec_each (type, candidates)
    if (spec_matches_type(spec, *type)) vec_push(out, *type);
  vec_destroy(&near);
  if (out->count > first)
    types_load(target, out->items + first, out->count - first, TYPE_METHODS | TYPE_FIELDS);
}

typedef struct PathSearch {
  const Spec *spec;
  ClassPath *class_path;
  Map seen; // Entries and lists.
  Types *out;
} PathSearch;

static bool sees_first_time(PathSearch *search, const void *thing) {
  if (map_get(&search->seen, (uintptr_t)thing)) return false;
  map_put(&search->seen, (uintptr_t)thing, search);
  return true;
}

static void search_class(PathSearch *search, ClassEntry *entry) {
  if (!matches_name(search->spec, entry->name) || !sees_first_time(search, entry)) return;
  Type *type = class_path_type(search->class_path, entry);
  if (type && spec_matches_type(search->spec, type)) vec_push(search->out, type);
}

// A file's other classes are in the package of the one that is named after it.
static void search_namesakes(PathSearch *search, const char *name) {
  each_indexed (named, class_path_named(search->class_path, name)) {
    ClassEntry *entry = named->item;
    search_class(search, entry);
    const IndexList *package = class_path_package_of(search->class_path, entry->name);
    if (!text_equals(name_without_package(entry->name), name) || package->count > MAX_CLASSES_SEARCHED ||
        !sees_first_time(search, package))
      continue;
    each_indexed (neighbour, package) search_class(search, neighbour->item);
  }
}

// Kotlin puts the functions of Shop.kt in the class ShopKt.
static void search_file(PathSearch *search) {
  const char *file = file_name(search->spec->file);
  for (const char *const *suffix = (const char *[]){"", "Kt", NULL}; *suffix; suffix++) {
    char *name = xasprintf("%.*s%s", (int)strcspn(file, "."), file, *suffix);
    search_namesakes(search, name);
    free(name);
  }
}

bool spec_class_path_types(const Spec *spec, ClassPath *class_path, Types *out) {
  PathSearch search = {spec, class_path, .out = out};
  size_t count_before = out->count;
  const ClassEntries *all = class_path_classes(class_path);
  bool may_read_all = all->count <= MAX_CLASSES_SEARCHED;
  if (spec->file) {
    search_file(&search);
  } else if (spec->class_name) {
    each_indexed (named, class_path_named(class_path, spec->class_name)) search_class(&search, named->item);
  }
  bool needs_all = spec->file ? out->count == count_before : !spec->class_name;
  for (size_t i = 0; needs_all && may_read_all && i < all->count; i++) search_class(&search, &all->items[i]);
  map_destroy(&search.seen);
  return !needs_all || may_read_all;
}

static bool matches_parameters(const Spec *spec, const Method *method) {
  if (!spec->parameters) return true;
  Arena arena = {0};
  Texts actual = method_parameters(method, &arena);
  char *rest = arena_strdup(&arena, spec->parameters);
  size_t count = 0;
  bool matches = true;
  for (char *written; matches && (written = strsep(&rest, ","));) {
    written += strspn(written, " ");
    written[strcspn(written, " <")] = 0;
    if (!*written && !count && !rest) break;
    if (text_ends_with(written, "...")) memcpy(written + strlen(written) - strlen("..."), "[]", sizeof "[]");
    matches = count < actual.count && name_matches(signature_to_name(&arena, actual.items[count++]), written);
  }
  arena_destroy(&arena);
  return matches && count == actual.count;
}

static bool matches_method(const Spec *spec, const Method *method) {
  bool names_constructor =
      text_equals(spec->member, name_simple(method->holder->name)) || text_equals(spec->member, "new");
  return text_equals(method->name, names_constructor ? "<init>" : spec->member) &&
         !(method->modifiers & ACC_BRIDGE) && matches_parameters(spec, method);
}

// A named class that does not declare the method stands for the nearest ancestor that does.
static void method_locations(const Spec *spec, Type *type, Locations *out) {
  bool declared = false;
  for (size_t i = 0; !declared && (i == 0 || (spec->class_name && i < type_lineage(type)->count)); i++) {
    vec_each (method, type_methods(i ? type->lineage.items[i] : type)) {
      if (!matches_method(spec, method) || (i && *method->name == '<')) continue;
      declared = true;
      if (method_has_code(method)) vec_push(out, (Location){method, 0});
    }
  }
}

static bool is_at_line(const Spec *spec, const Method *method, const LineEntry *entry) {
  return entry->source.line == spec->line && spec_matches_file_of(spec, method, entry);
}

static bool has_line(const Spec *spec, Method *method) {
  vec_each (entry, method_lines(method))
    if (is_at_line(spec, method, entry)) return true;
  return false;
}

// javac numbers lambdas in the order of the source, and a nested one before that which holds it.
static int lambda_position(const Spec *spec, Method *lambda) {
  int position = 1;
  long own = strtol(strrchr(lambda->name, '$') + 1, NULL, 10);
  vec_each (other, type_methods(lambda->holder)) {
    position += method_is_lambda(other) && has_line(spec, other) &&
                strtol(strrchr(other->name, '$') + 1, NULL, 10) < own;
  }
  return position;
}

void spec_locations(const Spec *spec, Type *type, Locations *out) {
  if (spec->member) return method_locations(spec, type, out);
  type_load_lines(type);
  vec_each (method, type_methods(type)) {
    if (!has_line(spec, method) || (modifiers_are_synthetic(method->modifiers) && !method_is_lambda(method)))
      continue;
    if (spec->lambda != ANY_LAMBDA &&
        spec->lambda != (method_is_lambda(method) ? lambda_position(spec, method) : 0))
      continue;
    Bcis entries = {0}, starts = {0};
    vec_each (entry, method_lines(method))
      if (is_at_line(spec, method, entry)) vec_push(&entries, entry->bci);
    flow_line_starts(method, entries, &starts);
    vec_each (bci, &starts) vec_push(out, (Location){method, *bci});
    vec_destroy(&starts);
  }
}

Field *spec_field(const Spec *spec, Type *type) {
  if (spec->class_name) return type_find_field(type, spec->member);
  vec_each (field, type_fields(type))
    if (text_equals(field->name, spec->member)) return field;
  return NULL;
}
