#include "common/opcodes.h"

#include "common/bytes.h"

const OpcodeInfo opcode_table[OPCODE_COUNT] = {
#define X(name, code, format, pops, pushes, flags) [code] = {#name, pops, pushes, FMT_##format, flags},
    OPCODES(X)
#undef X
};

static int32_t target_at(uint32_t bci, uint32_t offset) { return (int32_t)(bci + offset); }

static bool decode_switch(Cursor *in, Bytecode *out) {
  cursor_take(in, 3 - out->bci % 4);
  out->target = target_at(out->bci, cursor_u32(in));
  int64_t count = (int32_t)cursor_u32(in);
  if (out->op == OP_TABLESWITCH) {
    out->value = (int32_t)count;
    count = (int32_t)cursor_u32(in) - count + 1;
    if (count < 1) return false;
  }
  if (count < 0) return false;
  out->case_count = (uint32_t)count;
  out->cases = cursor_take(in, count * (out->op == OP_TABLESWITCH ? 4 : 8));
  return true;
}

static bool decode_wide(Cursor *in, Bytecode *out) {
  uint8_t op = cursor_u8(in);
  if (op >= OPCODE_COUNT) return false;
  out->op = op;
  out->index = cursor_u16(in);
  if (op == OP_IINC) out->value = (int16_t)cursor_u16(in);
  return op == OP_IINC || opcode_table[op].format == FMT_LOCAL;
}

static void expand_short_form(Bytecode *out, Opcode first_short, Opcode first_long) {
  out->index = (out->op - first_short) % 4;
  out->op = first_long + (out->op - first_short) / 4;
}

bool bytecode_decode(const uint8_t *code, uint32_t code_length, uint32_t bci, Bytecode *out) {
  if (bci >= code_length || code[bci] >= OPCODE_COUNT) return false;
  *out = (Bytecode){.op = code[bci], .bci = bci};
  Cursor in = cursor_over(code + bci + 1, code_length - bci - 1);
  const OpcodeInfo *info = &opcode_table[out->op];
  bool ok = true;
  switch ((OperandFormat)info->format) {
  case FMT_NONE:
    if (info->flags & OPF_LOADS) expand_short_form(out, OP_ILOAD_0, OP_ILOAD);
    if (info->flags & OPF_STORES) expand_short_form(out, OP_ISTORE_0, OP_ISTORE);
    break;
  case FMT_S1: out->value = (int32_t)(int8_t)cursor_u8(&in); break;
  case FMT_S2: out->value = (int16_t)cursor_u16(&in); break;
  case FMT_LOCAL:
  case FMT_ARRAY_TYPE:
  case FMT_CP1: out->index = cursor_u8(&in); break;
  case FMT_IINC:
    out->index = cursor_u8(&in);
    out->value = (int32_t)(int8_t)cursor_u8(&in);
    break;
  case FMT_CP2:
    out->index = cursor_u16(&in);
    if (out->op == OP_LDC_W || out->op == OP_LDC2_W) out->op = OP_LDC;
    break;
  case FMT_CP3:
  case FMT_CP4:
    out->index = cursor_u16(&in);
    out->value = cursor_u8(&in);
    if (info->format == FMT_CP4) cursor_u8(&in);
    break;
  case FMT_BRANCH2: out->target = target_at(bci, (int16_t)cursor_u16(&in)); break;
  case FMT_BRANCH4:
    out->target = target_at(bci, cursor_u32(&in));
    out->op = out->op == OP_GOTO_W ? OP_GOTO : OP_JSR;
    break;
  case FMT_TABLESWITCH:
  case FMT_LOOKUPSWITCH: ok = decode_switch(&in, out); break;
  case FMT_WIDE: ok = decode_wide(&in, out); break;
  }
  out->length = (uint32_t)(in.at - code) - bci;
  return ok && !in.overrun;
}

int32_t bytecode_case_key(const Bytecode *instruction, uint32_t case_index) {
  if (instruction->op == OP_TABLESWITCH) return (int32_t)(instruction->value + case_index);
  return (int32_t)load_be32(instruction->cases + (size_t)case_index * 8);
}

int32_t bytecode_case_target(const Bytecode *instruction, uint32_t case_index) {
  size_t at = instruction->op == OP_TABLESWITCH ? (size_t)case_index * 4 : (size_t)case_index * 8 + 4;
  return target_at(instruction->bci, load_be32(instruction->cases + at));
}
