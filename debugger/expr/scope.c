#include "debugger/expr/scope.h"

#include "common/text.h"
#include "debugger/target/invoke.h"
#include "debugger/target/suggest.h"

#include <ctype.h>

// Searched last, for a class that is neither loaded nor imported.
static const char *const COMMON_PACKAGES[] = {"java.lang",
                                              "java.util",
                                              "java.util.concurrent",
                                              "java.util.concurrent.atomic",
                                              "java.util.stream",
                                              "java.util.function",
                                              "java.util.regex",
                                              "java.math",
                                              "java.time",
                                              "java.io",
                                              "java.nio.file",
                                              "java.nio.charset",
                                              "java.nio",
                                              "java.text",
                                              "java.net"};

// A condition resolves the same names at every hit, and each look-up would make the VM walk all its classes.
typedef struct NameBinding {
  const char *name; // Or a signature.
  Type *type;
  struct NameBinding *next;
} NameBinding;

Type *scope_class(const Scope *scope) {
  return scope->location.method ? scope->location.method->holder : NULL;
}

static Type *recall(const Scope *scope, const char *name) {
  Type *context = scope_class(scope);
  for (const NameBinding *binding = context ? context->bindings : NULL; binding; binding = binding->next)
    if (text_equals(binding->name, name)) return binding->type;
  return NULL;
}

static Type *remember(const Scope *scope, const char *name, Type *type) {
  Type *context = scope_class(scope);
  if (!context || !type) return type;
  Arena *arena = &scope->target->permanent;
  NameBinding binding = {arena_strdup(arena, name), type, context->bindings};
  context->bindings = arena_copy(arena, &binding, sizeof binding);
  return type;
}

Type *scope_loaded_type(const Scope *scope, const char *signature) {
  if (!scope->target || !signature_is_reference(signature)) return NULL;
  Type *type = recall(scope, signature);
  return type ? type
              : remember(scope, signature, target_find_type(scope->target, signature, scope_class(scope)));
}

// Code of the JDK cannot see the program's classes, but a user who has stopped there still means them.
static uint64_t loader_to_ask(const Scope *scope) {
  uint64_t loader = scope_class(scope) ? type_loader(scope_class(scope)) : 0;
  return loader ? loader
                : object_get(scope->target, value_object(scope->frame.thread), "contextClassLoader").object;
}

Type *scope_load_type(const Scope *scope, const char *signature) {
  Type *type = scope_loaded_type(scope, signature);
  if (type) return type;
  if (scope->target && scope->may_run_code)
    return target_initialize_type(scope->target, signature, loader_to_ask(scope));
  error_set(scope->error, "The class %s is not loaded", signature_to_name(scope->arena, signature));
  return NULL;
}

Type *scope_outer_class(const Scope *scope, Type *type) {
  const char *name = name_without_package(type->name), *dollar = strrchr(name, '$');
  if (!dollar || dollar == name) return NULL;
  return scope_loaded_type(
      scope, signature_of_class(scope->arena, arena_strndup(scope->arena, type->name, dollar - type->name)));
}

// Loads a class only if it is known to exist.
static Type *existing_class(const Scope *scope, const char *binary_name) {
  const char *signature = signature_of_class(scope->arena, binary_name);
  bool on_class_path = class_path_find(scope->sources->class_path, binary_name);
  return on_class_path ? scope_load_type(scope, signature) : scope_loaded_type(scope, signature);
}

// By convention the first capitalized part is a top-level class, and those after it are nested in it.
static Type *load_qualified(const Scope *scope, const char *name) {
  char *binary_name = arena_strdup(scope->arena, name);
  bool in_class = false;
  for (char *at = binary_name; *at; at++) {
    in_class |= isupper((unsigned char)*at) && (at == binary_name || at[-1] == '.');
    if (in_class && *at == '.') *at = '$';
  }
  return scope_load_type(scope, signature_of_class(scope->arena, binary_name));
}

static Type *inherited_member_class(const Scope *scope, Type *outer, const char *name) {
  vec_each (ancestor, type_lineage(outer)) {
    Type *type = existing_class(scope, arena_printf(scope->arena, "%s$%s", (*ancestor)->name, name));
    if (type) return type;
  }
  return NULL;
}

Type *scope_member_class(const Scope *scope, Type *outer, const char *name) {
  Type *type = inherited_member_class(scope, outer, name);
  if (type || !isupper((unsigned char)*name)) return type;
  return scope_load_type(
      scope, signature_of_class(scope->arena, arena_printf(scope->arena, "%s$%s", outer->name, name)));
}

static Texts imports(const Scope *scope, bool statics) {
  const SourceFile *file =
      scope_class(scope) ? sources_find(scope->sources, type_source_path(scope_class(scope))) : NULL;
  return file ? source_imports(file, statics, scope->arena) : (Texts){0};
}

// Returns what an import has before `.name` or `.*`, or NULL.
static const char *import_prefix(const Scope *scope, const char *import, const char *last) {
  const char *dot = strrchr(import, '.');
  return dot && text_equals(dot + 1, last) ? arena_strndup(scope->arena, import, dot - import) : NULL;
}

// JLS 6.4.1: enclosing classes and their members, single imports, the package, then imports on demand.
static Type *find_in_scope(const Scope *scope, const char *name) {
  Type *context = scope_class(scope), *type = NULL;
  for (Type *enclosing = context; enclosing && !type; enclosing = scope_outer_class(scope, enclosing))
    type = text_equals(name_simple(enclosing->name), name) ? enclosing
                                                           : inherited_member_class(scope, enclosing, name);
  Texts imported = imports(scope, false);
  vec_each (import, &imported)
    if (!type && import_prefix(scope, *import, name)) type = load_qualified(scope, *import);
  if (type) return type;
  int package_length = context ? (int)(name_without_package(context->name) - context->name) : 0;
  type = existing_class(
      scope, arena_printf(scope->arena, "%.*s%s", package_length, context ? context->name : "", name));
  if (!type) type = existing_class(scope, arena_printf(scope->arena, "java.lang.%s", name));
  vec_each (import, &imported) {
    const char *package = type ? NULL : import_prefix(scope, *import, "*");
    if (package) type = existing_class(scope, arena_printf(scope->arena, "%s.%s", package, name));
  }
  return type;
}

// Returns false if the name is ambiguous.
static bool find_unique(const Scope *scope, const char *name, bool in_library, Type **found) {
  Strings matches = {0};
  Types loaded = {0};
  target_types_named(scope->target, name, &loaded);
  vec_each (type, &loaded) {
    if (name_is_library((*type)->name) == in_library && name_matches((*type)->name, name))
      vec_push(&matches, (*type)->name);
  }
  vec_destroy(&loaded);
  each_indexed (named, class_path_named(scope->sources->class_path, name)) {
    const ClassEntry *entry = named->item;
    if (!in_library && name_matches(entry->name, name)) vec_push(&matches, entry->name);
  }
  const char *first = matches.count ? matches.items[0] : NULL, *other = NULL;
  vec_each (match, &matches)
    if (!text_equals(*match, first)) other = *match;
  vec_destroy(&matches);
  if (other) return error_set(scope->error, "\"%s\" could be %s or %s", name, first, other);
  if (first) *found = existing_class(scope, first);
  return true;
}

static Type *find_in_packages(const Scope *scope, const char *name) {
  Texts imported = imports(scope, false);
  Type *type = NULL;
  for (size_t i = 0; !type && i < imported.count + COUNT_OF(COMMON_PACKAGES); i++) {
    const char *package = i < imported.count ? import_prefix(scope, imported.items[i], "*")
                                             : COMMON_PACKAGES[i - imported.count];
    if (package) type = load_qualified(scope, arena_printf(scope->arena, "%s.%s", package, name));
  }
  return type;
}

static Type *no_such_class(const Scope *scope, const char *name) {
  Suggestions near = {.wanted = name_simple(name)};
  vec_each (type, target_types(scope->target)) suggest_consider(&near, name_simple((*type)->name));
  vec_each (entry, class_path_classes(scope->sources->class_path))
    suggest_consider(&near, name_simple(entry->name));
  error_set(scope->error, "No symbol \"%s\" in current context%s", name, suggest_text(&near, scope->arena));
  return NULL;
}

static Type *find_simple(const Scope *scope, const char *name) {
  Type *type = find_in_scope(scope, name);
  if (!type && !islower((unsigned char)*name)) {
    if (!find_unique(scope, name, false, &type)) return NULL;
    if (!type) type = find_in_packages(scope, name);
    if (!type && !find_unique(scope, name, true, &type)) return NULL;
  }
  return type ? type : no_such_class(scope, name);
}

static Type *find_dotted(const Scope *scope, const char *name, const char *last_dot) {
  Type *type = existing_class(scope, name);
  if (type) return type;
  const char *qualifier = arena_strndup(scope->arena, name, last_dot - name);
  if (islower((unsigned char)*name)) {
    type = load_qualified(scope, name);
  } else {
    Type *outer = scope_find_class(scope, qualifier);
    if (!outer) return NULL;
    type = scope_member_class(scope, outer, last_dot + 1);
  }
  return type ? type : no_such_class(scope, name);
}

Type *scope_find_class(const Scope *scope, const char *name) {
  if (!scope->target) {
    error_set(scope->error, "No symbol \"%s\": the program is not being run", name);
    return NULL;
  }
  Type *type = recall(scope, name);
  if (type) return type;
  const char *dot = strrchr(name, '.');
  return remember(scope, name, dot ? find_dotted(scope, name, dot) : find_simple(scope, name));
}

TypeList scope_static_imports(const Scope *scope, const char *member) {
  Texts imported = imports(scope, true);
  TypeList holders = {arena_array(scope->arena, Type *, imported.count), 0};
  vec_each (import, &imported) {
    const char *holder = import_prefix(scope, *import, text_ends_with(*import, "*") ? "*" : member);
    Type *type = holder ? load_qualified(scope, holder) : NULL;
    if (type) holders.items[holders.count++] = type;
  }
  return holders;
}

Field *scope_enum_constant(const Scope *scope, const char *name) {
  if (!scope->target) return NULL;
  Types own = {0};
  vec_each (type, target_types(scope->target))
    if (!name_is_library((*type)->name)) vec_push(&own, *type);
  types_load(scope->target, own.items, own.count, TYPE_FIELDS);
  Field *found = NULL;
  size_t count = 0;
  vec_each (type, &own) {
    vec_each (field, &(*type)->fields) {
      if (!(field->modifiers & ACC_ENUM) || !text_equals(field->name, name)) continue;
      found = field;
      count++;
    }
  }
  vec_destroy(&own);
  return count == 1 ? found : NULL;
}
