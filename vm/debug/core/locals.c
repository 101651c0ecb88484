#include "vm/debug/core/locals.h"

#include "vm/interp/interp.h"

typedef struct WaitingWrite {
  struct WaitingWrite *next; // An older one.
  uint32_t height, slot;
  HeldValue value; // Kept.
} WaitingWrite;

// How many frames there are from this one down. Unlike its position, that survives deoptimisation.
static uint32_t frame_height(StackFrame frame) {
  uint32_t height = 1;
  while (frames_next(&frame)) height++;
  return height;
}

static WaitingWrite *find_write(const DebugThread *thread, uint32_t height, uint32_t slot) {
  WaitingWrite *write = thread->waiting_writes;
  while (write && (write->height != height || write->slot != slot)) write = write->next;
  return write;
}

bool local_read(const DebugThread *thread, const StackFrame *frame, uint32_t slot, BasicType type,
                Value *value) {
  if (!frame_read_local(frame, slot, type, value)) return false;
  if (UNLIKELY(thread->waiting_writes) && frame->activation->kind->compiled) {
    const WaitingWrite *write = find_write(thread, frame_height(*frame), slot);
    if (write) *value = value_of(write->value);
  }
  return true;
}

static void write_interpreted(const StackFrame *frame, uint32_t slot, HeldValue value) {
  uint32_t stack_depth;
  interp_frame_slots(frame, &stack_depth)[slot] = value_of(value);
}

void local_write(Thread *t, DebugThread *thread, const StackFrame *frame, uint32_t slot, HeldValue value) {
  if (!frame->activation->kind->compiled) {
    write_interpreted(frame, slot, value);
    return;
  }
  uint32_t height = frame_height(*frame);
  WaitingWrite *write = find_write(thread, height, slot);
  if (write) {
    value_release(write->value);
  } else {
    write = xmalloc(sizeof *write);
    *write = (WaitingWrite){.next = thread->waiting_writes, .height = height, .slot = slot};
    thread->waiting_writes = write;
  }
  write->value = value_keep(value);
  compiler.deoptimize_thread(t, thread->thread);
}

Object *frame_receiver(const DebugThread *thread, const StackFrame *frame) {
  const Method *method = frame->method;
  Value receiver;
  if (method_is_static(method) || method_is_native(method) ||
      !local_read(thread, frame, 0, TYPE_REF, &receiver))
    return NULL;
  return object_is_a(receiver.ref, method->holder) ? receiver.ref : NULL;
}

void locals_make_waiting_writes(Thread *t) {
  DebugThread *self = debug_thread(t);
  if (!self || !self->waiting_writes) return;
  uint32_t count = frames_count(t);
  for (WaitingWrite **link = &self->waiting_writes, *write; (write = *link);) {
    StackFrame frame;
    bool exists = write->height <= count && debug_frame_at(self, count - write->height, &frame);
    if (exists && frame.activation->kind->compiled) {
      link = &write->next;
      continue;
    }
    if (exists) write_interpreted(&frame, write->slot, write->value);
    *link = write->next;
    value_release(write->value);
    free(write);
  }
}
