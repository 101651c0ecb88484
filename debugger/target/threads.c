#include "debugger/target/threads.h"

typedef struct StackEntry {
  uint64_t id;
  Location location;
} StackEntry;

// Either just the innermost frame, which is all that a breakpoint's condition needs, or all of them.
typedef struct Stack {
  StackEntry *entries;
  uint32_t count;
  bool complete;
} Stack;

int thread_number(Target *target, uint64_t thread) {
  int *number = map_get(&target->thread_numbers, thread);
  if (!number) {
    number = arena_new(&target->permanent, int);
    *number = (int)target->thread_numbers.count + 1;
    map_put(&target->thread_numbers, thread, number);
  }
  return *number;
}

static void fill_in_threads(Target *target, Threads threads) {
  Link *link = &target->link;
  struct Questions {
    Ticket name, status, is_virtual;
  } *questions = arena_array(&target->scratch, struct Questions, threads.count);
  bool may_be_virtual = target->java_release >= FIRST_RELEASE_WITH_VIRTUAL_THREADS;
  for (size_t i = 0; i < threads.count; i++) {
    questions[i].name = link_begin_about(link, JDWP_THREAD_NAME, threads.items[i].id);
    questions[i].status = link_begin_about(link, JDWP_THREAD_STATUS, threads.items[i].id);
    if (may_be_virtual)
      questions[i].is_virtual = link_begin_about(link, JDWP_THREAD_IS_VIRTUAL, threads.items[i].id);
  }
  for (size_t i = 0; i < threads.count; i++) {
    ThreadInfo *thread = &threads.items[i];
    thread->number = thread_number(target, thread->id);
    Reply reply = link_await(link, questions[i].name);
    thread->name = reply_string(&reply, &target->scratch);
    reply = link_await(link, questions[i].status);
    uint32_t status = reply_u32(&reply);
    thread->status = status <= JDWP_THREAD_STATUS_WAIT ? status : JDWP_THREAD_STATUS_ZOMBIE;
    if (!may_be_virtual) continue;
    reply = link_await(link, questions[i].is_virtual);
    thread->is_virtual = reply_u8(&reply);
  }
}

static int compare_numbers(const void *a, const void *b) {
  return ((const ThreadInfo *)a)->number - ((const ThreadInfo *)b)->number;
}

// With only their identifiers and numbers.
static Threads list_threads(Target *target) {
  Reply reply = link_call(&target->link, JDWP_VM_ALL_THREADS);
  Threads threads = {.count = reply_count(&reply)};
  threads.items = arena_array(&target->scratch, ThreadInfo, threads.count + 1);
  // A VM lists its virtual threads only if it was started that way, but one of them may have stopped.
  bool has_event_thread = !target->event_thread;
  vec_each (thread, &threads) {
    thread->id = reply_id(&reply, ID_OBJECT);
    has_event_thread |= thread->id == target->event_thread;
  }
  if (!has_event_thread) threads.items[threads.count++].id = target->event_thread;
  vec_each (thread, &threads) thread->number = thread_number(target, thread->id);
  vec_sort(&threads, compare_numbers);
  return threads;
}

Threads target_threads(Target *target) {
  Threads threads = list_threads(target);
  fill_in_threads(target, threads);
  return threads;
}

uint64_t thread_by_number(Target *target, int number) {
  Threads threads = list_threads(target);
  vec_each (thread, &threads)
    if (thread->number == number) return thread->id;
  error_set(target->error, "Unknown thread %d", number);
  return 0;
}

ThreadInfo thread_info(Target *target, uint64_t thread) {
  ThreadInfo info = {.id = thread};
  fill_in_threads(target, (Threads){&info, 1});
  return info;
}

const AbandonedCall *thread_abandoned_call(const Target *target, uint64_t thread) {
  vec_each (call, &target->abandoned_calls)
    if (call->thread == thread) return call;
  return NULL;
}

uint32_t thread_frame_count(Target *target, uint64_t thread) {
  const AbandonedCall *call = thread_abandoned_call(target, thread);
  if (call) return call->frame_count;
  const Stack *stack = map_get(&target->stacks, thread);
  if (stack && stack->complete) return stack->count;
  Reply reply = link_ask(&target->link, JDWP_THREAD_FRAME_COUNT, thread);
  return reply_u32(&reply);
}

static Ticket ask_for_stack(Target *target, uint64_t thread, bool complete) {
  Ticket ticket = link_begin_about(&target->link, JDWP_THREAD_FRAMES, thread);
  link_put_u32(&target->link, 0);
  link_put_u32(&target->link, complete ? UINT32_MAX : 1);
  return ticket;
}

static Stack *read_stack(Target *target, Ticket ticket, uint64_t thread, bool complete) {
  Reply reply = link_await(&target->link, ticket);
  Stack *stack = arena_new(&target->scratch, Stack);
  *stack = (Stack){.count = reply_count(&reply), .complete = complete};
  stack->entries = arena_array(&target->scratch, StackEntry, stack->count);
  for (uint32_t i = 0; i < stack->count; i++) {
    stack->entries[i].id = reply_id(&reply, ID_FRAME);
    stack->entries[i].location = reply_location(target, &reply);
    if (!stack->entries[i].location.method) stack->count = i;
  }
  map_put(&target->stacks, thread, stack);
  return stack;
}

void threads_prefetch_stacks(Target *target, Threads threads) {
  Ticket *tickets = arena_array(&target->scratch, Ticket, threads.count);
  for (size_t i = 0; i < threads.count; i++) tickets[i] = ask_for_stack(target, threads.items[i].id, true);
  for (size_t i = 0; i < threads.count; i++) read_stack(target, tickets[i], threads.items[i].id, true);
}

static const StackEntry *find_entry(Target *target, Frame frame) {
  const AbandonedCall *call = thread_abandoned_call(target, frame.thread);
  bool needs_all = frame.level > 0 || call;
  Stack *stack = map_get(&target->stacks, frame.thread);
  if (!stack || (needs_all && !stack->complete))
    stack = read_stack(target, ask_for_stack(target, frame.thread, needs_all), frame.thread, needs_all);
  size_t hidden = call && stack->count > call->frame_count ? stack->count - call->frame_count : 0;
  if (frame.level + hidden < stack->count) return &stack->entries[frame.level + hidden];
  if (!target->link.lost) error_set(target->error, "No such frame");
  return NULL;
}

Location frame_location(Target *target, Frame frame) {
  const StackEntry *entry = frame.thread ? find_entry(target, frame) : NULL;
  return entry ? entry->location : (Location){0};
}

// If there is no such frame, the VM refuses the request.
static Ticket begin_about_frame(Target *target, JdwpCommand command, Frame frame) {
  const StackEntry *entry = find_entry(target, frame);
  Ticket ticket = link_begin_about(&target->link, command, frame.thread);
  link_put_id(&target->link, ID_FRAME, entry ? entry->id : UINT64_MAX);
  return ticket;
}

Value frame_this(Target *target, Frame frame) {
  Reply reply = link_await(&target->link, begin_about_frame(target, JDWP_FRAME_THIS_OBJECT, frame));
  return reply_value(&reply);
}

// One request for each variable, since one that cannot be read would fail the others.
Value *frame_read(Target *target, Frame frame, const Variable *variables, size_t count) {
  Link *link = &target->link;
  Ticket *tickets = arena_array(&target->scratch, Ticket, count);
  for (size_t i = 0; i < count; i++) {
    tickets[i] = begin_about_frame(target, JDWP_FRAME_GET_VALUES, frame);
    link_put_u32(link, 1);
    link_put_u32(link, variables[i].slot);
    link_put_u8(link, *variables[i].signature);
  }
  Value *values = arena_array(&target->scratch, Value, count);
  for (size_t i = 0; i < count; i++) {
    Reply reply = link_await(link, tickets[i]);
    reply_u32(&reply);
    values[i] = reply_value(&reply);
  }
  return values;
}

bool frame_write(Target *target, Frame frame, const Variable *variable, Value value) {
  if (!value_materialize(target, &value)) return false;
  Ticket ticket = begin_about_frame(target, JDWP_FRAME_SET_VALUES, frame);
  link_put_u32(&target->link, 1);
  link_put_u32(&target->link, variable->slot);
  link_put_value(&target->link, value);
  return link_await(&target->link, ticket).ok;
}

bool frame_pop(Target *target, Frame frame) {
  bool ok = link_await(&target->link, begin_about_frame(target, JDWP_FRAME_POP_FRAMES, frame)).ok;
  target_forget_state(target);
  return ok;
}

bool thread_force_return(Target *target, uint64_t thread, Value value) {
  if (!value_materialize(target, &value)) return false;
  Ticket ticket = link_begin_about(&target->link, JDWP_THREAD_FORCE_EARLY_RETURN, thread);
  link_put_value(&target->link, value);
  return link_await(&target->link, ticket).ok;
}
