#include "debugger/expr/names.h"

#include "common/text.h"
#include "debugger/expr/overloads.h"
#include "debugger/target/flow.h"
#include "debugger/target/suggest.h"

#include <ctype.h>

// One of the classes around the current code, with the expression for its instance if there is one.
typedef struct Enclosing {
  Type *type;
  Node *instance;
} Enclosing;

static Node *derived(const Scope *scope, const Node *origin, Node node) {
  node.source = origin->source;
  node.source_length = origin->source_length;
  return arena_copy(scope->arena, &node, sizeof node);
}

void node_become_type(Node *node, Type *type) {
  *node = (Node){NODE_TYPE,  node->source, node->source_length,
                 type->name, .type = type, .signature = type->signature};
}

static Node *class_node(const Scope *scope, const Node *origin, Type *type) {
  Node *node = derived(scope, origin, (Node){0});
  node_become_type(node, type);
  return node;
}

static Enclosing innermost(const Scope *scope, const Node *origin) {
  Type *type = scope_class(scope);
  if (!type || method_is_static(scope->location.method)) return (Enclosing){type, NULL};
  return (Enclosing){
      type,
      derived(scope, origin, (Node){NODE_THIS, .name = "this", .signature = type->signature, .type = type})};
}

static Node field_node(const Scope *scope, const Node *origin, Node *instance, Field *field) {
  Node *owner = field_is_static(field) ? class_node(scope, origin, field->holder) : instance;
  return *derived(
      scope, origin,
      (Node){NODE_MEMBER, .name = field->name, .left = owner, .field = field, .signature = field->signature});
}

static Enclosing next_outer(const Scope *scope, Enclosing inner) {
  vec_each (field, type_fields(inner.type)) {
    if (!inner.instance || !text_starts_with(field->name, "this$")) continue;
    Node link = field_node(scope, inner.instance, inner.instance, field);
    Type *type = scope_loaded_type(scope, field->signature);
    // An enclosing class has a shorter name, which also ends this walk.
    if (type && strlen(type->name) < strlen(inner.type->name))
      return (Enclosing){type, derived(scope, &link, link)};
  }
  return (Enclosing){scope_outer_class(scope, inner.type), NULL};
}

static bool no_instance(const Scope *scope, const char *name, const Type *type) {
  return error_set(scope->error, "\"%s\" needs an instance of %s, and this code has none", name, type->name);
}

static Variables visible_variables(const Scope *scope) {
  return scope->location.method ? flow_variables_at(scope->location, scope->arena) : (Variables){0};
}

// The class of `this` when it is a subclass of the one whose code is running.
static Type *class_of_this(const Scope *scope) {
  bool has_this = scope->frame.thread && scope->location.method && !method_is_static(scope->location.method);
  return has_this ? object_type(scope->target, frame_this(scope->target, scope->frame)) : NULL;
}

static Field *find_distant_field(const Scope *scope, const char *name) {
  TypeList imported = scope_static_imports(scope, name);
  vec_each (holder, &imported) {
    Field *field = type_find_field(*holder, name);
    if (field && field_is_static(field)) return field;
  }
  Type *subclass = class_of_this(scope);
  return subclass ? type_find_field(subclass, name) : NULL;
}

static bool no_such_name(const Scope *scope, const Node *node) {
  if (!scope->target)
    return error_set(scope->error, "No symbol \"%s\": the program is not being run", node->name);
  Suggestions near = {.wanted = node->name};
  Variables variables = visible_variables(scope);
  vec_each (variable, &variables) suggest_consider(&near, variable->name);
  for (Type *type = scope_class(scope); type; type = scope_outer_class(scope, type))
    vec_each (field, type_fields(type)) suggest_consider(&near, field->name);
  const char *hint = suggest_text(&near, scope->arena);
  if (!*hint && variables.count && !method_variables(scope->location.method)->count)
    hint = ". The class was compiled without -g, so its variables go by the names that \"info args\" and "
           "\"info locals\" show";
  return error_set(scope->error, "No symbol \"%s\" in current context%s", node->name, hint);
}

static bool resolve_as_class(const Scope *scope, Node *node, bool is_qualifier) {
  bool like_variable = islower((unsigned char)*node->name);
  Field *constant = is_qualifier && strpbrk(node->name, "abcdefghijklmnopqrstuvwxyz")
                        ? NULL
                        : scope_enum_constant(scope, node->name);
  if (constant) {
    *node = field_node(scope, node, NULL, constant);
    return true;
  }
  Type *type = like_variable && !is_qualifier ? NULL : scope_find_class(scope, node->name);
  if (type) node_become_type(node, type);
  if (type || !like_variable) return type;
  // If the qualified name leads nowhere, this message is the one that stays.
  no_such_name(scope, node);
  node->kind = NODE_PACKAGE;
  return is_qualifier;
}

bool name_resolve(const Scope *scope, Node *node, bool is_qualifier) {
  Variables variables = visible_variables(scope);
  vec_each (variable, &variables) {
    if (!text_equals(variable->name, node->name)) continue;
    *node = *derived(
        scope, node,
        (Node){NODE_LOCAL, .name = node->name, .variable = variable, .signature = variable->signature});
    return true;
  }
  const char *captured = arena_printf(scope->arena, "val$%s", node->name);
  for (Enclosing around = innermost(scope, node); around.type; around = next_outer(scope, around)) {
    Field *field = type_find_field(around.type, node->name);
    if (!field) field = type_find_field(around.type, captured);
    if (!field) continue;
    if (!field_is_static(field) && !around.instance) return no_instance(scope, node->name, around.type);
    *node = field_node(scope, node, around.instance, field);
    return true;
  }
  bool like_class =
      is_qualifier && isupper((unsigned char)*node->name) && islower((unsigned char)node->name[1]);
  Field *field = like_class ? NULL : find_distant_field(scope, node->name);
  if (!field) return resolve_as_class(scope, node, is_qualifier);
  *node = field_node(scope, node, innermost(scope, node).instance, field);
  return true;
}

bool name_resolve_callee(const Scope *scope, Node *call) {
  for (Enclosing around = innermost(scope, call); around.type; around = next_outer(scope, around)) {
    if (!type_has_method(around.type, call->name)) continue;
    call->left = around.instance ? around.instance : class_node(scope, call, around.type);
    return true;
  }
  TypeList imported = scope_static_imports(scope, call->name);
  vec_each (holder, &imported) {
    if (!type_has_method(*holder, call->name)) continue;
    call->left = class_node(scope, call, *holder);
    return true;
  }
  // A subclass may have it; if not, selecting an overload says so.
  Enclosing current = innermost(scope, call);
  if (!current.type) return no_such_name(scope, call);
  call->left = current.instance ? current.instance : class_node(scope, call, current.type);
  return true;
}

bool name_resolve_this(const Scope *scope, Node *node, Type *outer) {
  Enclosing around = innermost(scope, node);
  while (around.type && outer && around.type != outer) around = next_outer(scope, around);
  if (!around.instance) return error_set(scope->error, "There is no \"%.*s\" here", NODE_SOURCE(node));
  bool is_super = text_equals(node->name, "super");
  *node = *around.instance;
  if (is_super && type_super(around.type)) {
    node->name = "super";
    node->type = type_super(around.type);
    node->signature = node->type->signature;
  }
  return true;
}
