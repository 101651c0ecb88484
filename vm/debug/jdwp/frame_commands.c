// The commands about a thread's frames. A frame's identifier is its thread's generation and its depth, so it
// goes stale when the thread is resumed.
#include "vm/debug/core/departure.h"
#include "vm/debug/core/locals.h"
#include "vm/debug/jdwp/commands.h"
#include "vm/debug/record/recording.h"

static void frames(Call *call, Object *object) {
  enum { TO_THE_END = -1 };
  int32_t first = read_int(call), count = read_int(call);
  const DebugThread *thread = require_suspended(call, object);
  if (!thread) return;
  StackFrame frame;
  bool wants_only_top = first == 0 && count == 1; // As after each event, however deep the stack is.
  int32_t total = wants_only_top ? debug_frames_first(thread, &frame) : (int32_t)debug_frames_count(thread);
  if (count == TO_THE_END) count = total - first;
  put_int(call->out, count);
  if (!count || !require(call, first >= 0 && first < total, JDWP_ERROR_INVALID_INDEX) ||
      !require(call, count > 0 && count <= total - first, JDWP_ERROR_INVALID_LENGTH))
    return;
  debug_frame_at(thread, first, &frame);
  for (int32_t depth = first; depth < first + count; depth++, frames_next(&frame)) {
    buffer_u32(call->out, thread->generation);
    put_int(call->out, depth);
    put_location(call->out, (Location){frame.method, frame.bci});
  }
}

static void frame_count(Call *call, Object *object) {
  const DebugThread *thread = require_suspended(call, object);
  if (thread) put_int(call->out, (int32_t)debug_frames_count(thread));
}

static void force_early_return(Call *call, Object *object) {
  HeldValue result = read_value(call);
  DebugThread *thread = require_suspended(call, object);
  if (thread) call->error = departure_return(call->t, thread, result);
}

typedef struct ChosenFrame {
  DebugThread *thread;
  uint32_t depth;
  StackFrame frame;
} ChosenFrame;

static bool read_frame(Call *call, const Object *object, ChosenFrame *chosen) {
  uint32_t generation = read_int(call);
  chosen->depth = read_int(call);
  chosen->thread = require_suspended(call, object);
  return chosen->thread && require(call,
                                   generation == chosen->thread->generation &&
                                       debug_frame_at(chosen->thread, chosen->depth, &chosen->frame),
                                   JDWP_ERROR_INVALID_FRAMEID);
}

// The declared type of the variable that is in the slot here, or NULL.
static const Symbol *declared_type(const StackFrame *frame, uint32_t slot) {
  TableReader reader = variables_open(frame->method);
  for (Variable variable; variables_next(&reader, &variable);)
    if (variable.slot == slot && frame->bci - variable.start_bci < variable.length)
      return variable.descriptor;
  return NULL;
}

static bool read_local(Call *call, const ChosenFrame *chosen, uint32_t slot, BasicType type, Value *value) {
  const StackFrame *frame = &chosen->frame;
  const Symbol *declared = declared_type(frame, slot);
  require(call, !method_is_native(frame->method), JDWP_ERROR_OPAQUE_FRAME);
  require(call, type != TYPE_VOID, JDWP_ERROR_INVALID_TAG);
  require(call, (uint64_t)slot + type_slots(type) <= frame->method->max_locals, JDWP_ERROR_INVALID_SLOT);
  if (!require(call, !declared || type_on_stack(type_of_descriptor(declared->text)) == type_on_stack(type),
               JDWP_ERROR_TYPE_MISMATCH))
    return false;
  if (local_read(chosen->thread, frame, slot, type, value)) return true;
  bool holds_other = local_read(chosen->thread, frame, slot, type == TYPE_REF ? TYPE_INT : TYPE_REF, value);
  fail(call, holds_other ? JDWP_ERROR_TYPE_MISMATCH : JDWP_ERROR_INVALID_SLOT);
  return false;
}

static void get_values(Call *call, Object *object) {
  ChosenFrame chosen;
  if (!read_frame(call, object, &chosen)) return;
  int32_t count = read_count(call);
  put_int(call->out, count);
  while (count-- && !failed(call)) {
    uint32_t slot = read_int(call);
    BasicType type = read_tag(call);
    Value value;
    if (read_local(call, &chosen, slot, type, &value))
      put_value(call->out, type, value_truncate(type, value));
  }
}

static void set_values(Call *call, Object *object) {
  ChosenFrame chosen;
  if (!read_frame(call, object, &chosen)) return;
  for (int32_t left = read_count(call); left && !failed(call); left--) {
    HANDLE_SCOPE(call->t);
    uint32_t slot = read_int(call);
    HeldValue value = read_value(call);
    const Symbol *declared = declared_type(&chosen.frame, slot);
    Value old;
    if (read_local(call, &chosen, slot, value.type, &old) &&
        require(call, !declared || value_fits(value, declared->text), JDWP_ERROR_TYPE_MISMATCH))
      local_write(call->t, chosen.thread, &chosen.frame, slot, value);
  }
  recording_notice_edit(call->t);
}

static void this_object(Call *call, Object *object) {
  ChosenFrame chosen;
  if (read_frame(call, object, &chosen))
    put_tagged_object(call->out, frame_receiver(chosen.thread, &chosen.frame));
}

static void pop_frames(Call *call, Object *object) {
  ChosenFrame chosen;
  if (!read_frame(call, object, &chosen)) return;
  call->error = departure_pop(call->t, chosen.thread, chosen.depth + 1, call->packet_id);
  call->replies_later = !call->error;
}

const Command frame_commands[] = {
    {JDWP_THREAD_FRAMES, READS_THREAD, .on_thread = frames},
    {JDWP_THREAD_FRAME_COUNT, READS_THREAD, .on_thread = frame_count},
    {JDWP_THREAD_FORCE_EARLY_RETURN, STOPS_WORLD | NEEDS_PRESENT, .on_thread = force_early_return},
    {JDWP_FRAME_GET_VALUES, READS_THREAD, .on_thread = get_values},
    {JDWP_FRAME_SET_VALUES, STOPS_WORLD | NEEDS_PRESENT, .on_thread = set_values},
    {JDWP_FRAME_THIS_OBJECT, READS_THREAD, .on_thread = this_object},
    {JDWP_FRAME_POP_FRAMES, STOPS_WORLD | NEEDS_PRESENT, .on_thread = pop_frames},
    {0},
};
