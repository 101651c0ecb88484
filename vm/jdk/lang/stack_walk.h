// StackWalker. The library asks for frames in batches, from a callback that runs while the first call is
// still on the stack, so the walk's place can stay in that call's C frame. Its address is the "anchor".
#pragma once

#include "vm/runtime/frames.h"

typedef struct StackWalk StackWalk;

// The bits of a walk's mode that all releases share.
enum { WALK_CLASSES_ONLY = 0x2, WALK_SHOW_HIDDEN = 0x20, WALK_LIVE_FRAMES = 0x100 };

// Stores the walk's current frame in an element of the library's buffer.
typedef bool (*FrameRecorder)(Thread *t, const StackWalk *walk, Handle buffer, int32_t index);

struct StackWalk {
  int64_t mode;
  FrameRecorder record;
  int32_t batch_start;
  bool more; // Whether `frame` is valid.
  StackFrame frame;
};

// Starts below the library's own frames, and so many more.
StackWalk stack_walk_begin(Thread *t, int64_t mode, int32_t skipped, FrameRecorder record);
// Fills the buffer from `start` up to `end` at most, and returns where it stopped.
int32_t stack_walk_fill(Thread *t, StackWalk *walk, Handle buffer, int32_t start, int32_t end);
// Runs the library's callback, and returns its result.
Object *stack_walk_consume(Thread *t, StackWalk *walk, Handle walker, int32_t skipped, int32_t count,
                           int32_t end);
// Sets a StackFrameInfo's bci, and the locals and monitors of a live one.
bool stack_walk_describe(Thread *t, const StackWalk *walk, Handle info);

// The whole of AbstractStackWalker.callStackWalk where frames are described by MemberNames, as up to JDK 21.
Object *stack_walk_by_member_names(Thread *t, Handle walker, int64_t mode, int32_t skipped, int32_t count,
                                   int32_t start, Handle buffer);
