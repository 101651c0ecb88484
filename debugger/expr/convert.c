#include "debugger/expr/convert.h"

#include "common/text.h"
#include "debugger/expr/arithmetic.h"
#include "debugger/expr/check.h"
#include "debugger/expr/overloads.h"
#include "debugger/target/invoke.h"
#include "debugger/target/numbers.h"
#include "debugger/target/well_known.h"

static Operand operand_of(const Scope *scope, Value value) {
  Type *type = value_is_object(value) ? object_type(scope->target, value) : NULL;
  return (Operand){type ? type->signature : value_signature(value), type};
}

static bool box(const Scope *scope, Value *value) {
  const Primitive *primitive = primitive_by_tag(value->tag);
  Type *type = scope_load_type(scope, primitive->box);
  if (!type) return false;
  Value argument = *value;
  Call call = {type_find_method(type, "valueOf",
                                arena_printf(scope->arena, "(%s)%s", primitive->signature, primitive->box)),
               .arguments = &argument, .argument_count = 1};
  return call.method ? target_call(scope->target, &call, value)
                     : error_set(scope->error, "%s has no valueOf", type->name);
}

static bool cannot_convert(const Scope *scope, const char *what, Operand from, const char *to) {
  const char *name =
      text_equals(from.signature, SIGNATURE_NULL) ? "null" : signature_to_name(scope->arena, from.signature);
  return error_set(scope->error, "Cannot %s %s to %s", what, name, signature_to_name(scope->arena, to));
}

static bool change_representation(const Scope *scope, Value *value, const char *signature) {
  if (signature_is_reference(signature)) return value_is_reference(*value) || box(scope, value);
  *value = primitive_convert(value_unbox(scope->target, *value), *signature);
  return true;
}

bool convert_for_assignment(const Scope *scope, Value *value, const char *signature) {
  uint8_t wanted = unboxed_tag(signature);
  if (value->tag == JDWP_TAG_INT && tag_is_integral(wanted) &&
      primitive_convert(*value, wanted).integer == value->integer)
    *value = primitive_convert(*value, wanted);
  Operand from = operand_of(scope, *value);
  return operand_converts(scope, from, signature, true) ? change_representation(scope, value, signature)
                                                        : cannot_convert(scope, "assign", from, signature);
}

bool value_is_instance(const Scope *scope, Value value, const char *signature) {
  return !value_is_null(value) && operand_converts(scope, operand_of(scope, value), signature, false);
}

bool convert_by_cast(const Scope *scope, Value *value, const char *signature) {
  bool fails = value_is_null(*value) ? !signature_is_reference(signature)
                                     : value_is_reference(*value) && signature_is_reference(signature) &&
                                           !value_is_instance(scope, *value, signature);
  return fails ? cannot_convert(scope, "cast", operand_of(scope, *value), signature)
               : change_representation(scope, value, signature);
}

bool convert_to_text(const Scope *scope, Value value, Buffer *out) {
  value = value_unbox(scope->target, value);
  if (!value_is_reference(value)) {
    number_append(out, value);
    return true;
  }
  if (value_is_object(value) && !value_is_string(value) &&
      !object_call(scope->target, value, "toString", "()" SIGNATURE_STRING, &value))
    return false;
  const char *text = value_is_null(value) ? "null" : object_text(scope->target, value);
  if (text) buffer_puts(out, text);
  return text;
}

bool convert_to_array(const Scope *scope, const char *signature, Value *elements, size_t count,
                      Value *array) {
  for (size_t i = 0; i < count; i++)
    if (!convert_for_assignment(scope, &elements[i], signature + 1)) return false;
  Type *type = scope_load_type(scope, signature);
  return type && array_create(type, count, array) && array_write(scope->target, *array, 0, elements, count);
}
