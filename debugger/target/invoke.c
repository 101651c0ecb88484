#include "debugger/target/invoke.h"

#include "common/clock.h"
#include "common/text.h"
#include "debugger/jdwp/interrupt.h"
#include "debugger/target/events.h"
#include "debugger/target/locks.h"

enum {
  BLOCK_CHECK_MILLIS = 200,
  // How long a call gets to unwind after an interrupt or an exception.
  UNWIND_MILLIS = 2000,
};

typedef struct Running {
  Target *target;
  uint64_t thread;
  Ticket ticket;
  uint32_t frame_count;
} Running;

static Ticket send_call(Target *target, const Call *call) {
  Link *link = &target->link;
  const Method *method = call->method;
  Ticket ticket;
  if (text_equals(method->name, "<init>")) {
    ticket = link_begin_about(link, JDWP_CLASS_NEW_INSTANCE, method->holder->id);
    link_put_id(link, ID_OBJECT, target->event_thread);
  } else if (method_is_static(method)) {
    bool in_interface = method->holder->tag == JDWP_TYPE_TAG_INTERFACE;
    ticket = link_begin_about(link, in_interface ? JDWP_INTERFACE_INVOKE_METHOD : JDWP_CLASS_INVOKE_METHOD,
                              method->holder->id);
    link_put_id(link, ID_OBJECT, target->event_thread);
  } else {
    ticket = link_begin_about(link, JDWP_OBJECT_INVOKE_METHOD, call->receiver.object);
    link_put_id(link, ID_OBJECT, target->event_thread);
    link_put_id(link, ID_TYPE, method->holder->id);
  }
  link_put_id(link, ID_METHOD, method->id);
  link_put_u32(link, call->argument_count);
  for (size_t i = 0; i < call->argument_count; i++) link_put_value(link, call->arguments[i]);
  link_put_u32(link, JDWP_INVOKE_SINGLE_THREADED | (call->nonvirtual ? JDWP_INVOKE_NONVIRTUAL : 0));
  return ticket;
}

// Returns whether the call is over.
static bool wait_for_return(const Running *running, int millis, bool interruptible) {
  Link *link = &running->target->link;
  int64_t deadline = monotonic_nanos() + (int64_t)millis * NANOS_PER_MILLI;
  for (;;) {
    target_receive_events(running->target, running->thread);
    if (link_has_reply(link, running->ticket) || link->lost) return true;
    if ((interruptible && interrupt_pending()) || monotonic_nanos() >= deadline) return false;
    link_poll(link, INTERRUPT_POLL_MILLIS, -1);
  }
}

// HotSpot's agent calls a thread "running" while it handles an event, and so throughout a call. The thread's
// own field has the truth, in JVMTI's bits; where it is depends on the release and the kind of thread.
static JdwpThreadStatus status_in_call(const Running *running) {
  enum { STATE_WAITING = 0x80, STATE_BLOCKED = 0x400 };
  static const char *const PATHS[] = {"threadStatus", "holder.threadStatus",
                                      "carrierThread.holder.threadStatus"};
  target_forget_state(running->target);
  for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
    Value state = object_get_path(running->target, value_object(running->thread), PATHS[i]);
    if (state.integer & (STATE_BLOCKED | STATE_WAITING))
      return state.integer & STATE_BLOCKED ? JDWP_THREAD_STATUS_MONITOR : JDWP_THREAD_STATUS_WAIT;
  }
  return thread_info(running->target, running->thread).status;
}

static bool waits_for_lock(const Running *running) {
  JdwpThreadStatus status = status_in_call(running);
  return status == JDWP_THREAD_STATUS_MONITOR ||
         (status == JDWP_THREAD_STATUS_WAIT && thread_parked_on(running->target, running->thread).owner);
}

// An exception that came after the call's end would hit the program, so the thread is held while that is
// checked.
static bool throw_into_call(const Running *running) {
  Target *target = running->target;
  Link *link = &target->link;
  if (!target->call_breaker || !link_ask(link, JDWP_THREAD_SUSPEND, running->thread).ok) return false;
  target_forget_state(target);
  if (thread_frame_count(target, running->thread) > running->frame_count) {
    Ticket ticket = link_begin_about(link, JDWP_THREAD_STOP, running->thread);
    link_put_id(link, ID_OBJECT, target->call_breaker);
    link_await(link, ticket);
  }
  return link_ask(link, JDWP_THREAD_RESUME, running->thread).ok;
}

static bool end_call(const Running *running) {
  if (!running->target->is_cjvm && !running->target->can_end_calls) return false;
  if (status_in_call(running) != JDWP_THREAD_STATUS_RUNNING) {
    link_ask(&running->target->link, JDWP_THREAD_INTERRUPT, running->thread);
    if (wait_for_return(running, UNWIND_MILLIS, false)) return true;
  }
  return !waits_for_lock(running) && throw_into_call(running) &&
         wait_for_return(running, UNWIND_MILLIS, false);
}

static bool abandon_call(const Running *running, const char *why) {
  Target *target = running->target;
  link_ask(&target->link, JDWP_THREAD_SUSPEND, running->thread);
  if (link_has_reply(&target->link, running->ticket)) {
    // It returned just now, and the VM suspended the thread as well.
    link_await(&target->link, running->ticket);
    link_ask(&target->link, JDWP_THREAD_RESUME, running->thread);
  } else {
    vec_push(&target->abandoned_calls,
             (AbandonedCall){running->ticket, running->thread, running->frame_count});
  }
  return error_set(target->error, "The call %s. It will finish when the program goes on", why);
}

// Either way of ending a call can leave the thread interrupted, which the program must not see.
static bool give_up(const Running *running, const char *why) {
  Value thread = value_object(running->thread);
  Type *type = object_type(running->target, thread);
  Field *flag = type ? type_find_field(type, "interrupted") : NULL;
  Value was_interrupted =
      flag && *flag->signature == JDWP_TAG_BOOLEAN ? field_read(flag, thread) : (Value){0};
  if (!end_call(running)) return abandon_call(running, why);
  link_await(&running->target->link, running->ticket);
  if (was_interrupted.tag) field_write(flag, thread, was_interrupted);
  return error_set(running->target->error, "The call %s, and was ended", why);
}

// Returns whether the call returned by itself.
static bool supervise(const Running *running) {
  int timeout_millis = running->target->call_timeout_millis;
  bool was_blocked = false;
  for (int64_t waited_millis = BLOCK_CHECK_MILLIS; !wait_for_return(running, BLOCK_CHECK_MILLIS, true);
       waited_millis += BLOCK_CHECK_MILLIS) {
    bool interrupted = interrupt_take(), blocked = waits_for_lock(running);
    if (blocked && (was_blocked || interrupted))
      return abandon_call(running, "needs a lock that a stopped thread holds");
    if (interrupted) return give_up(running, "was interrupted");
    if (!blocked && timeout_millis && waited_millis >= timeout_millis)
      return give_up(running, "took too long (see \"set call-timeout\")");
    was_blocked = blocked;
  }
  return true;
}

static bool read_outcome(Target *target, Reply *reply, Value *result) {
  Value returned = reply_value(reply), thrown = reply_value(reply);
  if (!reply->ok) return false;
  *result = value_is_object(thrown) ? thrown : returned;
  if (value_is_object(*result)) target_pin(target, result->object);
  if (!value_is_object(thrown)) return true;
  Type *type = object_type(target, thrown);
  const char *message = object_text(target, object_get(target, thrown, "detailMessage"));
  return error_set(target->error, "The call threw %s%s%s", type ? type->name : "an exception",
                   message ? ": " : "", message ? message : "");
}

static bool run_call(Target *target, const Call *call, Value *result) {
  Running running = {target, target->event_thread,
                     .frame_count = thread_frame_count(target, target->event_thread)};
  running.ticket = send_call(target, call);
  bool returned = supervise(&running);
  target_forget_state(target);
  if (!returned) return false;
  Reply reply = link_await(&target->link, running.ticket);
  return read_outcome(target, &reply, result);
}

// While a call runs its thread is busy, so the exception that may have to end it is made beforehand.
static void prepare_call_breaker(Target *target) {
  Type *type = target_find_type(target, "Ljava/lang/Error;", NULL);
  Value message = value_text("cjdb ended this call"), breaker;
  Call call = {type ? type_find_method(type, "<init>", "(" SIGNATURE_STRING ")V") : NULL,
               .arguments = &message, .argument_count = 1};
  if (!call.method || !value_materialize(target, &message) || !run_call(target, &call, &breaker)) return;
  if (target_keep(target, breaker.object)) target->call_breaker = breaker.object;
}

// HotSpot's agent puts off an interrupt or exception for a thread that is handling an event, until the
// program goes on. Any further event in the thread ends that state, and a call that throws is one.
static void allow_ending_calls(Target *target) {
  if (!target->throwing_method) {
    Type *type = target_find_type(target, "Ljava/util/Objects;", NULL);
    target->throwing_method =
        type ? type_find_method(type, "requireNonNull", "(" SIGNATURE_OBJECT ")" SIGNATURE_OBJECT) : NULL;
  }
  Value null = value_object(0), thrown = {0};
  if (target->throwing_method)
    run_call(target, &(Call){target->throwing_method, .arguments = &null, .argument_count = 1}, &thrown);
  target->can_end_calls = thrown.tag;
}

// Calls need a thread that an event has stopped, and after Ctrl-C in an idle program there is none. The JDK's
// cleaner thread shrugs off interrupts, so it is woken with one, alone, and stopped by a step.
static void borrow_idle_thread(Target *target) {
  Link *link = &target->link;
  uint64_t idle = 0;
  Threads threads = target_threads(target);
  vec_each (thread, &threads) {
    if (thread->status == JDWP_THREAD_STATUS_WAIT && text_equals(thread->name, "Common-Cleaner"))
      idle = thread->id;
  }
  Request step = idle ? request_set(target, JDWP_EVENT_SINGLE_STEP,
                                    &(Filter){.thread = idle, .suspends_only_thread = true})
                      : (Request){0};
  if (!step.id) return;
  link_ask(link, JDWP_THREAD_INTERRUPT, idle);
  link_ask(link, JDWP_THREAD_RESUME, idle);
  bool stopped = false;
  for (int waited = 0; !stopped && waited < UNWIND_MILLIS && !link->lost; waited += INTERRUPT_POLL_MILLIS) {
    if (!link_has_events(link)) link_poll(link, INTERRUPT_POLL_MILLIS, -1);
    stopped = target_receive_events(target, idle);
  }
  if (!stopped) link_ask(link, JDWP_THREAD_SUSPEND, idle);
  request_clear(target, &step);
  if (stopped || target_receive_events(target, idle)) target_set_event_thread(target, idle);
  if (!stopped && target->event_thread) link_ask(link, JDWP_THREAD_RESUME, idle);
  target_forget_state(target);
}

bool target_call(Target *target, const Call *call, Value *result) {
  *result = (Value){0};
  if (!target->event_thread && target->suspended) borrow_idle_thread(target);
  if (!target->event_thread)
    return error_set(target->error, "Calls need a thread that a breakpoint or a step has stopped");
  if (thread_abandoned_call(target, target->event_thread))
    return error_set(target->error, "The thread is still inside an earlier call");
  Call ready = *call;
  if (!value_materialize(target, &ready.receiver)) return false;
  for (size_t i = 0; i < ready.argument_count; i++)
    if (!value_materialize(target, &ready.arguments[i])) return false;
  if (!target->call_breaker) prepare_call_breaker(target);
  if (!target->is_cjvm && !target->can_end_calls) allow_ending_calls(target);
  return run_call(target, &ready, result);
}

bool object_call(Target *target, Value receiver, const char *name, const char *signature, Value *result) {
  *result = (Value){0};
  Type *type = object_type(target, receiver);
  Method *method = type ? type_find_method(type, name, signature) : NULL;
  if (!method) return error_set(target->error, "The object has no method %s", name);
  return target_call(target, &(Call){method, .receiver = receiver}, result);
}

Type *target_load_type(Target *target, const char *signature, Type *context) {
  Type *type = target_find_type(target, signature, context);
  if (type) return type;
  return target_initialize_type(target, signature, context ? type_loader(context) : 0);
}

Type *target_initialize_type(Target *target, const char *signature, uint64_t loader) {
  Type *class_type = target_find_type(target, SIGNATURE_CLASS, NULL);
  const char *descriptor = "(" SIGNATURE_STRING "ZLjava/lang/ClassLoader;)" SIGNATURE_CLASS;
  Method *for_name = class_type ? type_find_method(class_type, "forName", descriptor) : NULL;
  if (!for_name) return NULL;
  // Class.forName spells an array type as its signature with dots.
  const char *name = *signature == 'L' ? signature_to_name(&target->scratch, signature)
                                       : with_replaced(&target->scratch, signature, '/', '.');
  Value arguments[] = {value_text(name), value_boolean(true), value_object(loader)}, class_object;
  Call call = {for_name, .arguments = arguments, .argument_count = COUNT_OF(arguments)};
  return target_call(target, &call, &class_object) ? object_reflected_type(target, class_object) : NULL;
}

void target_finish_abandoned_calls(Target *target) {
  for (size_t i = target->abandoned_calls.count; i--;) {
    AbandonedCall call = target->abandoned_calls.items[i];
    if (!link_has_reply(&target->link, call.ticket)) continue;
    link_await(&target->link, call.ticket);
    link_ask(&target->link, JDWP_THREAD_RESUME, call.thread);
    vec_remove(&target->abandoned_calls, i);
  }
}
