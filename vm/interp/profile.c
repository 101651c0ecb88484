#include "vm/interp/profile.h"

#include "vm/classes/loader.h"
#include "vm/runtime/upcalls.h"

// Under code_lock: the sites that name a class which may be unloaded before they are.
static VEC(CallSite *) fragile_sites;

bool class_outlives(const Class *cls, const Loader *owner) {
  return cls->owner == owner || loader_is_permanent(cls->owner);
}

CallSite *call_site_new(const Method *caller, const CallTarget *target, Class *first) {
  CallSite *site = loader_alloc(caller->holder->owner, sizeof *site);
  site->profile.classes[0] = first;
  site->owner = caller->holder->owner;
  site->dispatches = target->dispatches;
  site->profiled = target->dispatches && compiler.method_is_hot;
  if (!target->dispatches || target->receiver_bound != target->method->holder)
    site->receiver_bound = target->receiver_bound;
  return site;
}

void call_site_add_class(CallSite *site, Class *cls) {
  Class **classes = site->profile.classes;
  if (cls == classes[0]) return;
  LOCK_SCOPE(&code_lock);
  if (cls == classes[0] || classes[1]) return;
  store_release(&classes[classes[0] != NULL], cls);
  if (!class_outlives(cls, site->owner)) vec_push(&fragile_sites, site);
}

static bool loader_is_dying(const Loader *loader) { return !loader->permanent && !loader->marked; }

// Returns whether the site is still fragile.
static bool forget_classes(CallSite *site) {
  if (loader_is_dying(site->owner)) return false;
  ReceiverProfile *profile = &site->profile;
  bool fragile = false;
  for (int i = 0; i < 2 && profile->classes[i]; i++) {
    if (loader_is_dying(profile->classes[i]->owner)) {
      *profile = (ReceiverProfile){0};
      return false;
    }
    fragile |= !class_outlives(profile->classes[i], site->owner);
  }
  return fragile;
}

void profiles_forget_dying_classes(void) {
  size_t kept = 0;
  vec_each (site, &fragile_sites)
    if (forget_classes(*site)) fragile_sites.items[kept++] = *site;
  fragile_sites.count = kept;
}

static bool is_branch(Op op) {
  return (op >= I_IF_EQ && op <= I_IF_LONG_LE) || (op >= I_IF_SAME && op <= I_IF_NOT_NULL);
}

// The branch, switch, cast or call that the bytecode became, or NULL.
static const Insn *profiled_insn(const Method *method, Code *code, uint32_t bci) {
  if (!code) return NULL;
  if (!load_acquire(&code->profile_units)) {
    uint32_t *units = loader_alloc(method->holder->owner, method->code_length * sizeof *units);
    for (uint32_t unit = 0; unit < code->unit_count; unit += insn_units(&code->insns[unit])) {
      Op op = insn_op(&code->insns[unit]);
      if (is_branch(op) || op == I_LINK_CONSTANT || op == I_CHECKCAST || op == I_TABLESWITCH ||
          op == I_LOOKUPSWITCH || (op >= I_LINK_CALL && op <= I_OBJECT_INIT))
        units[code->bcis[unit]] = unit + 1;
    }
    store_release(&code->profile_units, units);
  }
  uint32_t unit = code->profile_units[bci];
  return unit ? &code->insns[unit - 1] : NULL;
}

// Both translations count, since a deoptimised frame goes on in the exact one.
static void find_profiled(const Method *method, uint32_t bci, const Insn *insns[2]) {
  const struct Translation *translation = load_acquire(&method->translations);
  insns[0] = translation ? profiled_insn(method, load_acquire(&translation->fast), bci) : NULL;
  insns[1] = translation ? profiled_insn(method, load_acquire(&translation->exact), bci) : NULL;
}

BranchProfile profile_branch(const Method *method, uint32_t bci) {
  const Insn *insns[2];
  find_profiled(method, bci, insns);
  uint32_t taken = 0, not_taken = 0;
  for (int i = 0; i < 2; i++) {
    if (!insns[i]) continue;
    taken += insns[i][1].taken;
    not_taken += insns[i][1].not_taken;
  }
  bool negated = (int16_t)load_be16(method->code + bci + 1) <= 0; // As backward branches are.
  return negated ? (BranchProfile){not_taken, taken} : (BranchProfile){taken, not_taken};
}

void profile_switch(const Method *method, uint32_t bci, uint64_t *counts) {
  const Insn *insns[2];
  find_profiled(method, bci, insns);
  for (int i = 0; i < 2; i++)
    for (int32_t k = 0; insns[i] && k <= insns[i]->imm; k++)
      counts[k] += insns[i][2 + insns[i]->imm + k].bits;
}

bool profile_cast_saw_no_null(const Method *method, uint32_t bci) {
  const Insn *insns[2];
  find_profiled(method, bci, insns);
  bool has_run = false;
  for (int i = 0; i < 2; i++) {
    if (!insns[i] || insn_op(insns[i]) != I_CHECKCAST) continue;
    if (insns[i][1].target) return false;
    has_run = true;
  }
  return has_run;
}

static void merge_receiver(ReceiverProfile *profile, Class *cls, uint32_t count) {
  if (!cls) return;
  for (int i = 0; i < 2; i++) {
    if (profile->classes[i] && profile->classes[i] != cls) continue;
    profile->classes[i] = cls;
    profile->counts[i] += count;
    return;
  }
  profile->others += MAX(count, 1);
}

ReceiverProfile profile_receivers(const Method *method, uint32_t bci) {
  const Insn *insns[2];
  find_profiled(method, bci, insns);
  ReceiverProfile merged = {0};
  LOCK_SCOPE(&code_lock);
  for (int i = 0; i < 2; i++) {
    Op op = insns[i] ? insn_op(insns[i]) : I_NOP;
    if (op == I_CALL_CACHED) merge_receiver(&merged, (Class *)(uintptr_t)insns[i][1].key, 0);
    if ((op != I_CALL_VIRTUAL && op != I_CALL_INTERFACE) || !insns[i][1].target) continue;
    const ReceiverProfile *seen = &((CallSite *)(uintptr_t)insns[i][1].target)->profile;
    for (int k = 0; k < 2; k++) merge_receiver(&merged, seen->classes[k], seen->counts[k]);
    merged.others += seen->others;
  }
  return merged;
}
