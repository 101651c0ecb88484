// What each instruction needs of a frame and does to it (JVMS 4.10.1.9), except those that use fields and
// methods.
#include "vm/classes/pool.h"
#include "vm/classes/verify/verifier.h"

#include <stdio.h>

#define BAD_OPERAND "Bad type on operand stack"

static VType object_type(void) { return vtype_named(SYM("java/lang/Object")); }

static bool fail_underflow(Verifier *v) {
  return verifier_fail(v, "Operand stack underflow", "Attempt to pop empty stack.");
}
static bool fail_overflow(Verifier *v) {
  return verifier_fail(v, "Operand stack overflow", "Exceeded max stack size.");
}

bool verifier_push(Verifier *v, VType type) {
  VFrame *frame = &v->frame;
  if (frame->stack_count + vtype_is_wide(type) >= v->method->max_stack) return fail_overflow(v);
  frame->stack[frame->stack_count++] = type;
  if (vtype_is_wide(type)) frame->stack[frame->stack_count++] = vtype_half(type);
  return true;
}

bool verifier_pop(Verifier *v, VType wanted) {
  VFrame *frame = &v->frame;
  if (!frame->stack_count) return fail_underflow(v);
  // A second half always follows its first.
  VType found = frame->stack[frame->stack_count - 1],
        top = vtype_is_wide(wanted) ? vtype_half(wanted) : wanted;
  if (!vtype_is_assignable(v, found, top)) return verifier_fail_type(v, BAD_OPERAND, found, top);
  frame->stack_count -= 1 + vtype_is_wide(wanted);
  return true;
}

bool verifier_pop_reference(Verifier *v, VType *found) {
  if (!v->frame.stack_count) return fail_underflow(v);
  *found = v->frame.stack[v->frame.stack_count - 1];
  if (!vtype_is_reference(*found)) return verifier_fail_type(v, BAD_OPERAND, *found, V_TOP);
  v->frame.stack_count--;
  return true;
}

void verifier_substitute(Verifier *v, VType old, VType type) {
  VFrame *frame = &v->frame;
  for (uint32_t i = 0; i < frame->stack_count; i++)
    if (frame->stack[i] == old) frame->stack[i] = type;
  for (uint32_t i = 0; i < frame->local_count; i++) {
    if (frame->locals[i] != old) continue;
    frame->locals[i] = type;
    v->locals_version++;
  }
}

bool verify_constant_tag(Verifier *v, uint32_t tags) {
  if (tags >> pool_tag(v->method->pool, v->instruction.index) & 1) return true;
  char problem[64];
  snprintf(problem, sizeof problem, "Illegal type at constant pool entry %u", v->instruction.index);
  return verifier_fail(v, problem, NULL);
}

// Pops the operands that the opcode table lists as primitive, from the top down to any reference.
static bool pop_primitives(Verifier *v, const char *pops) {
  for (size_t i = strlen(pops); i-- > 0 && pops[i] != 'A';)
    if (!verifier_pop(v, vtype_of_descriptor(pops + i))) return false;
  return true;
}

// Applies the effect in the opcode table, where any reference will do for an A.
static bool apply_listed_effect(Verifier *v) {
  const OpcodeInfo *info = &opcode_table[v->instruction.op];
  VType ignored;
  if (!pop_primitives(v, info->pops)) return false;
  for (const char *p = info->pops; *p == 'A'; p++)
    if (!verifier_pop_reference(v, &ignored)) return false;
  return !*info->pushes || verifier_push(v, vtype_of_descriptor(info->pushes));
}

static bool check_local_number(Verifier *v, VType type) {
  return v->instruction.index + vtype_is_wide(type) < v->method->max_locals ||
         verifier_fail(v,
                       opcode_table[v->instruction.op].flags & OPF_STORES ? "Local variable table overflow"
                                                                          : "Illegal local variable number",
                       NULL);
}

// `letter` is as in the opcode table.
static bool read_local(Verifier *v, const char *letter, VType *found) {
  VType wanted = *letter == 'A' ? V_TOP : vtype_of_descriptor(letter);
  if (!check_local_number(v, wanted)) return false;
  *found = v->instruction.index < v->frame.local_count ? v->frame.locals[v->instruction.index] : V_TOP;
  return (wanted ? *found == wanted : vtype_is_reference(*found)) ||
         verifier_fail_type(v, "Bad local variable type", *found, wanted);
}

static void set_local(Verifier *v, uint32_t index, VType type) {
  VFrame *frame = &v->frame;
  while (frame->local_count <= index) frame->locals[frame->local_count++] = V_TOP;
  VType old = frame->locals[index];
  if (old == type) return;
  if (vtype_is_wide(old)) frame->locals[index + 1] = V_TOP;
  if (vtype_is_half(old)) frame->locals[index - 1] = V_TOP;
  frame->locals[index] = type;
  v->locals_version++;
}

static bool verify_store(Verifier *v, const char *letter) {
  VType type = *letter == 'A' ? V_TOP : vtype_of_descriptor(letter);
  if (!(type ? verifier_pop(v, type) : verifier_pop_reference(v, &type)) || !check_local_number(v, type))
    return false;
  set_local(v, v->instruction.index, type);
  if (vtype_is_wide(type)) set_local(v, v->instruction.index + 1, vtype_half(type));
  return true;
}

// Pops null, or an array whose elements' descriptor starts with one of the letters.
static bool pop_array(Verifier *v, const char *letters, VType *array) {
  if (!verifier_pop_reference(v, array)) return false;
  if (*array == V_NULL || (vtype_is_array(*array) && strchr(letters, vtype_name(*array)->text[1])))
    return true;
  return verifier_fail(v, arena_printf(&v->method_arena, BAD_OPERAND " in %s", verifier_mnemonic(v)),
                       "The operand is not an array of the right type.");
}

static bool verify_array_access(Verifier *v) {
  static const char *const element_letters[] = {"I", "J", "F", "D", "L[", "BZ", "C", "S"};
  Opcode op = v->instruction.op;
  const OpcodeInfo *info = &opcode_table[op];
  VType array = V_TOP;
  if (op == OP_AASTORE ? !verifier_pop(v, object_type()) || !verifier_pop(v, V_INT)
                       : !pop_primitives(v, info->pops))
    return false;
  if (!pop_array(v, element_letters[op - (op >= OP_IASTORE ? OP_IASTORE : OP_IALOAD)], &array)) return false;
  if (op == OP_AALOAD)
    return verifier_push(v, array == V_NULL ? V_NULL : vtype_of_descriptor(vtype_name(array)->text + 1));
  return !*info->pushes || verifier_push(v, vtype_of_descriptor(info->pushes));
}

// Checks that the top of the stack is `upper` slots above `lower` more, with no value split or unusable.
static bool check_stack_groups(Verifier *v, uint32_t upper, uint32_t lower) {
  if (v->frame.stack_count < upper + lower) return fail_underflow(v);
  const VType *top = v->frame.stack + v->frame.stack_count;
  bool valid = !vtype_is_half(*(top - upper)) && !vtype_is_half(*(top - upper - lower));
  for (const VType *slot = top - upper - lower; slot < top; slot++) valid &= *slot != V_TOP;
  return valid || verifier_fail(v, BAD_OPERAND, "The instruction does not suit the sizes of its operands.");
}

static bool verify_dup(Verifier *v, uint32_t count, uint32_t skipped) {
  if (!check_stack_groups(v, count, skipped)) return false;
  if (v->frame.stack_count + count > v->method->max_stack) return fail_overflow(v);
  VType *top = v->frame.stack + v->frame.stack_count, *bottom = top - count - skipped;
  memmove(bottom + count, bottom, (count + skipped) * sizeof(VType));
  memcpy(bottom, top, count * sizeof(VType));
  v->frame.stack_count += count;
  return true;
}

static bool verify_drop(Verifier *v, uint32_t count) {
  if (!check_stack_groups(v, count, 0)) return false;
  v->frame.stack_count -= count;
  return true;
}

static bool verify_swap(Verifier *v) {
  if (!check_stack_groups(v, 1, 1)) return false;
  VType *pair = v->frame.stack + v->frame.stack_count - 2, lower = pair[0];
  pair[0] = pair[1];
  pair[1] = lower;
  return true;
}

static VType constant_type(const ConstantPool *pool, uint32_t index) {
  switch (pool_tag(pool, index)) {
  case CONSTANT_Integer: return V_INT;
  case CONSTANT_Float: return V_FLOAT;
  case CONSTANT_Long: return V_LONG;
  case CONSTANT_Double: return V_DOUBLE;
  case CONSTANT_String: return vtype_named(SYM("java/lang/String"));
  case CONSTANT_Class: return vtype_named(SYM("java/lang/Class"));
  case CONSTANT_MethodHandle: return vtype_named(SYM("java/lang/invoke/MethodHandle"));
  case CONSTANT_MethodType: return vtype_named(SYM("java/lang/invoke/MethodType"));
  case CONSTANT_Dynamic: return vtype_of_descriptor(pool_member_descriptor(pool, index)->text);
  default: return V_TOP;
  }
}

static bool verify_ldc(Verifier *v) {
  VType type = constant_type(v->method->pool, v->instruction.index);
  bool fits = type != V_TOP && vtype_is_wide(type) == (v->method->code[v->instruction.bci] == OP_LDC2_W);
  return fits ? verifier_push(v, type) : verify_constant_tag(v, 0);
}

static bool verify_switch(Verifier *v) {
  const Bytecode *instruction = &v->instruction;
  for (uint32_t at = instruction->bci + 1; at % 4 && v->major_version < CLASSFILE_VERSION(7); at++)
    if (v->method->code[at])
      return verifier_fail(v, "Nonzero padding byte in lookupswitch or tableswitch", NULL);
  if (!verifier_pop(v, V_INT) || !verify_branch(v, instruction->target)) return false;
  for (uint32_t i = 0; i < instruction->case_count; i++) {
    if (i && bytecode_case_key(instruction, i) <= bytecode_case_key(instruction, i - 1))
      return verifier_fail(v, "Bad lookupswitch instruction", NULL);
    if (!verify_branch(v, bytecode_case_target(instruction, i))) return false;
  }
  return true;
}

static bool verify_return(Verifier *v) {
  const char *letter = opcode_table[v->instruction.op].pops;
  if (!*letter) {
    if (v->result_type != V_TOP) return verifier_fail(v, "Method expects a return value", NULL);
    return !v->frame.this_uninitialized ||
           verifier_fail(v, "Constructor must call super() or this() before return", NULL);
  }
  VType type = *letter == 'A' ? V_TOP : vtype_of_descriptor(letter);
  if (!(type ? verifier_pop(v, type) : verifier_pop_reference(v, &type))) return false;
  if (v->result_type == V_TOP) return verifier_fail(v, "Method does not expect a return value", NULL);
  return vtype_is_assignable(v, type, v->result_type) ||
         verifier_fail_type(v, "Bad return type", type, v->result_type);
}

static bool verify_new(Verifier *v, const Symbol *name) {
  VType type = vtype_uninitialized(v->instruction.bci);
  if (name->text[0] == '[') return verifier_fail(v, "Illegal use of new on an array class", NULL);
  // An object from an earlier run of the instruction must not pass for this one.
  verifier_substitute(v, type, V_TOP);
  return verifier_push(v, type);
}

static bool verify_new_object_array(Verifier *v, const Symbol *component) {
  if (strspn(component->text, "[") >= MAX_ARRAY_DIMENSIONS)
    return verifier_fail(v, "Illegal anewarray instruction, array has more than 255 dimensions", NULL);
  const char *name =
      arena_printf(&v->method_arena, component->text[0] == '[' ? "[%s" : "[L%s;", component->text);
  return verifier_pop(v, V_INT) && verifier_push(v, vtype_named(symbol_of(name)));
}

static bool verify_new_nested_array(Verifier *v, const Symbol *name) {
  if (!v->instruction.value || (size_t)v->instruction.value > strspn(name->text, "["))
    return verifier_fail(v, "Illegal dimension in multianewarray instruction", NULL);
  for (int32_t i = 0; i < v->instruction.value; i++)
    if (!verifier_pop(v, V_INT)) return false;
  return verifier_push(v, vtype_named(name));
}

static bool verify_new_primitive_array(Verifier *v) {
  if (v->instruction.index < 4 || v->instruction.index > 11)
    return verifier_fail(v, "Illegal primitive array type", NULL);
  return verifier_pop(v, V_INT) &&
         verifier_push(v,
                       vtype_named(class_of_primitive_array(type_of_array_code(v->instruction.index))->name));
}

static bool verify_class_use(Verifier *v) {
  if (!verify_constant_tag(v, 1 << CONSTANT_Class)) return false;
  const Symbol *name = pool_class_name(v->method->pool, v->instruction.index);
  switch (v->instruction.op) {
  case OP_NEW: return verify_new(v, name);
  case OP_ANEWARRAY: return verify_new_object_array(v, name);
  case OP_MULTIANEWARRAY: return verify_new_nested_array(v, name);
  default:
    return verifier_pop(v, object_type()) &&
           verifier_push(v, v->instruction.op == OP_CHECKCAST ? vtype_named(name) : V_INT);
  }
}

bool verify_instruction(Verifier *v) {
  Opcode op = v->instruction.op;
  VType type = V_TOP;
  switch (op) {
  case OP_ACONST_NULL: return verifier_push(v, V_NULL);
  case OP_LDC: return verify_ldc(v);
  case OP_ILOAD ... OP_ALOAD: return read_local(v, opcode_table[op].pushes, &type) && verifier_push(v, type);
  case OP_ISTORE ... OP_ASTORE: return verify_store(v, opcode_table[op].pops);
  case OP_IINC: return read_local(v, "I", &type);
  case OP_IALOAD ... OP_SALOAD:
  case OP_IASTORE ... OP_SASTORE: return verify_array_access(v);
  case OP_ARRAYLENGTH: return pop_array(v, "BCDFIJSZL[", &type) && verifier_push(v, V_INT);
  case OP_POP ... OP_POP2: return verify_drop(v, 1 + (op - OP_POP));
  case OP_DUP ... OP_DUP_X2: return verify_dup(v, 1, op - OP_DUP);
  case OP_DUP2 ... OP_DUP2_X2: return verify_dup(v, 2, op - OP_DUP2);
  case OP_SWAP: return verify_swap(v);
  case OP_IFEQ ... OP_GOTO:
  case OP_IFNULL ... OP_IFNONNULL: return apply_listed_effect(v) && verify_branch(v, v->instruction.target);
  case OP_JSR ... OP_RET:
    return verifier_fail(v, "Bad instruction", "Subroutines need a class file of version 50 or older.");
  case OP_TABLESWITCH ... OP_LOOKUPSWITCH: return verify_switch(v);
  case OP_IRETURN ... OP_RETURN: return verify_return(v);
  case OP_GETSTATIC ... OP_PUTFIELD: return verify_field_access(v);
  case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC: return verify_invocation(v);
  case OP_NEWARRAY: return verify_new_primitive_array(v);
  case OP_NEW:
  case OP_ANEWARRAY:
  case OP_MULTIANEWARRAY:
  case OP_CHECKCAST ... OP_INSTANCEOF: return verify_class_use(v);
  case OP_ATHROW: return verifier_pop(v, vtype_named(SYM("java/lang/Throwable")));
  default: return apply_listed_effect(v);
  }
}
