#include "vm/debug/redefine/compatibility.h"

#include "vm/classes/pool.h"
#include "vm/debug/core/code.h"

static bool same_supertypes(const Class *cls, const Class *revision) {
  return cls->super == revision->super && cls->interface_count == revision->interface_count &&
         (!cls->interface_count ||
          memcmp(cls->interfaces, revision->interfaces, cls->interface_count * sizeof(Class *)) == 0);
}

static bool same_class_list(const Class *cls, const Class *revision, const char *attribute) {
  Attribute list = attribute_find(cls->pool, cls->attributes, attribute);
  if (list.size_bytes != attribute_find(revision->pool, revision->attributes, attribute).size_bytes)
    return false;
  Cursor in = attribute_cursor(list);
  for (uint32_t left = cursor_u16(&in); left; left--)
    if (!class_attribute_lists(revision, attribute, pool_class_name(cls->pool, cursor_u16(&in))))
      return false;
  return true;
}

static const Symbol *named_nest_host(const Class *cls) {
  Attribute host = attribute_find(cls->pool, cls->attributes, "NestHost");
  return host.size_bytes == 2 ? pool_class_name(cls->pool, load_be16(host.data)) : NULL;
}

static bool same_structural_attributes(const Class *cls, const Class *revision) {
  return named_nest_host(cls) == named_nest_host(revision) && same_class_list(cls, revision, "NestMembers") &&
         same_class_list(cls, revision, "PermittedSubclasses") &&
         !((cls->flags ^ revision->flags) & CLASS_RECORD);
}

static bool same_fields(const Class *cls, const Class *revision) {
  uint32_t count = 0;
  each_field (field, cls) count += !(field->flags & FIELD_INJECTED);
  if (count != revision->field_count) return false;
  for (const Field *a = cls->fields, *b = revision->fields; count--; a++, b++)
    if (a->name != b->name || a->descriptor != b->descriptor || a->access != b->access) return false;
  return true;
}

static JdwpError check_methods(const Class *cls, const Class *revision) {
  each_method (method, revision) {
    const Method *old = class_declared_method(cls, method->name, method->descriptor);
    if (!old) return JDWP_ERROR_ADD_METHOD_NOT_IMPLEMENTED;
    if (old->access != method->access) return JDWP_ERROR_METHOD_MODIFIERS_CHANGE_NOT_IMPLEMENTED;
  }
  return cls->method_count == revision->method_count ? JDWP_ERROR_NONE
                                                     : JDWP_ERROR_DELETE_METHOD_NOT_IMPLEMENTED;
}

JdwpError revision_check(const Class *cls, const Class *revision) {
  if (!same_supertypes(cls, revision)) return JDWP_ERROR_HIERARCHY_CHANGE_NOT_IMPLEMENTED;
  if ((cls->access ^ revision->access) & ~ACC_SUPER) return JDWP_ERROR_CLASS_MODIFIERS_CHANGE_NOT_IMPLEMENTED;
  if (!same_structural_attributes(cls, revision)) return JDWP_ERROR_CLASS_ATTRIBUTE_CHANGE_NOT_IMPLEMENTED;
  if (!same_fields(cls, revision)) return JDWP_ERROR_SCHEMA_CHANGE_NOT_IMPLEMENTED;
  return check_methods(cls, revision);
}

// Compares constants of two pools. Dynamic constants can refer to each other without end, so the work is
// limited, and beyond that they count as different.
typedef struct Comparison {
  ConstantPool *a, *b;
  uint32_t steps_left;
} Comparison;

enum { STEPS_PER_CONSTANT = 2000 };

static bool same_constant(Comparison *c, uint32_t a, uint32_t b);

// An entry is a method handle, a count, and that many arguments.
static bool same_bootstrap(Comparison *c, const uint8_t *a, const uint8_t *b) {
  size_t count = load_be16(a + 2);
  bool same = count == load_be16(b + 2) && same_constant(c, load_be16(a), load_be16(b));
  for (size_t i = 0; same && i < count; i++)
    same = same_constant(c, load_be16(a + 4 + 2 * i), load_be16(b + 4 + 2 * i));
  return same;
}

static bool same_constant(Comparison *c, uint32_t a, uint32_t b) {
  const Constants *x = pool_constants(c->a), *y = pool_constants(c->b);
  uint8_t tag = constant_tag(x, a);
  if (!c->steps_left || tag != constant_tag(y, b)) return false;
  c->steps_left--;
  switch (tag) {
  case CONSTANT_Unusable: return true;
  case CONSTANT_Utf8: return pool_utf8(c->a, a) == pool_utf8(c->b, b);
  case CONSTANT_Integer ... CONSTANT_Double:
    return memcmp(constant_data(x, a), constant_data(y, b), tag >= CONSTANT_Long ? 8 : 4) == 0;
  case CONSTANT_Fieldref ... CONSTANT_NameAndType:
    return same_constant(c, constant_first(x, a), constant_first(y, b)) &&
           same_constant(c, constant_second(x, a), constant_second(y, b));
  case CONSTANT_MethodHandle:
    return constant_handle_kind(x, a) == constant_handle_kind(y, b) &&
           same_constant(c, constant_handle_member(x, a), constant_handle_member(y, b));
  case CONSTANT_Dynamic:
  case CONSTANT_InvokeDynamic:
    return same_constant(c, constant_second(x, a), constant_second(y, b)) &&
           same_bootstrap(c, pool_bootstrap_entry(c->a, a), pool_bootstrap_entry(c->b, b));
  default: return same_constant(c, constant_first(x, a), constant_first(y, b));
  }
}

static bool means_the_same(const Method *a, uint32_t a_index, const Method *b, uint32_t b_index) {
  return same_constant(&(Comparison){a->pool, b->pool, STEPS_PER_CONSTANT}, a_index, b_index);
}

static bool same_instruction(const Method *a, const Bytecode *x, const Method *b) {
  Bytecode y;
  if (!instruction_decode(b, x->bci, &y) || x->op != y.op || x->length != y.length) return false;
  uint8_t format = opcode_table[x->op].format;
  if (format < FMT_CP1 || format > FMT_CP4) return memcmp(a->code + x->bci, b->code + x->bci, x->length) == 0;
  return x->value == y.value && means_the_same(a, x->index, b, y.index);
}

bool bodies_are_equivalent(const Method *a, const Method *b) {
  if (a->code_length != b->code_length || a->max_locals != b->max_locals || a->max_stack != b->max_stack ||
      a->handler_count != b->handler_count || a->tag_slots != b->tag_slots)
    return false;
  for (uint32_t i = 0; i < a->handler_count; i++) {
    const ExceptionHandler *x = &a->handlers[i], *y = &b->handlers[i];
    if (x->start_bci != y->start_bci || x->end_bci != y->end_bci || x->handler_bci != y->handler_bci ||
        !means_the_same(a, x->catch_type, b, y->catch_type))
      return false;
  }
  each_instruction (instruction, a)
    if (!same_instruction(a, &instruction, b)) return false;
  return true;
}
