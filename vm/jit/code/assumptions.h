// What compiled code may take for granted until further notice, and the notice.
//
// A compilation announces an assumption before it checks it. Whoever then breaks it sees the announcement and
// stops the world, which waits until that compilation has been installed.
#pragma once

#include "vm/jit/ir/graph.h"

// Returns false if something overrides the method.
bool assume_not_overridden(Graph *g, Method *method);
// Returns the call site's target.
Object *assume_target(Graph *g, Object *call_site, const Field *target);

// From now on, code is invalidated when one of its constant objects is collected. That happens only if a
// field that passed for constant has been overwritten.
void assumptions_watch_constants(void);

// The hooks of these names.
void assumptions_hierarchy_changed(Thread *t, Class *added);
void assumptions_call_site_changed(Thread *t, Handle call_site);
