#include "debugger/target/disassemble.h"

#include "debugger/target/class_file.h"
#include "debugger/target/numbers.h"

#include <ctype.h>

enum { FIRST_ARRAY_TYPE_CODE = 4, MNEMONIC_COLUMNS = 16 };

// In the order of newarray's type codes.
static const char ARRAY_ELEMENT_TAGS[] = "ZCFDBSIJ";

typedef struct Listing {
  Method *method;
  Constants constants;
  Arena *arena;
  Buffer text;
} Listing;

static Constants read_constants(Type *type, Arena *arena) {
  Reply reply = link_ask(&type->target->link, JDWP_TYPE_CONSTANT_POOL, type->id);
  Constants constants = {.count = (uint16_t)reply_u32(&reply)};
  uint32_t size_bytes;
  const uint8_t *bytes = reply_bytes(&reply, &size_bytes);
  constants.offsets = arena_array(arena, uint32_t, constants.count);
  Cursor in = cursor_over(bytes, size_bytes);
  return reply.ok && constants_read(&constants, &in) ? constants : (Constants){0};
}

static void append_class(Listing *listing, uint32_t index) {
  const char *signature = constant_class_signature(&listing->constants, index, listing->arena);
  buffer_puts(&listing->text, signature_to_name(listing->arena, signature));
}

static void append_member(Listing *listing, uint32_t index) {
  const Constants *constants = &listing->constants;
  if (constant_tag(constants, constant_second(constants, index)) != CONSTANT_NameAndType) return;
  Method member = {
      .name = constant_text(constants, constant_member_name(constants, index), listing->arena),
      .signature = constant_text(constants, constant_member_descriptor(constants, index), listing->arena)};
  buffer_puts(&listing->text,
              *member.signature == '(' ? method_describe(&member, listing->arena) : member.name);
}

static void append_constant(Listing *listing, uint32_t index) {
  const Constants *constants = &listing->constants;
  Buffer *out = &listing->text;
  uint8_t tag = constant_tag(constants, index);
  switch (tag) {
  case CONSTANT_Integer:
  case CONSTANT_Float:
    return number_append(
        out, value_from_bits(tag == CONSTANT_Float ? 'F' : 'I', load_be32(constant_data(constants, index))));
  case CONSTANT_Long:
  case CONSTANT_Double:
    return number_append(
        out, value_from_bits(tag == CONSTANT_Double ? 'D' : 'J', load_be64(constant_data(constants, index))));
  case CONSTANT_String: {
    const char *text = constant_text(constants, constant_first(constants, index), listing->arena);
    return literal_append(out, text, strlen(text), '"');
  }
  case CONSTANT_Class: return append_class(listing, index);
  case CONSTANT_Fieldref:
  case CONSTANT_Methodref:
  case CONSTANT_InterfaceMethodref:
    append_class(listing, constant_first(constants, index));
    buffer_u8(out, '.');
    return append_member(listing, index);
  case CONSTANT_Dynamic:
  case CONSTANT_InvokeDynamic: return append_member(listing, index);
  default: return buffer_printf(out, "#%u", index);
  }
}

// A variable's scope starts just after the store that initializes it.
static void append_local(Listing *listing, const Bytecode *instruction) {
  uint32_t bci =
      instruction->bci + (opcode_table[instruction->op].flags & OPF_STORES ? instruction->length : 0);
  buffer_printf(&listing->text, "%u", instruction->index);
  vec_each (variable, method_variables(listing->method)) {
    if (variable->slot == instruction->index && bci - variable->start_bci <= variable->length)
      return buffer_printf(&listing->text, " (%s)", variable->name);
  }
}

static void append_operands(Listing *listing, const Bytecode *instruction) {
  Buffer *out = &listing->text;
  switch ((OperandFormat)opcode_table[instruction->op].format) {
  case FMT_NONE:
  case FMT_WIDE: return;
  case FMT_S1:
  case FMT_S2: return buffer_printf(out, "%d", instruction->value);
  case FMT_LOCAL: return append_local(listing, instruction);
  case FMT_IINC: append_local(listing, instruction); return buffer_printf(out, ", %d", instruction->value);
  case FMT_ARRAY_TYPE:
    if (instruction->index - FIRST_ARRAY_TYPE_CODE >= strlen(ARRAY_ELEMENT_TAGS)) return;
    return buffer_puts(
        out, primitive_by_tag(ARRAY_ELEMENT_TAGS[instruction->index - FIRST_ARRAY_TYPE_CODE])->keyword);
  case FMT_CP1:
  case FMT_CP2:
  case FMT_CP3:
  case FMT_CP4: return append_constant(listing, instruction->index);
  case FMT_BRANCH2:
  case FMT_BRANCH4: return buffer_printf(out, "%d", instruction->target);
  case FMT_TABLESWITCH:
  case FMT_LOOKUPSWITCH:
    for (uint32_t i = 0; i < instruction->case_count; i++)
      buffer_printf(out, "%d: %d, ", bytecode_case_key(instruction, i), bytecode_case_target(instruction, i));
    return buffer_printf(out, "default: %d", instruction->target);
  }
}

Instructions disassemble(Method *method, Arena *arena) {
  Listing listing = {method, read_constants(method->holder, arena), .arena = arena};
  Instructions instructions = {arena_array(arena, Instruction, method_code(method)->count), 0};
  for (Bytecode instruction = {0}; flow_next(method, &instruction);) {
    listing.text.length = 0;
    const OpcodeInfo *info = &opcode_table[instruction.op];
    buffer_printf(&listing.text, "%-*s", info->format == FMT_NONE ? 0 : MNEMONIC_COLUMNS, info->name);
    for (size_t i = 0; i < listing.text.length; i++)
      listing.text.data[i] = (char)tolower(listing.text.data[i]);
    append_operands(&listing, &instruction);
    instructions.items[instructions.count++] =
        (Instruction){instruction.bci, arena_strdup(arena, buffer_text(&listing.text))};
  }
  buffer_destroy(&listing.text);
  return instructions;
}
