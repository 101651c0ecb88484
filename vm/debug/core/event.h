// Something that has happened in the program, before it is matched against a debugger's requests.
#pragma once

#include "common/jdwp_vendor.h"
#include "vm/debug/core/threads.h"
#include "vm/debug/core/values.h"

typedef struct Event {
  uint8_t kind;        // A JdwpEventKind or JdwpVendorEventKind.
  DebugThread *thread; // NULL if no visible thread caused it.
  Location location;
  Class *cls;                // What class filters test, if it is not the location's class.
  const char *unloaded_name; // Of a class that is gone, as Class.getName gave it.
  Handle object;             // The exception, the monitor, the array, or the instance that has the field.
  Field *field;
  int32_t index;   // Of an element.
  HeldValue value; // To be written, or returned.
  bool is_past;    // The element has been written already, and `value` is what it held before.
  Location catch_location;
  int64_t timeout_millis;
  bool timed_out;
  JdwpHistoryEnd history_end;
} Event;

// Copying this is several times faster than the string instruction with which compilers clear an Event.
extern const Event blank_event;

static inline Event event_at(uint8_t kind, DebugThread *thread, Location location) {
  Event event = blank_event;
  event.kind = kind;
  event.thread = thread;
  event.location = location;
  return event;
}
