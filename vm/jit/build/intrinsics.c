#include "vm/jit/build/intrinsics.h"

#include "vm/classes/loader.h"
#include "vm/interp/intrinsics/intrinsics.h"
#include "vm/runtime/options.h"

static bool matches(const char *wanted, const Symbol *symbol) {
  return !wanted || !strcmp(wanted, symbol->text);
}

// The interpreter's C version of a method that loops.
static Node *call_kernel(const IntrinsicCall *call) {
  Builder *b = call->builder;
  const IntrinsicEntry *kernel = intrinsic_for(call->method);
  if ((intrinsic_has_failed(call) && kernel->kind != INTRINSIC_ALWAYS) ||
      (kernel->kind == INTRINSIC_WRITES && hooks.heap_write))
    return NULL;
  FrameState *before = state_checkpoint(b);
  Node *node = graph_add(call->graph, NODE_CALL_KERNEL, type_widened(call->method->return_type),
                         call->method->argument_slots, call->args);
  node->function = kernel->function;
  node->state = before;
  node->origin = origin_here(b, FAILED_GUESS);
  node_declare_result(node, call->method);
  if (kernel->kind == INTRINSIC_WRITES) {
    node->flags |= ORDERED;
    path_has_effect(b, true);
  }
  return node;
}

static const JitIntrinsic *search(const Method *method) {
  static const JitIntrinsic *const tables[] = {jit_number_intrinsics, jit_object_intrinsics,
                                               jit_unsafe_intrinsics};
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    for (const JitIntrinsic *entry = tables[i]; entry->holder; entry++)
      if (matches(entry->name, method->name) && matches(entry->holder, method->holder->name) &&
          matches(entry->descriptor, method->descriptor))
        return entry;
  static const JitIntrinsic any_kernel = {.build = call_kernel};
  const IntrinsicEntry *kernel = intrinsic_for(method);
  return kernel && kernel->kind != INTRINSIC_SMALL ? &any_kernel : NULL;
}

// A breakpoint in the method's bytecode must be met.
static const JitIntrinsic *intrinsic_of(Method *method) {
  if (method->holder->loader != boot_loader || !flags.UseIntrinsics || interp_has_traps(method)) return NULL;
  MethodJit *history = method_history(method);
  if (!history->intrinsic_known) history->intrinsic = search(method);
  history->intrinsic_known = true;
  return history->intrinsic;
}

Node *build_intrinsic(Builder *b, Method *method, Node *const *args) {
  const JitIntrinsic *intrinsic = intrinsic_of(method);
  Node *result =
      intrinsic ? intrinsic->build(&(IntrinsicCall){b, b->graph, method, args, intrinsic->detail}) : NULL;
  if (result && method->code) list_push(b->graph->arena, &b->graph->inlined, method);
  return result;
}

bool intrinsic_is_total(Method *method) {
  const JitIntrinsic *intrinsic = intrinsic_of(method);
  return intrinsic && intrinsic->is_total;
}
