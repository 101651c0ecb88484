#include "vm/jit/x86/stubs.h"

#include "vm/jit/code/frames.h"
#include "vm/jit/code/runtime.h"
#include "vm/jit/ir/bits.h"
#include "vm/jit/log.h"
#include "vm/jit/x86/atomics.h"
#include "vm/jit/x86/convention.h"
#include "vm/runtime/monitor.h"

Stubs stubs;
__attribute__((used)) static const void *interpret_stub;

__attribute__((naked)) void interpreted_entry(void) { __asm__("jmp *interpret_stub(%rip)"); }

static const Reg c_preserved[] = {RBX, RBP, R12, R13, R14, R15};

static const uint8_t *begin(Assembler *a) {
  asm_align(a, 16);
  return a->next;
}

static void grow_stack(Assembler *a, int32_t words) {
  asm_op(a, X_LEA | WIDE, RSP, at(RSP, (int64_t)words * -8));
}

static Operand activation_field(Assembler *a, size_t offset) {
  asm_move(a, SCRATCH, THREAD_FIELD(activation));
  return at(SCRATCH, (int64_t)offset);
}

// RSP points to the return address into the newest compiled frame.
static void record_exit(Assembler *a) {
  asm_spill(a, activation_field(a, offsetof(CompiledActivation, exit)), RSP);
}

static void call_with_thread(Assembler *a, const void *function) {
  asm_move(a, RDI, in_reg(THREAD_REG));
  asm_call_c(a, function);
}

static void return_or_unwind(Assembler *a) {
  asm_alu_imm(a, ALU_CMP, WIDE, THREAD_FIELD(exception), 0);
  asm_jump_to(a, CC_NE, stubs.unwind);
  asm_byte(a, X_RET);
}

// The interpreter has finished a frame, and the activation's exit is now that frame's return address.
static void return_for_deoptimized(Assembler *a) {
  asm_move(a, RSP, activation_field(a, offsetof(CompiledActivation, exit)));
  return_or_unwind(a);
}

static void save_registers(Assembler *a) {
  grow_stack(a, SAVED_WORDS);
  each_bit (reg, ALL_REGISTERS) asm_spill(a, frame_word(reg), reg);
}

static void restore_and_return(Assembler *a) {
  each_bit (reg, ALL_REGISTERS) asm_move(a, reg, frame_word(reg));
  grow_stack(a, -SAVED_WORDS);
  asm_byte(a, X_RET);
}

// Pushes the slots from R8 - 1 down to REGISTER_ARGUMENTS, after a gap that keeps the stack aligned.
static void push_stack_arguments(Assembler *a, Reg slots) {
  Label again = {0}, done = {.near = true};
  asm_alu_imm(a, ALU_CMP, 0, in_reg(R8), REGISTER_ARGUMENTS);
  asm_jump(a, CC_BELOW_EQ, &done);
  asm_alu_imm(a, ALU_ADD, 0, in_reg(R8), 1);
  asm_alu_imm(a, ALU_AND, 0, in_reg(R8), -2);
  asm_bind(a, &again);
  asm_op(a, X_INDIRECT, INDIRECT_PUSH, at_indexed(slots, R8, 3, -8));
  asm_alu_imm(a, ALU_SUB, 0, in_reg(R8), 1);
  asm_alu_imm(a, ALU_CMP, 0, in_reg(R8), REGISTER_ARGUMENTS);
  asm_jump(a, CC_ABOVE, &again);
  asm_bind(a, &done);
}

static void generate_enter(Assembler *a) {
  stubs.enter = (__typeof__(stubs.enter))begin(a);
  for (size_t i = 0; i < COUNT_OF(c_preserved); i++) asm_short(a, X_PUSH, c_preserved[i]);
  asm_move(a, THREAD_REG, in_reg(RDI));
  asm_spill(a, activation_field(a, offsetof(CompiledActivation, entry)), RSP);
  asm_move(a, RAX, in_reg(RSI));
  asm_move(a, R10, in_reg(RDX));
  asm_move(a, SCRATCH, in_reg(RCX));
  push_stack_arguments(a, R10);
  grow_stack(a, FIRST_ARGUMENT_WORD);
  for (int i = 0; i < REGISTER_ARGUMENTS; i++) asm_move(a, argument_registers[i], at(R10, (int64_t)i * 8));
  asm_op(a, X_INDIRECT, INDIRECT_CALL, in_reg(SCRATCH));
  stubs.entered = a->next;
  asm_move(a, RSP, activation_field(a, offsetof(CompiledActivation, entry)));
  for (size_t i = COUNT_OF(c_preserved); i--;) asm_short(a, X_POP, c_preserved[i]);
  asm_byte(a, X_RET);
}

static void generate_unwind(Assembler *a) {
  stubs.unwind = begin(a);
  asm_move(a, RSI, in_reg(RSP));
  grow_stack(a, 1);
  call_with_thread(a, runtime_unwind);
  asm_op(a, X_LEA | WIDE, RSP, at(RAX, 8));
  asm_op(a, X_INDIRECT, INDIRECT_JUMP, in_reg(RDX));
}

static void generate_interpret(Assembler *a) {
  interpret_stub = stubs.interpret = begin(a);
  record_exit(a);
  grow_stack(a, 1);
  for (int i = REGISTER_ARGUMENTS; i--;) asm_short(a, X_PUSH, argument_registers[i]);
  asm_move(a, RSI, in_reg(RAX));
  asm_move(a, RDX, in_reg(RSP));
  call_with_thread(a, runtime_interpret);
  grow_stack(a, -REGISTER_ARGUMENTS - 1);
  return_or_unwind(a);
}

static void generate_call_builtin(Assembler *a) {
  stubs.call_builtin = begin(a);
  record_exit(a);
  asm_move(a, RBX, THREAD_FIELD(handles_top));
  asm_move(a, RDI, in_reg(THREAD_REG));
  asm_op(a, X_LEA | WIDE, RSI, frame_word(1 + FIRST_ARGUMENT_WORD));
  grow_stack(a, 1);
  asm_op(a, X_INDIRECT, INDIRECT_CALL, in_reg(RAX));
  grow_stack(a, -1);
  asm_spill(a, THREAD_FIELD(handles_top), RBX);
  return_or_unwind(a);
}

static void generate_slow_path(Assembler *a) {
  Label deoptimized = {0};
  stubs.slow_path = begin(a);
  record_exit(a);
  save_registers(a);
  call_with_thread(a, runtime_slow_path);
  asm_op(a, X_TEST, RDX, in_reg(RDX));
  asm_jump(a, CC_NE, &deoptimized);
  restore_and_return(a);
  asm_bind(a, &deoptimized);
  return_for_deoptimized(a);
}

// The return address that led here is still just below RSP, where signal handlers leave it alone.
static void generate_deoptimize(Assembler *a) {
  stubs.deoptimize = begin(a);
  grow_stack(a, 1);
  record_exit(a);
  grow_stack(a, 1);
  asm_move(a, RSI, in_reg(RAX));
  call_with_thread(a, runtime_returned);
  return_for_deoptimized(a);
}

// Changes the lock bits of the object in SCRATCH, and sets the zero flag if they were as expected.
static void swap_lock_bits(Assembler *a, int32_t from, int32_t to) {
  Operand status = at(SCRATCH, offsetof(Object, status));
  asm_op(a, X_LOAD, RAX, status);
  asm_alu_imm(a, ALU_AND, 0, in_reg(RAX), ~LOCK_MASK);
  asm_op(a, X_LEA, R10, at(RAX, to));
  if (from) asm_alu_imm(a, ALU_OR, 0, in_reg(RAX), from);
  emit_atomic_in_heap(a, (Atomic){NODE_COMPARE_EXCHANGE, 0, status, R10});
}

// As monitor_try_enter.
static void generate_lock(Assembler *a) {
  Label record = {.near = true}, done = {.near = true};
  stubs.lock = begin(a);
  asm_move(a, R10, THREAD_FIELD(locks_top));
  asm_alu(a, ALU_CMP, WIDE, R10, THREAD_FIELD(locks_end));
  asm_op(a, X_SET + CC_EQ, 0, in_reg(RAX));
  asm_alu_imm(a, ALU_CMP, BYTES, in_reg(RAX), 0);
  asm_jump(a, CC_NE, &done);
  asm_alu(a, ALU_CMP, WIDE, SCRATCH, at(R10, -(int64_t)sizeof(HeldLock)));
  asm_op(a, X_SET + CC_NE, 0, at(R10, offsetof(HeldLock, is_first)));
  asm_jump(a, CC_EQ, &record);
  swap_lock_bits(a, LOCK_FREE, LOCK_THIN);
  asm_jump(a, CC_NE, &done);
  asm_move(a, R10, THREAD_FIELD(locks_top));
  asm_bind(a, &record);
  asm_spill(a, at(R10, offsetof(HeldLock, object)), SCRATCH);
  asm_op(a, X_LEA | WIDE, RAX, frame_word(1));
  asm_spill(a, at(R10, offsetof(HeldLock, frame)), RAX);
  asm_op(a, X_LEA | WIDE, R10, at(R10, sizeof(HeldLock)));
  asm_spill(a, THREAD_FIELD(locks_top), R10);
  asm_bind(a, &done);
  asm_byte(a, X_RET);
}

// As monitor_try_exit, then monitor_exit.
static void generate_unlock(Assembler *a) {
  const int64_t entry = sizeof(HeldLock);
  Label pop = {.near = true}, slow = {.near = true};
  stubs.unlock = begin(a);
  asm_move(a, R10, THREAD_FIELD(locks_top));
  asm_alu(a, ALU_CMP, WIDE, SCRATCH, at(R10, -entry));
  asm_jump(a, CC_NE, &slow);
  asm_alu_imm(a, ALU_CMP, BYTES, at(R10, (int64_t)offsetof(HeldLock, is_first) - entry), false);
  asm_jump(a, CC_EQ, &pop);
  swap_lock_bits(a, LOCK_THIN, LOCK_FREE);
  asm_jump(a, CC_NE, &slow);
  asm_bind(a, &pop);
  asm_alu_imm(a, ALU_SUB, WIDE, THREAD_FIELD(locks_top), entry);
  asm_byte(a, X_RET);
  asm_bind(a, &slow);
  save_registers(a);
  asm_move(a, RSI, in_reg(SCRATCH));
  call_with_thread(a, monitor_exit);
  restore_and_return(a);
}

// As class_is_subtype. A secondary supertype that it finds goes into the class's cache. An entry there
// is never replaced, or threads that test for two interfaces would fight over its cache line.
static void generate_is_subtype(Assembler *a) {
  Label again = {0}, found = {.near = true}, done = {.near = true};
  stubs.is_subtype = begin(a);
  const Reg saved[] = {RAX, RCX, RDX, RBX};
  for (size_t i = 0; i < COUNT_OF(saved); i++) asm_short(a, X_PUSH, saved[i]);
  asm_move(a, RAX, frame_word(COUNT_OF(saved) + 1));
  asm_op(a, X_LOAD_U8, RCX, at(RAX, offsetof(Class, depth)));
  asm_alu(a, ALU_CMP, WIDE, RAX, at_indexed(SCRATCH, RCX, 3, offsetof(Class, display)));
  asm_jump(a, CC_EQ, &done);
  asm_alu_imm(a, ALU_CMP, 0, in_reg(RCX), DISPLAY_DEPTH);
  asm_jump(a, CC_NE, &done);
  asm_op(a, X_IMUL_IMM, RBX, in_reg(RAX));
  asm_int32(a, SECONDARY_HASH_FACTOR);
  asm_shift_imm(a, SHIFT_SHR, 0, RBX, SECONDARY_HASH_SHIFT);
  asm_alu_imm(a, ALU_AND, 0, in_reg(RBX), SECONDARY_CACHE_SIZE - 1);
  Operand cached = at_indexed(SCRATCH, RBX, 2, offsetof(Class, secondary_cache));
  asm_alu(a, ALU_CMP, 0, RAX, cached);
  asm_jump(a, CC_EQ, &done);
  asm_op(a, X_LOAD, RCX, at(SCRATCH, offsetof(Class, secondary_count)));
  asm_move(a, RDX, at(SCRATCH, offsetof(Class, secondaries)));
  asm_bind(a, &again);
  asm_alu_imm(a, ALU_SUB, 0, in_reg(RCX), 1);
  asm_jump(a, CC_SIGN, &done);
  asm_alu(a, ALU_CMP, WIDE, RAX, at_indexed(RDX, RCX, 3, 0));
  asm_jump(a, CC_NE, &again);
  asm_alu_imm(a, ALU_CMP, 0, cached, 0);
  asm_jump(a, CC_NE, &found);
  asm_op(a, X_STORE, RAX, cached);
  asm_bind(a, &found);
  asm_alu(a, ALU_XOR, 0, RCX, in_reg(RCX));
  asm_bind(a, &done);
  for (size_t i = COUNT_OF(saved); i--;) asm_short(a, X_POP, saved[i]);
  asm_byte(a, X_RET - 1); // And pop this many bytes:
  asm_byte(a, 8);
  asm_byte(a, 0);
}

void stubs_generate(uint8_t *memory) {
  Relocation relocations[16];
  Assembler a = {memory, memory, relocations, 0};
  static const struct {
    const char *name;
    void (*generate)(Assembler *a);
  } generators[] = {{"enter", generate_enter},
                    {"unwind", generate_unwind},
                    {"interpret", generate_interpret},
                    {"call_builtin", generate_call_builtin},
                    {"slow_path", generate_slow_path},
                    {"deoptimize", generate_deoptimize},
                    {"lock", generate_lock},
                    {"unlock", generate_unlock},
                    {"is_subtype", generate_is_subtype}};
  for (size_t i = 0; i < COUNT_OF(generators); i++) {
    const uint8_t *start = a.next;
    generators[i].generate(&a);
    log_stub(generators[i].name, start, (size_t)(a.next - start));
  }
  assert(asm_position(&a) <= STUBS_BYTES);
  asm_finish(&a, memory);
}
