// cjvm's commands for recording and reverse execution.
#include "vm/debug/jdwp/commands.h"
#include "vm/debug/record/recording.h"

static void start(Call *call) {
  int64_t budget_bytes = read_long(call);
  if (require(call, budget_bytes >= 0, JDWP_ERROR_ILLEGAL_ARGUMENT))
    call->error = recording_start(call->t, budget_bytes);
}

static void stop(Call *call) { recording_stop(call->t); }

static void set_direction(Call *call) {
  bool backwards = read_byte(call);
  if (!failed(call)) call->error = recording_set_direction(backwards);
}

static void status(Call *call) {
  RecordingStatus now = recording_status();
  put_byte(call->out, now.is_active);
  put_byte(call->out, now.is_in_past);
  put_long(call->out, (int64_t)now.size_bytes);
  put_long(call->out, (int64_t)now.budget_bytes);
  put_byte(call->out, now.has_dropped);
}

const Command record_commands[] = {
    {JDWP_RECORD_START, STOPS_WORLD, .handle = start},
    {JDWP_RECORD_STOP, STOPS_WORLD, .handle = stop},
    {JDWP_RECORD_SET_DIRECTION, STOPS_WORLD, .handle = set_direction},
    {JDWP_RECORD_STATUS, STOPS_WORLD, .handle = status},
    {0},
};
