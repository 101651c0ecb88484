// The instructions that use fields and call methods (JVMS 4.10.1.8 and 4.10.1.9).
#include "vm/classes/pool.h"
#include "vm/classes/verify/verifier.h"
#include "vm/runtime/thread.h"

// The instruction's constant.
typedef struct Member {
  VType holder; // V_TOP for invokedynamic.
  const Symbol *name, *descriptor;
  const VSignature *signature;
} Member;

static Member read_member(Verifier *v) {
  const ConstantPool *pool = v->method->pool;
  uint32_t index = v->instruction.index;
  Member member = {.name = pool_member_name(pool, index), .descriptor = pool_member_descriptor(pool, index)};
  member.signature = verifier_signature(v, member.descriptor);
  if (v->instruction.op != OP_INVOKEDYNAMIC)
    member.holder = vtype_named(pool_class_name(pool, pool_member_class(pool, index)));
  return member;
}

static VType top_of_stack(const Verifier *v) {
  return v->frame.stack_count ? v->frame.stack[v->frame.stack_count - 1] : V_TOP;
}

// Whether the member is protected, and comes from a superclass in another run-time package.
static bool is_foreign_protected(Verifier *v, const Member *member) {
  const Class *named = v->cls->super;
  while (named && named->name != vtype_name(member->holder)) named = named->super;
  if (!named || !(named = verifier_load(v, member->holder))) return false;
  if (member->descriptor->text[0] == '(') {
    const Method *method = class_find_method(named, member->name, member->descriptor);
    return method && (method->access & ACC_PROTECTED) && !class_same_package(v->cls, method->holder);
  }
  const Field *field = class_find_field(named, member->name, member->descriptor);
  return field && (field->access & ACC_PROTECTED) && !class_same_package(v->cls, field->holder);
}

// Such a member may be used only on instances of the current class.
static bool check_protected(Verifier *v, const Member *member, VType receiver, const char *problem) {
  if (receiver == v->this_type) return true;
  if (!is_foreign_protected(v, member)) return !v->t->exception;
  if (vtype_is_array(receiver) && member->name == SYM("clone")) return true;
  bool is_any_object = vtype_name(receiver) == SYM("java/lang/Object");
  return (!is_any_object && vtype_is_assignable(v, receiver, v->this_type)) ||
         verifier_fail_type(v, problem, receiver, v->this_type);
}

static bool pop_receiver(Verifier *v, const Member *member, const char *problem) {
  VType receiver = top_of_stack(v);
  return verifier_pop(v, member->holder) && check_protected(v, member, receiver, problem);
}

// A constructor may set its own class's fields before it calls another.
static bool sets_own_field_early(const Verifier *v, const Member *member) {
  if (top_of_stack(v) != V_UNINITIALIZED_THIS || member->holder != v->this_type) return false;
  const Field *field = class_find_field(v->cls, member->name, member->descriptor);
  return field && field->holder == v->cls;
}

bool verify_field_access(Verifier *v) {
  if (!verify_constant_tag(v, 1 << CONSTANT_Fieldref)) return false;
  Member member = read_member(v);
  VType type = member.signature->result;
  if (vtype_is_array(member.holder)) return verifier_fail(v, "Expecting reference to class", NULL);
  switch (v->instruction.op) {
  case OP_GETSTATIC: return verifier_push(v, type);
  case OP_PUTSTATIC: return verifier_pop(v, type);
  case OP_GETFIELD:
    return pop_receiver(v, &member, "Bad access to protected data in getfield") && verifier_push(v, type);
  default:
    if (!verifier_pop(v, type)) return false;
    return sets_own_field_early(v, &member)
               ? verifier_pop(v, V_UNINITIALIZED_THIS)
               : pop_receiver(v, &member, "Bad access to protected data in putfield");
  }
}

static bool verify_construction(Verifier *v, const Member *member) {
  VType object, type = v->this_type;
  if (!verifier_pop_reference(v, &object)) return false;
  if (object == V_UNINITIALIZED_THIS) {
    if (member->holder != type && member->holder != vtype_named(v->cls->super->name))
      return verifier_fail_type(v, "Bad <init> method call", member->holder, type);
    v->frame.this_uninitialized = false;
  } else {
    if ((object & 7) != V_UNINITIALIZED)
      return verifier_fail(v, "Bad operand type when invoking <init>", NULL);
    // A stack map may speak of a `new` that has not been checked yet.
    uint32_t index = load_be16(v->method->code + (object >> 3) + 1);
    type = pool_tag(v->method->pool, index) == CONSTANT_Class
               ? vtype_named(pool_class_name(v->method->pool, index))
               : V_TOP;
    if (member->holder != type)
      return verifier_fail_type(v, "Call to wrong <init> method", member->holder, type);
    if (!check_protected(v, member, type, "Bad access to protected <init> method")) return false;
  }
  verifier_substitute(v, object, type);
  return true;
}

static bool is_self_or_direct_supertype(const Verifier *v, VType type) {
  for (uint32_t i = 0; i < v->cls->interface_count; i++)
    if (v->cls->interfaces[i]->name == vtype_name(type)) return true;
  return type == v->this_type || (v->cls->super && v->cls->super->name == vtype_name(type));
}

static bool verify_super_call(Verifier *v, const Member *member) {
  if (!is_self_or_direct_supertype(v, member->holder)) {
    if (!vtype_is_assignable(v, v->this_type, member->holder))
      return verifier_fail_type(
          v, "Bad invokespecial instruction: current class isn't assignable to reference class.",
          v->this_type, member->holder);
    if (pool_tag(v->method->pool, v->instruction.index) == CONSTANT_InterfaceMethodref)
      return verifier_fail(
          v, "Bad invokespecial instruction: interface method reference is in an indirect superinterface.",
          NULL);
  }
  return verifier_pop(v, v->this_type);
}

static uint32_t callable_tags(const Verifier *v) {
  switch (v->instruction.op) {
  case OP_INVOKEVIRTUAL: return 1 << CONSTANT_Methodref;
  case OP_INVOKEINTERFACE: return 1 << CONSTANT_InterfaceMethodref;
  case OP_INVOKEDYNAMIC: return 1 << CONSTANT_InvokeDynamic;
  default:
    return 1 << CONSTANT_Methodref | (v->major_version >= CLASSFILE_VERSION(8))
                                         << CONSTANT_InterfaceMethodref;
  }
}

static bool check_call_operands(Verifier *v, const Member *member) {
  Opcode op = v->instruction.op;
  const uint8_t *code = v->method->code + v->instruction.bci;
  if (op == OP_INVOKEINTERFACE && code[3] != member->signature->parameter_slots + 1)
    return verifier_fail(v, "Inconsistent args count operand in invokeinterface", NULL);
  if (op == OP_INVOKEINTERFACE && code[4])
    return verifier_fail(v, "Fourth operand byte of invokeinterface must be zero", NULL);
  if (op == OP_INVOKEDYNAMIC && (code[3] || code[4]))
    return verifier_fail(v, "Third and fourth operand bytes of invokedynamic must be zero", NULL);
  if (member->signature->parameter_slots > MAX_PARAMETER_SLOTS)
    return verifier_fail(v, "Too many arguments in method signature", NULL);
  return member->name->text[0] != '<' || (op == OP_INVOKESPECIAL && member->name == SYM("<init>")) ||
         verifier_fail(v, "Illegal call to internal method", NULL);
}

static bool verify_receiver(Verifier *v, const Member *member) {
  switch (v->instruction.op) {
  case OP_INVOKEVIRTUAL: return pop_receiver(v, member, "Bad access to protected data in invokevirtual");
  case OP_INVOKEINTERFACE: return verifier_pop(v, member->holder);
  case OP_INVOKESPECIAL:
    return (member->name->text[0] == '<' ? verify_construction : verify_super_call)(v, member);
  default: return true;
  }
}

bool verify_invocation(Verifier *v) {
  if (!verify_constant_tag(v, callable_tags(v))) return false;
  Member member = read_member(v);
  if (!check_call_operands(v, &member)) return false;
  for (uint32_t i = member.signature->parameter_count; i-- > 0;)
    if (!verifier_pop(v, member.signature->parameters[i])) return false;
  return verify_receiver(v, &member) &&
         (member.signature->result == V_TOP || verifier_push(v, member.signature->result));
}
