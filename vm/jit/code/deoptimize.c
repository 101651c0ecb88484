#include "vm/jit/code/deoptimize.h"

#include "vm/heap/heap.h"
#include "vm/runtime/access.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/monitor.h"

// The arguments of interp_resume, in one block.
typedef struct Resumed {
  Resumption how;
  Value result;
  uint32_t count;
  ResumedFrame frames[];
} Resumed;

typedef struct Rebuilder {
  Thread *t;
  const CompiledFrame *frame;
  const FrameRecord **records; // Oldest first.
  uint32_t record_count;
  Handle virtuals; // Side by side.
} Rebuilder;

static Value value_at(const Rebuilder *r, Location location) {
  return location_kind(location) == IN_VIRTUALS ? ref_value(r->virtuals[location_number(location)])
                                                : frame_value(r->frame, location);
}

static bool allocate_virtuals(Rebuilder *r, const VirtualRecord *first, uint32_t count) {
  r->virtuals = r->t->handles_top;
  for (uint32_t i = 0; i < count; i++) handle_new(r->t, NULL);
  const VirtualRecord *record = first;
  for (uint32_t i = 0; i < count; i++, record = record_next_virtual(record)) {
    Class *cls = (Class *)(uintptr_t)record->cls;
    r->virtuals[i] =
        class_is_array(cls) ? heap_allocate_array(r->t, cls, record->length) : heap_allocate(r->t, cls);
    if (!r->virtuals[i]) return false;
  }
  record = first;
  for (uint32_t i = 0; i < count; i++, record = record_next_virtual(record))
    for (const MemberRecord *member = record->members; member < record->members + record->member_count;
         member++)
      access_store(r->virtuals[i], member->offset, (BasicType)member->access, value_at(r, member->value));
  return true;
}

// Goes from the newest lock to the oldest, putting each eliminated one under those that came after it.
static void take_eliminated_locks(const Rebuilder *r) {
  Thread *t = r->t;
  size_t newer = 0;
  for (uint32_t i = r->record_count; i--;) {
    const FrameRecord *record = r->records[i];
    for (uint32_t k = record->lock_count; k--; newer++) {
      Location location = record->values[record->slot_count + k];
      if (location_kind(location) != IN_VIRTUALS) continue;
      monitor_enter(t, value_at(r, location).ref, r->frame->words);
      HeldLock taken = t->locks_top[-1], *place = t->locks_top - 1 - newer;
      memmove(place + 1, place, newer * sizeof *place);
      *place = taken;
      for (HeldLock *held = place; held < t->locks_top; held++)
        if (held->object == taken.object) held->is_first = held == place;
    }
  }
}

static size_t frame_slots(const Method *method) { return frame_stack_base(method) + method->max_stack; }

static Resumed *read_frames(const Rebuilder *r) {
  size_t slot_count = 0;
  for (uint32_t i = 0; i < r->record_count; i++) slot_count += frame_slots(record_method(r->records[i]));
  Resumed *resumed =
      xcalloc(1, sizeof *resumed + r->record_count * sizeof(ResumedFrame) + slot_count * sizeof(Value));
  Value *slots = (Value *)(resumed->frames + r->record_count);
  for (; resumed->count < r->record_count; resumed->count++) {
    const FrameRecord *record = r->records[resumed->count];
    resumed->frames[resumed->count] =
        (ResumedFrame){record_method(record), record->bci, slots, record->lock_count};
    for (uint32_t i = 0; i < record->slot_count; i++) slots[i] = value_at(r, record->values[i]);
    slots += frame_slots(record_method(record));
  }
  return resumed;
}

// Returns NULL with an OutOfMemoryError pending.
static Resumed *rebuild(Thread *t, const CompiledFrame *frame, Resumption how, Value result) {
  const ReferenceMap *map = site_map(frame->code, frame->site);
  const FrameRecord *records[map->frame_count], *record = map_first_frame(map);
  // A builtin has finished by now, so its frame is left out.
  Rebuilder r = {t, frame, records, map->frame_count - method_is_native(record_method(record)), NULL};
  for (uint32_t i = map->frame_count; i--; record = record_next_frame(record)) records[i] = record;

  HANDLE_SCOPE(t);
  bool returns_reference = how == RESUME_RETURNED && frame->site->kind == SITE_CALL_FOR_REFERENCE;
  Handle kept = handle_new(t, returns_reference ? result.ref : exception_take(t));
  if (!allocate_virtuals(&r, (const VirtualRecord *)record, map->virtual_count)) return NULL;
  take_eliminated_locks(&r);
  Resumed *resumed = read_frames(&r);
  resumed->how = how;
  resumed->result = returns_reference ? ref_value(*kept) : result;
  if (!returns_reference) t->exception = *kept;
  return resumed;
}

// A loop that keeps leaving compiled code and coming back must not take more C stack each time. So if the
// interpreter that it came from was resuming nothing else, the loop's frames go back to where that started.
static CompiledActivation *resumer_below(const CompiledActivation *activation) {
  CompiledFrame older;
  if (!activation->is_loop || compiled_frame_at(activation->exit, &older)) return NULL;
  StackFrame interpreted = {.activation = activation->activation.previous};
  CompiledActivation *below = (CompiledActivation *)interpreted.activation->previous;
  bool is_resumer = below && below->activation.kind == &compiled_activation && below->is_resuming;
  return is_resumer && !interpreted.activation->kind->newest(&interpreted) ? below : NULL;
}

Value frame_deoptimize(Thread *t, const CompiledFrame *frame, Resumption how, Value result) {
  CompiledActivation *activation = (CompiledActivation *)t->activation;
  Resumed *resumed = rebuild(t, frame, how, result);
  if (!resumed) monitors_release_frame(t, frame->words);
  activation->exit = frame_caller_slot(frame);
  CompiledActivation *resumer = resumer_below(activation);
  if (resumer) {
    resumer->handed_back = resumed;
    return NO_VALUE;
  }
  activation->is_resuming = true;
  while (resumed) {
    result = interp_resume(t, resumed->frames, resumed->count, resumed->how, resumed->result);
    free(resumed);
    resumed = activation->handed_back;
    activation->handed_back = NULL;
  }
  activation->is_resuming = false;
  return result;
}
