// Asking the VM for events and receiving them. Every request suspends the whole VM. However many event
// packets arrive, only one suspension is kept, and the events wait in a queue while the program stays
// stopped.
#pragma once

#include "common/jdwp_vendor.h"
#include "debugger/target/methods.h"

typedef struct Request {
  uint8_t kind;
  uint32_t id; // 0 for none.
} Request;

typedef VEC(Request) Requests;

// Zeroed members do not filter.
typedef struct Filter {
  uint64_t thread, instance;
  bool suspends_only_thread; // For a step of a thread that runs while all others are suspended.
  Location location;
  Field *field;
  const char *class_pattern, *source_file;
  const char *const *excluded_classes; // Patterns, ending with NULL.
  // For exceptions.
  Type *exception_class;
  bool caught, uncaught;
  // For steps.
  JdwpStepSize step_size;
  JdwpStepDepth step_depth;
  // cjvm's own. With `collect` the program is not suspended, and the values go to Target.on_collected.
  uint64_t array;
  uint32_t index;
  const Buffer *condition; // A program.
  const Buffer *collect;   // A count and that many programs.
} Filter;

typedef struct Event {
  uint8_t kind;
  uint32_t request;
  bool ends_packet; // Events of one packet happened together, in one thread.
  uint64_t thread;
  Location location, catch_location;
  Field *field;
  Value object; // The exception, the owner of the field, or the array.
  Value value;  // What is returned or about to be written; for ELEMENT_MODIFIED, what was there before.
  JdwpHistoryEnd history_end;
} Event;

typedef LIST(Event) Events;

// Its id is 0 on failure.
Request request_set(Target *target, uint8_t kind, const Filter *filter);
// Does nothing for a request that is none.
void request_clear(Target *target, Request *request);
void requests_clear(Target *target, Requests *requests);
static inline bool event_answers(const Event *event, Request request) {
  return request.id && event->request == request.id;
}

// Queues the events that have arrived. Those of `calling_thread`, which runs a call of ours, are dropped.
// Returns whether one of those has suspended only that thread.
bool target_receive_events(Target *target, uint64_t calling_thread);
// Removes the events of the oldest packet from the queue. Returns none if it is empty.
Events target_take_events(Target *target);
