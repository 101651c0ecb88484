// The graph builder, which runs bytecode on nodes in place of values. It inlines, folds, numbers values and
// removes repeated checks and loads as it goes, and leaves out what has never run.
#pragma once

#include "vm/interp/interp.h"
#include "vm/jit/build/flow.h"
#include "vm/jit/ir/memory.h"
#include "vm/jit/ir/values.h"
#include "vm/runtime/hooks.h"

// One way through the code, up to the end of a block that is still open.
typedef struct Path {
  struct Path *next;
  Block *block;
  Node **slots; // The frame, then the locked objects. The second slot of a long or double is NULL.
  uint32_t top; // The first slot above the operand stack.
  uint32_t lock_count;
  Node *result;           // What a path that leaves its method returns or throws.
  FrameState *checkpoint; // Nothing has had an effect since, so a guard may resume there. May be NULL.
  Memory memory;
} Path;

// The method being compiled, or one inlined call.
typedef struct Scope {
  struct Scope *caller;
  Method *method;
  const Flow *flow;
  uint32_t depth, frame_slots;
  Path **waiting; // By FlowBlock.order: the paths that have reached it.
  Path **at_loop; // By FlowBlock.order: the path as it left the loop's latest header.
  Path *returns, *throws;
  bool has_traps;     // A debugger's.
  bool callers_catch; // An exception that leaves this method may meet a compiled handler.

  FlowBlock *block;
  Bytecode instruction;
  uint32_t top_before; // Path.top before the instruction. Popping leaves slots as they are.

  // While a call from here is being inlined.
  Path at_call;
  FrameState *call_state;
} Scope;

typedef struct Builder {
  Graph *graph;
  Scope *scope;
  Path
      *path; // The current one, whose block is the insertion point. An instruction may leave none or several.
  LIST(const Flow *) flows;
  bool keeps_locals; // For a debugger.
  bool is_generous;  // With inlining.
  bool guesses;      // False for a method that has been compiled too often.
} Builder;

// ---- The operand stack

static inline void push(Builder *b, Node *value) {
  b->path->slots[b->path->top++] = value;
  if (type_is_wide(value->type)) b->path->slots[b->path->top++] = NULL;
}
static inline Node *pop(Builder *b, BasicType type) {
  return b->path->slots[b->path->top -= type_slots(type)];
}
static inline Node **path_locks(const Builder *b, const Path *path) {
  return path->slots + b->scope->frame_slots;
}
static inline Node *null_constant(Builder *b) { return constant_object(b->graph, NULL); }

// ---- paths.c

Node **slots_copy(const Builder *b, Node *const *slots);
// Makes this path alone the current one.
void path_resume(Builder *b, Path *path);
// Adds the current paths to the list, leaving none.
void path_set_aside(Builder *b, Path **list);
// A copy of the current path, in a new successor of its block.
Path *path_branch(Builder *b, float frequency);
// The current path goes on where the test holds. Returns the path for where it does not.
Path *path_fork(Builder *b, Test test, float probability);
// Joins the current paths, which are before the instruction at bci.
void paths_merge(Builder *b, uint32_t bci);
// The current paths go to the block at this bci, leaving none.
void paths_go_to(Builder *b, uint32_t bci);
void loop_open(Builder *b, const FlowBlock *header);

// ---- states.c

FrameState *state_at(Builder *b, uint32_t bci, uint32_t top);
static inline FrameState *state_before(Builder *b) {
  return state_at(b, b->scope->instruction.bci, b->scope->top_before);
}
// For a call whose arguments have been popped.
FrameState *state_during_call(Builder *b);
FrameState *state_checkpoint(Builder *b);
// The path has done something that must not be done again. `writes_any` forgets what memory holds.
void path_has_effect(Builder *b, bool writes_any);

Origin origin_here(const Builder *b, Failure failure);
static inline bool may_guess(const Builder *b) {
  return b->guesses && !history_has_failed(origin_here(b, FAILED_GUESS));
}
// Traps unless the test holds. The path goes on even if it never does.
void build_guard(Builder *b, Test test, Failure failure);
// Ends the path.
void build_trap(Builder *b, Failure failure);
// Ends the path, so that the interpreter meets a debugger's trap.
void build_breakpoint(Builder *b);

// ---- throwing.c

// The checks of the JVMS. They trap to the interpreter, unless they have failed here before.
void check_non_null(Builder *b, Node *object);
// Returns the array's length.
Node *check_index(Builder *b, Node *array, Node *index);
void check_divisor(Builder *b, Node *divisor);
void check_cast(Builder *b, Node *object, Node *class_word);
void check_array_store(Builder *b, Node *array, Node *value);
void check_array_size(Builder *b, Node *length);
// Returns false, having ended the path, if nothing has begun to initialise the class.
bool check_initialized(Builder *b, Class *cls);

bool scope_catches(const Scope *scope);
// Both end the path. The second is for an exception that has been thrown elsewhere.
void build_throw(Builder *b, Node *exception);
void build_catch(Builder *b, Node *exception);
// Follows a call that has just been added.
void build_exception_edge(Builder *b);
// Calls a function that the interpreter may call again for the same instruction.
Node *build_runtime_call(Builder *b, Builtin function, BasicType type, uint32_t count, Node *const *args);

// ---- memory.c

// Where a load or store goes; see Node.
typedef struct Place {
  Node *base, *index, *bound;
  const Field *field;
  int32_t offset;
  uint8_t shift;
  BasicType access;
  uint16_t flags;
} Place;

Place place_of_field(Node *object, const Field *field);
Place place_of_element(Node *array, Node *index, Node *length, BasicType access);
static inline Place place_raw(Node *base, size_t offset, BasicType access) {
  return (Place){.base = base, .offset = (int32_t)offset, .access = access, .flags = RAW};
}
// Adds a node whose inputs are the place's base and index, then `count` more.
Node *build_access(Builder *b, NodeOp op, BasicType type, Place place, uint32_t count, Node *const *more);
Node *build_load(Builder *b, Place place);
void build_store(Builder *b, Place place, Node *value);
// An object pointer in the VM's own data.
Node *build_load_pointer(Builder *b, Node *base, size_t offset);
Node *build_get_field(Builder *b, Node *object, const Field *field);
void build_put_field(Builder *b, Node *object, const Field *field, Node *value);
Node *build_get_element(Builder *b, Node *array, Node *index, BasicType access);
void build_put_element(Builder *b, Node *array, Node *index, BasicType access, Node *value);
void build_fence(Builder *b, Fence fence);

Node *build_new(Builder *b, Class *cls);
// A class that is not constant is one of arrays of references.
Node *build_new_array(Builder *b, Node *class_word, Node *length);
// The state is that at `next_bci`.
void build_lock(Builder *b, Node *object, uint32_t next_bci);
void build_unlock(Builder *b, Node *object);

// ---- bytecodes.c, branches.c, scopes.c, invoke.c, inlining.c

// Runs scope->instruction on the one current path.
void build_instruction(Builder *b);
void build_branch(Builder *b, const Bytecode *instruction);
void build_switch(Builder *b, const Bytecode *instruction);
// NULL if the method cannot be compiled.
const Flow *builder_flow(Builder *b, Method *method);
// Runs the method on the current path, leaving the paths on which it returns. `args` have been popped.
void build_inlined(Builder *b, const Flow *flow, Node *const *args);
// Takes the current path out of the scope's method, onto scope->returns or scope->throws.
void scope_leave(Builder *b, Node *result, Path **list);
void build_invoke(Builder *b);
// Calls a builtin under a frame of its own. `caller` is NULL when that is the only frame.
Node *build_builtin_call(Builder *b, Method *method, Node *const *args, FrameState *caller);
// Calls a C function that neither safepoints nor throws. `writes` is whether it changes the heap.
Node *build_leaf_call(Builder *b, void *function, BasicType type, bool writes, uint32_t count,
                      Node *const *args);
// Returns the method's flow if a call of it here should be inlined, else NULL.
const Flow *inlining_choose(Builder *b, Method *method, Node *const *args);
