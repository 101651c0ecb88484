#include "debugger/expr/evaluate.h"

#include "common/text.h"
#include "debugger/expr/arithmetic.h"
#include "debugger/expr/check.h"
#include "debugger/expr/convert.h"
#include "debugger/expr/indexing.h"
#include "debugger/expr/overloads.h"
#include "debugger/target/invoke.h"
#include "debugger/target/well_known.h"

#include <inttypes.h>

// `new int[n][m]` takes a round trip for each inner array.
enum { MAX_INNER_ARRAYS = 10000 };

static bool null_pointer(const Scope *scope, const Node *node) {
  return error_set(scope->error, "NullPointerException: \"%.*s\" is null", NODE_SOURCE(node));
}

// Tells the checker's second stage what a node turned out to be.
static bool note_result(const Scope *scope, Node *node, Value value) {
  if (!value.tag) return false;
  if (!node->signature || node->kind == NODE_DOLLAR || !value_is_reference(value))
    node->signature = value_signature(value);
  node->actual = scope->target ? object_type(scope->target, value) : NULL;
  return node->actual || !value_is_object(value) ||
         error_prefix(scope->error, "Cannot read \"%.*s\"", NODE_SOURCE(node));
}

static bool to_primitive(const Scope *scope, const Node *node, uint8_t tag, Value *value) {
  if (value_is_null(*value)) return null_pointer(scope, node);
  *value = value_unbox(scope->target, *value);
  if (!value->tag) return false;
  *value = primitive_convert(*value, tag);
  return true;
}

static bool evaluate_boolean(const Scope *scope, Node *node, bool *holds) {
  Value value;
  if (!evaluate_checked(scope, node, &value)) return false;
  if (value_is_null(value)) return null_pointer(scope, node);
  value = value_unbox(scope->target, value);
  *holds = value.integer;
  return value.tag == JDWP_TAG_BOOLEAN ||
         error_set(scope->error, "\"%.*s\" is not a boolean", NODE_SOURCE(node));
}

static bool evaluate_owner(const Scope *scope, Node *owner, Value *value) {
  *value = value_object(0);
  if (owner->kind == NODE_TYPE) return true;
  return evaluate_checked(scope, owner, value) && (!value_is_null(*value) || null_pointer(scope, owner));
}

// As in Java, using a static member initializes its class. A class that is being initialized stays as it is.
static void initialize(const Scope *scope, Type *type) {
  if (!scope->may_run_code || type == scope_class(scope) || type_is_initialized(type)) return;
  target_initialize_type(scope->target, type->signature, type_loader(type));
}

static bool is_array_place(const Place *place) {
  return place->node->kind == NODE_INDEX && type_is_array(place->node->left->actual);
}

// For an index that is not into an array, `key` is what the brackets held.
static bool locate(const Scope *scope, Node *node, Place *place, Value *key) {
  *place = (Place){.node = node};
  if (node->kind != NODE_MEMBER && node->kind != NODE_INDEX) return true;
  if (!evaluate_owner(scope, node->left, &place->owner) ||
      (node->right && !evaluate_checked(scope, node->right, key)) || !check_evaluated(scope, node))
    return false;
  if (node->field && field_is_static(node->field)) initialize(scope, node->field->holder);
  if (!is_array_place(place)) return value_materialize(scope->target, &place->owner);
  if (!to_primitive(scope, node->right, JDWP_TAG_INT, key)) return false;
  uint32_t length = array_length(scope->target, place->owner);
  place->index = key->integer;
  return (place->index >= 0 && place->index < length) ||
         error_set(scope->error,
                   "ArrayIndexOutOfBoundsException: Index %" PRId64 " out of bounds for length %u",
                   place->index, length);
}

static bool read_place(const Scope *scope, const Place *place, Value key, Value *result) {
  const Node *node = place->node;
  if (node->kind == NODE_DOLLAR) return dollars_get(scope->dollars, node->name, result, scope->error);
  if (node->kind == NODE_LOCAL) {
    *result = *frame_read(scope->target, scope->frame, node->variable, 1);
    return result->tag || error_prefix(scope->error, "Cannot read \"%s\"", node->name);
  }
  if (node->kind == NODE_MEMBER) {
    *result = node->field ? field_read(node->field, place->owner)
                          : value_integer(JDWP_TAG_INT, array_length(scope->target, place->owner));
    return result->tag;
  }
  if (!is_array_place(place)) return collection_element(scope, node, place->owner, key, result);
  ValueList element = array_read(scope->target, place->owner, place->index, 1);
  if (element.count) *result = *element.items;
  return element.count;
}

static bool write_place(const Scope *scope, const Place *place, Value *value) {
  const Node *node = place->node;
  if (node->kind == NODE_DOLLAR)
    return dollars_set(scope->dollars, node->name, *value, scope->error) &&
           (!value_is_object(*value) || target_keep(scope->target, value->object));
  if (node->kind == NODE_MEMBER && !node->field)
    return error_set(scope->error, "An array's length cannot be changed");
  if (node->kind == NODE_INDEX && !is_array_place(place))
    return error_set(scope->error, "A collection can only be changed by calling its methods");
  if (!convert_for_assignment(scope, value, node->signature)) return false;
  if (node->kind == NODE_LOCAL) return frame_write(scope->target, scope->frame, node->variable, *value);
  if (node->kind == NODE_MEMBER) return field_write(node->field, place->owner, *value);
  return array_write(scope->target, place->owner, place->index, value, 1);
}

static bool concatenate(const Scope *scope, Value left, Value right, Value *result) {
  Buffer text = {0};
  bool ok = convert_to_text(scope, left, &text) && convert_to_text(scope, right, &text);
  *result = value_text(arena_strdup(scope->arena, buffer_text(&text)));
  buffer_destroy(&text);
  return ok;
}

static bool apply_binary(const Scope *scope, Node *node, Value left, Value right, Value *result) {
  if (!check_evaluated(scope, node)) {
    bool unboxes_null = (value_is_null(left) && node->left->kind != NODE_LITERAL) ||
                        (value_is_null(right) && node->right->kind != NODE_LITERAL);
    return unboxes_null && null_pointer(scope, value_is_null(left) ? node->left : node->right);
  }
  if (!node->operand_tag && node->operation == JDWP_OP_ADD) return concatenate(scope, left, right, result);
  if (!node->operand_tag) {
    // A string written in the expression is no object of the program's, so it compares by its characters.
    bool same =
        left.text || right.text ? values_are_alike(scope->target, left, right) : left.object == right.object;
    *result = value_boolean(same == (node->operation == JDWP_OP_EQUAL));
    return true;
  }
  if (!to_primitive(scope, node->left, node->operand_tag, &left) ||
      !to_primitive(scope, node->right,
                    operation_is_shift(node->operation) ? JDWP_TAG_LONG : node->operand_tag, &right))
    return false;
  return primitive_binary(node->operation, left, right, result) ||
         error_set(scope->error, "ArithmeticException: / by zero");
}

// `a += b` is `a = (A) (a + b)`, with `a` located once (JLS 15.26.2).
static bool combine(const Scope *scope, const Node *assignment, Value old, Value *value) {
  Node binary = *assignment, left = *assignment->left;
  binary.kind = NODE_BINARY;
  binary.left = &left;
  if (!note_result(scope, &left, old) || !apply_binary(scope, &binary, old, *value, value)) return false;
  uint8_t tag = assignment->left->kind == NODE_DOLLAR ? 0 : unboxed_tag(node_operand(&left).signature);
  if (tag && !value_is_reference(*value)) *value = primitive_convert(*value, tag);
  return true;
}

static bool evaluate_assignment(const Scope *scope, Node *node, Value *result) {
  Place place;
  Value key = {0}, old = {0};
  if (!locate(scope, node->left, &place, &key) ||
      (node->is_compound && !read_place(scope, &place, key, &old)) ||
      !evaluate_checked(scope, node->right, result) ||
      (node->is_compound && !combine(scope, node, old, result)) || !write_place(scope, &place, result))
    return false;
  if (node->is_postfix) *result = old;
  return true;
}

// Returns room for one more value than there are arguments, or NULL.
static Value *evaluate_arguments(const Scope *scope, Node *node) {
  Value *values = arena_array(scope->arena, Value, node->arguments.count + 1);
  for (size_t i = 0; i < node->arguments.count; i++)
    if (!evaluate_checked(scope, node->arguments.items[i], &values[i])) return NULL;
  return check_evaluated(scope, node) ? values : NULL;
}

// The commonest calls in conditions are answered without running any code.
static bool answer_directly(const Scope *scope, const Call *call, Value *result) {
  const char *text = value_is_string(call->receiver) && !string_is_huge(scope->target, call->receiver)
                         ? object_text(scope->target, call->receiver)
                         : NULL,
             *name = call->method->name;
  if (!text) return false;
  if (text_equals(name, "equals") && call->argument_count == 1)
    *result = value_boolean(values_are_alike(scope->target, call->receiver, *call->arguments));
  else if (text_equals(name, "isEmpty"))
    *result = value_boolean(!*text);
  else if (text_equals(name, "length"))
    *result = value_integer(
        JDWP_TAG_INT,
        (int64_t)text_to_utf16(text, strlen(text), arena_array(scope->arena, uint16_t, strlen(text))));
  return result->tag;
}

static bool evaluate_call(const Scope *scope, Node *node, Value *result) {
  Call call = {.nonvirtual =
                   node->left && node->left->kind == NODE_THIS && text_equals(node->left->name, "super")};
  if ((node->left && !evaluate_owner(scope, node->left, &call.receiver)) ||
      !(call.arguments = evaluate_arguments(scope, node)))
    return false;
  call.method = node->method;
  Texts parameters = method_parameters(call.method, scope->arena);
  call.argument_count = parameters.count;
  if (answer_directly(scope, &call, result)) return true;
  size_t fixed = parameters.count - node->spreads_arguments;
  for (size_t i = 0; i < fixed; i++)
    if (!convert_for_assignment(scope, &call.arguments[i], parameters.items[i])) return false;
  if (node->spreads_arguments) {
    Value rest;
    if (!convert_to_array(scope, parameters.items[fixed], call.arguments + fixed,
                          node->arguments.count - fixed, &rest))
      return false;
    call.arguments[fixed] = rest;
  }
  if (target_call(scope->target, &call, result)) return true;
  if (result->tag) dollars_set(scope->dollars, "$thrown", *result, scope->error);
  return false;
}

static bool create_arrays(const Scope *scope, const char *signature, const Value *lengths, size_t count,
                          Value *array) {
  Type *type = scope_load_type(scope, signature);
  if (!type || !array_create(type, lengths->integer, array)) return false;
  for (int64_t i = 0; count > 1 && i < lengths->integer; i++) {
    Value inner;
    if (!create_arrays(scope, signature + 1, lengths + 1, count - 1, &inner) ||
        !array_write(scope->target, *array, i, &inner, 1))
      return false;
  }
  return true;
}

static bool evaluate_new_array(const Scope *scope, Node *node, Value *result) {
  Value *values = evaluate_arguments(scope, node);
  if (!values) return false;
  if (node->has_initializer)
    return convert_to_array(scope, node->named, values, node->arguments.count, result);
  int64_t inner_arrays = 1;
  for (size_t i = 0; i < node->arguments.count; i++) {
    if (!to_primitive(scope, node->arguments.items[i], JDWP_TAG_INT, &values[i])) return false;
    if (values[i].integer < 0)
      return error_set(scope->error, "NegativeArraySizeException: %" PRId64, values[i].integer);
    if (i + 1 < node->arguments.count && (inner_arrays *= values[i].integer) > MAX_INNER_ARRAYS)
      return error_set(scope->error, "An expression can make at most %d arrays at once", MAX_INNER_ARRAYS);
  }
  return create_arrays(scope, node->named, values, node->arguments.count, result);
}

static bool evaluate_class_literal(const Scope *scope, const Node *node, Value *result) {
  const Primitive *primitive = primitive_by_tag(*node->named);
  Type *type = node->type ? node->type : scope_load_type(scope, primitive ? primitive->box : node->named);
  if (!type) return false;
  Field *constant = primitive ? type_find_field(type, "TYPE") : NULL;
  if (constant) initialize(scope, type);
  *result = constant ? field_read(constant, (Value){0}) : type_class_object(type);
  return true;
}

static bool evaluate_with_one_operand(const Scope *scope, Node *node, Value *result) {
  if (!evaluate_checked(scope, node->left, result) || !check_evaluated(scope, node)) return false;
  if (node->kind == NODE_CAST) return convert_by_cast(scope, result, node->named);
  if (node->kind == NODE_INSTANCEOF) {
    *result = value_boolean(value_is_instance(scope, *result, node->named));
    return true;
  }
  if (!to_primitive(scope, node->left, node->operand_tag, result)) return false;
  *result = primitive_unary(node->operation, *result);
  return true;
}

static bool evaluate_logical(const Scope *scope, Node *node, Value *result) {
  bool holds = false;
  if (!evaluate_boolean(scope, node->left, &holds)) return false;
  if (holds == (node->operation == JDWP_OP_AND) && !evaluate_boolean(scope, node->right, &holds))
    return false;
  *result = value_boolean(holds);
  return true;
}

static bool evaluate_conditional(const Scope *scope, Node *node, Value *result) {
  bool holds = false;
  if (!evaluate_boolean(scope, node->test, &holds)) return false;
  Node *branch = holds ? node->left : node->right;
  if (!evaluate_checked(scope, branch, result)) return false;
  // The types behind the tag were those at checking, and a $ variable may have been given another since.
  bool is_convertible = unboxed_tag(node_operand(branch).signature);
  if (node->operand_tag && is_convertible) return to_primitive(scope, branch, node->operand_tag, result);
  if (!node->signature || !signature_is_reference(node->signature)) node->signature = NULL;
  return true;
}

static bool evaluate_node(const Scope *scope, Node *node, Value *result) {
  Place place;
  Value left, right = {0};
  switch (node->kind) {
  case NODE_LITERAL: *result = node->value; return true;
  case NODE_THIS: *result = frame_this(scope->target, scope->frame); return true;
  case NODE_DOLLAR:
  case NODE_LOCAL:
  case NODE_MEMBER:
  case NODE_INDEX: return locate(scope, node, &place, &right) && read_place(scope, &place, right, result);
  case NODE_CALL:
  case NODE_NEW: return evaluate_call(scope, node, result);
  case NODE_NEW_ARRAY: return evaluate_new_array(scope, node, result);
  case NODE_CLASS_LITERAL: return evaluate_class_literal(scope, node, result);
  case NODE_CAST:
  case NODE_INSTANCEOF:
  case NODE_UNARY: return evaluate_with_one_operand(scope, node, result);
  case NODE_BINARY:
    return evaluate_checked(scope, node->left, &left) && evaluate_checked(scope, node->right, &right) &&
           apply_binary(scope, node, left, right, result);
  case NODE_LOGICAL: return evaluate_logical(scope, node, result);
  case NODE_CONDITIONAL: return evaluate_conditional(scope, node, result);
  case NODE_ASSIGN: return evaluate_assignment(scope, node, result);
  default: return error_set(scope->error, "\"%.*s\" is a class, not a value", NODE_SOURCE(node));
  }
}

bool evaluate_checked(const Scope *scope, Node *node, Value *result) {
  *result = (Value){0};
  return evaluate_node(scope, node, result) && note_result(scope, node, *result);
}

bool evaluate(const Scope *scope, Node *root, Value *result) {
  return check_tree(scope, root) && evaluate_checked(scope, root, result);
}

bool evaluate_condition(const Scope *scope, Node *root, bool *holds) {
  return check_condition(scope, root) && evaluate_boolean(scope, root, holds);
}

bool evaluate_place(const Scope *scope, Node *root, Place *place) {
  if (!check_tree(scope, root) || !locate(scope, root, place, &(Value){0})) return false;
  return root->kind == NODE_LOCAL || root->field || is_array_place(place) ||
         error_set(scope->error, "\"%.*s\" is not a field or an array element", NODE_SOURCE(root));
}

bool evaluate_text(const Scope *scope, const char *text, Value *result) {
  Node *root = parse_expression(text, scope->arena, scope->error);
  return root && evaluate(scope, root, result);
}
