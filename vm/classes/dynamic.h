// Linkage that the class library performs for the VM (java.lang.invoke.MethodHandleNatives): method types,
// method handles, dynamic constants and call sites. For use within vm/classes. With a NULL thread, these
// return only what is linked already.
#pragma once

#include "vm/classes/pool_entries.h"

// JVMS 5.4.3.6. Each instruction is a site of its own, and all threads get the same one.
const CallSite *link_dynamic_call(Thread *t, const Method *caller, const Bytecode *instruction);
// For a call of MethodHandle.invoke, invokeExact or a VarHandle's access method, given as it is declared.
const CallSite *link_polymorphic_call(Thread *t, ConstantPool *pool, uint32_t index, const Method *declared);
