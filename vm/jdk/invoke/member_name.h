// java.lang.invoke.MemberName, the library's reference to a field or method. The VM fills in its class and
// flags, and for a method a ResolvedMethodName; the Field of a field is in MemberName.vmindex.
#pragma once

#include "vm/classes/class.h"

// MemberName.flags holds the modifiers and these.
enum {
  MEMBER_IS_METHOD = 1 << 16,
  MEMBER_IS_CONSTRUCTOR = 1 << 17,
  MEMBER_IS_FIELD = 1 << 18,
  MEMBER_CALLER_SENSITIVE = 1 << 20,
  MEMBER_TRUSTED_FINAL = 1 << 21,
  MEMBER_KIND_SHIFT = 24, // A ReferenceKind of four bits.
};

// Leaf. The flags for calling the method with or without selection by the receiver.
int32_t member_name_flags(const Method *method, bool dispatches);
Object *resolved_method_name_new(Thread *t, Method *method);
// Resolves the MemberName to the method as reflection would call it. Its name and type are left alone.
bool member_name_set_method(Thread *t, Handle member_name, Method *method);
