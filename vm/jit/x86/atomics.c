#include "vm/jit/x86/atomics.h"

#include "vm/jit/x86/convention.h"
#include "vm/runtime/thread.h"

static void jump_if_solo(Assembler *a, Label *label) {
  asm_alu_imm(a, ALU_CMP, BYTES, THREAD_FIELD(is_solo), false);
  asm_jump(a, CC_NE, label);
}

void emit_locked(Assembler *a, Atomic atomic) {
  asm_byte(a, X_LOCK);
  if (atomic.op == NODE_COMPARE_EXCHANGE)
    asm_op(a, X_CMPXCHG | atomic.size, atomic.other, atomic.place);
  else
    asm_op(a, (atomic.op == NODE_EXCHANGE ? X_XCHG : X_XADD) | atomic.size, RAX, atomic.place);
}

// Moves, unlike the same instructions without their prefix, let the processor forward the value at once.
static void emit_plain(Assembler *a, Atomic atomic, Label *done) {
  if (atomic.op == NODE_COMPARE_EXCHANGE) {
    asm_alu(a, ALU_CMP, atomic.size, RAX, atomic.place);
    asm_op(a, X_LOAD | atomic.size, RAX, atomic.place);
    asm_jump(a, CC_NE, done);
  } else {
    asm_move(a, atomic.other, in_reg(RAX));
    asm_op(a, X_LOAD | atomic.size, RAX, atomic.place);
    if (atomic.op == NODE_FETCH_ADD) asm_alu(a, ALU_ADD, atomic.size, atomic.other, in_reg(RAX));
  }
  asm_op(a, X_STORE | atomic.size, atomic.other, atomic.place);
}

void emit_atomic_in_heap(Assembler *a, Atomic atomic) {
  Label solo = {.near = true}, done = {.near = true};
  jump_if_solo(a, &solo);
  emit_locked(a, atomic);
  asm_jump(a, CC_ALWAYS, &done);
  asm_bind(a, &solo);
  emit_plain(a, atomic, &done);
  asm_bind(a, &done);
}

void emit_fence(Assembler *a, Fence fence) {
  if (fence == FENCE_SPIN) asm_short(a, X_PAUSE, RAX);
  if (fence < FENCE_HEAP) return;
  Label done = {.near = true};
  if (fence == FENCE_HEAP) jump_if_solo(a, &done);
  // A locked instruction is cheaper than mfence, and this word is not one that the frame is about to read.
  asm_byte(a, X_LOCK);
  asm_alu_imm(a, ALU_ADD, 0, at(RSP, -64), 0);
  asm_bind(a, &done);
}
