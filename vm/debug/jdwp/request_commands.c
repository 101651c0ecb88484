// The EventRequest command set.
#include "vm/debug/core/observers.h"
#include "vm/debug/jdwp/commands.h"
#include "vm/debug/jdwp/program_reader.h"
#include "vm/heap/cells.h"

enum { MAX_MODIFIERS = 4096 };

static void read_step(Call *call, Step *step) {
  const Object *thread = read_thread(call);
  uint32_t size = read_int(call), depth = read_int(call);
  if (!require(call, size <= JDWP_STEP_LINE && depth <= JDWP_STEP_OUT, JDWP_ERROR_ILLEGAL_ARGUMENT)) return;
  DebugThread *record = debug_thread_find(thread);
  if (require(call, record && record->thread, JDWP_ERROR_INVALID_THREAD))
    *step = (Step){.thread = record, .size = size, .depth = depth};
}

static void read_element(Call *call, Filter *filter) {
  Object *array = read_array(call);
  filter->object = cell_new_weak(array);
  filter->index = read_int(call);
  require(call, array && filter->index >= 0 && filter->index < array_length(array), JDWP_ERROR_INVALID_INDEX);
}

static void read_filter(Call *call, Request *request, Filter *filter) {
  switch (filter->kind) {
  case JDWP_MODIFIER_COUNT:
    filter->count = read_int(call);
    require(call, filter->count > 0, JDWP_ERROR_INVALID_COUNT);
    break;
  case JDWP_MODIFIER_CONDITIONAL: read_int(call); break;
  case JDWP_MODIFIER_THREAD_ONLY: filter->object = cell_new_weak(read_thread(call)); break;
  case JDWP_MODIFIER_CLASS_ONLY: filter->cls = read_class(call); break;
  case JDWP_MODIFIER_CLASS_MATCH:
  case JDWP_MODIFIER_CLASS_EXCLUDE:
  case JDWP_MODIFIER_SOURCE_NAME_MATCH: filter->pattern = read_text(call); break;
  case JDWP_MODIFIER_LOCATION_ONLY:
    filter->location = read_location(call);
    if (filter->location.method) filter->cls = filter->location.method->holder;
    break;
  case JDWP_MODIFIER_EXCEPTION_ONLY:
    filter->cls = read_class_or_null(call);
    filter->caught = read_byte(call);
    filter->uncaught = read_byte(call);
    break;
  case JDWP_MODIFIER_FIELD_ONLY:
    filter->field = read_field(call, read_class(call));
    if (filter->field) filter->cls = filter->field->holder;
    break;
  case JDWP_MODIFIER_STEP: read_step(call, &request->step); break;
  case JDWP_MODIFIER_INSTANCE_ONLY: filter->object = cell_new_weak(read_object_or_null(call)); break;
  case JDWP_MODIFIER_PLATFORM_THREADS_ONLY: break;
  case JDWP_MODIFIER_CONDITION: vec_push(&filter->programs, read_program(call)); break;
  case JDWP_MODIFIER_COLLECT:
    for (int32_t left = read_count(call); left && !failed(call); left--)
      vec_push(&filter->programs, read_program(call));
    break;
  case JDWP_MODIFIER_ELEMENT_ONLY: read_element(call, filter); break;
  default: fail(call, JDWP_ERROR_ILLEGAL_ARGUMENT);
  }
}

static uint8_t read_event_kind(Call *call) {
  uint8_t kind = read_byte(call);
  require(call, request_kind_is_known(kind), JDWP_ERROR_INVALID_EVENT_TYPE);
  return kind;
}

static void read_request(Call *call, Request *request) {
  request->kind = read_event_kind(call);
  request->policy = read_byte(call);
  int32_t count = read_count(call);
  require(call, request->policy <= JDWP_SUSPEND_ALL && count <= MAX_MODIFIERS, JDWP_ERROR_ILLEGAL_ARGUMENT);
  while (count-- && !failed(call)) {
    Filter filter = {.kind = read_byte(call)};
    read_filter(call, request, &filter);
    require(call, filter_suits_event(filter.kind, request->kind), JDWP_ERROR_ILLEGAL_ARGUMENT);
    if (filter.cls) handle_new(call->t, class_mirror(filter.cls)); // A later program may cause a collection.
    vec_push(&request->filters, filter);
  }
  require(call, request_is_complete(request), JDWP_ERROR_ILLEGAL_ARGUMENT);
}

static void set(Call *call) {
  Request *request = xcalloc(1, sizeof *request);
  read_request(call, request);
  if (failed(call)) {
    request_free(request);
    return;
  }
  request_add(call->t, request);
  observers_follow_requests();
  put_int(call->out, request->id);
}

static void clear(Call *call) {
  uint8_t kind = read_event_kind(call);
  int32_t id = read_int(call);
  if (!failed(call)) request_clear(call->t, kind, id);
  observers_follow_requests();
}

static void clear_all_breakpoints(Call *call) { requests_clear_kind(call->t, JDWP_EVENT_BREAKPOINT); }

const Command request_commands[] = {
    {JDWP_REQUEST_SET, STOPS_WORLD, .handle = set},
    {JDWP_REQUEST_CLEAR, STOPS_WORLD, .handle = clear},
    {JDWP_REQUEST_CLEAR_ALL_BREAKPOINTS, STOPS_WORLD, .handle = clear_all_breakpoints},
    {0},
};
