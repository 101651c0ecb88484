#include "vm/jit/compile.h"

#include "common/clock.h"
#include "vm/heap/cells.h"
#include "vm/jit/code/registry.h"
#include "vm/jit/log.h"
#include "vm/jit/opt/passes.h"
#include "vm/runtime/options.h"

// Most compilations fit in this much, which is kept so that they cause no page faults.
enum { KEPT_MEMORY_BYTES = 4 * MIB };
// Each round removes objects that only those of the last round held.
enum { MOST_ESCAPE_ROUNDS = 4 };

static void after_pass(Graph *g, const char *pass) {
  if (flags.VerifyCompiler) graph_check(g, pass);
  if (!method_matches(g->method, flags.PrintIR)) return;
  printf("After %s: ", pass);
  graph_print(g, stdout);
  fflush(stdout);
}

static void tidy_after(Graph *g, const char *pass) {
  graph_clean(g);
  graph_simplify(g);
  graph_order(g);
  graph_clean(g);
  after_pass(g, pass);
}

static void run_passes(Graph *g, const LoopEntry *loop, MachineCode *machine_code) {
  graph_build(g, loop);
  graph_order(g);
  graph_clean(g);
  after_pass(g, "building");
  if (g->has_dead_code) tidy_after(g, "simplifying");
  for (int round = 0; flags.DoEscapeAnalysis && round < MOST_ESCAPE_ROUNDS && graph_remove_allocations(g);
       round++)
    tidy_after(g, "escape analysis");
  if (flags.OptimizeLoops && graph_optimize_loops(g)) tidy_after(g, "loop optimisation");
  if (graph_remove_branches(g)) {
    graph_order(g);
    graph_clean(g);
  }
  if (flags.OptimizeLoops && processor_features().avx2 && graph_vectorize(g)) graph_clean(g);
  graph_lower(g);
  after_pass(g, "lowering");
  graph_emit(g, machine_code);
}

// What a jump to `abandoned` must find intact lies in the arena.
static bool try_passes(Graph *g, const LoopEntry *loop, MachineCode *machine_code) {
  if (setjmp(g->abandoned)) return false; // NOLINT(cert-err52-cpp)
  run_passes(g, loop, machine_code);
  return true;
}

// Returns false if inlining was not what made the compilation fail.
static bool limit_inlining(const Graph *g) {
  MethodJit *history = g->method->jit;
  if (g->culprit)
    method_history(g->culprit)->is_never_inlined = true;
  else if (g->inlined.count > 1 && !history->inlines_nothing)
    history->inlines_nothing = true;
  else
    return false;
  return true;
}

static Outcome compile_in(Arena *arena, Method *method, const LoopEntry *loop) {
  int64_t start_nanos = monotonic_nanos();
  Graph *g = arena_new(arena, Graph);
  MachineCode *machine_code = arena_new(arena, MachineCode);
  g->arena = arena;
  g->method = method;
  g->loop_bci = loop ? (int32_t)loop->bci : -1;
  if (!try_passes(g, loop, machine_code)) {
    vec_each (cell, &machine_code->objects) {
      if (*cell) cell_free(*cell);
    }
    log_abandoned(method, g->loop_bci, g->failure);
    return limit_inlining(g) ? TRY_AGAIN : NOT_COMPILABLE;
  }
  const CompiledCode *code = registry_install(g, machine_code);
  if (code) log_compiled(code, monotonic_nanos() - start_nanos);
  return code ? COMPILED : NO_ROOM;
}

Outcome compile(Method *method, const LoopEntry *loop) {
  static char *kept;
  if (!kept) kept = xcalloc(1, KEPT_MEMORY_BYTES);
  Arena arena = {.next = kept, .end = kept + KEPT_MEMORY_BYTES, .reserved_bytes = KEPT_MEMORY_BYTES};
  Outcome outcome = compile_in(&arena, method, loop);
  memset(kept, 0, arena.end == kept + KEPT_MEMORY_BYTES ? (size_t)(arena.next - kept) : KEPT_MEMORY_BYTES);
  arena_destroy(&arena);
  return outcome;
}
