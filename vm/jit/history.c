#include "vm/jit/history.h"

#include "vm/classes/loader.h"
#include "vm/interp/interp.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/options.h"

bool debugger_is_present(void) { return options.jdwp || hooks.instruction; }

bool method_is_held_back(const Method *method) {
  return method->jit && method->jit->has_busy_trap && interp_has_traps(method);
}

MethodJit *method_history(Method *method) {
  MethodJit *history = load_acquire(&method->jit);
  if (history) return history;
  MethodJit *fresh = loader_alloc(method->holder->owner, sizeof *fresh);
  return compare_exchange(&method->jit, &history, fresh) ? fresh : history;
}

// A record that is lost in a race is made again by the next trap.
void history_record(Origin origin) {
  if (origin.failure == FAILED_NOTHING || origin.bci >= origin.method->code_length) return;
  Method *method = origin.method;
  MethodJit *history = method_history(method);
  if (load_acquire(&history->failed_body) != method->code) {
    store_release(&history->failures, loader_alloc(method->holder->owner, method->code_length));
    store_release(&history->failed_body, method->code);
  }
  history->failures[origin.bci] |= origin.failure;
}

bool history_has_failed(Origin origin) {
  const MethodJit *history = load_acquire(&origin.method->jit);
  return history && history->failed_body && load_acquire(&history->failed_body) == origin.method->code &&
         (history->failures[origin.bci] & origin.failure);
}
