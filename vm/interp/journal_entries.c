// The entries that C code writes, and reading all of them back.
#include "vm/heap/barrier.h"
#include "vm/heap/slots.h"
#include "vm/interp/journal_format.h"
#include "vm/interp/stack.h"

enum { PIECE_BYTES = 64 * KIB };

bool journal_covers(const StackFrame *frame) {
  if (frame->activation->kind->compiled) return frame->method->code;
  return code_at(frame->method, *frame_pc(frame));
}

void journal_note_position(const Thread *thread) {
  each_frame (frame, thread) {
    if (!journal_covers(&frame)) continue;
    uint32_t *words = journal_begin(NOTE_POSITION, 2);
    words[0] = low_address(frame.method);
    words[1] = frame.bci;
    return;
  }
}

void journal_note_switch(uint32_t thread_number) { *journal_begin(NOTE_SWITCH, 1) = thread_number; }

static uint32_t *begin_note(Thread *t, Note note, size_t word_count) {
  if (journal_is_full()) journal.turn_page(t);
  journal_note_position(t);
  return journal_begin(note, word_count);
}

void journal_note_throw(Thread *t) {
  begin_note(t, NOTE_THROW, 0);
  journal_put_ref(t->exception);
}

void journal_note_transfer(Thread *t, uint32_t bci) { *begin_note(t, NOTE_TRANSFER, 1) = bci; }
void journal_note_leaving(Thread *t) { begin_note(t, NOTE_LEAVE, 0); }

static uint32_t place_shift(const Object *object) {
  return class_is_array(object_class(object)) ? object_class(object)->element_shift : 0;
}

typedef struct SlotSearch {
  const void *wanted;
  bool found;
} SlotSearch;

static void compare_slot(Ref *slot, void *context) { // NOLINT(readability-non-const-parameter): a callback.
  SlotSearch *search = context;
  search->found |= slot == search->wanted;
}

static bool holds_references(Object *object, size_t offset) {
  if (class_is_array(object_class(object))) return object_class(object)->shape == SHAPE_OBJECT_ARRAY;
  SlotSearch search = {object_at(object, offset), false};
  object_each_slot(object, compare_slot, &search);
  return search.found;
}

// The VM relies on these also while the rest of the heap shows the past.
static bool is_vm_pointer(const Object *object, size_t offset) {
  return (offset == OFFSET(Thread, eetop) && object_is_a(object, known.Thread)) ||
         (offset == OFFSET(ClassLoader, vmloader) && object_is_a(object, known.ClassLoader)) ||
         (offset == OFFSET(Module, vmmodule) && object_class(object) == known.Module) ||
         ((offset == OFFSET(Class, vmclass) || offset == OFFSET(Class, vmbytes)) &&
          object_class(object) == known.Class);
}

static void note_piece(Object *object, size_t offset, size_t size_bytes, bool is_reference) {
  uint32_t *words =
      begin_note(current_thread, is_reference ? NOTE_REFS : NOTE_BYTES, 2 + (size_bytes + 3) / 4);
  words[0] = offset >> place_shift(object);
  words[1] = size_bytes;
  journal_put_ref(object);
  if (!is_reference) memcpy(words + 2, object_at(object, offset), size_bytes);
  for (size_t at = 0; is_reference && at < size_bytes; at += sizeof(Ref))
    journal_put_ref(ref_decode(*(Ref *)object_at(object, offset + at)));
}

void journal_note_write(Object *object, size_t offset, size_t size_bytes) {
  if (is_vm_pointer(object, offset)) return;
  size_t unit = (size_t)1 << place_shift(object), end = align_up(offset + size_bytes, unit);
  bool is_reference = holds_references(object, offset);
  for (offset = align_down(offset, unit); offset < end; offset += PIECE_BYTES)
    note_piece(object, offset, MIN(end - offset, PIECE_BYTES), is_reference);
}

static void take_data(JournalCursor *cursor, JournalEntry *entry, size_t size_bytes, bool is_reference) {
  entry->size_bytes = size_bytes;
  entry->is_reference = is_reference;
  entry->data = is_reference ? (void *)cursor->refs : cursor->words;
  if (is_reference)
    cursor->refs += size_bytes / sizeof(Ref);
  else
    cursor->words += (size_bytes + 3) / 4;
}

static void take_destination(JournalCursor *cursor, JournalEntry *entry) {
  entry->kind = ENTRY_WRITE;
  entry->object = cursor->refs++;
  entry->offset = (size_t)*cursor->words++ << place_shift(*entry->object);
}

static JournalEntry read_note(JournalCursor *cursor, Note note) {
  JournalEntry entry = {.kind = ENTRY_LEAVE};
  switch (note) {
  case NOTE_SWITCH: return (JournalEntry){ENTRY_SWITCH, .number = *cursor->words++};
  case NOTE_TRANSFER: return (JournalEntry){ENTRY_JUMP, .number = *cursor->words++};
  case NOTE_POSITION:
    entry = (JournalEntry){ENTRY_POSITION, .method = (Method *)(uintptr_t)cursor->words[0],
                           .number = cursor->words[1]};
    cursor->words += 2;
    break;
  case NOTE_THROW:
    entry.kind = ENTRY_THROW;
    take_data(cursor, &entry, sizeof(Ref), true);
    break;
  case NOTE_BYTES:
  case NOTE_REFS: {
    take_destination(cursor, &entry);
    size_t size_bytes = *cursor->words++;
    take_data(cursor, &entry, size_bytes, note == NOTE_REFS);
    if (note == NOTE_REFS) cursor->words += size_bytes / sizeof(Ref);
    break;
  }
  default: break;
  }
  return entry;
}

static void take_value(JournalCursor *cursor, JournalEntry *entry, LoggedWidth width) {
  take_data(cursor, entry, width == LOGGED_WIDE ? sizeof(int64_t) : sizeof(int32_t), width == LOGGED_REF);
}

static JournalEntry read_call(JournalCursor *cursor, const Insn *enter) {
  JournalEntry call = {ENTRY_CALL, (const Insn *)(uintptr_t)*cursor->words,
                       .method = (Method *)(uintptr_t)enter[1].target,
                       .call = {cursor->words - 1, cursor->refs}};
  cursor->words += 1 + enter->b;
  cursor->refs += enter->c;
  return call;
}

bool journal_call_argument(const JournalEntry *call, uint32_t index, JournalEntry *argument) {
  const Insn *enter = (const Insn *)(uintptr_t)call->call.words[0];
  if (index >= (uint32_t)enter->b + enter->c) return false;
  bool is_reference = index >= enter->b;
  if (is_reference) index -= enter->b;
  *argument = (JournalEntry){
      ENTRY_ARGUMENT, .number = enter[1 + is_reference].args[index], .is_reference = is_reference,
      .data = is_reference ? (void *)&call->call.refs[index] : &call->call.words[2 + index],
      .size_bytes = sizeof(int32_t)};
  return true;
}

JournalEntry journal_read(JournalCursor *cursor) {
  uint32_t first_word = *cursor->words++;
  if (first_word < NOTE_COUNT) return read_note(cursor, first_word);
  const Insn *site = (const Insn *)(uintptr_t)first_word;
  JournalEntry entry = {ENTRY_JUMP, site, .number = site->a};
  Op op = insn_op(site);
  switch (op) {
  case I_LOG_INT ... I_LOG_REF:
    entry.kind = site->b ? ENTRY_ARGUMENT : ENTRY_LOCAL;
    take_value(cursor, &entry, op - I_LOG_INT);
    break;
  case I_LOG_IINC_LOOP:
    entry.kind = ENTRY_LOCAL;
    take_value(cursor, &entry, LOGGED_INT);
    break;
  case I_LOG_RESULT_INT ... I_LOG_RESULT_REF:
    entry.kind = ENTRY_RETURN;
    take_value(cursor, &entry, op - I_LOG_RESULT_INT);
    break;
  case I_LOG_RETURN_CONST:
    return (JournalEntry){ENTRY_RETURN, site, .data = (void *)&site->imm, .size_bytes = sizeof site->imm};
  case I_LOG_IF_SAME ... I_LOG_IF_NOT_NULL:
  case I_LOG_IF_EQ ... I_LOG_IF_LE_K: return (JournalEntry){ENTRY_BRANCH, site, .number = 0};
  case I_LOG_ENTER: return read_call(cursor, site);
#define X(name, Type, is_reference)                        \
  case I_LOG_##name:                                       \
    take_destination(cursor, &entry);                      \
    take_data(cursor, &entry, sizeof(Type), is_reference); \
    break;
    LOGGED_STORES(X)
#undef X
  default: break;
  }
  if (entry.kind == ENTRY_ARGUMENT) entry.site = NULL;
  return entry;
}

Value journal_value(const JournalEntry *entry) {
  Value value = NO_VALUE;
  memcpy(&value, entry->data, entry->is_reference ? sizeof value : entry->size_bytes);
  return value;
}

int32_t journal_site_bci(const JournalEntry *entry, const Method *method) {
  const Code *code = entry->site ? code_at(method, entry->site) : NULL;
  return code ? (int32_t)code_bci(code, entry->site) : -1;
}

void journal_swap(const JournalEntry *write) {
  void *place = object_at(*write->object, write->offset);
  if (write->is_reference) {
    Object **kept = write->data;
    for (Ref *slot = place; slot < (Ref *)place + write->size_bytes / sizeof(Ref); slot++, kept++) {
      Object *other = ref_decode(*slot);
      *slot = ref_encode(*kept);
      *kept = other;
    }
    barrier_after_copy(place, write->size_bytes);
    return;
  }
  uint8_t *kept = write->data;
  for (uint8_t *byte = place; byte < (uint8_t *)place + write->size_bytes; byte++, kept++) {
    uint8_t other = *byte;
    *byte = *kept;
    *kept = other;
  }
}
