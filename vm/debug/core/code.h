// What class files tell a debugger about a method's code. All are leaves.
#pragma once

#include "common/opcodes.h"
#include "common/vec.h"
#include "vm/classes/class.h"

typedef struct Location {
  Method *method; // NULL for nowhere.
  uint32_t bci;
} Location;

static inline bool location_equals(Location a, Location b) { return a.method == b.method && a.bci == b.bci; }
// Methods are in low memory.
static inline uint64_t location_key(Location at) { return (uint64_t)(uintptr_t)at.method << 32 | at.bci; }

// Whether the class's code can have run, so that it is verified and takes traps.
static inline bool class_is_prepared(const Class *cls) { return load_acquire(&cls->state) >= CLASS_LINKED; }

typedef VEC(Class *) ClassList;
// All that are loaded, for the caller to free. Unlike a visitor of classes_each, the caller holds no lock.
ClassList classes_list(void);

static inline bool instruction_decode(const Method *method, uint32_t bci, Bytecode *instruction) {
  return bci < method->code_length && bytecode_decode(method->code, method->code_length, bci, instruction);
}

// For a place where a frame stands.
static inline Bytecode instruction_at(const Method *method, uint32_t bci) {
  Bytecode instruction = {0};
  instruction_decode(method, bci, &instruction);
  return instruction;
}

// Declares `instruction`, a Bytecode, and gives it each of the method's in turn.
#define each_instruction(instruction, method) \
  for (Bytecode instruction = {0};            \
       instruction_decode(method, instruction.bci + instruction.length, &instruction);)

bool method_has_instruction_at(const Method *method, uint64_t bci);

typedef VEC(uint32_t) BciList;
// Appends the instructions that can run after this one in the same frame, unless it throws.
void instruction_successors(const Method *method, const Bytecode *instruction, BciList *successors);

// Steps through the entries of all of a method's attributes of one name, each a count and then entries.
typedef struct TableReader {
  const Method *method;
  const char *name;
  AttributeReader attributes;
  Cursor entries;
} TableReader;

typedef struct LineEntry {
  uint16_t bci, line;
} LineEntry;

TableReader lines_open(const Method *method);
bool lines_next(TableReader *reader, LineEntry *entry);
bool method_has_lines(const Method *method);

typedef struct Variable {
  uint16_t start_bci, length, slot;
  const Symbol *name, *descriptor;
} Variable;

TableReader variables_open(const Method *method);
bool variables_next(TableReader *reader, Variable *variable);
// NULL unless the variable's type is generic.
const Symbol *variable_generic_signature(const Method *method, const Variable *variable);
// Whether the class was compiled with the names of local variables.
bool class_has_variables(const Class *cls);
