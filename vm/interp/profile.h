// What the interpreter learns for the compiler. Branches count in their own second unit; a call keeps a
// CallSite once it has seen a second receiver class.
#pragma once

#include "vm/classes/pool.h"
#include "vm/interp/code.h"

typedef struct CallSite {
  ReceiverProfile profile;
  Class *receiver_bound; // Unless selecting the method checks as much.
  bool profiled, dispatches;
  const Loader *owner;
} CallSite;

// Under code_lock. `first` is the class seen so far, or NULL.
CallSite *call_site_new(const Method *caller, const CallTarget *target, Class *first);
// Whether the class is sure to last as long as the loader's metadata.
bool class_outlives(const Class *cls, const Loader *owner);
void call_site_add_class(CallSite *site, Class *cls);

static inline void call_site_count(CallSite *site, Class *cls) {
  ReceiverProfile *profile = &site->profile;
  if (UNLIKELY(!profile->classes[1])) call_site_add_class(site, cls);
  bool first = cls == profile->classes[0], second = cls == profile->classes[1];
  profile->counts[0] += first;
  profile->counts[1] += second;
  profile->others += !(first | second);
}
