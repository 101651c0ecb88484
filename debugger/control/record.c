#include "debugger/control/record.h"

#include "debugger/control/hits.h"

static bool require_cjvm(Debugger *debugger) {
  return debugger_require_program(debugger) && target_require_cjvm(debugger->target, "Reverse execution");
}

static bool require_recording(Debugger *debugger) {
  return require_cjvm(debugger) &&
         (debugger->recording ||
          error_set(&debugger->error, "Nothing is being recorded; \"record\" starts that"));
}

bool record_start(Debugger *debugger, uint64_t limit_bytes) {
  if (!require_cjvm(debugger)) return false;
  if (debugger->recording) return error_set(&debugger->error, "The program is already being recorded");
  Link *link = &debugger->target->link;
  Ticket ticket = link_begin(link, JDWP_RECORD_START);
  link_put_u64(link, limit_bytes);
  debugger->recording = link_await(link, ticket).ok;
  link->denial = "The past is read-only: nothing can be changed or called there";
  target_forget_state(debugger->target);
  return debugger->recording;
}

bool record_stop(Debugger *debugger) {
  if (!require_recording(debugger) || !link_call(&debugger->target->link, JDWP_RECORD_STOP).ok) return false;
  debugger->recording = debugger->backwards = false;
  debugger->frame.level = 0;
  target_forget_state(debugger->target);
  return true;
}

bool record_status(Debugger *debugger, RecordStatus *status) {
  if (!require_cjvm(debugger)) return false;
  Reply reply = link_call(&debugger->target->link, JDWP_RECORD_STATUS);
  status->recording = reply_u8(&reply);
  status->in_past = reply_u8(&reply);
  status->used_bytes = reply_u64(&reply);
  status->limit_bytes = reply_u64(&reply);
  status->has_dropped = reply_u8(&reply);
  return reply.ok;
}

bool debugger_set_direction(Debugger *debugger, bool backwards) {
  if (backwards == debugger->backwards) return true;
  if (!require_recording(debugger)) return false;
  hits_drop_pending(debugger);
  Link *link = &debugger->target->link;
  Ticket ticket = link_begin(link, JDWP_RECORD_SET_DIRECTION);
  link_put_u8(link, backwards);
  if (!link_await(link, ticket).ok) return false;
  debugger->backwards = backwards;
  return true;
}
