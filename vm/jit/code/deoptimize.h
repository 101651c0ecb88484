// Handing a compiled frame over to the interpreter.
#pragma once

#include "vm/interp/interp.h"
#include "vm/jit/code/frames.h"

// The frame is the newest of the thread's newest activation. Makes the objects and takes the locks that its
// code did without, removes it, and interprets what it stood for to the end. Returns what the frame would
// have.
Value frame_deoptimize(Thread *t, const CompiledFrame *frame, Resumption how, Value result);
