#include "debugger/expr/compile.h"

#include "common/text.h"
#include "debugger/expr/arithmetic.h"
#include "debugger/expr/overloads.h"
#include "debugger/target/flow.h"

typedef struct Compiler {
  const Scope *scope;
  // Only the output buffer and the sizes of identifiers are used, so that operands are written as in
  // requests.
  Link writer;
  bool may_hand_over; // Only a condition that fails gets a second chance.
  uint32_t count;
  int depth; // Of the recursion, which bounds that of the program's stack.
} Compiler;

static bool compile(Compiler *compiler, const Node *node);

static bool emit(Compiler *compiler, JdwpOperation operation) {
  link_put_u8(&compiler->writer, operation);
  return ++compiler->count <= JDWP_PROGRAM_MAX_OPERATIONS;
}

static bool emit_with_tag(Compiler *compiler, JdwpOperation operation, uint8_t tag) {
  bool ok = emit(compiler, operation);
  link_put_u8(&compiler->writer, tag);
  return ok;
}

static bool emit_with_type(Compiler *compiler, JdwpOperation operation, const Type *type) {
  if (!type || !emit(compiler, operation)) return false;
  link_put_id(&compiler->writer, ID_TYPE, type->id);
  return true;
}

static bool emit_constant(Compiler *compiler, Value value) {
  bool ok = emit(compiler, value.text ? JDWP_OP_STRING : JDWP_OP_CONSTANT);
  if (value.text)
    link_put_string(&compiler->writer, value.text);
  else
    link_put_value(&compiler->writer, value);
  return ok;
}

static bool emit_local(Compiler *compiler, uint32_t slot, uint8_t tag) {
  bool ok = emit(compiler, JDWP_OP_LOCAL);
  link_put_u32(&compiler->writer, slot);
  link_put_u8(&compiler->writer, tag);
  return ok;
}

// Returns the offset to give to land_jump.
static size_t emit_jump(Compiler *compiler, JdwpOperation operation) {
  emit(compiler, operation);
  link_put_u32(&compiler->writer, 0);
  return compiler->writer.out.length - sizeof(uint32_t);
}

static void land_jump(Compiler *compiler, size_t jump) {
  store_be32(compiler->writer.out.data + jump, compiler->count);
}

static uint8_t primitive_of(const Node *node) {
  return node->signature ? unboxed_tag(node->actual ? node->actual->signature : node->signature) : 0;
}

static bool compile_as_primitive(Compiler *compiler, const Node *node, uint8_t tag) {
  uint8_t own = primitive_of(node);
  if (!own || !compile(compiler, node)) return false;
  if (signature_is_reference(node->signature) && !emit_with_tag(compiler, JDWP_OP_UNBOX, own)) return false;
  return own == tag || emit_with_tag(compiler, JDWP_OP_CONVERT, tag);
}

static bool compile_as(Compiler *compiler, const Node *node, const char *signature) {
  if (!signature_is_reference(signature)) return compile_as_primitive(compiler, node, *signature);
  if (!node->signature || !compile(compiler, node)) return false;
  if (primitive_by_tag(*node->signature) && !emit_with_tag(compiler, JDWP_OP_BOX, *node->signature))
    return false;
  if (operand_converts(compiler->scope, (Operand){node->signature, NULL}, signature, true)) return true;
  return emit_with_type(compiler, JDWP_OP_CHECK_CAST, scope_loaded_type(compiler->scope, signature));
}

static bool compile_member(Compiler *compiler, const Node *node) {
  const Field *field = node->field;
  if (!field) return compile(compiler, node->left) && emit(compiler, JDWP_OP_LENGTH);
  if (field_is_static(field) ? !type_is_initialized(field->holder) : !compile(compiler, node->left))
    return false;
  if (!emit_with_type(compiler, field_is_static(field) ? JDWP_OP_GET_STATIC : JDWP_OP_GET_FIELD,
                      field->holder))
    return false;
  link_put_id(&compiler->writer, ID_FIELD, field->id);
  return true;
}

static bool compile_index(Compiler *compiler, const Node *node) {
  const Node *array = node->left;
  if (!array->signature || !(array->actual ? type_is_array(array->actual) : *array->signature == '['))
    return false;
  // The element's type came from the run-time class, which the next array need not have.
  return compile(compiler, array) &&
         (!array->actual || emit_with_type(compiler, JDWP_OP_CHECK_CAST, array->actual)) &&
         compile_as_primitive(compiler, node->right, JDWP_TAG_INT) && emit(compiler, JDWP_OP_ELEMENT);
}

// The declaration furthest up, so that the call also works on other classes of receiver than the one seen.
static Method *most_general(Method *method, const Node *receiver) {
  if (method_is_static(method) || (method->modifiers & ACC_PRIVATE) || !receiver->actual) return method;
  Method *general = method;
  vec_each (ancestor, type_lineage(receiver->actual)) {
    vec_each (other, type_methods(*ancestor)) {
      if (!(other->modifiers & (ACC_PRIVATE | ACC_STATIC)) && text_equals(other->name, method->name) &&
          text_equals(other->signature, method->signature) &&
          type_extends(general->holder, other->holder->signature))
        general = other;
    }
  }
  return general;
}

static bool is_library_query(const Method *method) {
  static const char *const PREFIXES[] = {"get",  "is",     "has",  "contains", "equals", "compareTo",
                                         "size", "length", "name", "ordinal",  "peek",   "signum"};
  const char *holder = method->holder->signature;
  if (text_equals(holder, SIGNATURE_STRING) || primitive_by_box(holder) ||
      text_ends_with(method->name, "Value"))
    return !text_starts_with(method->name, "set");
  if (text_equals(holder, "Ljava/lang/Math;")) return !text_equals(method->name, "random");
  if (text_starts_with(method->name, "getAnd") || text_starts_with(holder, "Ljava/nio/")) return false;
  for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
    if (text_starts_with(method->name, PREFIXES[i])) return true;
  return false;
}

// When the VM passes an event on, the debugger evaluates the condition again, so a call must bear repeating.
static bool is_query(Method *method) {
  if (name_is_library(method->holder->name)) return is_library_query(method);
  for (Bytecode instruction = {0}; flow_next(method, &instruction);) {
    Opcode op = instruction.op;
    if (opcode_is_invoke(op) || op == OP_PUTFIELD || op == OP_PUTSTATIC ||
        (op >= OP_IASTORE && op <= OP_SASTORE))
      return false;
  }
  return method_code(method)->count;
}

static bool compile_call(Compiler *compiler, const Node *node) {
  const Node *receiver = node->left;
  if (!is_query(node->method) || node->spreads_arguments ||
      (receiver->kind == NODE_THIS && text_equals(receiver->name, "super")))
    return false;
  if (!method_is_static(node->method) && !compile(compiler, receiver)) return false;
  Texts parameters = method_parameters(node->method, compiler->scope->arena);
  for (size_t i = 0; i < parameters.count; i++) {
    compiler->depth += (int)i;
    if (!compile_as(compiler, node->arguments.items[i], parameters.items[i])) return false;
    compiler->depth -= (int)i;
  }
  if (text_equals(node->method->holder->signature, SIGNATURE_STRING) && text_equals(node->name, "equals"))
    return emit(compiler, JDWP_OP_STRING_EQUALS);
  const Method *method = most_general(node->method, receiver);
  if (!emit_with_type(compiler, JDWP_OP_INVOKE, method->holder)) return false;
  link_put_id(&compiler->writer, ID_METHOD, method->id);
  return true;
}

static bool is_text(const Node *node) { return node->kind == NODE_LITERAL && node->value.text; }

static bool compile_binary(Compiler *compiler, const Node *node) {
  const Node *left = node->left, *right = node->right;
  if (node->operand_tag) {
    uint8_t right_tag = operation_is_shift(node->operation) ? tag_promote(primitive_of(right), JDWP_TAG_INT)
                                                            : node->operand_tag;
    return compile_as_primitive(compiler, left, node->operand_tag) &&
           compile_as_primitive(compiler, right, right_tag) && emit(compiler, node->operation);
  }
  if (!operation_is_equality(node->operation)) return false;
  if (!is_text(left) && !is_text(right))
    return compile(compiler, left) && compile(compiler, right) && emit(compiler, node->operation);
  return compile(compiler, is_text(left) ? left : right) && compile(compiler, is_text(left) ? right : left) &&
         emit(compiler, JDWP_OP_STRING_EQUALS) &&
         (node->operation == JDWP_OP_EQUAL || emit(compiler, JDWP_OP_NOT));
}

// What the VM cannot do, such as a part that was never reached and so has no types yet, becomes a division by
// zero. That hands the whole condition to the debugger, but only when the part is reached.
static bool compile_or_hand_over(Compiler *compiler, const Node *node) {
  Compiler before = *compiler;
  if (compile_as_primitive(compiler, node, JDWP_TAG_BOOLEAN)) return true;
  compiler->writer.out.length = before.writer.out.length;
  compiler->count = before.count;
  compiler->depth = before.depth;
  emit_constant(compiler, value_integer(JDWP_TAG_INT, 1));
  emit_constant(compiler, value_integer(JDWP_TAG_INT, 0));
  return compiler->may_hand_over && emit(compiler, JDWP_OP_DIVIDE) &&
         emit_with_tag(compiler, JDWP_OP_CONVERT, JDWP_TAG_BOOLEAN);
}

static bool compile_logical(Compiler *compiler, const Node *node) {
  bool is_and = node->operation == JDWP_OP_AND;
  if (!compile_as_primitive(compiler, node->left, JDWP_TAG_BOOLEAN)) return false;
  size_t to_shortcut = emit_jump(compiler, is_and ? JDWP_OP_JUMP_IF_FALSE : JDWP_OP_JUMP_IF_TRUE);
  if (!compile_or_hand_over(compiler, node->right)) return false;
  size_t to_end = emit_jump(compiler, JDWP_OP_JUMP);
  land_jump(compiler, to_shortcut);
  bool ok = emit_constant(compiler, value_boolean(!is_and));
  land_jump(compiler, to_end);
  return ok;
}

static bool compile_conditional(Compiler *compiler, const Node *node) {
  // A string made here would compare by identity in the VM, and by its characters in the debugger.
  if (is_text(node->left) || is_text(node->right) ||
      !compile_as_primitive(compiler, node->test, JDWP_TAG_BOOLEAN))
    return false;
  size_t to_else = emit_jump(compiler, JDWP_OP_JUMP_IF_FALSE);
  bool alike = node->left->signature && node->right->signature &&
               text_equals(node->left->signature, node->right->signature);
  if ((!alike && !node->operand_tag) || !compile_as(compiler, node->left, node->signature)) return false;
  size_t to_end = emit_jump(compiler, JDWP_OP_JUMP);
  land_jump(compiler, to_else);
  if (!compile_as(compiler, node->right, node->signature)) return false;
  land_jump(compiler, to_end);
  return true;
}

static bool compile_node(Compiler *compiler, const Node *node) {
  switch (node->kind) {
  case NODE_LITERAL: return emit_constant(compiler, node->value);
  case NODE_THIS: return emit_local(compiler, 0, JDWP_TAG_OBJECT);
  case NODE_LOCAL: return emit_local(compiler, node->variable->slot, *node->variable->signature);
  case NODE_MEMBER: return compile_member(compiler, node);
  case NODE_INDEX: return compile_index(compiler, node);
  case NODE_CALL: return compile_call(compiler, node);
  case NODE_CLASS_LITERAL: return node->type && emit_constant(compiler, type_class_object(node->type));
  case NODE_CAST: return compile_as(compiler, node->left, node->named);
  case NODE_INSTANCEOF:
    return compile(compiler, node->left) && emit_with_type(compiler, JDWP_OP_INSTANCE_OF, node->type);
  case NODE_UNARY:
    return compile_as_primitive(compiler, node->left, node->operand_tag) &&
           (node->operation == JDWP_OP_ADD || emit(compiler, node->operation));
  case NODE_BINARY: return compile_binary(compiler, node);
  case NODE_LOGICAL: return compile_logical(compiler, node);
  case NODE_CONDITIONAL: return compile_conditional(compiler, node);
  default: return false;
  }
}

static bool compile(Compiler *compiler, const Node *node) {
  bool ok = ++compiler->depth < JDWP_PROGRAM_MAX_DEPTH && node->signature && compile_node(compiler, node);
  compiler->depth--;
  return ok;
}

static bool compile_program(const Scope *scope, const Node *root, bool is_condition, Buffer *program) {
  Compiler compiler = {.scope = scope, .may_hand_over = is_condition};
  memcpy(compiler.writer.id_bytes, scope->target->link.id_bytes, sizeof compiler.writer.id_bytes);
  bool ok = is_condition ? compile_as_primitive(&compiler, root, JDWP_TAG_BOOLEAN) : compile(&compiler, root);
  if (ok) {
    buffer_u32(program, compiler.count);
    buffer_append(program, compiler.writer.out.data, compiler.writer.out.length);
  }
  buffer_destroy(&compiler.writer.out);
  return ok;
}

bool compile_expression(const Scope *scope, const Node *root, Buffer *program) {
  return compile_program(scope, root, false, program);
}
bool compile_condition(const Scope *scope, const Node *root, Buffer *program) {
  return compile_program(scope, root, true, program);
}
