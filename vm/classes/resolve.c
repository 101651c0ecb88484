// Resolves the classes, fields and methods of a constant pool. The peek_ functions are the same code with a
// NULL thread, which loads and throws nothing.
#include "common/text.h"
#include "vm/classes/access_control.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/dynamic.h"
#include "vm/classes/linkage.h"
#include "vm/classes/linkage_error.h"
#include "vm/classes/loader.h"

// From this version on, only initialisers may set final fields.
enum { STRICT_FINALS_VERSION = 53 };

// The boot classes of the image refer only to each other, and were checked when the JDK was built.
static bool is_above_checks(const Class *cls) {
  return (cls->flags & CLASS_FROM_IMAGE) && cls->loader == boot_loader;
}

Class *peek_class(ConstantPool *pool, uint32_t index) {
  uint32_t slot = pool_slot(pool, index);
  if (slot) return slot & SLOT_FAILED ? NULL : slot_address(slot);
  const Symbol *name = pool_class_name(pool, index);
  Loader *loader = pool->holder->loader;
  Class *cls = class_find_loaded(
      loader->permanent && text_starts_with(name->text, "java/") ? boot_loader : loader, name);
  return cls && class_can_access(pool->holder, cls) ? cls : NULL;
}

Class *resolve_class(Thread *t, ConstantPool *pool, uint32_t index) {
  uint32_t slot = pool_slot(pool, index);
  if (LIKELY(slot && !(slot & SLOT_FAILED))) return slot_address(slot);
  if (!t) return peek_class(pool, index);
  if (slot) {
    failure_throw(t, slot);
    return NULL;
  }
  const Class *from = pool->holder;
  Class *cls = class_load(t, from->loader, pool_class_name(pool, index));
  if (cls && !is_above_checks(from) &&
      !(check_package_access(t, from->loader, from, cls) && check_class_access(t, from, cls)))
    cls = NULL;
  return pool_settle_result(t, pool, index, cls);
}

static bool read_reference(Thread *t, ConstantPool *pool, uint32_t index, MemberReference *reference) {
  *reference = (MemberReference){.named = resolve_class(t, pool, pool_member_class(pool, index)),
                                 .name = pool_member_name(pool, index),
                                 .descriptor = pool_member_descriptor(pool, index),
                                 .from = pool->holder,
                                 .skip_access = is_above_checks(pool->holder)};
  return reference->named;
}

static bool check_final_update(Thread *t, const Method *caller, const Field *field) {
  const char *kind = field_is_static(field) ? "static" : "non-static";
  if (field->holder != caller->holder)
    return throw_linkage(
        t, "IllegalAccessError",
        "Update to %s final field %C.%S attempted from a different class (%C) than the field's "
        "declaring class",
        kind, field->holder, field->name, caller->holder);
  const Symbol *initializer = field_is_static(field) ? SYM("<clinit>") : SYM("<init>");
  return caller->name == initializer || caller->holder->major_version < STRICT_FINALS_VERSION ||
         throw_linkage(
             t, "IllegalAccessError",
             "Update to %s final field %C.%S attempted from a different method (%S) than the initializer "
             "method %S ",
             kind, field->holder, field->name, caller->name, initializer);
}

Field *resolve_field(Thread *t, Method *caller, const Bytecode *instruction) {
  ConstantPool *pool = caller->pool;
  uint32_t index = instruction->index;
  Field *field = slot_address(pool_slot(pool, index));
  if (!field) {
    MemberReference reference;
    if (!read_reference(t, pool, index, &reference) || !(field = link_field(t, &reference))) return NULL;
    if (t) pool_settle(pool, index, slot_of(field));
  }
  bool wants_static = instruction->op == OP_GETSTATIC || instruction->op == OP_PUTSTATIC;
  if (field_is_static(field) != wants_static) {
    throw_linkage(t, "IncompatibleClassChangeError", "Expected %s field %N.%S",
                  wants_static ? "static" : "non-static",
                  pool_class_name(pool, pool_member_class(pool, index)), field->name);
    return NULL;
  }
  bool writes = instruction->op == OP_PUTFIELD || instruction->op == OP_PUTSTATIC;
  return !writes || !(field->access & ACC_FINAL) || check_final_update(t, caller, field) ? field : NULL;
}

Field *peek_field(Method *caller, const Bytecode *instruction) {
  return resolve_field(NULL, caller, instruction);
}

static ReferenceKind invocation_kind(Opcode op) {
  switch (op) {
  case OP_INVOKEVIRTUAL: return REF_invokeVirtual;
  case OP_INVOKESPECIAL: return REF_invokeSpecial;
  case OP_INVOKESTATIC: return REF_invokeStatic;
  default: return REF_invokeInterface;
  }
}

static Method *resolve_method(Thread *t, ConstantPool *pool, const Bytecode *instruction,
                              const MemberReference *reference) {
  bool via_interface = pool_tag(pool, instruction->index) == CONSTANT_InterfaceMethodref;
  bool allows_either = instruction->op == OP_INVOKESTATIC || instruction->op == OP_INVOKESPECIAL;
  if (allows_either && via_interface != class_is_interface(reference->named)) {
    throw_linkage(t, "IncompatibleClassChangeError", "Method '%D' must be %sMethodref constant",
                  reference->named, reference->name, reference->descriptor, via_interface ? "" : "Interface");
    return NULL;
  }
  Method *method = link_method(t, reference, via_interface);
  if (t && method && !method_is_polymorphic(method)) pool_settle(pool, instruction->index, slot_of(method));
  return method;
}

static bool target_site(const CallSite *site, CallTarget *target) {
  if (site) *target = (CallTarget){.method = site->invoker, .appendix = site->appendix};
  return site;
}

bool resolve_call(Thread *t, Method *caller, const Bytecode *instruction, CallTarget *target) {
  if (instruction->op == OP_INVOKEDYNAMIC)
    return target_site(link_dynamic_call(t, caller, instruction), target);
  ConstantPool *pool = caller->pool;
  ReferenceKind kind = invocation_kind(instruction->op);
  uint32_t slot = pool_slot(pool, instruction->index);
  if ((slot & SLOT_CALL_SITE) && kind == REF_invokeVirtual) return target_site(slot_address(slot), target);
  MemberReference reference;
  if (!read_reference(t, pool, instruction->index, &reference)) return false;
  Method *method = slot && !(slot & SLOT_CALL_SITE) ? slot_address(slot)
                                                    : resolve_method(t, pool, instruction, &reference);
  if (!method || !(method = link_invocation(t, &reference, method, kind))) return false;
  if (method_is_polymorphic(method))
    return target_site(link_polymorphic_call(t, pool, instruction->index, method), target);
  *target = (CallTarget){.method = method};
  target->dispatches =
      (kind == REF_invokeVirtual || kind == REF_invokeInterface) && !method_binds_statically(method);
  if (kind == REF_invokeInterface) target->receiver_bound = reference.named;
  if (kind == REF_invokeSpecial && class_is_interface(caller->holder) && method->name->text[0] != '<')
    target->receiver_bound = caller->holder;
  return true;
}

bool peek_call(Method *caller, const Bytecode *instruction, CallTarget *target) {
  return resolve_call(NULL, caller, instruction, target);
}
