// The recorded history: the interpreter's journal, cut into pages, of which the oldest are dropped to stay
// within a budget. Each page has a snapshot of the stack of every thread that ran in it, so it can be
// replayed without those before it. All are leaves, for the thread whose turn it is to run.
#pragma once

#include "vm/debug/core/threads.h"
#include "vm/debug/record/past_stack.h"
#include "vm/interp/journal.h"

// A thread that has run during the history, and may have ended since.
typedef struct Track {
  uint32_t serial;
  uint32_t snapshot_count;
  bool hidden;
  Thread stand_in; // Has the serial and the java.lang.Thread, and nothing else.

  // While the program is in its past.
  DebugThread *record; // The thread's own, or `ghost` if it has ended. NULL if it is hidden.
  DebugThread ghost;
  PastStack present, shown;
  const PastStack *next_stack; // What `shown` starts from in the page being replayed.
} Track;

typedef struct Snapshot {
  Track *track;
  PastStack stack; // When the thread first ran in the page.
} Snapshot;

typedef struct Page {
  JournalCursor start, end;
  VEC(Snapshot) snapshots; // An ENTRY_SWITCH gives an index here.
  size_t size_bytes;
  bool may_hold_young;
} Page;

typedef struct History {
  VEC(Page *) pages; // The oldest first. The last is being written.
  VEC(Track *) tracks;
  size_t size_bytes, budget_bytes;
  bool has_dropped;
  bool is_shown; // The program is in its past, so nothing may be added or dropped.
} History;

extern History history;

// With the world stopped. The first returns false without memory.
bool history_begin(Thread *t, size_t budget_bytes);
void history_end(void);

// With the world stopped. `previous` is the thread that ran last, or NULL if it has ended.
void history_switch(Thread *t, const Thread *previous);
// Ends the page, so that the next takes new snapshots. A debugger does that after changing a local.
void history_turn_page(Thread *t);
// Brings the last page's `end` and the sizes up to date.
void history_measure(void);
// Drops all pages but the last. Returns whether there were any.
bool history_shed(void);
