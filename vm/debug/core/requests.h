// A debugger's event requests, and the traps that they need. Changing them needs the world stopped.
#pragma once

#include "vm/debug/core/step.h"

typedef struct Request {
  struct Request *next, **link;     // `link` is what points to it.
  struct Request *next_at_location; // Among breakpoints.
  int32_t id;
  uint8_t kind; // A JdwpEventKind or JdwpVendorEventKind.
  JdwpSuspendPolicy policy;
  Filters filters;
  Step step;     // Of a step request.
  TrapSet traps; // Of any other.
  DebugThread *stepping_thread;
  bool steps_all_threads;
  bool spent;   // It matches nothing more, and waits for requests_sweep. Any thread may set it.
  bool cleared; // The debugger no longer wants even the events that it has matched.
} Request;

enum { EVENT_KIND_LIMIT = 256 };
// The newest request for each kind of event. Both kinds of method exit are under JDWP_EVENT_METHOD_EXIT.
extern Request *first_request[EVENT_KIND_LIMIT];
#define each_request(request, kind) \
  for (Request *request = first_request[kind]; request; request = request->next)

// Leaf. The newest breakpoint there, or NULL.
Request *first_breakpoint_at(Location location);
// Declares `request`, each of those that the event could match.
#define each_request_for(request, event)                                                                  \
  for (Request *request = (event)->kind == JDWP_EVENT_BREAKPOINT ? first_breakpoint_at((event)->location) \
                                                                 : first_request[(event)->kind];          \
       request;                                                                                           \
       request = (event)->kind == JDWP_EVENT_BREAKPOINT ? request->next_at_location : request->next)
// Declares `name`, each of the thread's steps in progress.
#define each_step(name, debug_thread)                                                              \
  each_request (request_, JDWP_EVENT_SINGLE_STEP)                                                  \
    for (Step *name = &request_->step; name && !request_->spent && name->thread == (debug_thread); \
         name = NULL)

// Leaves, for any running thread. No request is freed between the two, nor while any thread is muted, so a
// list may be walked across the calls that a condition makes.
void requests_pin(void);
void requests_unpin(void);

// Leaves. A request that has not been added is the caller's to free.
bool request_kind_is_known(uint8_t kind);
bool request_is_complete(const Request *request);
void request_free(Request *request);

// Takes the request over, and gives it its id.
void request_add(Thread *t, Request *request);
void request_clear(Thread *t, uint8_t kind, int32_t id);
void requests_clear_kind(Thread *t, uint8_t kind);
void requests_clear_all(Thread *t);
// Removes the spent ones.
void requests_sweep(Thread *t);

// Leaf, for any running thread. Whether a class that has just been prepared may need traps.
bool requests_span_classes(void);
void requests_add_class(Thread *t, Class *cls);
// Before its methods get new bodies: takes all traps out of the class, and clears its breakpoints.
void requests_remove_class(Thread *t, const Class *cls);
// Leaf. The class is being unloaded.
void requests_forget_class(const Class *cls);
// The first is a leaf for any running thread, and says whether the second has anything to do.
bool requests_follow_thread(const DebugThread *thread);
void requests_forget_thread(Thread *t, const DebugThread *thread);
// Lets the thread's steps go on from where it is now.
void requests_restart_steps(Thread *t, const DebugThread *thread);
