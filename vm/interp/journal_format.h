// The layout of the journal's entries, for use within vm/interp. An entry's first word is the address of the
// logging instruction, whose op says what follows, or else a small Note from C.
//
//   first word                     further words         references
//   LOG_INT, LOG_RESULT_INT        value
//   LOG_WIDE, LOG_RESULT_WIDE      value (2)
//   LOG_REF, LOG_RESULT_REF                              value
//   LOG_IINC_LOOP                  value
//   jumps, LOG_RETURN_CONST
//   LOG_ENTER                      caller's pc, ints     references
//   a logged store                 place, old (0 to 2)   object, any old
//   NOTE_BYTES                     place, size, old      object
//   NOTE_REFS                      place, count, 0...    object, old ones
//
// A place is an offset in units of the object's element size, so that it fits a word.
#pragma once

#include "vm/interp/insn.h"
#include "vm/interp/journal.h"
#include "vm/runtime/object.h"

typedef enum Note {
  NOTE_SWITCH,   // number
  NOTE_POSITION, // method, bci
  NOTE_TRANSFER, // bci
  NOTE_THROW,    // The exception is among the references.
  NOTE_LEAVE,
  NOTE_BYTES,
  NOTE_REFS,
  NOTE_COUNT
} Note;

static inline uint32_t low_address(const void *address) { return (uint32_t)(uintptr_t)address; }

// Starts an entry of this many further words, and returns where they go.
static inline uint32_t *journal_begin(uint32_t first_word, size_t word_count) {
  uint32_t *entry = journal.words;
  journal.words = entry + 1 + word_count;
  *entry = first_word;
  return entry + 1;
}

static inline void journal_put_ref(Object *object) { *journal.refs++ = object; }

static inline void journal_log_bytes(const Insn *pc, const void *bytes, size_t size_bytes) {
  memcpy(journal_begin(low_address(pc), (size_bytes + 3) / 4), bytes, size_bytes);
}

static inline void journal_log_ref(const Insn *pc, Object *object) {
  journal_begin(low_address(pc), 0);
  journal_put_ref(object);
}

// Copies as many arguments as there can be, which is faster than counting them.
static inline void journal_log_call(const Insn *pc, const Insn *caller_pc, const Value *slots) {
  uint32_t *words = journal_begin(low_address(pc), 1 + pc->b);
  Object **refs = journal.refs;
  journal.refs = refs + pc->c;
  words[0] = low_address(caller_pc);
  for (int i = 0; i < LOGGED_INT_ARGUMENTS; i++) words[1 + i] = slots[pc[1].args[i]].i;
  for (int i = 0; i < LOGGED_REF_ARGUMENTS; i++) refs[i] = slots[pc[2].args[i]].ref;
}

static inline void journal_log_store(const Insn *pc, Object *object, size_t offset, uint32_t place,
                                     size_t size_bytes, bool is_reference) {
  uint32_t *words = journal_begin(low_address(pc), 1 + (is_reference ? 0 : (size_bytes + 3) / 4));
  words[0] = place;
  journal_put_ref(object);
  if (is_reference)
    journal_put_ref(ref_decode(*(Ref *)object_at(object, offset)));
  else
    memcpy(words + 1, object_at(object, offset), size_bytes);
}

static inline bool journal_is_full(void) { return journal.words > journal.limit; }
