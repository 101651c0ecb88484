// Which slots of an interpreted frame hold references. Boot classes go unverified, so this is inferred from
// the bytecode, once for each translation that is ever stopped in. As on HotSpot, a local keeps its object
// until it is overwritten. All are leaves that any thread may call.
#pragma once

#include "vm/interp/stack.h"

void maps_visit(const StackFrame *frame, FrameVisitor *visitor);
bool maps_is_reference(const StackFrame *frame, uint32_t slot);
uint32_t maps_stack_depth(const Method *method, const Insn *pc);
