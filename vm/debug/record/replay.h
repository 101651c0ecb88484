// Moves the program through its history, a moment at a time. The heap really changes, as logged writes are
// undone and done again; the threads' real stacks stay as they are, and their Tracks show those of the past.
// All need the world stopped, and no thread may run until the replay has ended.
#pragma once

#include "vm/debug/record/history.h"

typedef enum __attribute__((packed)) MomentKind {
  MOMENT_ARRIVAL, // The top frame has come to an instruction.
  // It is about to do what the entry says.
  MOMENT_WRITE,
  MOMENT_RETURN,
  MOMENT_THROW,
} MomentKind;

typedef struct Moment {
  MomentKind kind;
  int32_t from_bci; // For an arrival: the frame's previous instruction, or -1 in a new frame.
  Track *track;
  const JournalEntry *entry; // Lasts until the next move.
} Moment;

// At the end of the last page, which is the present.
void replay_begin(void);
// Goes back there from anywhere, and lets the threads show their real frames again.
void replay_end(Thread *t);

// The replay stands in this page, and has passed this many of its moments.
size_t replay_page(void);
size_t replay_moment_count(void);

// Returns false at the end of the page.
bool replay_next(Moment *moment);
// Goes to the start of this page, the one before it, or the one after it.
void replay_open(size_t page_index);
// Lists those threads for the debugger that have ended but have frames at this moment.
void replay_list_ghosts(void);
