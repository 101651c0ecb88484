#include "debugger/cli/complete.h"

#include "common/text.h"
#include "debugger/cli/commands.h"
#include "debugger/control/resolve.h"
#include "debugger/expr/check.h"
#include "debugger/expr/evaluate.h"
#include "debugger/expr/lexer.h"
#include "debugger/target/flow.h"

#include <ctype.h>
#include <glob.h>

typedef struct Completer {
  Shell *shell;
  Arena *arena;
  const char *line;
  const char *word; // The end of the line that is being completed.
  Strings candidates;
} Completer;

static void offer(Completer *completer, const char *name, const char *suffix) {
  if (text_starts_with(name, completer->word))
    vec_push(&completer->candidates, arena_printf(completer->arena, "%s%s", name, suffix));
}

// Starts the word after the last character that is not one of a name's or of `also`.
static void find_word(Completer *completer, const char *also) {
  const char *word = completer->line + strlen(completer->line);
  while (word > completer->line && (is_name_character(word[-1]) || strchr(also, word[-1]))) word--;
  completer->word = word;
}

static void complete_command(Completer *completer, const char *text) {
  find_word(completer, "-");
  const char *before = arena_strndup(completer->arena, text, completer->word - text), *rest = "";
  char *parent = *before ? command_match(before, &rest, &(Error){0}) : xstrdup("");
  Strings words = {0};
  if (parent && !*rest) command_next_words(parent, completer->word, completer->arena, &words);
  vec_each (word, &words) offer(completer, *word, " ");
  vec_each (own, &completer->shell->user_commands)
    if (!*before) offer(completer, own->name, " ");
  vec_destroy(&words);
  free(parent);
}

static void complete_file(Completer *completer) {
  const char *space = strrchr(completer->line, ' ');
  completer->word = space ? space + 1 : completer->line;
  glob_t matches = {0};
  glob(arena_printf(completer->arena, "%s*", completer->word), GLOB_MARK, NULL, &matches);
  for (size_t i = 0; i < matches.gl_pathc; i++) offer(completer, matches.gl_pathv[i], "");
  globfree(&matches);
}

// A qualified name is offered up to its next dot, so that packages are not spelled out class by class.
static void offer_class(Completer *completer, const char *name) {
  const char *simple = name_simple(name);
  if (strpbrk(simple, "$[") || (name_is_library(name) && !*completer->word)) return;
  offer(completer, simple, "");
  if (!*completer->word || !text_starts_with(name, completer->word) || strchr(name, '$')) return;
  const char *dot = strchr(name + strlen(completer->word), '.');
  offer(completer, dot ? arena_strndup(completer->arena, name, dot + 1 - name) : name, "");
}

// The JDK's internal classes would drown the program's own, so they come only if none of those fits.
static void offer_classes(Completer *completer) {
  Debugger *debugger = &completer->shell->debugger;
  size_t count_before = completer->candidates.count;
  vec_each (entry, class_path_classes(&debugger->class_path)) offer_class(completer, entry->name);
  if (!debugger->target) return;
  vec_each (type, target_types(debugger->target))
    if (!name_is_library((*type)->name)) offer_class(completer, (*type)->name);
  if (completer->candidates.count > count_before) return;
  vec_each (type, target_types(debugger->target))
    if (text_starts_with((*type)->name, "java")) offer_class(completer, (*type)->name);
}

static bool is_written_by_hand(const Method *method) {
  return !modifiers_are_synthetic(method->modifiers) && *method->name != '<';
}

static void offer_methods_of(Completer *completer, const Spec *spec, const char *qualifier) {
  Types types = {0};
  resolve_types(&completer->shell->debugger, spec, &types);
  vec_each (type, &types) {
    vec_each (method, type_methods(*type)) {
      if (is_written_by_hand(method))
        offer(completer, arena_printf(completer->arena, "%s%s", qualifier, method->name), "");
    }
    if (!*qualifier && type_source_path(*type)) offer(completer, file_name((*type)->source_path), ":");
  }
  vec_destroy(&types);
}

static void complete_location(Completer *completer) {
  find_word(completer, ".");
  offer_classes(completer);
  const char *word = completer->word, *dot = strrchr(word, '.');
  if (!dot) {
    if (islower((unsigned char)*word)) offer_methods_of(completer, &(Spec){0}, "");
    return;
  }
  const char *class_name = arena_strndup(completer->arena, word, dot - word);
  offer_methods_of(completer, &(Spec){.class_name = class_name},
                   arena_strndup(completer->arena, word, dot + 1 - word));
  if (dot[1] && !completer->candidates.count)
    offer_methods_of(completer, &(Spec){.class_name = class_name}, "");
}

static void offer_members(Completer *completer, Type *type, bool statics_only) {
  vec_each (ancestor, type_lineage(type)) {
    // Of the JDK's classes, what is private is offered only once it is asked for.
    uint32_t needed = name_is_library((*ancestor)->name) && !*completer->word ? ACC_PUBLIC : 0;
    vec_each (field, type_fields(*ancestor)) {
      if ((field->modifiers & needed) == needed && !text_starts_with(field->name, "this$"))
        offer(completer, field->name + (text_starts_with(field->name, "val$") ? strlen("val$") : 0), "");
    }
    if (statics_only) needed |= ACC_STATIC;
    if (text_equals((*ancestor)->signature, SIGNATURE_OBJECT) && !*completer->word) continue;
    vec_each (method, type_methods(*ancestor)) {
      if ((method->modifiers & needed) == needed && is_written_by_hand(method))
        offer(completer, method->name, method->signature[1] == ')' ? "()" : "(");
    }
  }
}

// The operand before the dot: names, dots and whatever is in brackets.
static const char *operand_before(const Completer *completer, const char *dot) {
  const char *start = dot;
  for (int depth = 0; start > completer->line; start--) {
    char c = start[-1];
    if (c == ')' || c == ']')
      depth++;
    else if (c == '(' || c == '[' ? depth-- == 0 : !depth && !is_name_character(c) && c != '.')
      break;
  }
  return arena_strndup(completer->arena, start, dot - start);
}

static void complete_member(Completer *completer, const Scope *scope) {
  const char *operand = operand_before(completer, completer->word - 1);
  Node *root = parse_expression(operand, scope->arena, scope->error);
  Type *type = NULL;
  if (root && check_tree(scope, root)) {
    if (root->kind != NODE_TYPE && !node_has_effects(root)) evaluate_checked(scope, root, &(Value){0});
    type = root->kind == NODE_TYPE ? root->type : root->actual;
    if (!type && root->signature) type = scope_loaded_type(scope, root->signature);
  }
  if (type && type_is_array(type)) return offer(completer, "length", "");
  if (type) return offer_members(completer, type, root->kind == NODE_TYPE);
  Types unloaded = {0};
  spec_class_path_types(&(Spec){.class_name = operand}, &completer->shell->debugger.class_path, &unloaded);
  vec_each (it, &unloaded) offer_members(completer, *it, true);
  vec_destroy(&unloaded);
}

static void complete_expression(Completer *completer) {
  find_word(completer, "");
  Scope scope = shell_scope(completer->shell);
  scope.may_run_code = false;
  if (completer->word > completer->line && completer->word[-1] == '.')
    return complete_member(completer, &scope);
  Variables variables =
      scope.location.method ? flow_variables_at(scope.location, scope.arena) : (Variables){0};
  vec_each (variable, &variables) offer(completer, variable->name, "");
  for (Type *type = scope_class(&scope); type; type = scope_outer_class(&scope, type))
    offer_members(completer, type, false);
  if (scope.location.method && !method_is_static(scope.location.method)) offer(completer, "this", "");
  vec_each (named, &scope.dollars->named)
    if (*completer->word) offer(completer, named->name, "");
  if (isupper((unsigned char)*completer->word)) offer_classes(completer);
}

static void complete_arguments(Completer *completer, const Command *command, const char *arguments) {
  bool in_condition = strstr(arguments, " if ") || strchr(arguments, '"');
  switch (command->completion) {
  case COMPLETE_NOTHING: return;
  case COMPLETE_COMMAND: return complete_command(completer, arguments);
  case COMPLETE_FILE: return complete_file(completer);
  case COMPLETE_LOCATION: return in_condition ? complete_expression(completer) : complete_location(completer);
  case COMPLETE_EXPRESSION: return complete_expression(completer);
  }
}

static int compare_texts(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Completions complete_line(Shell *shell, const char *line) {
  Completer completer = {shell, &shell->debugger.scratch, line, line, {0}};
  const char *text = line + strspn(line, " \t"), *arguments;
  complete_command(&completer, text);
  const Command *command = completer.candidates.count || completer.word == text
                               ? NULL
                               : command_parse(text, &arguments, &(Error){0});
  if (command) complete_arguments(&completer, command, arguments);
  Strings *candidates = &completer.candidates;
  vec_sort(candidates, compare_texts);
  size_t kept = 0;
  vec_each (candidate, candidates)
    if (!kept || !text_equals(candidates->items[kept - 1], *candidate))
      candidates->items[kept++] = *candidate;
  candidates->count = kept;
  return (Completions){completer.word - line, *candidates};
}
