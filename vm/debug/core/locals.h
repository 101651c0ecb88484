// The local variables of a frame of the current thread, or of a stopped one. Compiled code may have folded a
// variable away or copied it, so a write to a compiled frame waits until the interpreter has taken the frame
// back. All but local_write are leaves.
#pragma once

#include "vm/debug/core/threads.h"
#include "vm/debug/core/values.h"

// Returns false if the slot holds nothing of this kind (a reference or a primitive).
bool local_read(const DebugThread *thread, const StackFrame *frame, uint32_t slot, BasicType type,
                Value *value);
// With the world stopped. The slot must hold a value of this kind.
void local_write(Thread *t, DebugThread *thread, const StackFrame *frame, uint32_t slot, HeldValue value);
// NULL in a static or native method, or if the slot has been reused.
Object *frame_receiver(const DebugThread *thread, const StackFrame *frame);

// Makes the current thread's waiting writes, to those frames that are interpreted now.
void locals_make_waiting_writes(Thread *t);
