// What each instruction adds to the graph.
#include "vm/classes/pool.h"
#include "vm/jit/build/builder.h"
#include "vm/jit/code/helpers.h"
#include "vm/runtime/arithmetic.h"

static BasicType popped_type(Opcode op, uint32_t index) {
  return type_of_effect(opcode_table[op].pops[index]);
}
static BasicType pushed_type(Opcode op) { return type_of_effect(opcode_table[op].pushes[0]); }

// ---- Constants, locals and the stack

static void build_small_constant(Builder *b, Opcode op) {
  Graph *g = b->graph;
  if (op == OP_ACONST_NULL)
    push(b, null_constant(b));
  else if (op <= OP_ICONST_5)
    push(b, constant_int(g, (int32_t)op - OP_ICONST_0));
  else if (op <= OP_LCONST_1)
    push(b, constant_long(g, op - OP_LCONST_0));
  else if (op <= OP_FCONST_2)
    push(b, constant_number(g, TYPE_FLOAT, float_value((float)(op - OP_FCONST_0))));
  else
    push(b, constant_number(g, TYPE_DOUBLE, double_value(op - OP_DCONST_0)));
}

static void build_ldc(Builder *b, uint32_t index) {
  ConstantPool *pool = b->scope->method->pool;
  BasicType type = pool_constant_type(pool, index);
  Constant constant = {0};
  if (!pool_number(pool, index, &constant.value) && !peek_constant(pool, index, &constant))
    build_trap(b, FAILED_NOTHING);
  else
    push(b, constant_value(b->graph, type,
                           type == TYPE_REF ? ref_value(handle_get(constant.handle)) : constant.value));
}

static void build_store_local(Builder *b, BasicType type, uint32_t local) {
  b->path->slots[local] = pop(b, type);
  if (type_is_wide(type)) b->path->slots[local + 1] = NULL;
}

// Copies the top `count` slots to below `depth` more.
static void duplicate(Path *path, uint32_t count, uint32_t depth) {
  Node **bottom = path->slots + path->top - count - depth;
  memmove(bottom + count, bottom, (count + depth) * sizeof(Node *));
  memcpy(bottom, path->slots + path->top, count * sizeof(Node *));
  path->top += count;
}

// ---- Arithmetic

static void build_arithmetic(Builder *b, Opcode op, NodeOp node_op) {
  Node *right = pop(b, popped_type(op, 1)), *left = pop(b, popped_type(op, 0));
  bool floating = type_is_floating(left->type);
  if ((node_op == NODE_DIV || node_op == NODE_REM) && !floating) check_divisor(b, right);
  if (node_op != NODE_REM || !floating)
    push(b, value_binary(b->graph, node_op, left, right));
  else
    push(b, build_leaf_call(b, left->type == TYPE_FLOAT ? (void *)java_frem : (void *)java_drem, left->type,
                            false, INPUTS(left, right)));
}

static void build_compare(Builder *b, Opcode op) {
  Node *right = pop(b, popped_type(op, 1)), *left = pop(b, popped_type(op, 0));
  push(b, value_compare(b->graph, left, right, op == OP_FCMPG || op == OP_DCMPG ? 1 : -1));
}

static void build_return(Builder *b, Opcode op) {
  Node *result = op == OP_RETURN
                     ? NULL
                     : value_narrow(b->graph, b->scope->method->return_type, pop(b, popped_type(op, 0)));
  scope_leave(b, result, &b->scope->returns);
}

// ---- Objects

static void build_field_access(Builder *b, const Bytecode *instruction) {
  const Field *field = peek_field(b->scope->method, instruction);
  if (!field) {
    build_trap(b, FAILED_NOTHING);
    return;
  }
  if (field_is_static(field) && !check_initialized(b, field->holder)) return;
  Node *value =
      instruction->op == OP_PUTFIELD || instruction->op == OP_PUTSTATIC ? pop(b, field->type) : NULL;
  Node *object =
      field_is_static(field) ? constant_object(b->graph, class_mirror(field->holder)) : pop(b, TYPE_REF);
  check_non_null(b, object);
  if (value)
    build_put_field(b, object, field, value);
  else
    push(b, build_get_field(b, object, field));
}

static BasicType element_type(Opcode op, Opcode first) { return (BasicType) "IJFDLBCS"[op - first]; }

static void build_element_access(Builder *b, Opcode op) {
  Node *value = op >= OP_IASTORE ? pop(b, popped_type(op, 2)) : NULL;
  Node *index = pop(b, TYPE_INT), *array = pop(b, TYPE_REF);
  if (value)
    build_put_element(b, array, index, element_type(op, OP_IASTORE), value);
  else
    push(b, build_get_element(b, array, index, element_type(op, OP_IALOAD)));
}

// A few rows are made in line, where they may turn out not to be needed.
static Node *build_grid(Builder *b, Class *cls, Node *rows, Node *columns) {
  enum { MOST_ROWS = 8 };
  if (!node_is_constant(rows) || (uint32_t)rows->constant.i > MOST_ROWS) return NULL;
  Graph *g = b->graph;
  check_array_size(b, columns);
  Node *grid = build_new_array(b, constant_address(g, cls), rows);
  for (int32_t i = 0; i < rows->constant.i; i++) {
    Node *row = build_new_array(b, constant_address(g, cls->component), columns);
    build_store(b, place_of_element(grid, constant_int(g, i), rows, TYPE_REF), row);
  }
  return grid;
}

static void build_nested_arrays(Builder *b, Class *cls, uint32_t dimensions) {
  Node **args = arena_array(b->graph->arena, Node *, dimensions + 2);
  args[0] = constant_address(b->graph, cls);
  args[1] = constant_int(b->graph, (int32_t)dimensions);
  for (uint32_t i = dimensions; i--;) args[2 + i] = pop(b, TYPE_INT);
  Node *array = dimensions == 2 ? build_grid(b, cls, args[2], args[3]) : NULL;
  if (!array) array = build_runtime_call(b, make_nested_arrays, TYPE_REF, dimensions + 2, args);
  node_set_type(array, (ObjectType){cls, true, true});
  push(b, array);
}

// The interpreter does not resolve the class of a cast or instanceof while it sees only null.
static void build_unresolved_type_test(Builder *b, Opcode op) {
  Node *object = pop(b, TYPE_REF);
  build_guard(b, (Test){IF_EQ, object, null_constant(b)}, FAILED_NOTHING);
  push(b, op == OP_CHECKCAST ? null_constant(b) : constant_int(b->graph, 0));
}

static void build_class_use(Builder *b, const Bytecode *instruction) {
  Graph *g = b->graph;
  Opcode op = instruction->op;
  Class *cls = peek_class(b->scope->method->pool, instruction->index);
  if (cls && op == OP_ANEWARRAY) cls = load_acquire(&cls->array_class);
  if (!cls && (op == OP_CHECKCAST || op == OP_INSTANCEOF))
    build_unresolved_type_test(b, op);
  else if (!cls || (op == OP_NEW && (cls->access & (ACC_ABSTRACT | ACC_INTERFACE))))
    build_trap(b, FAILED_NOTHING);
  else if (op == OP_CHECKCAST)
    check_cast(b, b->path->slots[b->path->top - 1], constant_address(g, cls));
  else if (op == OP_INSTANCEOF)
    push(b, value_of_test(g, (Test){IF_INSTANCE, pop(b, TYPE_REF), constant_address(g, cls)}));
  else if (op == OP_ANEWARRAY)
    push(b, build_new_array(b, constant_address(g, cls), pop(b, TYPE_INT)));
  else if (op == OP_MULTIANEWARRAY)
    build_nested_arrays(b, cls, (uint32_t)instruction->value);
  else if (check_initialized(b, cls))
    push(b, build_new(b, cls));
}

static Node *pop_non_null(Builder *b) {
  Node *object = pop(b, TYPE_REF);
  check_non_null(b, object);
  return object;
}

void build_instruction(Builder *b) {
  Graph *g = b->graph;
  Path *path = b->path;
  const Bytecode *instruction = &b->scope->instruction;
  Opcode op = instruction->op;
  b->scope->top_before = path->top;
  switch (op) {
  case OP_NOP: break;
  case OP_ACONST_NULL ... OP_DCONST_1: build_small_constant(b, op); break;
  case OP_BIPUSH ... OP_SIPUSH: push(b, constant_int(g, instruction->value)); break;
  case OP_LDC: build_ldc(b, instruction->index); break;
  case OP_ILOAD ... OP_ALOAD: push(b, path->slots[instruction->index]); break;
  case OP_ISTORE ... OP_ASTORE: build_store_local(b, popped_type(op, 0), instruction->index); break;
  case OP_IINC:
    path->slots[instruction->index] =
        value_binary(g, NODE_ADD, path->slots[instruction->index], constant_int(g, instruction->value));
    break;
  case OP_POP ... OP_POP2: path->top -= 1 + op - OP_POP; break;
  case OP_DUP ... OP_DUP2_X2: duplicate(path, 1 + (op - OP_DUP) / 3, (op - OP_DUP) % 3); break;
  case OP_SWAP:
    duplicate(path, 1, 1);
    path->top--;
    break;

  case OP_IADD ... OP_DADD: build_arithmetic(b, op, NODE_ADD); break;
  case OP_ISUB ... OP_DSUB: build_arithmetic(b, op, NODE_SUB); break;
  case OP_IMUL ... OP_DMUL: build_arithmetic(b, op, NODE_MUL); break;
  case OP_IDIV ... OP_DDIV: build_arithmetic(b, op, NODE_DIV); break;
  case OP_IREM ... OP_DREM: build_arithmetic(b, op, NODE_REM); break;
  case OP_ISHL ... OP_LUSHR: build_arithmetic(b, op, (NodeOp)(NODE_SHL + (op - OP_ISHL) / 2)); break;
  case OP_IAND ... OP_LXOR: build_arithmetic(b, op, (NodeOp)(NODE_AND + (op - OP_IAND) / 2)); break;
  case OP_INEG ... OP_DNEG:
    push(b, value_unary(g, NODE_NEG, pushed_type(op), pop(b, pushed_type(op))));
    break;
  case OP_I2L ... OP_D2F: push(b, value_convert(g, pushed_type(op), pop(b, popped_type(op, 0)))); break;
  case OP_I2B ... OP_I2S: push(b, value_narrow(g, (BasicType) "BCS"[op - OP_I2B], pop(b, TYPE_INT))); break;
  case OP_LCMP ... OP_DCMPG: build_compare(b, op); break;

  case OP_IFEQ ... OP_IF_ACMPNE:
  case OP_IFNULL ... OP_IFNONNULL: build_branch(b, instruction); break;
  case OP_GOTO: paths_go_to(b, (uint32_t)instruction->target); break;
  case OP_TABLESWITCH ... OP_LOOKUPSWITCH: build_switch(b, instruction); break;
  case OP_IRETURN ... OP_RETURN: build_return(b, op); break;
  case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC: build_invoke(b); break;
  case OP_ATHROW: build_throw(b, pop_non_null(b)); break;

  case OP_GETSTATIC ... OP_PUTFIELD: build_field_access(b, instruction); break;
  case OP_IALOAD ... OP_SALOAD:
  case OP_IASTORE ... OP_SASTORE: build_element_access(b, op); break;
  case OP_ARRAYLENGTH: push(b, value_array_length(g, pop_non_null(b))); break;
  case OP_NEWARRAY:
    push(b, build_new_array(
                b, constant_address(g, class_of_primitive_array(type_of_array_code(instruction->index))),
                pop(b, TYPE_INT)));
    break;
  case OP_NEW:
  case OP_ANEWARRAY:
  case OP_MULTIANEWARRAY:
  case OP_CHECKCAST:
  case OP_INSTANCEOF: build_class_use(b, instruction); break;
  case OP_MONITORENTER: build_lock(b, pop_non_null(b), instruction->bci + 1); break;
  case OP_MONITOREXIT: build_unlock(b, pop(b, TYPE_REF)); break;
  default: graph_abandon(g, "unknown instruction");
  }
}
