// Loader constraints (JVMS 5.3.4): where one class uses or overrides a member of another, their loaders must
// agree on every class that its descriptor names.
#pragma once

#include "vm/classes/loader.h"

// Leaf. Imposes the constraints of a descriptor. Returns NULL, or the name on which the loaders disagree.
const Symbol *constraints_impose(const Symbol *descriptor, Loader *a, Loader *b);
// Imposes those of the methods that the class overrides or implements (JVMS 5.4.2).
bool constraints_impose_overriding(Thread *t, Class *cls);

// Leaves that need classes_lock. The first returns the class that the loader is held to if that is not `cls`,
// and otherwise holds the constraint's other loaders to `cls`.
Class *constraints_admit(const Loader *loader, Class *cls);
void constraints_forget_dying(void);
