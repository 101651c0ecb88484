// What the debug core needs of whoever serves the debugger.
#pragma once

#include "vm/debug/core/requests.h"

// The result of one program of a COLLECT modifier.
typedef struct Collected {
  HeldValue value;
  const char *failure; // NULL if there is a value.
} Collected;

typedef struct Match {
  Request *request;
  const Event *event;
  Collected *collected; // One for each program, if the request collects.
} Match;

// Events that are reported together. A zeroed one is empty.
typedef struct EventSet {
  VEC(Match) matches;
  bool needs_sweep;
  bool suspends_all; // Whatever the requests ask.
} EventSet;

typedef struct DebugClient {
  // Leaves. A reply has a result and an exception, or else nothing.
  void (*queue_events)(const EventSet *set, JdwpSuspendPolicy policy);
  void (*queue_reply)(uint32_t packet_id, const HeldValue *result, Handle exception);
  // Sends what is queued.
  void (*flush)(Thread *t);
  // Leaf. Makes one of the client's threads call observers_report_unloading soon.
  void (*wake)(void);
} DebugClient;

// Set by the first session, and kept: threads may still be reporting when a session has ended.
extern const DebugClient *debug_client;
