#include "debugger/control/spec.h"

#include "common/text.h"
#include "debugger/expr/lexer.h"
#include "debugger/target/flow.h"
#include "debugger/target/sources.h"

#include <ctype.h>

// A member without a class could be in any class file. Beyond this many, they are not all read to find out.
enum { MAX_CLASSES_SEARCHED = 5000 };

static const char *const SOURCE_SUFFIXES[] = {".java", ".kt", ".kts", ".scala", ".groovy", ".clj"};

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
    spec->file = place;
    return true;
  }
  if (is_file_name(place) || !colon)
    spec->file = place;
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

bool spec_matches_type(const Spec *spec, Type *type) {
  if (type_is_array(type) || !matches_name(spec, type->name)) return false;
  if (!spec->file) return true;
  Arena arena = {0};
  const char *path = type_source_path(type, &arena);
  bool matches = path && (is_path_suffix(path, spec->file) || is_path_suffix(spec->file, path));
  arena_destroy(&arena);
  return matches;
}

void spec_loaded_types(const Spec *spec, Target *target, Types *out) {
  const Types *all = target_types(target);
  if (spec->file) types_load(target, all->items, all->count, TYPE_SOURCE);
  size_t first = out->count;
  vec_each (type, all)
    if (spec_matches_type(spec, *type)) vec_push(out, *type);
  if (out->count > first)
    types_load(target, out->items + first, out->count - first, TYPE_METHODS | TYPE_FIELDS);
}

static size_t package_length(const char *name) { return name_without_package(name) - name; }

// A file's classes are in the package of a class that is named after it, as Shop or ShopKt.
static bool could_be_from_file(const Spec *spec, const ClassEntries *classes, Strings *packages,
                               const char *name) {
  if (!packages->items) {
    vec_reserve(packages, 1);
    const char *slash = strrchr(spec->file, '/'), *file = slash ? slash + 1 : spec->file;
    size_t stem_length = strcspn(file, ".");
    vec_each (entry, classes) {
      const char *simple = name_without_package(entry->name);
      if (strncmp(simple, file, stem_length) == 0 &&
          (!simple[stem_length] || text_equals(simple + stem_length, "Kt")))
        vec_push(packages, entry->name);
    }
  }
  vec_each (namesake, packages) {
    if (package_length(*namesake) == package_length(name) &&
        strncmp(*namesake, name, package_length(name)) == 0)
      return true;
  }
  return !packages->count && classes->count <= MAX_CLASSES_SEARCHED;
}

bool spec_class_path_types(const Spec *spec, ClassPath *class_path, Types *out) {
  const ClassEntries *classes = class_path_classes(class_path);
  if (!spec->file && !spec->class_name && classes->count > MAX_CLASSES_SEARCHED) return false;
  Strings packages = {0};
  vec_each (entry, classes) {
    if (spec->file ? !could_be_from_file(spec, classes, &packages, entry->name)
                   : !matches_name(spec, entry->name))
      continue;
    Type *type = class_path_type(class_path, entry);
    if (type && spec_matches_type(spec, type)) vec_push(out, type);
  }
  vec_destroy(&packages);
  return true;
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

static bool has_line(Method *method, int line) {
  vec_each (entry, method_lines(method))
    if (entry->line == line) return true;
  return false;
}

// javac numbers lambdas in the order of the source, and a nested one before that which holds it.
static int lambda_position(Method *lambda, int line) {
  int position = 1;
  long own = strtol(strrchr(lambda->name, '$') + 1, NULL, 10);
  vec_each (other, type_methods(lambda->holder)) {
    position += method_is_lambda(other) && has_line(other, line) &&
                strtol(strrchr(other->name, '$') + 1, NULL, 10) < own;
  }
  return position;
}

void spec_locations(const Spec *spec, Type *type, Locations *out) {
  if (spec->member) return method_locations(spec, type, out);
  type_load_lines(type);
  vec_each (method, type_methods(type)) {
    if (!has_line(method, spec->line) ||
        (modifiers_are_synthetic(method->modifiers) && !method_is_lambda(method)))
      continue;
    if (spec->lambda != ANY_LAMBDA &&
        spec->lambda != (method_is_lambda(method) ? lambda_position(method, spec->line) : 0))
      continue;
    Bcis starts = {0};
    flow_line_starts(method, spec->line, &starts);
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
