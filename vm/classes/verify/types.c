// Verification types and their order (JVMS 4.10.1.2).
#include "vm/classes/loader.h"
#include "vm/classes/verify/verifier.h"

VType vtype_of_descriptor(const char *descriptor) {
  switch (*descriptor) {
  case 'L':
    return vtype_named(symbol_intern(descriptor + 1, (size_t)(descriptor_next(descriptor) - descriptor) - 2));
  case '[': return vtype_named(symbol_intern(descriptor, (size_t)(descriptor_next(descriptor) - descriptor)));
  case 'J': return V_LONG;
  case 'D': return V_DOUBLE;
  case 'F': return V_FLOAT;
  case 'V': return V_TOP;
  default: return V_INT;
  }
}

const VSignature *verifier_signature(Verifier *v, const Symbol *descriptor) {
  VSignature *signature = map_get(&v->signatures, (uintptr_t)descriptor);
  if (signature) return signature;
  const char *at = descriptor->text;
  uint32_t count = 0;
  if (*at == '(')
    for (const char *p = at + 1; *p != ')'; p = descriptor_next(p)) count++;
  signature = arena_alloc(&v->arena, sizeof *signature + count * sizeof(VType));
  if (*at == '(') {
    for (at++; *at != ')'; at = descriptor_next(at)) {
      VType type = signature->parameters[signature->parameter_count++] = vtype_of_descriptor(at);
      signature->parameter_slots += 1 + vtype_is_wide(type);
    }
    at++;
  }
  signature->result = vtype_of_descriptor(at);
  map_put(&v->signatures, (uintptr_t)descriptor, signature);
  return signature;
}

void vtype_describe(Buffer *out, VType type) {
  static const char *const simple_names[] = {"integer",  "float",      "long", "double",
                                             "long_2nd", "double_2nd", "null"};
  if (vtype_is_named(type))
    buffer_printf(out, "'%s'", vtype_name(type)->text);
  else if (type & V_UNINITIALIZED)
    buffer_printf(out, "uninitialized %u", type >> 3);
  else
    buffer_puts(out, type & 1 ? simple_names[type >> 3] : type == V_TOP ? "top" : "uninitializedThis");
}

Class *verifier_load(Verifier *v, VType type) {
  return type == v->this_type ? v->cls : class_load(v->t, v->cls->loader, vtype_name(type));
}

static bool is_array_assignable(Verifier *v, const Symbol *from, const Symbol *to) {
  // The two differ, so they cannot be arrays of the same primitive type.
  return type_of_descriptor(from->text + 1) == TYPE_REF && type_of_descriptor(to->text + 1) == TYPE_REF &&
         vtype_is_assignable(v, vtype_of_descriptor(from->text + 1), vtype_of_descriptor(to->text + 1));
}

static bool is_name_assignable(Verifier *v, VType from, VType to) {
  if (vtype_is_array(to))
    return vtype_is_array(from) && is_array_assignable(v, vtype_name(from), vtype_name(to));
  if (vtype_is_array(from))
    return vtype_name(to) == SYM("java/lang/Cloneable") || vtype_name(to) == SYM("java/io/Serializable");
  const Class *target = verifier_load(v, to);
  if (!target) return false;
  // Any object passes for any interface; invokeinterface checks when it runs.
  if (class_is_interface(target)) return true;
  const Class *source = verifier_load(v, from);
  return source && class_is_subtype(source, target);
}

bool vtype_is_assignable_slowly(Verifier *v, VType from, VType to) {
  if (!vtype_is_named(to)) return false;
  if (!vtype_is_named(from)) return from == V_NULL;
  uint64_t pair = (uint64_t)from << 32 | to;
  if (vtype_name(to) == SYM("java/lang/Object") || map_get(&v->proven, pair)) return true;
  if (!is_name_assignable(v, from, to)) return false;
  map_put(&v->proven, pair, v);
  return true;
}
