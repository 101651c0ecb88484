// The compiler's intermediate form: a control-flow graph in static single assignment, whose nodes have a
// fixed order in their blocks. There are no use lists. A replaced node forwards to its replacement until the
// next graph_clean, which keeps nodes small and building fast. Everything lies in one arena.
//
// No safepoint happens during a compilation, so the graph holds raw object pointers.
#pragma once

#include "common/arena.h"
#include "common/vec.h"
#include "vm/jit/history.h"
#include "vm/runtime/object.h"

#include <setjmp.h>
#include <stdio.h>

// A growable array in an arena.
#define LIST(Type)            \
  struct {                    \
    Type *items;              \
    uint32_t count, capacity; \
  }
void *list_grow(Arena *arena, const void *items, uint32_t *capacity, size_t item_bytes);
#define list_push(arena, list, ...)                                                             \
  ({                                                                                            \
    __typeof__(*(list)->items) pushed_ = __VA_ARGS__;                                           \
    if (UNLIKELY((list)->count == (list)->capacity))                                            \
      (list)->items = list_grow(arena, (list)->items, &(list)->capacity, VEC_ITEM_BYTES(list)); \
    (void)((list)->items[(list)->count++] = pushed_);                                           \
  })

enum {
  IS_PURE = 1 << 0, // Depends on its inputs alone and cannot fail.
  COMMUTES = 1 << 1,
  IS_KEPT = 1 << 2,     // Stays even if its value is unused.
  WRITES_ANY = 1 << 3,  // Loads may not move across it.
  IS_CALL = 1 << 4,     // Destroys the registers.
  MAY_COLLECT = 1 << 5, // Is a safepoint, and comes back from it.
};

// clang-format off
#define NODE_OPS(X) \
  X(CONSTANT,         0)                  /* In no block. */ \
  X(PARAMETER,        0)                  /* The argument in slot `offset`. */ \
  X(PHI,              0)                  /* An input for each predecessor. */ \
  X(CATCH,            IS_KEPT)            /* Takes the pending exception. */ \
  X(THREAD,           IS_PURE)            /* The address of the current Thread. */ \
  X(FRAME,            IS_PURE)            /* This frame's StackFrame.position. */ \
  X(ADD,              IS_PURE | COMMUTES) \
  X(SUB,              IS_PURE) \
  X(MUL,              IS_PURE | COMMUTES) \
  X(MUL_HIGH,         IS_PURE | COMMUTES) \
  X(DIV,              IS_PURE)            /* An integer divisor is not zero. */ \
  X(REM,              IS_PURE) \
  X(AND,              IS_PURE | COMMUTES) \
  X(OR,               IS_PURE | COMMUTES) \
  X(XOR,              IS_PURE | COMMUTES) \
  X(SHL,              IS_PURE) \
  X(SHR,              IS_PURE) \
  X(USHR,             IS_PURE) \
  X(ROTATE_LEFT,      IS_PURE)            /* By a constant. */ \
  X(NEG,              IS_PURE) \
  X(ABS,              IS_PURE)            /* Of a float or double, like the next three. */ \
  X(SQRT,             IS_PURE) \
  X(ROUND,            IS_PURE)            /* `offset` is a Rounding. */ \
  X(FMA,              IS_PURE) \
  X(LEADING_ZEROS,    IS_PURE) \
  X(TRAILING_ZEROS,   IS_PURE) \
  X(BIT_COUNT,        IS_PURE) \
  X(SWAP_BYTES,       IS_PURE) \
  X(CONVERT,          IS_PURE)            /* From the input's type to the node's, as i2l and the like do. */ \
  X(NARROW,           IS_PURE)            /* To the type `access`, and back to int. */ \
  X(BIT_CAST,         IS_PURE) \
  X(MIRROR,           IS_PURE)            /* Of a class word. */ \
  X(COMPARE,          IS_PURE)            /* -1, 0 or 1; `offset` if either input is NaN. */ \
  X(SELECT,           IS_PURE)            /* left, right, value if the condition holds, value otherwise */ \
  X(BYTES_EQUAL,      0)                  /* Two byte arrays, neither null. */ \
  X(BYTES_COMPARE,    0)                  /* The same; as String.compareTo. */ \
  X(ADDRESS,          0)                  /* base, index. Good only until the next safepoint. */ \
  X(LOAD,             0)                  /* base, index or NULL */ \
  X(STORE,            IS_KEPT)            /* base, index or NULL, value */ \
  X(COMPARE_EXCHANGE, IS_KEPT | WRITES_ANY) /* base, index, value, expected value. Yields what it found. */ \
  X(EXCHANGE,         IS_KEPT | WRITES_ANY) /* base, index, value */ \
  X(FETCH_ADD,        IS_KEPT | WRITES_ANY) /* base, index, amount */ \
  X(FENCE,            IS_KEPT | WRITES_ANY) /* `offset` is a Fence. */ \
  X(VECTOR_LOOP,      IS_KEPT | WRITES_ANY) /* See vector.h. */ \
  X(KEEP_ALIVE,       IS_KEPT) \
  X(NEW,              MAY_COLLECT)        /* An instance of `cls`. */ \
  X(NEW_ARRAY,        IS_KEPT | MAY_COLLECT) /* length, which is not negative; class word */ \
  X(LOCK,             IS_KEPT | WRITES_ANY | MAY_COLLECT) /* Its state is that after locking. */ \
  X(UNLOCK,           IS_KEPT) \
  X(SELECT_METHOD,    IS_KEPT)            /* class word, interface method. Traps if selection fails. */ \
  X(CALL,             IS_KEPT | WRITES_ANY | IS_CALL | MAY_COLLECT) /* Method, then each argument slot. */ \
  X(CALL_BUILTIN,     IS_KEPT | WRITES_ANY | IS_CALL | MAY_COLLECT) /* `function` is a Builtin. */ \
  X(CALL_KERNEL,      IS_KEPT | IS_CALL)  /* `function` is an Intrinsic. Traps if that declines. */ \
  X(CALL_LEAF,        IS_CALL)            /* `function` is a C function of the inputs. */ \
  X(POLL,             IS_KEPT | MAY_COLLECT) /* First in a loop header; runs on the back edges. */ \
  X(GUARD,            IS_KEPT)            /* left, right. Traps unless the condition holds. */ \
  X(VIRTUAL,          0)                  /* The fields of the removed `allocation`. Only in a FrameState. */ \
  /* Each block ends with one of the rest. */ \
  X(JUMP,             IS_KEPT) \
  X(IF,               IS_KEPT)            /* left, right. To the first successor if the condition holds. */ \
  X(SWITCH,           IS_KEPT) \
  X(CATCHING,         IS_KEPT)            /* To the second successor if the call before it threw. */ \
  X(RETURN,           IS_KEPT) \
  X(THROW,            IS_KEPT)            /* Leaves the search for a handler to the run-time system. */ \
  X(TRAP,             IS_KEPT)            /* Goes on in the interpreter. */
// clang-format on

typedef enum __attribute__((packed)) NodeOp {
#define X(name, traits) NODE_##name,
  NODE_OPS(X)
#undef X
} NodeOp;

extern const uint8_t node_traits[];

// Each condition is next to its negation. Floats and doubles use only EQ, NE and the four unsigned ones, with
// NaN below everything and equal to nothing. The last five compare an object with a class word.
typedef enum __attribute__((packed)) Relation {
  IF_EQ,
  IF_NE,
  IF_LT,
  IF_GE,
  IF_GT,
  IF_LE,
  IF_BELOW,
  IF_ABOVE_EQ,
  IF_ABOVE,
  IF_BELOW_EQ,
  IF_INSTANCE,
  IF_NOT_INSTANCE,
  IF_CASTABLE, // An instance, or null.
  IF_NOT_CASTABLE,
  IF_EXACTLY, // Only in facts.
} Relation;

static inline Relation relation_negate(Relation relation) { return relation ^ 1; }
static inline bool relation_tests_type(Relation relation) { return relation >= IF_INSTANCE; }

// What a fence binds, besides the compiler.
typedef enum Fence {
  FENCE_ONLY_COMPILER,
  FENCE_SPIN, // Nothing, but it tells the processor that this loop waits for another.
  FENCE_HEAP, // The processor, unless the thread runs solo.
  FENCE_ALL,
} Fence;

typedef enum Rounding { ROUND_NEAREST, ROUND_DOWN, ROUND_UP } Rounding;

enum {
  // Of references.
  NON_NULL = 1 << 0,
  EXACT_CLASS = 1 << 1,
  // Of loads and stores.
  IMMUTABLE = 1 << 2,  // The same inputs always give the same value.
  RAW = 1 << 3,        // May touch any field or element, and stays where it is.
  ORDERED = 1 << 4,    // Has WRITES_ANY and IS_KEPT. Also for leaf calls that write.
  NO_BARRIER = 1 << 5, // The card needs no mark.
  MAY_FAULT = 1 << 6,  // Traps to its state if it faults, as on null. Also for type guards.
  FOLDED = 1 << 7,     // Is the memory operand of the next node.
  // Of allocations.
  ELIMINATED = 1 << 8,
  // Of type tests.
  LEFT_NON_NULL = 1 << 9,
  // Of builtin calls that stand for another instruction than an invoke, which the interpreter may run again.
  REPEATABLE = 1 << 10,
  // Of constant arrays whose elements do not change once they are set.
  STABLE = 1 << 11,
  // Of a throw that is not just passing an exception on.
  FIRST_THROW = 1 << 12,
  // Of a builtin call that is made only for its result.
  OPTIONAL = 1 << 13,
  // Of a raw access that is outside the heap or in an array of primitives.
  NOT_IN_OBJECTS = 1 << 14,
};

typedef struct Node Node;
typedef struct Block Block;

// What the interpreter needs to take over one frame.
typedef struct FrameState {
  struct FrameState *caller; // If inlined.
  Method *method;
  uint16_t bci, slot_count, lock_count;
  // In the newest state only: how many NODE_VIRTUALs describe the eliminated objects that any frame refers
  // to.
  uint16_t virtual_count;
  uint32_t mark;
  Node *values[]; // The slots, the locked objects, then the virtuals. NULL for what is dead or unknown.
} FrameState;

static inline uint32_t state_size(const FrameState *state) {
  return state->slot_count + state->lock_count + state->virtual_count;
}

// Sorted by key. Each range reaches up to the next one's first key.
typedef struct SwitchRange {
  int32_t first_key;
  uint32_t successor;
} SwitchRange;

typedef struct Member {
  int32_t offset;
  BasicType access;
} Member;

typedef struct Range {
  int32_t low, high;
} Range;

struct Node {
  NodeOp op;
  BasicType type;   // INT, LONG, FLOAT, DOUBLE, REF or VOID. Addresses of metadata are ints.
  BasicType access; // The type in memory. A reference with access TYPE_LONG is a plain pointer.
  Relation relation;
  uint8_t shift; // An address is base + (index << shift) + offset.
  uint16_t flags;
  uint32_t id, input_count, use_count;
  int32_t offset;
  Node **inputs;
  Node *next;
  Block *block;
  FrameState *state;
  Node *replacement;
  Node *same_hash;
  struct Fact *facts;
  union {
    Range range; // Of an int.
    Class *cls;  // A bound on a reference's class, or NULL. While `declared` is set, the class that names it.
  };
  const char *declared; // The descriptor of a reference whose class has not been looked up yet.
  union {
    Value constant;
    const Field *field; // NULL for an array element and for the VM's own data.
    void *function;
    Node *allocation;
    const struct VectorLoop *vector_loop;
    const Member *members;     // Of an eliminated allocation: what the inputs of its NODE_VIRTUALs are.
    const SwitchRange *ranges; // `offset` of them.
  };
  Node *bound; // For an element access, the length that its index was checked against.
  Origin origin;
};

typedef struct Loop {
  Block *header; // Its first predecessor is the only one outside the loop, and ends with a jump.
  Block *last;   // In the graph's order, where the blocks of a loop lie together.
  struct Loop *outer;
  uint32_t depth;
  bool has_inner;
} Loop;

struct Block {
  uint32_t id;    // After graph_order, its place in the order.
  uint32_t depth; // In the dominator tree.
  Block *dominator;
  LIST(Block *) predecessors, successors; // Only a block with one successor has an edge to one with several.
  Node *phis, *first, *last, *end;
  Loop *loop;      // The innermost, after graph_order.
  float frequency; // Runs for each entry to the compiled code.
  bool is_header;
  bool is_cold;
  bool dominates; // Whether it dominates the block at the insertion point.
  uint32_t mark;
};

enum { VALUE_TABLE_SIZE = 512 };

typedef struct Graph {
  Arena *arena;
  jmp_buf abandoned;
  const char *failure;
  Method *culprit; // The inlined method whose bytecode is being read, or NULL.
  Method *method;
  int32_t loop_bci; // Where code for on-stack replacement starts, or -1.
  LIST(Block *) blocks;
  LIST(Loop *) loops; // Outer ones first.
  uint32_t node_count, mark;
  bool
      has_dead_code; // After a test that always fails. It may misuse objects, so nothing must move out of it.
  Block *block;      // The insertion point is at its end.
  bool is_thrifty;   // Inlining has stopped short of what a busy method would get.
  Node *values[VALUE_TABLE_SIZE];
  // What the code relies on.
  LIST(Method *) inlined, not_overridden;
  LIST(Class *) guessed; // Classes that it names though no inlined method does.
  LIST(Object *) call_sites;
} Graph;

#define each_block(block, graph)                    \
  for (Block **at_ = (graph)->blocks.items, *block; \
       at_ < (graph)->blocks.items + (graph)->blocks.count && (block = *at_); at_++)
#define each_node(node, list) for (Node *node = (list); node; node = node->next)

// Gives up the compilation by a jump to `abandoned`.
void graph_abandon(Graph *g, const char *failure) __attribute__((noreturn, cold));

Node *node_new(Graph *g, NodeOp op, BasicType type, uint32_t input_count, Node *const *inputs);
// Makes a node and appends it at the insertion point.
Node *graph_add(Graph *g, NodeOp op, BasicType type, uint32_t input_count, Node *const *inputs);
#define INPUTS(...) COUNT_OF(((Node *[]){__VA_ARGS__})), ((Node *[]){__VA_ARGS__})
void node_replace(Node *node, Node *replacement);

static inline Node *node_resolve(Node *node) {
  while (node && node->replacement) node = node->replacement;
  return node;
}
static inline uint32_t node_traits_of(const Node *node) {
  if (node->flags & OPTIONAL) return node_traits[node->op] & ~IS_KEPT;
  return node_traits[node->op] | (node->flags & ORDERED ? WRITES_ANY | IS_KEPT : 0);
}
static inline bool node_is_constant(const Node *node) { return node->op == NODE_CONSTANT; }
static inline bool node_is_zero(const Node *node) { return node_is_constant(node) && !node->constant.bits; }
static inline bool node_is_allocation(const Node *node) {
  return node->op == NODE_NEW || node->op == NODE_NEW_ARRAY;
}
static inline bool type_is_floating(BasicType type) { return type == TYPE_FLOAT || type == TYPE_DOUBLE; }
// The type of a node that holds a value of this type.
static inline BasicType type_widened(BasicType type) { return type_shift(type) < 2 ? TYPE_INT : type; }
// The value of an int or long constant.
static inline int64_t node_integer(const Node *node) {
  return node->type == TYPE_INT ? node->constant.i : node->constant.j;
}
static inline Class *node_as_class(const Node *node) { return (Class *)node->constant.bits; }

// The new block is dominated by the one at the insertion point.
Block *block_new(Graph *g, float frequency);
void block_append(Block *block, Node *node);
Node *block_add_phi(Graph *g, Block *block, BasicType type, uint32_t input_count);
// Ends the block at the insertion point.
Node *graph_end_block(Graph *g, NodeOp op, uint32_t input_count, Node *const *inputs);
void block_link(Graph *g, Block *from, Block *to);
uint32_t block_predecessor_index(const Block *block, const Block *predecessor);
// Drops the nodes whose `block` has been cleared or changed.
void block_compact(Block *block);
Block *block_common_dominator(Block *a, Block *b);
bool block_dominates(const Block *dominator, const Block *block);
void graph_move_to(Graph *g, Block *block);

static inline bool loop_contains(const Loop *loop, const Block *block) {
  return block && block->id >= loop->header->id && block->id <= loop->last->id;
}

FrameState *state_new(Graph *g, const FrameState *shape);

// Removes needless phis and unused nodes, resolves replacements, and counts uses.
void graph_clean(Graph *g);
// Finds loops and cold blocks, and sorts the blocks: each after its forward predecessors, likely successors
// first, loops together.
void graph_order(Graph *g);
// Ends the VM if the graph, which is clean and ordered, breaks a rule of this header.
void graph_check(Graph *g, const char *after_pass);
void graph_print(const Graph *g, FILE *out);
