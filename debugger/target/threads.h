// Threads, their stacks and the variables in their frames. The VM must be suspended.
#pragma once

#include "debugger/target/methods.h"
#include "debugger/target/objects.h"

enum { FIRST_RELEASE_WITH_VIRTUAL_THREADS = 21 };

// Names a frame for as long as the program stays stopped. JDWP's own identifiers go stale at every call.
typedef struct Frame {
  uint64_t thread; // 0 for no frame.
  uint32_t level;  // 0 is the innermost.
} Frame;

typedef struct ThreadInfo {
  uint64_t id;
  int number;
  const char *name;
  JdwpThreadStatus status;
  bool is_virtual;
} ThreadInfo;

typedef LIST(ThreadInfo) Threads;

// Live threads in the order of their numbers.
Threads target_threads(Target *target);
ThreadInfo thread_info(Target *target, uint64_t thread);
// A small number that stays with the thread. They are given out in the order in which threads are first seen.
int thread_number(Target *target, uint64_t thread);
// Returns 0 with an error if no live thread has it.
uint64_t thread_by_number(Target *target, int number);

// Reads their stacks in one exchange, where the functions below would make one for each.
void threads_prefetch_stacks(Target *target, Threads threads);
// The frames of an abandoned call are hidden here and in all that follows.
uint32_t thread_frame_count(Target *target, uint64_t thread);
// Its method is NULL if there is no such frame.
Location frame_location(Target *target, Frame frame);
// Null in a static method.
Value frame_this(Target *target, Frame frame);
// Returns a value for each variable.
Value *frame_read(Target *target, Frame frame, const Variable *variables, size_t count);
bool frame_write(Target *target, Frame frame, const Variable *variable, Value value);
// Discards the frame and those inside it, leaving the caller just before the call.
bool frame_pop(Target *target, Frame frame);
// Makes the innermost frame return as soon as the thread runs again.
bool thread_force_return(Target *target, uint64_t thread, Value value);
const AbandonedCall *thread_abandoned_call(const Target *target, uint64_t thread);
