// Who may use which class and member (JVMS 5.4.4). As with throw_linkage, the thread may be NULL: nothing is
// then loaded or thrown, and the answer is no where loading would be needed.
#pragma once

#include "vm/classes/class.h"

// Leaf.
bool class_can_access(const Class *from, const Class *target);
// These throw IllegalAccessError. `named` is the class through which the member is reached.
bool check_class_access(Thread *t, const Class *from, const Class *target);
bool check_field_access(Thread *t, Class *from, const Class *named, const Field *field);
bool check_method_access(Thread *t, Class *from, const Class *named, const Method *method);
// For a public class that its module keeps from `from`. The message begins with `prefix`.
bool throw_module_access(Thread *t, const char *prefix, const Class *from, const Class *target);

// Lets an installed security manager veto that `from` has loaded `target` through the loader.
bool check_package_access(Thread *t, const Loader *loader, const Class *from, const Class *target);
