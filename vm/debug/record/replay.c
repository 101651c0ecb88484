#include "vm/debug/record/replay.h"

#include "vm/debug/core/requests.h"

typedef struct Replay {
  size_t page_index, moment_count;
  JournalCursor applied; // Everything before it has been done.
  Track *track;
  VEC(JournalEntry) arguments;

  // The entry that is being worked towards.
  JournalEntry entry;
  JournalCursor after_entry;
  int32_t entry_bci; // Where the top frame must be for it; negative for anywhere.
  bool has_entry, is_announced;
} Replay;

static Replay replay;

static Page *current_page(void) { return history.pages.items[replay.page_index]; }
size_t replay_page(void) { return replay.page_index; }
size_t replay_moment_count(void) { return replay.moment_count; }

// Follows straight-line code and gotos. A branch that was taken has an entry, so this one was not.
static void advance(PastFrame *frame) {
  Bytecode in = instruction_at(frame->method, frame->bci);
  if (in.op == OP_GOTO || in.op == OP_JSR)
    frame->bci = in.target;
  else
    frame->bci = opcode_table[in.op].flags & OPF_ENDS ? (uint32_t)replay.entry_bci : in.bci + in.length;
}

static PastLocal local_of(const JournalEntry *entry) {
  return (PastLocal){journal_value(entry), entry->is_reference ? LOCAL_REFERENCE : LOCAL_PRIMITIVE};
}

static void enter(PastStack *stack, const JournalEntry *call) {
  past_stack_push(stack, call->method, 0);
  JournalEntry held;
  for (uint32_t i = 0; journal_call_argument(call, i, &held); i++) vec_push(&replay.arguments, held);
  vec_each (argument, &replay.arguments) past_stack_store(stack, argument->number, local_of(argument));
  replay.arguments.count = 0;
}

// These need a top frame. Returns whether it has come to another instruction.
static bool apply_to_frame(PastStack *stack, const JournalEntry *entry) {
  PastFrame *top = past_stack_top(stack);
  if (!top || (entry->site && replay.entry_bci < 0)) return false;
  if (entry->kind == ENTRY_LOCAL) {
    past_stack_store(stack, entry->number, local_of(entry));
    advance(top);
  } else if (entry->kind == ENTRY_BRANCH) {
    top->bci = instruction_at(top->method, top->bci).target;
  } else if (entry->kind == ENTRY_JUMP) {
    top->bci = MIN(entry->number, top->method->code_length - 1);
  } else {
    past_stack_pop(stack);
    return false;
  }
  return true;
}

static bool apply(const JournalEntry *entry) {
  switch (entry->kind) {
  case ENTRY_SWITCH: replay.track = current_page()->snapshots.items[entry->number].track; return false;
  case ENTRY_ARGUMENT: vec_push(&replay.arguments, *entry); return false;
  case ENTRY_CALL: enter(&replay.track->shown, entry); return true;
  case ENTRY_WRITE: journal_swap(entry); return false;
  case ENTRY_POSITION:
  case ENTRY_THROW: return false;
  default: return apply_to_frame(&replay.track->shown, entry);
  }
}

static void read_entry(const PastFrame *top) {
  replay.after_entry = replay.applied;
  const JournalEntry *entry = &replay.entry;
  replay.entry = journal_read(&replay.after_entry);
  replay.has_entry = true;
  replay.is_announced = false;
  if (top && entry->kind == ENTRY_POSITION && entry->method == top->method)
    replay.entry_bci = (int32_t)entry->number;
  else
    replay.entry_bci = top ? journal_site_bci(entry, top->method) : -1;
}

static bool announce(Moment *moment, MomentKind kind, int32_t from_bci) {
  *moment = (Moment){kind, from_bci, replay.track, &replay.entry};
  replay.moment_count++;
  return true;
}

static MomentKind moment_before(EntryKind kind) {
  if (kind == ENTRY_WRITE) return MOMENT_WRITE;
  if (kind == ENTRY_RETURN) return MOMENT_RETURN;
  return kind == ENTRY_THROW ? MOMENT_THROW : MOMENT_ARRIVAL;
}

bool replay_next(Moment *moment) {
  while (replay.applied.words < current_page()->end.words) {
    PastFrame *top = past_stack_top(&replay.track->shown);
    int32_t bci = top ? (int32_t)top->bci : -1;
    if (!replay.has_entry) read_entry(top);
    if (top && replay.entry_bci >= 0 && bci != replay.entry_bci) {
      advance(top);
      return announce(moment, MOMENT_ARRIVAL, bci);
    }
    MomentKind kind = moment_before(replay.entry.kind);
    if (top && kind != MOMENT_ARRIVAL && !replay.is_announced) {
      replay.is_announced = true;
      return announce(moment, kind, bci);
    }
    replay.has_entry = false;
    replay.applied = replay.after_entry;
    if (apply(&replay.entry))
      return announce(moment, MOMENT_ARRIVAL, replay.entry.kind == ENTRY_CALL ? -1 : bci);
  }
  return false;
}

// Entries can only be read forwards.
static void undo_writes(const Page *page, const uint32_t *end) {
  VEC(JournalCursor) writes = {0};
  for (JournalCursor at = page->start; at.words < end;) {
    JournalCursor start = at;
    if (journal_read(&at).kind == ENTRY_WRITE) vec_push(&writes, start);
  }
  while (writes.count) {
    JournalEntry write = journal_read(&vec_pop(&writes));
    journal_swap(&write);
  }
  vec_destroy(&writes);
}

static void redo_writes(const Page *page, JournalCursor from) {
  while (from.words < page->end.words) {
    JournalEntry entry = journal_read(&from);
    if (entry.kind == ENTRY_WRITE) journal_swap(&entry);
  }
}

// A thread stays as it is until it runs, so its next snapshot shows it.
static void show_stacks(void) {
  vec_each (track, &history.tracks) (*track)->next_stack = &(*track)->present;
  for (size_t index = history.pages.count; index-- > replay.page_index;)
    vec_each (snapshot, &history.pages.items[index]->snapshots)
      snapshot->track->next_stack = &snapshot->stack;
  vec_each (track, &history.tracks) past_stack_copy(&(*track)->shown, (*track)->next_stack);
}

void replay_open(size_t page_index) {
  if (page_index > replay.page_index)
    redo_writes(current_page(), replay.applied);
  else
    undo_writes(current_page(), replay.applied.words);
  const Page *page = history.pages.items[page_index];
  if (page_index < replay.page_index) undo_writes(page, page->end.words);
  vec_destroy(&replay.arguments);
  replay =
      (Replay){.page_index = page_index, .applied = page->start, .track = page->snapshots.items[0].track};
  show_stacks();
}

static void attach_record(Track *track) {
  track->ghost = (DebugThread){.thread = &track->stand_in, .suspend_count = 1};
  track->record = track->hidden || !track->stand_in.object ? NULL : &track->ghost;
  each_thread (thread) {
    if (thread->serial != track->serial) continue;
    past_stack_capture(&track->present, thread);
    if (debug_thread(thread)) track->record = thread->debug;
  }
  past_stack_copy(&track->shown, &track->present);
  if (track->record) track->record->past = past_stack_activation(&track->shown);
}

void replay_begin(void) {
  history_measure();
  store_relaxed(&history.is_shown, true);
  replay = (Replay){.page_index = history.pages.count - 1, .moment_count = SIZE_MAX};
  replay.applied = current_page()->end;
  vec_each (track, &history.tracks) attach_record(*track);
}

void replay_list_ghosts(void) {
  vec_each (entry, &history.tracks) {
    Track *track = *entry;
    if (track->record == &track->ghost) debug_thread_list(&track->ghost, track->shown.frames.count);
  }
}

static void detach_record(Thread *t, Track *track) {
  if (track->record) track->record->past = NULL;
  if (track->record == &track->ghost) {
    requests_forget_thread(t, &track->ghost);
    debug_thread_list(&track->ghost, false);
  }
  track->record = NULL;
  past_stack_destroy(&track->present);
  past_stack_destroy(&track->shown);
}

void replay_end(Thread *t) {
  redo_writes(current_page(), replay.applied);
  while (++replay.page_index < history.pages.count) redo_writes(current_page(), current_page()->start);
  vec_destroy(&replay.arguments);
  vec_each (track, &history.tracks) detach_record(t, *track);
  vec_each (page, &history.pages) (*page)->may_hold_young = true;
  store_relaxed(&history.is_shown, false);
}
