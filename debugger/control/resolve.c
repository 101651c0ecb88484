#include "debugger/control/resolve.h"

#include "common/text.h"
#include "debugger/expr/evaluate.h"
#include "debugger/target/suggest.h"

#include <ctype.h>

typedef struct Candidates {
  Types types;
  bool complete; // They came from class files, so nested classes that are not loaded yet are among them.
} Candidates;

bool resolve_types(Debugger *debugger, const Spec *spec, Types *types) {
  Types on_path = {0};
  if (debugger->target) spec_loaded_types(spec, debugger->target, types);
  bool complete = spec_class_path_types(spec, &debugger->class_path, &on_path) && on_path.count;
  TextMap known = {0};
  for (size_t i = 0; on_path.count && i < types->count; i++)
    text_map_put(&known, types->items[i]->name, types->items[i]);
  vec_each (type, &on_path)
    if (!text_map_get(&known, (*type)->name)) vec_push(types, *type);
  text_map_destroy(&known);
  vec_destroy(&on_path);
  return complete;
}

static Candidates find_candidates(Debugger *debugger, Spec *spec) {
  Candidates found = {0};
  found.complete = resolve_types(debugger, spec, &found.types);
  vec_each (type, &found.types) spec->is_own |= !name_is_library((*type)->name);
  size_t kept = 0;
  vec_each (type, &found.types)
    if (!spec->is_own || !name_is_library((*type)->name)) found.types.items[kept++] = *type;
  found.types.count = kept;
  return found;
}

// The class may be the JDK's or come from another loader, so this is only a doubt, and only given a near
// name.
static const char *doubt_about_class(Debugger *debugger, const Spec *spec) {
  if (!spec->file && !spec->class_name) return NULL;
  Arena *arena = &debugger->scratch;
  const char *file = spec->file ? file_name(spec->file) : NULL;
  Suggestions near = {.wanted = file ? arena_strndup(arena, file, strcspn(file, "."))
                                     : name_simple(spec->class_name)};
  const char *elsewhere = NULL;
  vec_each (entry, class_path_classes(&debugger->class_path)) {
    suggest_consider(&near, name_simple(entry->name));
    if (!file && text_equals(name_simple(entry->name), near.wanted)) elsewhere = entry->name;
  }
  for (size_t i = 0; debugger->target && i < target_types(debugger->target)->count; i++)
    suggest_consider(&near, name_simple(debugger->target->listed_types.items[i]->name));
  for (size_t i = 0; file && i < near.count; i++)
    near.best[i] = arena_printf(arena, "%s%s", near.best[i], file + strlen(near.wanted));
  if (file && !spec->java_file && !text_ends_with(file, ".kt"))
    near.count = 0; // A page or a script is compiled as it is needed.
  if (elsewhere) near = (Suggestions){.best = {elsewhere}, .count = 1};
  if (!near.count && spec->class_name && name_is_library(spec->class_name)) return NULL;
  return arena_printf(arena, "No %s \"%s\" is loaded or on the class path%s", file ? "class from" : "class",
                      file ? spec->file : spec->class_name,
                      near.count ? suggest_text(&near, arena)
                                 : "; the JDK or another loader may yet bring it.");
}

static const char *list_overloads(Arena *arena, const Spec *spec, const Types *types, bool *has_no_code) {
  const char *list = NULL;
  vec_each (type, types) {
    vec_each (method, type_methods(*type)) {
      if (!text_equals(method->name, spec->member) || (method->modifiers & ACC_BRIDGE)) continue;
      list =
          arena_printf(arena, "%s%s%s", list ? list : "", list ? ", " : "", method_describe(method, arena));
      *has_no_code |= !method_has_code(method);
    }
  }
  return list;
}

bool explain_missing_member(Debugger *debugger, const Breakpoint *breakpoint, const Types *types) {
  const Spec *spec = &breakpoint->spec;
  Error *error = &debugger->error;
  bool is_field = breakpoint_is_watch(breakpoint), has_no_code = false;
  const char *overloads = is_field ? NULL : list_overloads(&debugger->scratch, spec, types, &has_no_code);
  if (has_no_code)
    return error_set(
        error, "%s is abstract or native, so it has no code. \"break %s\" stops in every method of that name",
        spec->text, spec->member);
  if (overloads) return error_set(error, "No overload fits %s; there is %s", spec->text, overloads);
  Suggestions near = {.wanted = spec->member};
  vec_each (type, types) {
    if (is_field)
      vec_each (field, type_fields(*type)) suggest_consider(&near, field->name);
    else
      vec_each (method, type_methods(*type)) suggest_consider(&near, method->name);
  }
  const char *owner = spec->class_name ? types->items[0]->name : spec->file ? spec->file : "The program";
  return error_set(error, "%s has no %s \"%s\"%s", owner, is_field ? "field" : "method", spec->member,
                   suggest_text(&near, &debugger->scratch));
}

// Returns false if the member is certain not to exist.
static bool judge_missing_member(Debugger *debugger, const Breakpoint *breakpoint,
                                 const Candidates *candidates, Resolution *resolution) {
  bool may_be_elsewhere = !breakpoint->spec.class_name && !candidates->complete;
  vec_each (type, &candidates->types)
    may_be_elsewhere |= breakpoint->spec.class_name && (*type)->has_unknown_ancestor;
  explain_missing_member(debugger, breakpoint, &candidates->types);
  const char *message = debugger->error.message;
  resolution->doubt =
      arena_printf(&debugger->scratch, "%s%s", message, text_ends_with(message, "?") ? "" : ".");
  return may_be_elsewhere;
}

static int next_line_with_code(const Spec *spec, const Types *types, bool *has_lines) {
  int best = 0;
  vec_each (type, types) {
    vec_each (method, type_methods(*type)) {
      vec_each (entry, method_lines(method)) {
        *has_lines = true;
        int line = entry->source.line;
        if (line >= spec->line && (!best || line < best) && spec_matches_file_of(spec, method, entry))
          best = line;
      }
    }
  }
  return best;
}

static void gather_locations(const Spec *spec, const Types *types, Locations *locations) {
  vec_each (type, types) spec_locations(spec, *type, locations);
}

static bool judge_missing_line(Debugger *debugger, Spec *spec, const Candidates *candidates,
                               Resolution *resolution) {
  const char *place = spec->file ? spec->file : spec->class_name;
  bool has_lines = false;
  int next = next_line_with_code(spec, &candidates->types, &has_lines);
  if (!has_lines)
    return error_set(&debugger->error, "%s was compiled without line numbers; break on a method instead",
                     place);
  if (next == spec->line && spec->lambda != ANY_LAMBDA)
    return error_set(&debugger->error, "Line %d of %s has no lambda %d", spec->line, place, spec->lambda);
  if (!candidates->complete) {
    resolution->doubt = arena_printf(
        &debugger->scratch, "The classes loaded so far have no code at line %d of %s%s", spec->line, place,
        next ? arena_printf(&debugger->scratch, "; the next line with code is %d.", next) : ".");
    return true;
  }
  if (!next || spec->lambda > 0)
    return error_set(&debugger->error, "%s has no %s line %d", place, next ? "lambda at" : "code at or after",
                     spec->line);
  spec->line = next;
  gather_locations(spec, &candidates->types, &resolution->locations);
  return true;
}

bool resolve_code(Debugger *debugger, Breakpoint *breakpoint, const char *text, const char *default_file,
                  Resolution *resolution) {
  *resolution = (Resolution){0};
  Spec *spec = &breakpoint->spec;
  if (!spec_parse(text, default_file, &breakpoint->arena, spec, &debugger->error)) return false;
  if (breakpoint->kind == BREAK_TRACE && !spec->member)
    return error_set(&debugger->error, "Only a method can be traced");
  Candidates candidates = find_candidates(debugger, spec);
  gather_locations(spec, &candidates.types, &resolution->locations);
  bool ok = true;
  if (!candidates.types.count)
    resolution->doubt = doubt_about_class(debugger, spec);
  else if (!resolution->locations.count)
    ok = spec->member ? judge_missing_member(debugger, breakpoint, &candidates, resolution)
                      : judge_missing_line(debugger, spec, &candidates, resolution);
  vec_destroy(&candidates.types);
  return ok;
}

static bool watch_place(Debugger *debugger, Breakpoint *breakpoint, const char *text, const Place *place) {
  Field *field = place->node->field;
  if (place->node->kind == NODE_LOCAL)
    return error_set(
        &debugger->error,
        "A local variable cannot be watched; use a breakpoint with a condition, or \"display %s\"", text);
  breakpoint->spec = (Spec){.text = arena_strdup(&breakpoint->arena, text)};
  if (field && field_is_static(field)) {
    breakpoint->spec.class_name = arena_strdup(&breakpoint->arena, field->holder->name);
    breakpoint->spec.member = arena_strdup(&breakpoint->arena, field->name);
    return true;
  }
  breakpoint->fixed = field ? (Filter){.field = field, .instance = place->owner.object}
                            : (Filter){.array = place->owner.object, .index = place->index};
  return field || target_require_cjvm(debugger->target, "Watching an array element");
}

static bool resolve_class_field(Debugger *debugger, Breakpoint *breakpoint, Resolution *resolution) {
  Candidates candidates = find_candidates(debugger, &breakpoint->spec);
  bool found = false, ok = true;
  vec_each (type, &candidates.types) found |= spec_field(&breakpoint->spec, *type) != NULL;
  if (!candidates.types.count)
    resolution->doubt = doubt_about_class(debugger, &breakpoint->spec);
  else if (!found)
    ok = judge_missing_member(debugger, breakpoint, &candidates, resolution);
  vec_destroy(&candidates.types);
  return ok;
}

bool resolve_watch(Debugger *debugger, Breakpoint *breakpoint, const char *text, Resolution *resolution) {
  *resolution = (Resolution){0};
  Spec *spec = &breakpoint->spec;
  Scope scope = debugger_scope(debugger, debugger->frame);
  bool is_name =
      spec_parse_member(text, &breakpoint->arena, spec, &(Error){0}) && !spec->parameters && *text != '$';
  // Initializing the class now would hide the first writes.
  if (is_name) scope.may_run_code = false;
  Node *root = parse_expression(text, scope.arena, scope.error);
  Place place;
  if (root && evaluate_place(&scope, root, &place)) return watch_place(debugger, breakpoint, text, &place);
  bool may_name_class = is_name && (spec->class_name ? isupper((unsigned char)*name_simple(spec->class_name))
                                                     : !scope.frame.thread);
  return may_name_class && resolve_class_field(debugger, breakpoint, resolution);
}

bool resolve_catch(Debugger *debugger, Breakpoint *breakpoint, const char *text, Resolution *resolution) {
  *resolution = (Resolution){0};
  Spec *spec = &breakpoint->spec;
  if (*text && (!spec_parse_member(text, &breakpoint->arena, spec, &debugger->error) || spec->parameters))
    return error_set(&debugger->error, "\"%s\" is not the name of a class", text);
  *spec = (Spec){.text = arena_strdup(&breakpoint->arena, text)};
  if (!*text) return true;
  spec->class_name = spec->text;
  // Here a name means the JDK's class as well, since a missed exception would go unnoticed.
  Types candidates = {0};
  resolve_types(debugger, spec, &candidates);
  bool may_be_thrown = !candidates.count;
  vec_each (type, &candidates) may_be_thrown |= !(*type)->target || type_extends(*type, SIGNATURE_THROWABLE);
  // Most of the JDK's exceptions are loaded only when first thrown.
  const char *doubt = candidates.count ? NULL : doubt_about_class(debugger, spec);
  if (doubt && text_ends_with(doubt, "?")) resolution->doubt = doubt;
  vec_destroy(&candidates);
  return may_be_thrown || error_set(&debugger->error, "%s is not an exception", text);
}
