// Resolving a field or method from its class, name and descriptor (JVMS 5.4.3.2 to 5.4.3.4), for constant
// pools and method handles alike. As with throw_linkage, the thread may be NULL.
#pragma once

#include "vm/classes/class.h"

typedef struct MemberReference {
  Class *named; // The class to search.
  const Symbol *name, *descriptor;
  Class *from; // The class that refers to the member, or NULL to check nothing on its behalf.
  bool skip_access, skip_constraints;
} MemberReference;

Field *link_field(Thread *t, const MemberReference *reference);
// `via_interface` says which kind of class the reference expects. For invokeBasic and the linkTo family it
// makes a method with the wanted descriptor; for other signature-polymorphic methods it returns the declared
// one.
Method *link_method(Thread *t, const MemberReference *reference, bool via_interface);
// Checks that a resolved method suits this kind of call, and returns it, or for REF_invokeSpecial the
// selected one.
Method *link_invocation(Thread *t, const MemberReference *reference, Method *resolved, ReferenceKind kind);

// Leaf. Whether it is the declared form of a signature-polymorphic method (JVMS 2.9.3).
bool method_is_polymorphic(const Method *method);
