// Register allocation and emission, in one linear scan over the blocks (second-chance binpacking: Traub,
// Holloway and Smith, 1998). A live value is in a register, in its word of the frame, or in both. It is
// stored only on paths that take its register away, so a rare call costs the code around it nothing. The
// first edge to reach a block decides where values are on entry, and the others move them there.
#pragma once

#include "vm/jit/ir/bits.h"
#include "vm/jit/ir/facts.h"
#include "vm/jit/x86/convention.h"
#include "vm/jit/x86/emit.h"

// Positions count in the graph's order, by twos: a node reads its inputs at its own position, and the values
// of a state that outlasts it at the next.
#define NEVER UINT32_MAX

static inline bool state_outlasts_inputs(const Node *node) {
  return (node_traits[node->op] & MAY_COLLECT) || node->op == NODE_THROW || node->op == NODE_CALL_KERNEL;
}

static inline bool passes_all_in_frame(const Node *call) {
  return call->op == NODE_CALL_BUILTIN || call->op == NODE_CALL_KERNEL;
}

// A place where a value had better be in a register.
typedef struct Use {
  struct Use *next;
  uint32_t position;
  float frequency;
} Use;

typedef struct ValueInfo {
  uint32_t position;
  uint32_t start, end; // Bounds on where it is live.
  uint32_t last_use;   // In the current block, if it lies there.
  uint32_t bit;        // In sets of live values.
  uint16_t word;       // Its place in the frame or, for a constant, in the tables; 0 until it needs one.
  Reg reg, preferred;
  Node *phi; // That it flows into.
  Use *uses; // Ascending.
} ValueInfo;

typedef struct Registers {
  Node *holder[REG_COUNT];
  uint32_t used;
  uint32_t dirty; // Those whose value is not also in the frame.
} Registers;

typedef struct Death {
  struct Death *next;
  Node *value;
  uint32_t position;
} Death;

typedef struct BlockInfo {
  uint32_t start, end;
  uint64_t *live_in, *live_out; // Without the phis of the block that is entered.
  Death *deaths;
  Registers *entry; // NULL until an edge has reached it.
  Label label;
  float calls;           // For a header, how often the loop calls.
  struct SlowPath *poll; // For a header.
  bool is_deferred, is_skipped;
} BlockInfo;

// A call of stubs.slow_path, after the method's body.
typedef struct SlowPath {
  struct SlowPath *next;
  Label entry, resume;
  Site site;
  uint32_t fault_position; // Plus one, or 0.
} SlowPath;

typedef struct PooledNumber {
  struct PooledNumber *next;
  Label label;
  uint64_t bits;
} PooledNumber;

typedef struct Emitter {
  Graph *graph;
  MachineCode *out;
  Assembler *a;
  Processor processor;
  ValueInfo *values; // By node.
  BlockInfo *blocks;
  Node **by_bit;
  uint64_t *references; // The set of all values that are.
  uint32_t live_words;
  bool makes_calls;

  Block *block;
  const Label *fallen_into; // The latest that was reached without a jump.
  uint32_t position;
  Registers registers;
  uint32_t death[REG_COUNT];   // Where each register's value is last used.
  uint32_t pinned;             // Registers that the current node has been given.
  LIST(Node *) new_references; // Defined in this block.

  uint32_t first_spill_word;
  LIST(uint32_t) word_ends;         // For each spill word, the position up to which it is taken.
  LIST(uint32_t) frame_size_fields; // Each has the size added to it in the end.
  SlowPath *slow_paths, **slow_paths_end;
  PooledNumber *pool;
  // The last trap's description, which the next can share if no value has moved.
  const FrameState *described_state;
  uint32_t description;
} Emitter;

static inline ValueInfo *info_of(const Emitter *e, const Node *node) { return &e->values[node->id]; }
static inline BlockInfo *block_info(const Emitter *e, const Block *block) { return &e->blocks[block->id]; }
static inline uint32_t size_of(BasicType type) { return type == TYPE_INT || type == TYPE_FLOAT ? 0 : WIDE; }
static inline uint32_t precision_of(BasicType type) { return type == TYPE_FLOAT ? PREFIX_F3 : PREFIX_F2; }
static inline bool is_immediate(const Node *node) {
  if (!node_is_constant(node) || type_is_floating(node->type)) return false;
  return node->type == TYPE_REF ? node_is_zero(node) : fits_int32(node_integer(node));
}
static inline uint32_t allocatable_for(BasicType type) {
  return type_is_floating(type) ? ALLOCATABLE_FLOATS : ALLOCATABLE_INTEGERS;
}

// ---- liveness.c

void liveness_analyse(Emitter *e);
// The last position of the current block at which the value is needed; NEVER if it is needed beyond.
uint32_t last_use_of(const Emitter *e, const Node *value);
// How far it is to the next use that wants a register.
uint32_t distance_to_use(const Emitter *e, const Node *value, const Block *block, uint32_t position);

// ---- registers.c. A node asks for all its registers before it emits a jump.

void registers_enter_block(Emitter *e, Block *block);
void registers_begin_node(Emitter *e, const Node *node);
Operand spill_place(Emitter *e, const Node *value);
// Where the value is now, without loading it. Not for constants.
Operand current_place(Emitter *e, const Node *value);
// The register that would save a move later, or NO_REG.
Reg preference_of(const Emitter *e, const Node *value);
Reg use(Emitter *e, Node *value);
// In a register or in memory.
Operand use_any(Emitter *e, Node *value);
Reg temporary(Emitter *e, BasicType type);
// Empties this very register, and keeps it for the node.
void claim(Emitter *e, Reg reg);
bool dies_here(const Emitter *e, const Node *value);
// A register for the result. `define` may return that of an input which dies here, `define_fresh` never does,
// and `define_from` returns one that already holds `source`.
Reg define(Emitter *e, Node *node);
Reg define_fresh(Emitter *e, Node *node);
Reg define_from(Emitter *e, Node *node, Node *source);
void define_in(Emitter *e, Node *node, Reg reg);
// Stores the values of these registers that outlive the node.
void registers_save(Emitter *e, uint32_t set);
void registers_forget(Emitter *e, uint32_t set);

// ---- constants.c

// All leave the flags alone.
void load_value(Emitter *e, Reg to, Node *value);
void store_constant(Emitter *e, Operand to, Node *constant);
Operand pooled_number(Emitter *e, uint64_t bits);
// Returns false if the constant is not in memory that an instruction can name.
bool constant_in_memory(Emitter *e, Node *constant, Operand *place);
Location constant_location(Emitter *e, Node *constant);
void constants_emit_pool(Emitter *e);

// ---- moves.c

typedef struct Move {
  Operand to, from;
  Node *constant; // Instead of `from`.
} Move;
typedef LIST(Move) Moves;

void moves_add(Emitter *e, Moves *moves, Operand to, Node *value);
// As if all at once.
void moves_emit(Emitter *e, Moves *moves);
// Decides where values are on entry to `to`, unless that is settled, and returns the moves that get them
// there. The registers are as at the end of `from`, and stay so.
Moves edge_moves(Emitter *e, const Block *from, const Block *to);
// For a block with one predecessor.
void edge_pass_registers(Emitter *e, const Block *to);

// ---- sites.c

Location location_of(Emitter *e, Node *value);
// Records the call that was emitted last.
void site_add_call(Emitter *e, const Node *call, SiteKind kind);
// Both describe the values as they are now.
SlowPath *slow_path_add(Emitter *e, const Node *node, SiteKind kind);
SlowPath *trap_add(Emitter *e, const Node *node);
void slow_paths_emit(Emitter *e);

// ---- conditions.c

typedef struct Comparison {
  const Node *node;
  Operand left, right;
  bool has_immediate, is_mask;
  int32_t immediate;
  uint32_t size;
} Comparison;

// For a guard, branch or selection.
Comparison comparison_prepare(Emitter *e, const Node *node);
void comparison_jump(Emitter *e, const Comparison *comparison, bool if_holds, Label *target);
void emit_select(Emitter *e, Node *node);
void emit_compare(Emitter *e, Node *node);
void emit_switch(Emitter *e, const Node *node);

// ---- arithmetic.c, strings.c, vectors.c, accesses.c, calls.c

void emit_arithmetic(Emitter *e, Node *node);
void emit_vector_loop(Emitter *e, Node *node);
void emit_string_operation(Emitter *e, Node *node);
// The address of a load or store. If the access checks for null, it must be the next instruction.
Operand access_address(Emitter *e, const Node *node);
uint32_t load_opcode(BasicType access);
void emit_access(Emitter *e, Node *node);
void emit_allocation(Emitter *e, Node *node);
void emit_monitor(Emitter *e, Node *node);
void emit_select_method(Emitter *e, Node *node);
void emit_call(Emitter *e, Node *node);
void emit_throw(Emitter *e, const Node *node);
