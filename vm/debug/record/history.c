#include "vm/debug/record/history.h"

#include "vm/classes/unloading.h"
#include "vm/heap/spaces.h"
#include "vm/os/memory.h"
#include "vm/runtime/hooks.h"

// Travelling backwards replays a page, which takes a few milliseconds at this size.
#define PAGE_WORDS_BYTES (512 * KIB)
#define WORDS_ROOM_BYTES (PAGE_WORDS_BYTES + JOURNAL_SLACK_BYTES)
#define PAGE_ROOM_BYTES (4 * WORDS_ROOM_BYTES)

History history;
static VEC(void *) spare_memory;

static Track *track_of(const Thread *thread) {
  vec_each (track, &history.tracks)
    if ((*track)->serial == thread->serial) return *track;
  Track *track = xcalloc(1, sizeof *track);
  track->serial = thread->serial;
  track->hidden = !thread_is_observable(thread);
  track->stand_in.serial = thread->serial;
  vec_push(&history.tracks, track);
  return track;
}

static void release_track(Track *track) {
  if (--track->snapshot_count) return;
  size_t index = 0;
  while (history.tracks.items[index] != track) index++;
  vec_remove(&history.tracks, index);
  free(track);
}

// Returns its memory.
static void *drop_oldest_page(void) {
  Page *page = history.pages.items[0];
  vec_remove(&history.pages, 0);
  history.size_bytes -= page->size_bytes;
  history.has_dropped = true;
  vec_each (snapshot, &page->snapshots) {
    past_stack_destroy(&snapshot->stack);
    release_track(snapshot->track);
  }
  void *memory = page->start.words;
  vec_destroy(&page->snapshots);
  free(page);
  return memory;
}

static void keep_newest_pages(size_t count) {
  while (history.pages.count > count) vec_push(&spare_memory, drop_oldest_page());
}

void history_measure(void) {
  Page *page = vec_last(&history.pages);
  page->end = (JournalCursor){journal.words, journal.refs};
  history.size_bytes -= page->size_bytes;
  page->size_bytes = align_up((char *)page->end.words - (char *)page->start.words + 1, memory_page_bytes()) +
                     ((char *)page->end.refs - (char *)page->start.refs);
  vec_each (snapshot, &page->snapshots) page->size_bytes += past_stack_bytes(&snapshot->stack);
  history.size_bytes += page->size_bytes;
}

// Reuses the memory of dropped pages, since fresh memory costs more than filling it does.
static void *make_room(void) {
  while (history.size_bytes + PAGE_WORDS_BYTES > history.budget_bytes && history.pages.count > 1)
    vec_push(&spare_memory, drop_oldest_page());
  if (spare_memory.count) return vec_pop(&spare_memory);
  void *memory = memory_reserve(PAGE_ROOM_BYTES);
  return memory || !history.pages.count ? memory : drop_oldest_page();
}

static void note_turn(const Thread *t) {
  Page *page = vec_last(&history.pages);
  Track *track = track_of(t);
  track->stand_in.object = t->object;
  size_t index = 0;
  while (index < page->snapshots.count && page->snapshots.items[index].track != track) index++;
  if (index == page->snapshots.count) {
    vec_push(&page->snapshots, (Snapshot){.track = track});
    track->snapshot_count++;
    past_stack_capture(&vec_last(&page->snapshots).stack, t);
  }
  journal_note_switch(index);
}

static bool open_page(const Thread *t) {
  char *memory = make_room();
  if (!memory) return false;
  Page *page = xcalloc(1, sizeof *page);
  page->start = (JournalCursor){(uint32_t *)memory, (Object **)(memory + WORDS_ROOM_BYTES)};
  page->may_hold_young = true;
  vec_push(&history.pages, page);
  journal.words = page->start.words;
  journal.limit = (uint32_t *)(memory + PAGE_WORDS_BYTES);
  journal.refs = page->start.refs;
  note_turn(t);
  return true;
}

void history_turn_page(Thread *t) {
  journal_note_position(t);
  history_measure();
  open_page(t);
}

void history_switch(Thread *t, const Thread *previous) {
  if (previous) journal_note_position(previous);
  history_measure();
  // Many threads that do little would otherwise fill one page with their snapshots, beyond any budget.
  if (journal.words > journal.limit || vec_last(&history.pages)->size_bytes > PAGE_ROOM_BYTES)
    open_page(t);
  else
    note_turn(t);
}

bool history_shed(void) {
  if (history.is_shown || history.pages.count == 1) return false;
  keep_newest_pages(1);
  return true;
}

static void visit_page(Page *page, RootVisitor *visitor, bool young_only) {
  bool holds_young = page == vec_last(&history.pages) || !young_only;
  for (Object **slot = page->start.refs; slot < page->end.refs; slot++) {
    if (young_only ? !is_young(*slot) : !*slot) continue;
    visitor->visit(visitor, slot);
    holds_young |= is_young(*slot);
  }
  page->may_hold_young = holds_young;
}

static void visit_roots(RootVisitor *visitor, bool young_only) {
  history_measure();
  vec_each (page, &history.pages) {
    if (!young_only || (*page)->may_hold_young || history.is_shown) visit_page(*page, visitor, young_only);
    vec_each (snapshot, &(*page)->snapshots) past_stack_visit_roots(&snapshot->stack, visitor);
  }
  vec_each (track, &history.tracks) {
    visitor->visit(visitor, &(*track)->stand_in.object);
    past_stack_visit_roots(&(*track)->present, visitor);
    past_stack_visit_roots(&(*track)->shown, visitor);
  }
  // The journal points into the code of any class, so none may be unloaded.
  for (Loader *loader = first_unloadable_loader; loader && !young_only; loader = loader->next)
    visitor->visit(visitor, &loader->anchor);
}

bool history_begin(Thread *t, size_t budget_bytes) {
  history = (History){.budget_bytes = budget_bytes};
  if (!open_page(t)) return false;
  journal.turn_page = history_turn_page;
  hooks.visit_recording = visit_roots;
  hooks.shed_recording = history_shed;
  return true;
}

void history_end(void) {
  hooks.visit_recording = NULL;
  hooks.shed_recording = NULL;
  keep_newest_pages(0);
  vec_each (memory, &spare_memory) memory_release(*memory, PAGE_ROOM_BYTES);
  vec_destroy(&spare_memory);
  vec_destroy(&history.pages);
  vec_destroy(&history.tracks);
  history = (History){0};
}
