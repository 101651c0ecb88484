// What the compiler and the debug core use of the interpreter.
//
// A frame's slots are its locals, then the locked object if the method is synchronized, then the operand
// stack. A method has a fast translation, which fuses bytecodes, and when needed an exact one, with one
// instruction for each bytecode and every operand in its own slot. Frames move from the first to the second
// wherever they are stopped.
#pragma once

#include "vm/runtime/frames.h"

static inline uint32_t frame_lock_slot(const Method *method) { return method->max_locals; }
// A method with subroutines also has tag_slots there, with a bit for each local that holds a reference.
static inline uint32_t frame_tag_base(const Method *method) {
  return method->max_locals + method_is_synchronized(method);
}
static inline uint32_t frame_stack_base(const Method *method) {
  return frame_tag_base(method) + method->tag_slots;
}

// ---- For the compiler

// All are NULL when there is only the interpreter.
typedef struct Compiler {
  void *initial_entry; // The compiled_entry of a method that has no compiled code.
  // Runs after CompileThreshold calls, and again every so often while the method is still interpreted. Its
  // new frame is on top. May safepoint.
  void (*method_is_hot)(Thread *t, Method *method);
  // Runs every so often at the head of a hot loop whose operand stack is empty. May safepoint. Returns code
  // that can take the frame over from there, or NULL.
  void *(*loop_is_hot)(Thread *t, Method *method, uint32_t bci);
  // Runs such code, or for NULL the method's compiled_entry, to the end of the method, unlocking a
  // synchronized one. `slots` is a frame that stack walks no longer see, so it must be read before any
  // safepoint. Locks that it took are on the lock stack under `position`.
  Value (*enter)(Thread *t, Method *method, void *loop_code, const Value *slots, const void *position);
  // With the world stopped: discards all code that holds the method, inlined or not; for NULL, all code. Its
  // frames go back to the interpreter as they are returned to.
  void (*invalidate)(Thread *t, Method *method);
  // With the world stopped: all the thread's compiled frames go back to the interpreter as they are returned
  // to.
  void (*deoptimize_thread)(Thread *t, Thread *thread);
  // With the world stopped, after invalidate: those frames will go back as frames of `obsolete`.
  void (*retarget_frames)(const Method *method, Method *obsolete);
} Compiler;

extern Compiler compiler;

// Leaf, thread-safe. Makes the interpreter call Compiler.enter for this method, or stop doing so. A
// stepping thread interprets it regardless.
void interp_use_compiled(Method *method, bool compiled);

// A frame to be rebuilt. Slots that are dead may be zero.
typedef struct ResumedFrame {
  Method *method;
  uint32_t bci;        // In all but the newest frame, that of the invoke in progress.
  const Value *slots;  // frame_stack_base + max_stack of them, as before the instruction.
  uint32_t lock_count; // How many of the lock stack's entries this frame took, that of a synchronized method
                       // included.
} ResumedFrame;

typedef enum Resumption {
  RESUME_AT,        // Run the instruction at bci.
  RESUME_RETURNED,  // The invoke at bci has returned `result`.
  RESUME_THROWN,    // The instruction at bci has thrown t->exception.
  RESUME_UNWINDING, // The invoke at bci has passed it on, so a debugger has heard of it already.
} Resumption;

// Copies the frames, oldest first, before any safepoint, and interprets until the oldest returns or throws.
Value interp_resume(Thread *t, const ResumedFrame *frames, uint32_t count, Resumption how, Value result);

// Leaves that any thread may call. Counts are racy and may have wrapped; they are zero where nothing is
// known.
typedef struct BranchProfile {
  uint32_t taken, not_taken;
} BranchProfile;
BranchProfile profile_branch(const Method *method, uint32_t bci);
// Adds to counts[0] for the default, and to the next ones for the cases.
void profile_switch(const Method *method, uint32_t bci, uint64_t *counts);
// Whether a checkcast has run, and never on null.
bool profile_cast_saw_no_null(const Method *method, uint32_t bci);

typedef struct ReceiverProfile {
  Class *classes[2]; // The first two seen, or NULL.
  // Calls since the second class appeared: on each of the two, and on any other.
  uint32_t counts[2], others;
} ReceiverProfile;
ReceiverProfile profile_receivers(const Method *method, uint32_t bci);

// ---- For the debug core

// With the world stopped. While a trap is set, hooks.instruction runs before that bytecode in every thread,
// frames already running included. Traps do not nest. Returns false if no reachable instruction starts there.
bool interp_set_trap(Thread *t, Method *method, uint32_t bci, bool set);
// Leaf, for any thread.
bool interp_has_trap(const Method *method, uint32_t bci);
bool interp_has_traps(const Method *method);
// On oneself, or with the world stopped.
void interp_set_stepping(Thread *t, Thread *thread, bool stepping);

// The rest are leaves that take an interpreted frame of the current thread, or of one that is stopped.

// Moves the frame to the exact translation and returns its slots, which may be written. The operand stack is
// as before the instruction at frame->bci, and has *stack_depth slots.
Value *interp_frame_slots(const StackFrame *frame, uint32_t *stack_depth);

// These two take effect when the thread next runs an instruction of its top frame, and release the frame's
// locks. The caller of a popped frame is left before its invoke; it must be interpreted, or else deoptimized,
// and has then lost the arguments. Both return false for a native frame.
bool interp_pop_frame(Thread *t, Thread *thread);
bool interp_force_return(Thread *t, Thread *thread, Value result);

// With the world stopped. The method has just been given a new body, and `obsolete` is a copy of it from
// before. Its running frames finish in the old body, or move to the new one if that has the same
// instructions.
void interp_retire_body(Thread *t, Method *method, Method *obsolete, bool equivalent);
