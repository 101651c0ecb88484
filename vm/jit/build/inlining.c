// Which calls are inlined. Small methods always are, since the call would cost as much; larger ones only
// where they run often, until the compilation has used up its budget.
#include "vm/jit/build/builder.h"
#include "vm/jit/code/code.h"
#include "vm/runtime/options.h"

enum { MOST_FORCED_NODES = 20000, MOST_FORCED_DEPTH = 60, FULL_SHARE = 100 };

// In runs of the call for each run of the compiled code.
static const float RARE = 0.02F, FREQUENT = 0.12F, IN_LOOP = 3;

static bool can_inline(const Method *method) {
  if (!method->code || (method->flags & METHOD_DONT_INLINE) || method_is_held_back(method)) return false;
  return method->holder->state != CLASS_LOADED && !(method->jit && method->jit->is_never_inlined);
}

static bool is_forced(const Method *method) {
  return method->flags & (METHOD_FORCE_INLINE | METHOD_LAMBDA_FORM);
}

// The method-handle plumbing counts towards neither limit.
static bool is_too_deep(const Builder *b, const Method *method) {
  int64_t depth = 0, recursion = 0;
  for (const Scope *scope = b->scope; scope; scope = scope->caller) {
    depth += !is_forced(scope->method);
    recursion += scope->method == method;
  }
  return depth > flags.MaxInlineLevel || recursion > flags.MaxRecursiveInlineLevel;
}

// Inlining may then save the allocation, or tell which lambda is called.
static bool takes_new_object(const Method *method, Node *const *args) {
  for (uint32_t i = 0; i < method->argument_slots; i++)
    if (args[i] && args[i]->op == NODE_NEW) return true;
  return false;
}

// Calls in loops may overdraw the budget, which the calls before them have used up.
static bool fits_limits(const Graph *g, const Method *method, Node *const *args, int64_t percent) {
  float frequency = g->block->frequency;
  int64_t budget = flags.InlineNodeBudget * percent / FULL_SHARE * (frequency >= IN_LOOP ? 2 : 1);
  const CompiledCode *code = method->jit ? method->jit->code : NULL;
  if (g->node_count > budget || (code && code->size_bytes > flags.InlineSmallCode * percent / FULL_SHARE))
    return false;
  bool frequent = frequency * (float)percent / FULL_SHARE >= FREQUENT || takes_new_object(method, args);
  return method->code_length <=
         MAX(frequent ? flags.FreqInlineSize * percent / FULL_SHARE : 0, flags.MaxInlineSize);
}

static bool is_worth_inlining(const Builder *b, const Method *method, Node *const *args) {
  const Graph *g = b->graph;
  if (b->scope->depth > MOST_FORCED_DEPTH || g->node_count > MOST_FORCED_NODES) return false;
  if (is_forced(method)) return true;
  if (is_too_deep(b, method)) return false;
  int64_t size = method->code_length;
  if (size <= flags.MaxTrivialSize) return true;
  if (g->block->frequency < RARE || !method->invocations) return false;
  if (class_is_subtype(method->holder, known.Throwable) && method->name == SYM("<init>")) return false;
  if (method->flags & METHOD_CALLER_SENSITIVE) return size <= flags.FreqInlineSize; // Saves a stack walk.
  if (!fits_limits(g, method, args, FULL_SHARE)) return false;
  if (b->is_generous || fits_limits(g, method, args, flags.FirstInliningPercent)) return true;
  b->graph->is_thrifty = true;
  return false;
}

const Flow *inlining_choose(Builder *b, Method *method, Node *const *args) {
  return flags.Inline && !b->graph->method->jit->inlines_nothing && can_inline(method) &&
                 is_worth_inlining(b, method, args)
             ? builder_flow(b, method)
             : NULL;
}
