// Printing, displaying and changing values, and describing their types.
#include "common/text.h"
#include "debugger/cli/arguments.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/console.h"
#include "debugger/cli/report.h"
#include "debugger/expr/arithmetic.h"
#include "debugger/expr/check.h"
#include "debugger/expr/evaluate.h"
#include "debugger/expr/printf.h"
#include "debugger/target/well_known.h"

#include <ctype.h>

static bool take_format_letters(Shell *shell, const char **arguments, Format *format) {
  if (**arguments != '/') return true;
  for (++*arguments; isalpha((unsigned char)**arguments); ++*arguments) {
    if (!strchr("xotducr", **arguments))
      return shell_fail(shell, "Undefined output format \"%c\"; there are x, o, t, d, u, c and r",
                        **arguments);
    if (**arguments == 'r')
      format->raw = true;
    else
      format->radix = **arguments;
  }
  *arguments = skip_spaces(*arguments);
  return true;
}

static bool take_print_options(Shell *shell, const char **arguments, Format *format) {
  if (!take_format_letters(shell, arguments, format)) return false;
  for (int limit;;) {
    if (take_word(arguments, "-pretty")) format->pretty = true;
    bool is_elements = take_word(arguments, "-elements");
    if (!is_elements && !take_word(arguments, "-max-depth")) break;
    if (!take_limit(arguments, &limit))
      return shell_fail(shell, "A number or \"unlimited\" must follow the option");
    if (is_elements)
      format->elements = limit ? (size_t)limit : SIZE_MAX;
    else
      format->depth = limit ? MIN(limit, FORMAT_MAX_DEPTH) : FORMAT_MAX_DEPTH;
  }
  take_word(arguments, "--");
  return take_format_letters(shell, arguments, format);
}

static bool evaluate_count(const Scope *scope, Node *node, size_t *count) {
  Value value;
  if (!evaluate(scope, node, &value)) return false;
  value = value_unbox(scope->target, value);
  *count = value.integer;
  return (tag_is_integral(value.tag) && value.integer >= 0) ||
         error_set(scope->error, "\"%.*s\" is not a count", NODE_SOURCE(node));
}

static bool print_slice(const Scope *scope, Node *slice, const Format *format) {
  Value whole;
  size_t first, count;
  Buffer text = {0};
  bool ok = evaluate(scope, slice->left->left, &whole) && evaluate_count(scope, slice->left->right, &first) &&
            evaluate_count(scope, slice->right, &count);
  if (ok && !value_is_object(whole)) ok = error_set(scope->error, "Only arrays and collections have slices");
  if (ok && (ok = format_slice(scope->target, whole, first, count, format, &text)))
    say_value(buffer_text(&text));
  buffer_destroy(&text);
  return ok;
}

static bool print(Shell *shell, const char *arguments) {
  Format format = shell->format;
  if (!take_print_options(shell, &arguments, &format)) return false;
  Scope scope = shell_scope(shell);
  Node *root = parse_expression(*arguments ? arguments : "$", scope.arena, scope.error);
  if (root && root->kind == NODE_SLICE) return print_slice(&scope, root, &format);
  Value value;
  if (!root || !evaluate(&scope, root, &value)) return false;
  if (value.tag != JDWP_TAG_VOID)
    show_recorded_value(shell, value, &format);
  else if (root->kind == NODE_DOLLAR)
    say_line("void");
  return true;
}

static bool output(Shell *shell, const char *arguments) {
  Format format = shell->format;
  Scope scope = shell_scope(shell);
  Value value;
  if (!take_print_options(shell, &arguments, &format) || !evaluate_text(&scope, arguments, &value))
    return false;
  say_verbatim(format_to_text(scope.target, value, &format, scope.arena));
  return true;
}

static bool set_variable(Shell *shell, const char *arguments) {
  Scope scope = shell_scope(shell);
  Node *root = parse_expression(arguments, scope.arena, scope.error);
  if (!root || root->kind != NODE_ASSIGN) {
    if (!strchr(arguments, '='))
      shell_fail(shell, "\"%s\" is neither an assignment nor a setting; see \"help set\"", arguments);
    else if (root)
      shell_fail(shell, "\"%s\" is not an assignment", arguments);
    return false;
  }
  return evaluate(&scope, root, &(Value){0});
}

static bool printf_command(Shell *shell, const char *arguments) {
  Scope scope = shell_scope(shell);
  PrintfCall call;
  Buffer text = {0};
  bool ok = printf_parse(arguments, scope.arena, &call, scope.error) && printf_evaluate(&scope, &call, &text);
  if (ok) say_verbatim(buffer_text(&text));
  buffer_destroy(&text);
  return ok;
}

static bool display(Shell *shell, const char *arguments) {
  Debugger *debugger = &shell->debugger;
  Format format = {0};
  if (!take_format_letters(shell, &arguments, &format)) return false;
  if (!*arguments) {
    vec_each (it, &shell->displays) show_display(shell, it);
    return true;
  }
  if (!parse_expression(arguments, &debugger->scratch, &debugger->error)) return false;
  vec_push(&shell->displays, (Display){++shell->last_display_number, xstrdup(arguments), format.radix});
  if (debugger->target && !show_display(shell, &vec_last(&shell->displays)))
    say_line("%d: %s will be shown where it has a value. %s%s", shell->last_display_number, arguments,
             debugger->error.message, text_ends_with(debugger->error.message, "?") ? "" : ".");
  return true;
}

static bool undisplay(Shell *shell, const char *arguments) {
  do {
    int first = 1, last = INT32_MAX;
    if (*arguments && !take_range(&arguments, &first, &last))
      return shell_fail(shell, "\"%s\" is not a list of display numbers", arguments);
    size_t count_before = shell->displays.count;
    for (size_t i = count_before; i--;) {
      if (shell->displays.items[i].number < first || shell->displays.items[i].number > last) continue;
      free(shell->displays.items[i].expression);
      vec_remove(&shell->displays, i);
    }
    if (first == last && shell->displays.count == count_before)
      return shell_fail(shell, "No display number %d", first);
  } while (*arguments);
  return true;
}

static bool info_display(Shell *shell, const char *arguments UNUSED) {
  if (!shell->displays.count) say_line("There are no auto-display expressions now.");
  vec_each (it, &shell->displays) say_line("%d: %s", it->number, it->expression);
  return true;
}

typedef struct Typing {
  const char *declared; // NULL if only a call could tell.
  Type *actual;         // The class named, or the value's run-time class.
} Typing;

// As in gdb, nothing is called or assigned to find a type.
static bool find_type(Shell *shell, const char *text, Typing *typing) {
  Scope scope = shell_scope(shell);
  Node *root = parse_expression(text, scope.arena, scope.error);
  if (!root || !check_tree(&scope, root)) return false;
  *typing = (Typing){root->signature, root->kind == NODE_TYPE ? root->type : NULL};
  if (root->kind != NODE_TYPE && !node_has_effects(root)) {
    if (!evaluate_checked(&scope, root, &(Value){0}) && !typing->declared) return false;
    if (!typing->declared || root->kind == NODE_DOLLAR)
      typing->declared = root->actual ? root->actual->signature : root->signature;
    typing->actual = root->actual;
  }
  return typing->declared ||
         shell_fail(shell, "Its type depends on what a call returns; print it, then ask about $");
}

static const char *name_of(Shell *shell, const char *signature) {
  return text_equals(signature, SIGNATURE_NULL) ? "null"
                                                : signature_to_name(&shell->debugger.scratch, signature);
}

static bool whatis(Shell *shell, const char *arguments) {
  Typing typing;
  if (!find_type(shell, arguments, &typing)) return false;
  say("type = %s", name_of(shell, typing.declared));
  if (typing.actual && !text_equals(typing.actual->signature, typing.declared))
    say(" (at run time %s)", typing.actual->name);
  say_newline();
  return true;
}

static void show_modifiers(uint32_t modifiers) {
  static const struct {
    uint32_t flag;
    const char *keyword;
  } MODIFIERS[] = {{ACC_PUBLIC, "public"},     {ACC_PROTECTED, "protected"}, {ACC_PRIVATE, "private"},
                   {ACC_ABSTRACT, "abstract"}, {ACC_STATIC, "static"},       {ACC_FINAL, "final"},
                   {ACC_NATIVE, "native"}};
  say("    ");
  for (size_t i = 0; i < COUNT_OF(MODIFIERS); i++)
    if (modifiers & MODIFIERS[i].flag) say_styled(STYLE_KEYWORD, "%s ", MODIFIERS[i].keyword);
}

static void show_class(Shell *shell, Type *type) {
  bool is_interface = type->tag == JDWP_TYPE_TAG_INTERFACE;
  say("type = %s %s", is_interface ? "interface" : "class", type->name);
  Type *super = type_super(type);
  if (super && !text_equals(super->signature, SIGNATURE_OBJECT)) say(" extends %s", super->name);
  const TypeList *interfaces = type_interfaces(type);
  for (size_t i = 0; i < interfaces->count; i++)
    say("%s %s", i ? "," : is_interface ? " extends" : " implements", interfaces->items[i]->name);
  say_line(" {");
  vec_each (field, type_fields(type)) {
    show_modifiers(field->modifiers);
    say_line("%s %s;", name_simple(name_of(shell, field->signature)), field->name);
  }
  vec_each (method, type_methods(type)) {
    if (modifiers_are_synthetic(method->modifiers) || text_equals(method->name, "<clinit>")) continue;
    show_modifiers(method->modifiers);
    const char *described = method_describe(method, &shell->debugger.scratch);
    if (*method->name == '<')
      say_line("%s%s;", name_simple(type->name), described + strlen(method->name));
    else
      say_line("%s %s;", name_simple(name_of(shell, method_result(method))), described);
  }
  say_line("}");
}

static bool ptype(Shell *shell, const char *arguments) {
  Typing typing;
  if (!find_type(shell, arguments, &typing)) return false;
  Scope scope = shell_scope(shell);
  Type *type = typing.actual ? typing.actual : scope_loaded_type(&scope, typing.declared);
  if (type && !type_is_array(type))
    show_class(shell, type);
  else
    say_line("type = %s", type ? type->name : name_of(shell, typing.declared));
  return true;
}

// clang-format off
const Command DATA_COMMANDS[] = {
    {"print", print, "[/FORMAT] [-pretty] [-elements N] [-max-depth N] EXPRESSION", "Show the value of a Java expression",
     "Members resolve on an object's run-time class, and any unambiguous simple class name will do. Lists and maps take [ ],\n"
     "and X[I]@N shows N elements. $1 is an earlier value, $ the last, $exception the current\n"
     "exception, and $name a variable of your own. The formats are x, o, t (binary), d, u, c, and r for raw fields.",
     "print order.items * 2\nprint stock.get(\"tea\")\nprint/x flags\nprint -elements unlimited names\nprint names[200]@50\nprint/r stock",
     "p inspect", COMPLETE_EXPRESSION, .repeat = REPEAT_WHOLE},
    {"call", print, "EXPRESSION", "Call a method and show its result",
     "Only the stopped thread runs, and breakpoints are ignored. Ctrl-C or the call timeout ends a call.\n"
     "If it throws, $thrown is the exception.",
     "call shop.restock(\"tea\", 5)", .completion = COMPLETE_EXPRESSION},
    {"output", output, "[/FORMAT] EXPRESSION", "Like print, without a number in the history or the end of the line",
     .completion = COMPLETE_EXPRESSION},
    {"set", set_variable, "ASSIGNMENT", "Assign to a variable, field, element or $variable", NULL,
     "set $old = order\nset order.items += 2", "se", .completion = COMPLETE_EXPRESSION},
    {"set variable", set_variable, "ASSIGNMENT", "The same, also for a name that a setting has", NULL,
     "set var sum = 0", .completion = COMPLETE_EXPRESSION},
    {"printf", printf_command, "\"FORMAT\", ARGUMENT...", "Print values in a format",
     "It takes %d, %x, %o, %c, %f, %e, %g, %b, %n and %s, which shows any value.",
     "printf \"%s has %d items\\n\", order, order.items", .completion = COMPLETE_EXPRESSION},
    {"display", display, "[/FORMAT] EXPRESSION", "Show an expression at every stop where it has a value", NULL,
     "display sum", "disp", .completion = COMPLETE_EXPRESSION},
    {"undisplay", undisplay, "[N]...", .summary = "Stop showing expressions, or all"},
    {"info display", info_display, "", .summary = "List the expressions shown at every stop"},
    {"whatis", whatis, "EXPRESSION", "Show an expression's declared and run-time type", .completion = COMPLETE_EXPRESSION},
    {"ptype", ptype, "EXPRESSION | CLASS", "Show a class with its fields and methods", .completion = COMPLETE_EXPRESSION},
    {0},
};
// clang-format on
