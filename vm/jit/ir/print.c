// The intermediate form as text (-XX:PrintIR).
#include "vm/jit/ir/graph.h"

#include <inttypes.h>

static const char *const op_names[] = {
#define X(name, traits) #name,
    NODE_OPS(X)
#undef X
};

static const char *const relation_names[] = {"==",       "!=",        "<",        ">=",       ">",
                                             "<=",       "<u",        ">=u",      ">u",       "<=u",
                                             "instance", "!instance", "castable", "!castable"};

static void print_value(const Node *value, FILE *out) {
  if (!value)
    fputs(" _", out);
  else if (!node_is_constant(value))
    fprintf(out, " v%u", value->id);
  else if (value->type == TYPE_REF)
    fprintf(out, " <%s>", value->cls ? value->cls->name->text : "null");
  else if (value->type == TYPE_FLOAT)
    fprintf(out, " %gf", value->constant.f);
  else if (value->type == TYPE_DOUBLE)
    fprintf(out, " %gd", value->constant.d);
  else
    fprintf(out, " %" PRId64, node_integer(value));
}

static void print_inputs(const Node *node, FILE *out) {
  for (uint32_t i = 0; i < node->input_count; i++) print_value(node->inputs[i], out);
}

static void print_state(const FrameState *state, FILE *out) {
  fprintf(out, " [%s@%u", state->method->name->text, state->bci);
  for (uint32_t i = 0; i < state_size(state); i++) {
    const Node *value = state->values[i];
    if (!value || value->op != NODE_VIRTUAL) {
      print_value(value, out);
      continue;
    }
    fprintf(out, " v%u={", value->allocation->id);
    print_inputs(value, out);
    fputs(" }", out);
  }
  fputs("]", out);
}

static void print_details(const Node *node, FILE *out) {
  bool accesses = node->op == NODE_LOAD || node->op == NODE_STORE;
  if (node->op == NODE_IF || node->op == NODE_GUARD || node->op == NODE_SELECT)
    fprintf(out, " %s", relation_names[node->relation]);
  else if (accesses && node->field)
    fprintf(out, " .%s", node->field->name->text);
  else if (accesses || node->op == NODE_PARAMETER)
    fprintf(out, " +%d", node->offset);
  else if (node->op == NODE_NEW)
    fprintf(out, " %s", node->cls->name->text);
  else if (node->op == NODE_CALL)
    fprintf(out, " %s", node->origin.method->name->text);
}

static void print_node(const Node *node, FILE *out) {
  fprintf(out, "  v%u:%c %s", node->id, node->type, op_names[node->op]);
  print_details(node, out);
  print_inputs(node, out);
  for (const FrameState *state = node->state; state; state = state->caller) print_state(state, out);
  if (node == node->block->end)
    vec_each (successor, &node->block->successors) fprintf(out, " B%u", (*successor)->id);
  fputs("\n", out);
}

void graph_print(const Graph *g, FILE *out) {
  fprintf(out, "%s.%s%s\n", g->method->holder->name->text, g->method->name->text,
          g->method->descriptor->text);
  each_block (block, g) {
    fprintf(out, "B%u: %.3g%s%s", block->id, block->frequency, block->is_header ? " loop" : "",
            block->is_cold ? " cold" : "");
    vec_each (predecessor, &block->predecessors) fprintf(out, " <B%u", (*predecessor)->id);
    fputs("\n", out);
    each_node (phi, block->phis) print_node(phi, out);
    each_node (node, block->first) print_node(node, out);
    print_node(block->end, out);
  }
}
