// What the interpreter writes down while a debugger records.
//
// Methods then run in logged translations, which note each value stored in a local or returned, each call and
// jump taken, and the old value at each write to the heap. Straight-line code is left out, since it follows
// from the bytecode. Only one thread may run at a time. References go to a stream of their own, so the
// collector finds them without decoding anything.
#pragma once

#include "vm/runtime/frames.h"

// How far both streams may grow once `words` has passed `limit`: a method's worth of straight-line code, or
// one piece of a long write.
enum { JOURNAL_SLACK_BYTES = 640 * KIB };

typedef struct Journal {
  uint32_t *words, *limit;
  Object **refs; // Never more bytes than three times the words'.
  bool active;
  // Leaf. Supplies fresh streams. The frames of the current thread can be read.
  void (*turn_page)(Thread *t);
} Journal;

extern Journal journal;

// With the world stopped. Moves every method and frame to logged code, or back. Compiled code is not entered
// meanwhile.
void journal_activate(Thread *t, bool active);

// The rest are leaves. Whether the journal tells of the frame: native ones, for instance, are left out.
bool journal_covers(const StackFrame *frame);
// Notes where the thread's newest such frame is. The thread is the current one, or stopped.
void journal_note_position(const Thread *thread);
// What follows is another thread's.
void journal_note_switch(uint32_t thread_number);
// For hooks.heap_write.
void journal_note_write(Object *object, size_t offset, size_t size_bytes);
// For the interpreter: the top frame throws the pending exception, goes to `bci`, or is left without
// returning.
void journal_note_throw(Thread *t);
void journal_note_transfer(Thread *t, uint32_t bci);
void journal_note_leaving(Thread *t);

typedef enum EntryKind {
  ENTRY_SWITCH,   // To the thread `number`.
  ENTRY_POSITION, // The top frame, which runs `method`, is at the bci `number`.
  ENTRY_ARGUMENT, // The value of slot `number` of the method about to be entered.
  ENTRY_CALL,     // Of `method`, with more arguments.
  ENTRY_LOCAL,    // The value stored in slot `number`.
  ENTRY_RETURN,   // With the value.
  ENTRY_JUMP,     // To the bci `number`.
  ENTRY_BRANCH,   // The branch at the site is taken.
  ENTRY_WRITE,
  ENTRY_THROW, // Of the value.
  ENTRY_LEAVE,
} EntryKind;

typedef struct JournalCursor {
  uint32_t *words;
  Object **refs;
} JournalCursor;

// Points into the streams, so it stays right across collections.
typedef struct JournalEntry {
  EntryKind kind;
  const union Insn *site; // The top frame's instruction, or NULL.
  uint32_t number;
  Method *method;
  // The value, or what a write replaced: bytes or references.
  void *data;
  bool is_reference;
  size_t size_bytes; // As in the heap.
  Handle object;     // Written to, at `offset`.
  size_t offset;
  JournalCursor call; // Where the entry of a call starts.
} JournalEntry;

JournalEntry journal_read(JournalCursor *cursor);
// Makes an ENTRY_ARGUMENT of one that a call holds. Returns false if there are not so many.
bool journal_call_argument(const JournalEntry *call, uint32_t index, JournalEntry *argument);
Value journal_value(const JournalEntry *entry);
// Returns -1 unless the entry has a site in this method.
int32_t journal_site_bci(const JournalEntry *entry, const Method *method);
// Exchanges the contents of a write with the heap's. That undoes it, or does it again.
void journal_swap(const JournalEntry *write);
