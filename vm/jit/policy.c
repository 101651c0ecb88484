#include "vm/jit/policy.h"

#include "common/clock.h"
#include "vm/interp/interp.h"
#include "vm/jit/code/assumptions.h"
#include "vm/jit/code/cache.h"
#include "vm/jit/code/registry.h"
#include "vm/jit/code/runtime.h"
#include "vm/jit/compile.h"
#include "vm/jit/log.h"
#include "vm/jit/sampler.h"
#include "vm/os/threads.h"
#include "vm/runtime/options.h"
#include "vm/runtime/safepoint.h"

enum {
  COMPILER_STACK_BYTES = 32 * MIB, // Analysing bytecode recurses once for each block.
  REQUESTS_BEFORE_STARTING = 100,
  BUILTIN_CALLS_BEFORE_COMPILING = 200,
  // Beyond its limit, code may trap this often while its replacement is on the way.
  TRAPS_WHILE_WAITING = 2000,
  // Deoptimising takes a good part of this.
  BUSY_BREAKPOINT_NANOS = 1000,
  BREAKPOINTS_PER_SAMPLE = 256,
};

typedef struct Request {
  Method *method;
  bool is_loop, is_urgent;
  LoopEntry loop; // Owns its local_types.
} Request;

static struct {
  Mutex lock;
  Condition has_work, has_finished;
  VEC(Request) requests;
  bool started, failed;
} queue;

static bool *queued_flag(const Request *request) {
  MethodJit *history = request->method->jit;
  return request->is_loop ? &history->loop_queued : &history->queued;
}

static void finish(const Request *request) {
  *queued_flag(request) = false;
  free((void *)request->loop.local_types);
  condition_broadcast(&queue.has_finished);
}

// ---- The compiler's thread

// Also returns when it is time for the next sample.
static void await_work(Thread *t) {
  int64_t deadline_nanos = sampler_tick();
  BLOCKING_SCOPE(t);
  LOCK_SCOPE(&queue.lock);
  struct timespec deadline = {deadline_nanos / NANOS_PER_SECOND, deadline_nanos % NANOS_PER_SECOND};
  if (!queue.requests.count) pthread_cond_clockwait(&queue.has_work, &queue.lock, CLOCK_MONOTONIC, &deadline);
}

// A method goes on counting its calls while it waits, so the busiest goes first.
static bool take_request(Request *taken) {
  LOCK_SCOPE(&queue.lock);
  Request *best = NULL;
  vec_each (request, &queue.requests) {
    if (!best || request->is_urgent || request->method->invocations > best->method->invocations)
      best = request;
    if (best->is_urgent) break;
  }
  if (!best) return false;
  *taken = *best;
  vec_remove(&queue.requests, best - queue.requests.items);
  return true;
}

static Outcome serve(const Request *request) {
  Method *method = request->method;
  MethodJit *history = method->jit;
  Outcome outcome = TRY_AGAIN;
  while (outcome == TRY_AGAIN) outcome = compile(method, request->is_loop ? &request->loop : NULL);
  if (outcome == NOT_COMPILABLE)
    *(request->is_loop ? &history->loops_uncompilable : &history->uncompilable) = true;
  if (outcome == COMPILED && history->compilations < UINT16_MAX) history->compilations++;
  LOCK_SCOPE(&queue.lock);
  finish(request);
  return outcome;
}

static void give_up(void) {
  fputs("cjvm: warning: the compiler could not start; running in the interpreter\n", stderr);
  queue.failed = true;
  condition_broadcast(&queue.has_finished);
}

static void *run_compiler(void *unused UNUSED) {
  pthread_setname_np(pthread_self(), "Compiler");
  Thread *t = cache_init() ? thread_attach(true, true) : NULL;
  if (!t) {
    LOCK_SCOPE(&queue.lock);
    give_up();
    return NULL;
  }
  store_relaxed(&t->only_reads, true);
  runtime_catch_faults();
  assumptions_watch_constants();
  for (Request request;;) {
    await_work(t);
    if (take_request(&request) && serve(&request) == NO_ROOM) registry_make_room(t);
  }
}

static void start_compiler(void) {
  queue.started = true;
  if (!os_thread_start(&(pthread_t){0}, run_compiler, NULL, COMPILER_STACK_BYTES)) give_up();
}

// ---- Requests

static void enqueue(Request request) {
  LOCK_SCOPE(&queue.lock);
  if (*queued_flag(&request)) {
    free((void *)request.loop.local_types);
    return;
  }
  *queued_flag(&request) = true;
  vec_push(&queue.requests, request);
  if (!queue.started) start_compiler();
  condition_broadcast(&queue.has_work);
}

static void await_if_batch(Thread *t, const bool *queued) {
  if (flags.BackgroundCompilation || world_is_stopped_by(t)) return;
  BLOCKING_SCOPE(t);
  LOCK_SCOPE(&queue.lock);
  while (*queued && !queue.failed) condition_wait(&queue.has_finished, &queue.lock);
}

// Only the interpreter registers finalizers, which Object's constructor does.
static bool may_compile(const Method *method) {
  if (method->tag_slots || method_is_held_back(method) ||
      (method->holder == known.Object && method->name == SYM("<init>")))
    return false;
  return (!flags.CompileOnly || method_matches(method, flags.CompileOnly)) &&
         !method_matches(method, flags.CompileExcept);
}

// A program that ends at once, as Hello World does, is better off without the compiler's thread.
static bool is_too_early(void) {
  static uint32_t requests;
  return flags.BackgroundCompilation && requests < REQUESTS_BEFORE_STARTING && ++requests;
}

void policy_method_is_hot(Thread *t, Method *method) {
  if (is_too_early()) return;
  MethodJit *history = method_history(method);
  if (history->queued || history->code || history->uncompilable || !may_compile(method)) return;
  enqueue((Request){.method = method});
  await_if_batch(t, &history->queued);
}

static BasicType *find_local_types(const StackFrame *frame) {
  BasicType *types = xcalloc(frame->method->max_locals + 1, sizeof *types);
  Value value;
  for (uint32_t slot = 0; slot < frame->method->max_locals; slot++)
    types[slot] = frame_read_local(frame, slot, TYPE_REF, &value) ? TYPE_REF : TYPE_LONG;
  return types;
}

static LoopEntry describe_loop(const Thread *t, uint32_t bci) {
  StackFrame frame;
  frames_first(t, &frame);
  LoopEntry loop = {.bci = bci, .local_types = debugger_is_present() ? find_local_types(&frame) : NULL};
  for (const HeldLock *held = t->locks; held < t->locks_top; held++)
    loop.lock_count += held->frame == frame.position;
  return loop;
}

// A method whose loop is hot is probably called again.
void *policy_loop_is_hot(Thread *t, Method *method, uint32_t bci) {
  if (is_too_early()) return NULL;
  MethodJit *history = method_history(method);
  const CompiledCode *code = registry_loop_code(history, bci);
  if (code) return code->start;
  if (history->loop_queued || history->loops_uncompilable || !flags.UseOnStackReplacement ||
      !may_compile(method))
    return NULL;
  enqueue((Request){method, true, true, describe_loop(t, bci)});
  await_if_batch(t, &history->loop_queued);
  if (method->invocations > 1) policy_method_is_hot(t, method);
  code = registry_loop_code(history, bci);
  return code ? code->start : NULL;
}

// Compiling again would not get rid of a debugger's trap, so all that matters is how often it is met.
static void note_breakpoint(CompiledCode *code, Method *method) {
  if (++code->breakpoint_count % BREAKPOINTS_PER_SAMPLE) return;
  int64_t now_nanos = monotonic_nanos(),
          nanos_apart = (now_nanos - code->sampled_nanos) / BREAKPOINTS_PER_SAMPLE;
  code->sampled_nanos = now_nanos;
  if (nanos_apart > BUSY_BREAKPOINT_NANOS) return;
  method_history(method)->has_busy_trap = true;
  registry_retire(code);
}

void policy_trapped(Thread *t UNUSED, CompiledCode *code, const Site *site) {
  log_trap(code, site);
  Method *blamed = site->kind == SITE_TRAP && site->failure == FAILED_BREAKPOINT
                       ? (Method *)(uintptr_t)site->blamed_method
                       : NULL;
  if (blamed && interp_has_trap(blamed, site->blamed_bci)) {
    note_breakpoint(code, blamed);
    return;
  }
  uint32_t count = ++code->trap_count;
  if (count < code->trap_limit || code->state != CODE_IN_USE) return;
  bool is_hopeless = code->loop_bci >= 0 || code->method->jit->uncompilable ||
                     count - code->trap_limit > TRAPS_WHILE_WAITING;
  if (is_hopeless)
    registry_retire(code);
  else if (!code->method->jit->queued)
    enqueue((Request){.method = code->method, .is_urgent = true});
}

void policy_sampled(CompiledCode *code) {
  if (!sampler_count(code) || code->state != CODE_IN_USE) return;
  code->method->jit->is_busy = true;
  enqueue((Request){.method = code->method});
}

void policy_builtin_called(Thread *t UNUSED, Method *method) {
  if (++method_history(method)->native_calls == BUILTIN_CALLS_BEFORE_COMPILING &&
      !method_is_synchronized(method) && may_compile(method))
    enqueue((Request){.method = method});
}

void policy_drop_requests(bool (*is_stale)(const Method *method, const void *context), const void *context) {
  LOCK_SCOPE(&queue.lock);
  size_t kept = 0;
  vec_each (request, &queue.requests) {
    if (is_stale(request->method, context))
      finish(request);
    else
      queue.requests.items[kept++] = *request;
  }
  queue.requests.count = kept;
}
