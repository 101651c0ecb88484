#include "vm/debug/core/code.h"

#include "vm/classes/loader.h"
#include "vm/classes/pool.h"

static void list_class(Class *cls, void *list) { vec_push((ClassList *)list, cls); }

ClassList classes_list(void) {
  ClassList classes = {0};
  classes_each(list_class, &classes);
  return classes;
}

bool method_has_instruction_at(const Method *method, uint64_t bci) {
  each_instruction (instruction, method)
    if (instruction.bci >= bci) return instruction.bci == bci;
  return false;
}

void instruction_successors(const Method *method, const Bytecode *instruction, BciList *successors) {
  Opcode op = instruction->op;
  if (!(opcode_table[op].flags & OPF_ENDS)) vec_push(successors, instruction->bci + instruction->length);
  if (opcode_is_branch(op) || opcode_is_switch(op)) vec_push(successors, instruction->target);
  if (opcode_is_switch(op))
    for (uint32_t i = 0; i < instruction->case_count; i++)
      vec_push(successors, bytecode_case_target(instruction, i));
  if (op == OP_RET)
    each_instruction (call, method)
      if (call.op == OP_JSR) vec_push(successors, call.bci + call.length);
}

static TableReader table_open(const Method *method, const char *name) {
  return (TableReader){
      .method = method, .name = name, .attributes = attributes_open(method->code_attributes)};
}

static const uint8_t *table_next(TableReader *reader, size_t entry_bytes) {
  while (cursor_left(&reader->entries) < entry_bytes) {
    if (!attributes_next(&reader->attributes)) return NULL;
    if (!utf8_is(constant_utf8(pool_constants(reader->method->pool), reader->attributes.name), reader->name))
      continue;
    reader->entries = attribute_cursor(reader->attributes.contents);
    cursor_u16(&reader->entries);
  }
  return cursor_take(&reader->entries, entry_bytes);
}

TableReader lines_open(const Method *method) { return table_open(method, "LineNumberTable"); }

bool lines_next(TableReader *reader, LineEntry *entry) {
  const uint8_t *bytes = table_next(reader, 4);
  if (bytes) *entry = (LineEntry){load_be16(bytes), load_be16(bytes + 2)};
  return bytes;
}

bool method_has_lines(const Method *method) {
  TableReader reader = lines_open(method);
  LineEntry entry;
  return lines_next(&reader, &entry);
}

TableReader variables_open(const Method *method) { return table_open(method, "LocalVariableTable"); }

bool variables_next(TableReader *reader, Variable *variable) {
  const uint8_t *bytes = table_next(reader, 10);
  if (!bytes) return false;
  const ConstantPool *pool = reader->method->pool;
  *variable = (Variable){.start_bci = load_be16(bytes),
                         .length = load_be16(bytes + 2),
                         .name = pool_utf8(pool, load_be16(bytes + 4)),
                         .descriptor = pool_utf8(pool, load_be16(bytes + 6)),
                         .slot = load_be16(bytes + 8)};
  return true;
}

const Symbol *variable_generic_signature(const Method *method, const Variable *variable) {
  TableReader reader = table_open(method, "LocalVariableTypeTable");
  for (Variable generic; variables_next(&reader, &generic);)
    if (generic.slot == variable->slot && generic.start_bci == variable->start_bci) return generic.descriptor;
  return NULL;
}

bool class_has_variables(const Class *cls) {
  each_method (method, cls)
    if (attribute_find(method->pool, method->code_attributes, "LocalVariableTable").data) return true;
  return false;
}
