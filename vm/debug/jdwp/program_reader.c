#include "vm/debug/jdwp/program_reader.h"

#include "vm/classes/loader.h"
#include "vm/debug/core/arithmetic.h"
#include "vm/runtime/strings.h"

static HeldValue hold_object(Call *call, Object *object) {
  return value_hold(call->t, TYPE_REF, ref_value(object));
}

static Class *read_named_class(Call *call, Operation *operation) {
  operation->cls = read_class(call);
  if (operation->cls) operation->constant = hold_object(call, class_mirror(operation->cls));
  return operation->cls;
}

static void read_named_field(Call *call, Operation *operation) {
  const Field *field = operation->field = read_field(call, read_named_class(call, operation));
  require(call, field && field_is_static(field) == (operation->code == JDWP_OP_GET_STATIC),
          JDWP_ERROR_ILLEGAL_ARGUMENT);
}

static HeldValue read_interned_string(Call *call) {
  size_t length;
  const char *text = jdwp_take_string(&call->in, &length);
  Object *string = string_from_utf8(call->t, text, length);
  return hold_object(call, require(call, string, JDWP_ERROR_OUT_OF_MEMORY) ? string_intern(string) : NULL);
}

static BasicType read_numeric_type(Call *call) {
  BasicType type = read_tag(call);
  require(call, type_is_numeric(type), JDWP_ERROR_ILLEGAL_ARGUMENT);
  return type;
}

static Method *boxing_method(Call *call, BasicType type) {
  const Class *box = failed(call) ? NULL : box_class(call->t, type);
  if (!require(call, box, JDWP_ERROR_OUT_OF_MEMORY)) return NULL;
  char *descriptor = xasprintf("(%c)L%s;", type, box->name->text);
  Method *method = known_method(box, "valueOf", descriptor);
  free(descriptor);
  return method;
}

static void read_operands(Call *call, Operation *operation, uint32_t index, uint32_t count) {
  switch (operation->code) {
  case JDWP_OP_CONSTANT: operation->constant = read_value(call); break;
  case JDWP_OP_STRING: operation->constant = read_interned_string(call); break;
  case JDWP_OP_LOCAL:
    operation->index = read_int(call);
    operation->type = read_tag(call);
    break;
  case JDWP_OP_GET_STATIC:
  case JDWP_OP_GET_FIELD: read_named_field(call, operation); break;
  case JDWP_OP_INSTANCE_OF:
  case JDWP_OP_CHECK_CAST: read_named_class(call, operation); break;
  case JDWP_OP_CONVERT:
  case JDWP_OP_UNBOX: operation->type = read_numeric_type(call); break;
  case JDWP_OP_BOX: operation->method = boxing_method(call, read_numeric_type(call)); break;
  case JDWP_OP_INVOKE: operation->method = read_method(call, read_named_class(call, operation)); break;
  case JDWP_OP_JUMP:
  case JDWP_OP_JUMP_IF_FALSE:
  case JDWP_OP_JUMP_IF_TRUE:
    operation->index = read_int(call);
    require(call, operation->index > index && operation->index <= count, JDWP_ERROR_ILLEGAL_ARGUMENT);
    break;
  default: require(call, operation->code < JDWP_OP_JUMP, JDWP_ERROR_ILLEGAL_ARGUMENT);
  }
}

Program read_program(Call *call) {
  Program program = {0};
  uint32_t count = read_count(call);
  require(call, count && count <= JDWP_PROGRAM_MAX_OPERATIONS, JDWP_ERROR_ILLEGAL_ARGUMENT);
  while (program.count < count && !failed(call)) {
    HANDLE_SCOPE(call->t);
    Operation operation = {.code = read_byte(call)};
    read_operands(call, &operation, program.count, count);
    operation.constant = value_keep(operation.constant);
    vec_push(&program, operation);
  }
  return program;
}
