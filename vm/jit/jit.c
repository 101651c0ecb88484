#include "vm/jit/jit.h"

#include "vm/classes/unloading.h"
#include "vm/interp/interp.h"
#include "vm/jit/code/assumptions.h"
#include "vm/jit/code/registry.h"
#include "vm/jit/code/runtime.h"
#include "vm/jit/policy.h"
#include "vm/jit/x86/stubs.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/options.h"

static bool is_method(const Method *method, const void *wanted) { return method == wanted; }

static bool holds_method(const CompiledCode *code, const void *method) {
  vec_each (inlined, &code->inlined) {
    if (*inlined == method || !method) return true;
  }
  return false;
}

static void invalidate(Thread *t UNUSED, Method *method) {
  if (method && method->jit) method->jit->has_busy_trap = false;
  policy_drop_requests(is_method, method);
  registry_invalidate(holds_method, method);
}

static void deoptimize_thread(Thread *t UNUSED, Thread *thread) {
  compiled_frames_each(thread, frame_deoptimize_later);
}

static bool is_dying(const Method *method, const void *context UNUSED) {
  return loader_is_dying(method->holder->owner);
}

static bool names_dying_class(const CompiledCode *code, const void *context UNUSED) {
  vec_each (method, &code->inlined) {
    if (is_dying(*method, NULL)) return true;
  }
  vec_each (cls, &code->guessed) {
    if (loader_is_dying((*cls)->owner)) return true;
  }
  return false;
}

static void loaders_unloading(void) {
  policy_drop_requests(is_dying, NULL);
  registry_invalidate(names_dying_class, NULL);
}

void jit_init(void) {
  if (!flags.UseCompiler) return;
  compiler = (Compiler){.initial_entry = interpreted_entry,
                        .method_is_hot = policy_method_is_hot,
                        .loop_is_hot = policy_loop_is_hot,
                        .enter = runtime_enter,
                        .invalidate = invalidate,
                        .deoptimize_thread = deoptimize_thread,
                        .retarget_frames = registry_retarget};
  hooks.hierarchy_changed = assumptions_hierarchy_changed;
  hooks.call_site_changed = assumptions_call_site_changed;
  hooks.loaders_unloading = loaders_unloading;
}
