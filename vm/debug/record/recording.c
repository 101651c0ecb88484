#include "vm/debug/record/recording.h"

#include "vm/debug/core/observers.h"
#include "vm/debug/record/history.h"
#include "vm/debug/record/travel.h"
#include "vm/debug/record/turns.h"

#define DEFAULT_BUDGET_BYTES (64 * MIB)

static bool going_backwards;

bool recording_is_active(void) { return journal.active; }
bool recording_is_in_past(void) { return history.is_shown; }

// What a debugger allocates in the past is no part of the history.
static void note_write(Object *object, size_t offset, size_t size_bytes) {
  if (!history.is_shown) journal_note_write(object, offset, size_bytes);
}

JdwpError recording_start(Thread *t, size_t budget_bytes) {
  if (journal.active) return JDWP_ERROR_DUPLICATE;
  if (!history_begin(t, budget_bytes ? budget_bytes : DEFAULT_BUDGET_BYTES)) return JDWP_ERROR_OUT_OF_MEMORY;
  going_backwards = false;
  journal_activate(t, true);
  turns_begin(t);
  observers_record_writes(note_write);
  return JDWP_ERROR_NONE;
}

void recording_stop(Thread *t) {
  if (!journal.active) return;
  travel_to_present(t);
  observers_record_writes(NULL);
  turns_end();
  journal_activate(t, false);
  history_end();
}

void recording_notice_edit(Thread *t) {
  if (journal.active) history_turn_page(t);
}

void recording_restart(Thread *t) {
  if (!journal.active) return;
  history_turn_page(t);
  history_shed();
}

JdwpError recording_set_direction(bool backwards) {
  if (!journal.active) return JDWP_ERROR_NOT_FOUND;
  going_backwards = backwards;
  return JDWP_ERROR_NONE;
}

bool recording_wants_travel(void) {
  return journal.active && (going_backwards || history.is_shown) && debug_all_suspend_count() == 1 &&
         debug_all_are_suspended();
}

void recording_travel(Thread *t) { travel(t, going_backwards); }

RecordingStatus recording_status(void) {
  if (journal.active) history_measure();
  return (RecordingStatus){journal.active, history.is_shown, history.has_dropped, history.size_bytes,
                           history.budget_bytes};
}
