#include "debugger/expr/check.h"

#include "common/text.h"
#include "debugger/expr/arithmetic.h"
#include "debugger/expr/names.h"
#include "debugger/expr/overloads.h"
#include "debugger/target/suggest.h"

#include <ctype.h>

static bool check_subtree(const Scope *scope, Node *node, bool is_qualifier);

const char *value_signature(Value value) {
  if (!value_is_reference(value)) return primitive_by_tag(value.tag)->signature;
  return value_is_null(value) ? SIGNATURE_NULL : value_is_string(value) ? SIGNATURE_STRING : SIGNATURE_OBJECT;
}

static bool typed(Node *node, const char *signature) {
  node->signature = signature;
  return true;
}

static bool typed_by_tag(Node *node, uint8_t tag) { return typed(node, primitive_by_tag(tag)->signature); }
static uint8_t tag_of(const Node *node) { return unboxed_tag(node_operand(node).signature); }
static bool is_null(const Node *node) {
  return node->signature && text_equals(node->signature, SIGNATURE_NULL);
}
static bool is_reference(const Node *node) {
  return signature_is_reference(node->signature) || is_null(node);
}
static bool is_string(const Node *node) {
  return text_equals(node_operand(node).signature, SIGNATURE_STRING);
}

static const char *type_name_of(const Scope *scope, const Node *node) {
  return is_null(node) ? "null" : name_simple(signature_to_name(scope->arena, node_operand(node).signature));
}

// The class in which to look for a node's members first.
static Type *declared_class(const Scope *scope, const Node *node) {
  if (node->kind == NODE_TYPE || node->kind == NODE_THIS) return node->type;
  if (node->actual && !type_is_array(node->actual))
    vec_each (ancestor, type_lineage(node->actual))
      if (text_equals((*ancestor)->signature, node->signature)) return *ancestor;
  return node->actual ? node->actual : scope_loaded_type(scope, node->signature);
}

static bool has_no_members(const Scope *scope, const Node *owner) {
  if (!scope->target && is_string(owner)) return error_set(scope->error, "The program is not being run");
  return error_set(scope->error, "\"%.*s\" is %s%s, which has no members", NODE_SOURCE(owner),
                   is_null(owner) ? "" : "of type ", type_name_of(scope, owner));
}

static bool no_such_field(const Scope *scope, Type *type, const char *name) {
  if (type_has_method(type, name))
    return error_set(scope->error, "%s.%s is a method; call it with parentheses", type->name, name);
  Suggestions near = {.wanted = name};
  vec_each (ancestor, type_lineage(type)) {
    vec_each (field, type_fields(*ancestor)) suggest_consider(&near, field->name);
  }
  return error_set(scope->error, "%s has no field \"%s\"%s", type->name, name,
                   suggest_text(&near, scope->arena));
}

static bool check_package_member(const Scope *scope, Node *node) {
  const char *name = arena_printf(scope->arena, "%s.%s", node->left->name, node->name);
  if (islower((unsigned char)*node->name)) {
    *node = (Node){NODE_PACKAGE, node->source, node->source_length, .name = name};
    return true;
  }
  Type *type = scope_find_class(scope, name);
  if (type) node_become_type(node, type);
  return type;
}

static bool check_class_member(const Scope *scope, Node *node) {
  Type *owner = node->left->type;
  if (text_equals(node->name, "this")) return name_resolve_this(scope, node, owner);
  node->field = type_find_field(owner, node->name);
  if (node->field && !field_is_static(node->field))
    return error_set(scope->error, "%s.%s is not static: it needs an object", owner->name, node->name);
  if (node->field) return typed(node, node->field->signature);
  Type *nested = scope_member_class(scope, owner, node->name);
  if (nested) node_become_type(node, nested);
  return nested || no_such_field(scope, owner, node->name);
}

static bool check_member(const Scope *scope, Node *node) {
  const Node *owner = node->left;
  if (node->field) return typed(node, node->field->signature);
  if (owner->kind == NODE_TYPE) return check_class_member(scope, node);
  const char *signature = owner->actual ? owner->actual->signature : owner->signature;
  if (*signature == '[' && text_equals(node->name, "length")) return typed_by_tag(node, JDWP_TAG_INT);
  Type *declared = declared_class(scope, owner);
  if (!declared) return has_no_members(scope, owner);
  node->field = type_find_field(declared, node->name);
  if (!node->field && owner->actual) node->field = type_find_field(owner->actual, node->name);
  return node->field ? typed(node, node->field->signature)
                     : no_such_field(scope, owner->actual ? owner->actual : declared, node->name);
}

static bool check_index_type(const Scope *scope, const Node *index) {
  return tag_widens_to(tag_of(index), JDWP_TAG_INT) ||
         error_set(scope->error, "\"%.*s\" is of type %s, where an int is needed", NODE_SOURCE(index),
                   type_name_of(scope, index));
}

// Lists and maps can be indexed too.
static bool check_index(const Scope *scope, Node *node) {
  const char *signature = node->left->actual ? node->left->actual->signature : node->left->signature;
  if (*signature == '[') return check_index_type(scope, node->right) && typed(node, signature + 1);
  if (node->left->actual) return typed(node, SIGNATURE_OBJECT);
  return error_set(scope->error, "\"%.*s\" is of type %s, which cannot be indexed", NODE_SOURCE(node->left),
                   type_name_of(scope, node->left));
}

static bool check_call(const Scope *scope, Node *node) {
  const Node *owner = node->left;
  bool is_super = owner->kind == NODE_THIS && text_equals(owner->name, "super");
  Type *type = owner->actual && !is_super ? owner->actual : declared_class(scope, owner);
  if (!type) return has_no_members(scope, owner);
  return overload_select(scope, type, node->name, owner->kind == NODE_TYPE, node) &&
         typed(node, method_result(node->method));
}

// Fills in `named`, and `type` where the class is loaded.
static bool resolve_named_type(const Scope *scope, Node *node) {
  if (node->named) return true;
  const Primitive *primitive = primitive_by_keyword(node->name);
  Type *element = primitive ? NULL : scope_find_class(scope, node->name);
  if (!primitive && !element) return false;
  if (primitive && *primitive->signature == JDWP_TAG_VOID &&
      (node->kind != NODE_CLASS_LITERAL || node->dimensions))
    return error_set(scope->error, "\"void\" is not the type of a value");
  char *brackets = memset(arena_alloc(scope->arena, node->dimensions + 1), '[', node->dimensions);
  node->named =
      arena_printf(scope->arena, "%s%s", brackets, primitive ? primitive->signature : element->signature);
  node->type = node->dimensions ? scope_loaded_type(scope, node->named) : element;
  return true;
}

static bool check_new(const Scope *scope, Node *node) {
  if (!node->type || node->type->tag != JDWP_TYPE_TAG_CLASS)
    return error_set(scope->error, "%s has no constructors", node->name);
  return overload_select(scope, node->type, "<init>", false, node) && typed(node, node->named);
}

static bool check_new_array(const Scope *scope, Node *node) {
  vec_each (length, &node->arguments)
    if (!node->has_initializer && !check_index_type(scope, *length)) return false;
  return typed(node, node->named);
}

// Whether a reference has the class is for the evaluator to find out.
static bool check_cast(const Scope *scope, Node *node) {
  uint8_t from = tag_of(node->left), to = *node->named;
  bool ok =
      signature_is_reference(node->named)
          ? is_reference(node->left) || operand_converts(scope, node_operand(node->left), node->named, true)
          : from == to || (tag_is_numeric(from) && tag_is_numeric(to));
  return ok ? typed(node, node->named)
            : error_set(scope->error, "Cannot cast %s to %s", type_name_of(scope, node->left),
                        signature_to_name(scope->arena, node->named));
}

static bool check_instanceof(const Scope *scope, Node *node) {
  if (is_reference(node->left) && signature_is_reference(node->named))
    return typed_by_tag(node, JDWP_TAG_BOOLEAN);
  return error_set(scope->error, "instanceof takes an object and a class");
}

static bool bad_operands(const Scope *scope, const Node *node) {
  if (!node->right || *node->name == '~')
    return error_set(scope->error, "The operator %s cannot be applied to %s", node->name,
                     type_name_of(scope, node->left));
  return error_set(scope->error, "The operator %s cannot be applied to %s and %s", node->name,
                   type_name_of(scope, node->left), type_name_of(scope, node->right));
}

static bool check_unary(const Scope *scope, Node *node) {
  uint8_t tag = tag_of(node->left);
  if (node->operation == JDWP_OP_NOT ? tag != JDWP_TAG_BOOLEAN : !tag_is_numeric(tag))
    return bad_operands(scope, node);
  node->operand_tag = tag == JDWP_TAG_BOOLEAN ? tag : tag_promote(tag, JDWP_TAG_INT);
  return typed_by_tag(node, node->operand_tag);
}

// Returns 0 if the operator does not take these primitives.
static uint8_t common_tag(JdwpOperation operation, uint8_t left, uint8_t right) {
  if (left == JDWP_TAG_BOOLEAN && right == JDWP_TAG_BOOLEAN)
    return operation_is_bitwise(operation) || operation_is_equality(operation) ? JDWP_TAG_BOOLEAN : 0;
  bool needs_integers = operation_is_bitwise(operation) || operation_is_shift(operation);
  if (needs_integers ? !tag_is_integral(left) || !tag_is_integral(right)
                     : !tag_is_numeric(left) || !tag_is_numeric(right))
    return 0;
  return tag_promote(left, operation_is_shift(operation) ? JDWP_TAG_INT : right);
}

static bool check_binary(const Scope *scope, Node *node) {
  const Node *left = node->left, *right = node->right;
  node->operand_tag = 0;
  if (*left->signature == JDWP_TAG_VOID || *right->signature == JDWP_TAG_VOID)
    return bad_operands(scope, node);
  if (node->operation == JDWP_OP_ADD && (is_string(left) || is_string(right)))
    return typed(node, SIGNATURE_STRING);
  if (operation_is_equality(node->operation) && is_reference(left) && is_reference(right))
    return typed_by_tag(node, JDWP_TAG_BOOLEAN);
  node->operand_tag = common_tag(node->operation, tag_of(left), tag_of(right));
  if (!node->operand_tag) return bad_operands(scope, node);
  return typed_by_tag(node, operation_compares(node->operation) ? JDWP_TAG_BOOLEAN : node->operand_tag);
}

// Whether its run-time class could give it members or conversions that its declared type lacks.
static bool is_open(const Node *node) {
  if (!node || node->kind == NODE_TYPE) return false;
  return !node->signature || node->kind == NODE_DOLLAR ||
         (signature_is_reference(node->signature) && !is_string(node) && !tag_of(node));
}

static bool check_boolean(const Scope *scope, const Node *node) {
  if (is_open(node) || tag_of(node) == JDWP_TAG_BOOLEAN) return true;
  return error_set(scope->error, "\"%.*s\" is of type %s, where a boolean is needed", NODE_SOURCE(node),
                   type_name_of(scope, node));
}

static bool is_constant_fitting(const Node *node, uint8_t tag) {
  return node->kind == NODE_LITERAL && node->value.tag == JDWP_TAG_INT &&
         primitive_convert(node->value, tag).integer == node->value.integer;
}

// JLS 15.25. Only one branch is ever evaluated, so the declared types must do.
static bool check_conditional(Node *node) {
  const Node *left = node->left, *right = node->right;
  assert(left && right);
  if (!left->signature || !right->signature) return typed(node, NULL);
  if (text_equals(left->signature, right->signature)) return typed(node, left->signature);
  uint8_t a = tag_of(left), b = tag_of(right);
  if (a && (a == b || (tag_is_integral(a) && is_constant_fitting(right, a))))
    node->operand_tag = a;
  else if (tag_is_integral(b) && is_constant_fitting(left, b))
    node->operand_tag = b;
  else if (tag_is_numeric(a) && tag_is_numeric(b))
    node->operand_tag = tag_widens_to(a, b) ? b : tag_widens_to(b, a) ? a : JDWP_TAG_INT;
  if (node->operand_tag) return typed_by_tag(node, node->operand_tag);
  return typed(node, is_reference(left) && is_reference(right) ? SIGNATURE_OBJECT : NULL);
}

static bool check_assignment(const Scope *scope, Node *node) {
  NodeKind kind = node->left->kind;
  if (kind != NODE_LOCAL && kind != NODE_MEMBER && kind != NODE_INDEX && kind != NODE_DOLLAR)
    return error_set(scope->error, "\"%.*s\" is not a variable", NODE_SOURCE(node->left));
  return typed(node, kind == NODE_DOLLAR ? NULL : node->left->signature);
}

// The rules that need the types of all operands.
bool check_evaluated(const Scope *scope, Node *node) {
  switch (node->kind) {
  case NODE_MEMBER: return check_member(scope, node);
  case NODE_INDEX: return check_index(scope, node);
  case NODE_CALL: return check_call(scope, node);
  case NODE_NEW: return check_new(scope, node);
  case NODE_NEW_ARRAY: return check_new_array(scope, node);
  case NODE_CLASS_LITERAL: return typed(node, SIGNATURE_CLASS);
  case NODE_CAST: return check_cast(scope, node);
  case NODE_INSTANCEOF: return check_instanceof(scope, node);
  case NODE_UNARY: return check_unary(scope, node);
  case NODE_BINARY: return check_binary(scope, node);
  default: return true;
  }
}

static bool check_by_declared_types(const Scope *scope, Node *node) {
  bool any_open = is_open(node->left) || is_open(node->right);
  bool all_typed = (!node->left || node->left->signature) && (!node->right || node->right->signature);
  vec_each (argument, &node->arguments) {
    assert(*argument);
    all_typed &= (*argument)->signature != NULL;
    any_open |= is_open(*argument);
  }
  return (all_typed && check_evaluated(scope, node)) || (any_open && typed(node, NULL));
}

static bool check_operand(const Scope *scope, Node *node) {
  if (!node) return true;
  if (!check_subtree(scope, node, false)) return false;
  return node->kind != NODE_TYPE ||
         error_set(scope->error, "\"%.*s\" is a class, not a value", NODE_SOURCE(node));
}

static bool check_operands(const Scope *scope, Node *node) {
  if (node->kind == NODE_MEMBER || node->kind == NODE_CALL) {
    if (!(node->left
              ? check_subtree(scope, node->left, node->kind == NODE_MEMBER || node->left->kind == NODE_NAME)
              : name_resolve_callee(scope, node)))
      return false;
    if (node->kind == NODE_CALL && node->left->kind == NODE_PACKAGE) return false;
  } else if (!check_operand(scope, node->test) || !check_operand(scope, node->left) ||
             !check_operand(scope, node->right)) {
    return false;
  }
  vec_each (argument, &node->arguments)
    if (!check_operand(scope, *argument)) return false;
  return true;
}

static bool check_dollar(const Scope *scope, Node *node) {
  Value value;
  return typed(node,
               dollars_get(scope->dollars, node->name, &value, &(Error){0}) ? value_signature(value) : NULL);
}

static bool check_node(const Scope *scope, Node *node, bool is_qualifier) {
  switch (node->kind) {
  case NODE_LITERAL: return typed(node, value_signature(node->value));
  case NODE_NAME: return name_resolve(scope, node, is_qualifier);
  case NODE_THIS: return name_resolve_this(scope, node, NULL);
  case NODE_DOLLAR: return check_dollar(scope, node);
  case NODE_SLICE: return error_set(scope->error, "A slice can only be printed");
  case NODE_LOGICAL:
    return check_boolean(scope, node->left) && check_boolean(scope, node->right) &&
           typed_by_tag(node, JDWP_TAG_BOOLEAN);
  case NODE_CONDITIONAL: return check_boolean(scope, node->test) && check_conditional(node);
  case NODE_ASSIGN: return check_assignment(scope, node);
  case NODE_MEMBER:
    return node->left->kind == NODE_PACKAGE ? check_package_member(scope, node)
                                            : check_by_declared_types(scope, node);
  case NODE_NEW:
  case NODE_NEW_ARRAY:
  case NODE_CLASS_LITERAL:
  case NODE_CAST:
  case NODE_INSTANCEOF: return resolve_named_type(scope, node) && check_by_declared_types(scope, node);
  default: return check_by_declared_types(scope, node);
  }
}

// A package is only of use as a qualifier. The error is then the one about its first name, still in place.
static bool check_subtree(const Scope *scope, Node *node, bool is_qualifier) {
  return check_operands(scope, node) && check_node(scope, node, is_qualifier) &&
         (is_qualifier || node->kind != NODE_PACKAGE);
}

bool check_tree(const Scope *scope, Node *root) { return check_subtree(scope, root, false); }

bool check_condition(const Scope *scope, Node *root) {
  return check_operand(scope, root) && check_boolean(scope, root);
}
