// Where the method-handle primitives jump. A MemberName's ResolvedMethodName holds the Method.
#pragma once

#include "vm/classes/known.h"
#include "vm/runtime/access.h"

// For the linkTo family. With linkToVirtual and linkToInterface, the receiver then selects.
static inline Method *member_name_method(const Object *member_name) {
  Object *resolved = field_ref(member_name, OFFSET(MemberName, method));
  return (Method *)field_long(resolved, OFFSET(ResolvedMethodName, vmtarget));
}

// For invokeBasic.
static inline Method *method_handle_entry(const Object *handle) {
  Object *form = field_ref(handle, OFFSET(MethodHandle, form));
  return member_name_method(field_ref(form, OFFSET(LambdaForm, vmentry)));
}
