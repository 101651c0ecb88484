#include "debugger/cli/search.h"

#include "debugger/control/resolve.h"

bool regex_compile(regex_t *regex, const char *pattern, Error *error) {
  int status = regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB);
  if (!status) return true;
  regerror(status, regex, error->message, sizeof error->message);
  return error_prefix(error, "\"%s\" is not a regular expression", pattern);
}

const char *method_full_name(const Method *method, Arena *arena) {
  return arena_printf(arena, "%s.%s", method->holder->name, method_describe(method, arena));
}

static int by_name(const void *a, const void *b) {
  const Method *x = *(Method *const *)a, *y = *(Method *const *)b;
  int order = strcmp(x->holder->name, y->holder->name);
  if (!order) order = strcmp(x->name, y->name);
  return order ? order : strcmp(x->signature, y->signature);
}

static void add_matches(const regex_t *regex, Type *type, Arena *arena, MethodList *methods) {
  vec_each (method, type_methods(type)) {
    if (method_is_generated(method) || method_is_lambda(method)) continue;
    if (regex_finds(regex, method->name) ||
        regex_finds(regex, arena_printf(arena, "%s.%s", type->name, method->name)))
      vec_push(methods, method);
  }
}

bool search_methods(Shell *shell, const char *pattern, MethodList *methods) {
  Debugger *debugger = &shell->debugger;
  regex_t regex;
  if (!regex_compile(&regex, pattern, &debugger->error)) return false;
  Types types = {0};
  resolve_types(debugger, &(Spec){0}, &types);
  vec_each (type, &types) add_matches(&regex, *type, &debugger->scratch, methods);
  vec_destroy(&types);
  regfree(&regex);
  vec_sort(methods, by_name);
  return methods->count || shell_fail(shell, "No method of the program's classes matches \"%s\"", pattern);
}
