#include "vm/debug/core/program.h"

#include "vm/debug/core/arithmetic.h"
#include "vm/debug/core/calls.h"
#include "vm/debug/core/locals.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

typedef struct Machine {
  Thread *t;
  DebugThread *subject;
  const char *failure;
  StackFrame frame; // Its method is NULL until it is needed.
  uint32_t depth;
  HeldValue stack[JDWP_PROGRAM_MAX_DEPTH];
} Machine;

static const char malformed[] = "the program is malformed";
static const char wrong_type[] = "a value has another type than expected";

static bool fail(Machine *m, const char *failure) {
  m->failure = failure;
  return false;
}

static bool push_held(Machine *m, HeldValue value) {
  if (m->depth == JDWP_PROGRAM_MAX_DEPTH) return fail(m, malformed);
  // Field by field: a wider load than the store before it stalls the processor.
  m->stack[m->depth].type = value.type;
  m->stack[m->depth++].primitive = value.primitive;
  return true;
}

static bool push(Machine *m, BasicType type, Value value) {
  return push_held(m, value_hold(m->t, type, value));
}
static bool push_boolean(Machine *m, bool value) { return push(m, TYPE_BOOLEAN, int_value(value)); }

// Returns the values, deepest first, or NULL. They last until the next push.
static const HeldValue *pop_many(Machine *m, uint32_t count) {
  if (m->depth >= count) return &m->stack[m->depth -= count];
  fail(m, malformed);
  return NULL;
}

static inline bool pop(Machine *m, BasicType type, Value *value) {
  const HeldValue *top = pop_many(m, 1);
  if (!top) return false;
  *value = value_of(*top);
  return type_on_stack(top->type) == type || fail(m, wrong_type);
}

// Returns NULL after failing.
static Object *pop_object(Machine *m) {
  Value value;
  if (!pop(m, TYPE_REF, &value)) return NULL;
  if (!value.ref) fail(m, "java.lang.NullPointerException");
  return value.ref;
}

static Object *pop_instance(Machine *m, const Class *cls) {
  Object *object = pop_object(m);
  return !object || object_is_a(object, cls) || fail(m, wrong_type) ? object : NULL;
}

static Object *pop_array(Machine *m) {
  Object *object = pop_object(m);
  return !object || class_is_array(object_class(object)) || fail(m, wrong_type) ? object : NULL;
}

static bool load_local(Machine *m, const Operation *operation) {
  Value value;
  if ((!m->frame.method && !debug_frames_first(m->subject, &m->frame)) ||
      !local_read(m->subject, &m->frame, operation->index, operation->type, &value))
    return fail(m, "a variable has no value here");
  return push(m, operation->type, value);
}

static bool load_field(Machine *m, const Field *field) {
  const Object *instance = NULL;
  if (!field_is_static(field)) instance = pop_instance(m, field->holder);
  return !m->failure && push(m, field->type, field_get(field, instance));
}

static bool load_length(Machine *m) {
  const Object *array = pop_array(m);
  return array && push(m, TYPE_INT, int_value(array_length(array)));
}

static bool load_element(Machine *m) {
  Value index;
  const Object *array = pop(m, TYPE_INT, &index) ? pop_array(m) : NULL;
  if (!array) return false;
  if (index.i < 0 || index.i >= array_length(array))
    return fail(m, "java.lang.ArrayIndexOutOfBoundsException");
  return push(m, object_class(array)->element_type, element_get(array, index.i));
}

static bool test_type(Machine *m, const Operation *operation) {
  Value value;
  if (!pop(m, TYPE_REF, &value)) return false;
  bool is_instance = object_is_a(value.ref, operation->cls);
  if (operation->code == JDWP_OP_INSTANCE_OF) return push_boolean(m, is_instance);
  return is_instance || !value.ref ? push(m, TYPE_REF, value) : fail(m, "java.lang.ClassCastException");
}

static bool unbox(Machine *m, BasicType type) {
  const Object *box = pop_object(m);
  Value value;
  return box && (box_read(box, &value) == type ? push(m, type, value) : fail(m, wrong_type));
}

static bool compare_strings(Machine *m) {
  Value other;
  const Object *string = pop(m, TYPE_REF, &other) ? pop_instance(m, known.String) : NULL;
  return string && push_boolean(m, object_is_a(other.ref, known.String) && strings_equal(string, other.ref));
}

static bool invoke(Machine *m, Method *method) {
  if (m->subject->thread != m->t) return fail(m, "methods cannot be called in the recorded past");
  CallKind kind = method_is_static(method) ? CALL_STATIC : CALL_VIRTUAL;
  uint32_t count = call_argument_count(method);
  const HeldValue *arguments = pop_many(m, count);
  if (!arguments) return false;
  if (count && kind == CALL_VIRTUAL && arguments[0].type == TYPE_REF && !handle_get(arguments[0].object))
    return fail(m, "java.lang.NullPointerException");
  if (!call_suits_method(kind, method) || !call_arguments_fit(kind, method, arguments, count))
    return fail(m, wrong_type);
  m->subject->muted++;
  HeldValue result = call_for_debugger(m->t, kind, method, arguments);
  m->subject->muted--;
  m->frame.method = NULL;
  const Object *exception = exception_take(m->t);
  return exception ? fail(m, class_java_name(object_class(exception))->text) : push_held(m, result);
}

static bool compute_unary(Machine *m, const Operation *operation) {
  const HeldValue *operand = pop_many(m, 1);
  if (!operand) return false;
  if (!type_is_numeric(operand->type)) return fail(m, wrong_type);
  if (operation->code == JDWP_OP_NOT) return push_boolean(m, !operand->primitive.i);
  if (operation->code == JDWP_OP_NEGATE) return push_held(m, arithmetic_negate(operand));
  return push_held(m, arithmetic_convert(operand, operation->type));
}

static bool compute_binary(Machine *m, JdwpOperation code) {
  const HeldValue *operands = pop_many(m, 2);
  if (!operands) return false;
  HeldValue result = arithmetic_apply(code, &operands[0], &operands[1]);
  if (result.type != TYPE_VOID) return push_held(m, result);
  return fail(m,
              result.primitive.i == ARITHMETIC_ZERO_DIVISOR ? "java.lang.ArithmeticException" : wrong_type);
}

static bool branch(Machine *m, const Operation *operation, size_t *next) {
  Value condition;
  if (!pop(m, TYPE_INT, &condition)) return false;
  if ((condition.i != 0) == (operation->code == JDWP_OP_JUMP_IF_TRUE)) *next = operation->index;
  return true;
}

static bool perform(Machine *m, const Operation *operation, size_t *next) {
  switch (operation->code) {
  case JDWP_OP_CONSTANT:
  case JDWP_OP_STRING: return push_held(m, operation->constant);
  case JDWP_OP_LOCAL: return load_local(m, operation);
  case JDWP_OP_GET_STATIC:
  case JDWP_OP_GET_FIELD: return load_field(m, operation->field);
  case JDWP_OP_LENGTH: return load_length(m);
  case JDWP_OP_ELEMENT: return load_element(m);
  case JDWP_OP_INSTANCE_OF:
  case JDWP_OP_CHECK_CAST: return test_type(m, operation);
  case JDWP_OP_UNBOX: return unbox(m, operation->type);
  case JDWP_OP_STRING_EQUALS: return compare_strings(m);
  case JDWP_OP_BOX:
  case JDWP_OP_INVOKE: return invoke(m, operation->method);
  case JDWP_OP_CONVERT:
  case JDWP_OP_NEGATE:
  case JDWP_OP_NOT: return compute_unary(m, operation);
  case JDWP_OP_JUMP: *next = operation->index; return true;
  case JDWP_OP_JUMP_IF_FALSE:
  case JDWP_OP_JUMP_IF_TRUE: return branch(m, operation, next);
  default: return compute_binary(m, operation->code);
  }
}

const char *program_run(Thread *t, DebugThread *subject, const Program *program, HeldValue *result) {
  Machine m; // Its stack is left as it is: clearing it would double the cost of a typical condition.
  m.t = t;
  m.subject = subject;
  m.failure = NULL;
  m.frame.method = NULL;
  m.depth = 0;
  for (size_t next = 0; next < program->count;) {
    const Operation *operation = &program->items[next++];
    if (!perform(&m, operation, &next)) return m.failure;
  }
  if (m.depth != 1) return malformed;
  result->type = m.stack[0].type;
  result->primitive = m.stack[0].primitive;
  return NULL;
}

void program_destroy(Program *program) {
  vec_each (operation, program) value_release(operation->constant);
  vec_destroy(program);
}
