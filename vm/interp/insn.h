// The interpreter's register-form instructions. Each is one or more 8-byte units. In the first, `a` is the
// slot written (or for a store the slot stored) and `b` and `c` are slots read, unless the table says
// otherwise.
//
// An instruction that names a constant starts as a LINK_ op and is rewritten in place, to one of the same
// length, when it first runs. Its later units are written before its first, so other threads see either form
// whole.
#pragma once

#include "vm/runtime/types.h"

typedef union Insn {
  uint64_t bits;
  struct {
    uint16_t op, a;
    union {
      struct {
        uint16_t b, c;
      };
      int32_t imm;
    };
  };
  // The forms of later units.
  struct {
    int32_t jump; // In units, from the instruction's first.
    union {
      struct {
        uint16_t taken, not_taken;
      };
      int32_t countdown;
    };
  };
  struct {
    uint32_t key, target; // Low-memory addresses and indexes.
  };
  uint16_t args[4];
  Value value;
  Class *cls;
  Handle handle;
} Insn;

// clang-format off
// Each has a form on two slots, and a form _K whose right operand is in a second unit.
//  name   result  x  y  expression
#define BINARY_INSNS(X) \
  X(IADD,  int,    i, i, x + y) \
  X(ISUB,  int,    i, i, x - y) \
  X(IMUL,  int,    i, i, x * y) \
  X(IAND,  int,    i, i, x & y) \
  X(IOR,   int,    i, i, x | y) \
  X(IXOR,  int,    i, i, x ^ y) \
  X(ISHL,  int,    i, i, (int32_t)((uint32_t)x << (y & 31))) \
  X(ISHR,  int,    i, i, x >> (y & 31)) \
  X(IUSHR, int,    i, i, (int32_t)((uint32_t)x >> (y & 31))) \
  X(LADD,  long,   j, j, x + y) \
  X(LSUB,  long,   j, j, x - y) \
  X(LMUL,  long,   j, j, x * y) \
  X(LAND,  long,   j, j, x & y) \
  X(LOR,   long,   j, j, x | y) \
  X(LXOR,  long,   j, j, x ^ y) \
  X(LSHL,  long,   j, i, (int64_t)((uint64_t)x << (y & 63))) \
  X(LSHR,  long,   j, i, x >> (y & 63)) \
  X(LUSHR, long,   j, i, (int64_t)((uint64_t)x >> (y & 63))) \
  X(FADD,  float,  f, f, x + y) \
  X(FSUB,  float,  f, f, x - y) \
  X(FMUL,  float,  f, f, x * y) \
  X(FDIV,  float,  f, f, x / y) \
  X(FREM,  float,  f, f, java_frem(x, y)) \
  X(DADD,  double, d, d, x + y) \
  X(DSUB,  double, d, d, x - y) \
  X(DMUL,  double, d, d, x * y) \
  X(DDIV,  double, d, d, x / y) \
  X(DREM,  double, d, d, java_drem(x, y)) \
  X(LCMP,  int,    j, j, (x > y) - (x < y)) \
  X(FCMPL, int,    f, f, java_cmpl(x, y)) \
  X(FCMPG, int,    f, f, java_cmpg(x, y)) \
  X(DCMPL, int,    d, d, java_cmpl(x, y)) \
  X(DCMPG, int,    d, d, java_cmpg(x, y))

// The same, for those that throw when y is zero.
#define DIVIDING_INSNS(X) \
  X(IDIV,  int,    i, i, java_idiv(x, y)) \
  X(IREM,  int,    i, i, java_irem(x, y)) \
  X(LDIV,  long,   j, j, java_ldiv(x, y)) \
  X(LREM,  long,   j, j, java_lrem(x, y))

#define UNARY_INSNS(X) \
  X(INEG, int,    i, -x) \
  X(LNEG, long,   j, -x) \
  X(FNEG, float,  f, -x) \
  X(DNEG, double, d, -x) \
  X(I2L,  long,   i, x) \
  X(I2F,  float,  i, (float)x) \
  X(I2D,  double, i, x) \
  X(L2I,  int,    j, (int32_t)x) \
  X(L2F,  float,  j, (float)x) \
  X(L2D,  double, j, (double)x) \
  X(F2I,  int,    f, java_d2i(x)) \
  X(F2L,  long,   f, java_d2l(x)) \
  X(F2D,  double, f, x) \
  X(D2I,  int,    d, java_d2i(x)) \
  X(D2L,  long,   d, java_d2l(x)) \
  X(D2F,  float,  d, (float)x) \
  X(I2B,  int,    i, (int8_t)x) \
  X(I2C,  int,    i, (uint16_t)x) \
  X(I2S,  int,    i, (int16_t)x)

// In the order of the JVM's branches, so that flipping the lowest bit negates one.
#define CONDITIONS(X) X(EQ, ==) X(NE, !=) X(LT, <) X(GE, >=) X(GT, >) X(LE, <=)

// Loads and stores by the width of the value in the heap. A float is an int here, and a double a long.
#define LOAD_WIDTHS(X) X(BYTE, int8_t, int) X(CHAR, uint16_t, int) X(SHORT, int16_t, int) X(INT, int32_t, int) X(LONG, int64_t, long) X(REF, Ref, decoded)

// The stores that have a form LOG_name, which first puts the old value in the journal.
//  name               in the heap  is a reference
#define LOGGED_ARRAY_STORES(X) \
  X(ASTORE_BYTE,       int8_t,  false) \
  X(ASTORE_SHORT,      int16_t, false) \
  X(ASTORE_INT,        int32_t, false) \
  X(ASTORE_LONG,       int64_t, false) \
  X(ASTORE_REF,        Ref,     true)
#define LOGGED_FIELD_STORES(X) \
  X(PUT_BOOLEAN,       int8_t,  false) \
  X(PUT_BYTE,          int8_t,  false) \
  X(PUT_SHORT,         int16_t, false) \
  X(PUT_INT,           int32_t, false) \
  X(PUT_LONG,          int64_t, false) \
  X(PUT_REF,           Ref,     true)
#define LOGGED_STATIC_STORES(X) \
  X(PUT_STATIC_INT,    int32_t, false) \
  X(PUT_STATIC_LONG,   int64_t, false) \
  X(PUT_STATIC_REF,    Ref,     true)
#define LOGGED_STORES(X) LOGGED_ARRAY_STORES(X) LOGGED_FIELD_STORES(X) LOGGED_STATIC_STORES(X)

//  name           units
#define OTHER_INSNS(X) \
  X(NOP,              1) \
  X(MOVE,             1) \
  X(CONST,            1) /* imm, zero-extended */ \
  X(CONST_WIDE,       2) \
  X(CONST_HANDLE,     2) \
  X(IADD_SMALL,       1) /* c is a signed constant */ \
  X(GOTO,             1) /* forwards, by imm */ \
  X(LOOP,             2) /* backwards, with a poll; a is the target's bci and b its stack depth */ \
  X(IINC_LOOP,        1) /* adds imm to a, then runs the LOOP that follows */ \
  X(IF_SAME,          2) /* branches read a and b */ \
  X(IF_NOT_SAME,      2) \
  X(IF_NULL,          2) \
  X(IF_NOT_NULL,      2) \
  X(TABLESWITCH,      2) /* on a; imm cases; then the default and a unit for each case, with its key; then how often each was taken */ \
  X(LOOKUPSWITCH,     2) \
  X(RET,              1) \
  X(TAG_LOCAL,        1) /* notes in slot b on whether local a holds a reference (c) */ \
  X(RETURN,           1) \
  X(RETURN_CONST,     1) \
  X(RETURN_BOOLEAN,   1) \
  X(RETURN_SLOWLY,    1) /* narrows the result and unlocks */ \
  X(THROW,            1) \
  X(ARRAY_LENGTH,     1) \
  X(ASTORE_BYTE,      1) \
  X(ASTORE_SHORT,     1) \
  X(ASTORE_INT,       1) \
  X(ASTORE_LONG,      1) \
  X(ASTORE_REF,       1) \
  X(PUT_BOOLEAN,      1) /* c is the field's offset */ \
  X(PUT_BYTE,         1) \
  X(PUT_SHORT,        1) \
  X(PUT_INT,          1) \
  X(PUT_LONG,         1) \
  X(PUT_REF,          1) \
  X(PUT_VOLATILE_BOOLEAN, 1) \
  X(PUT_VOLATILE_INT, 1) \
  X(PUT_VOLATILE_LONG, 1) \
  X(PUT_VOLATILE_REF, 1) \
  X(PUT_STATIC_INT,   2) /* imm is the offset in the mirror */ \
  X(PUT_STATIC_LONG,  2) \
  X(PUT_STATIC_REF,   2) \
  X(PUT_STATIC,       2) /* by its Field */ \
  X(NEW,              2) \
  X(NEW_ARRAY,        2) \
  X(CHECKCAST,        2) \
  X(INSTANCEOF,       2) \
  X(MONITOR_ENTER,    1) \
  X(MONITOR_EXIT,     1) \
  X(LINK_FIELD,       1) \
  X(LINK_CONSTANT,    2) /* a static field, a class or a loadable constant */ \
  /* Calls: b is where the callee's slots start and c the number of argument slots. The second unit says what to */ \
  /* call, and the third names the first four arguments' slots; the rest lie just below the callee's frame. */ \
  X(LINK_CALL,        3) \
  X(CALL_STATIC,      3) \
  X(CALL_APPENDIX,    3) /* key is a Handle *, for one more argument */ \
  X(CALL_DIRECT,      3) \
  X(CALL_CACHED,      3) /* key is the one receiver class seen */ \
  X(CALL_VIRTUAL,     3) /* key is the vtable index, and target the CallSite or 0 */ \
  X(CALL_INTERFACE,   3) /* key is the resolved method, and target the CallSite */ \
  X(OBJECT_INIT,      3) /* a call of Object's constructor */ \
  X(REGISTER_FINALIZER, 1) /* that constructor's own body */ \
  /* Only in logged code (journal.h). */ \
  X(LOG_INT,          1) /* local a; b says that it is an argument */ \
  X(LOG_WIDE,         1) \
  X(LOG_REF,          1) \
  X(LOG_RESULT_INT,   1) /* a; if b is set, also does the work of the RETURN that follows, masked by c */ \
  X(LOG_RESULT_WIDE,  1) \
  X(LOG_RESULT_REF,   1) \
  X(LOG_RETURN_CONST, 1) \
  X(LOG_ENTER,        3) /* b int and c reference arguments, whose slots are in the later units */ \
  X(LOG_IF_SAME,      2) /* these branches log when they are taken */ \
  X(LOG_IF_NOT_SAME,  2) \
  X(LOG_IF_NULL,      2) \
  X(LOG_IF_NOT_NULL,  2) \
  X(LOG_JUMP,         1) /* a GOTO to the bci a */ \
  X(LOG_LOOP,         1) /* runs the LOOP to the bci a that follows */ \
  X(LOG_IINC_LOOP,    1) \
  /* Ways into a method other than its first instruction. The frame holds only its arguments. */ \
  X(ENTER_UNTRANSLATED, 1) \
  X(ENTER_SYNCHRONIZED, 1) \
  X(ENTER_NATIVE,     1) \
  X(ENTER_INTRINSIC,  1) \
  X(ENTER_COMPILED,   1) \
  X(ENTER_BASIC,      1) \
  X(ENTER_LINKER,     1) \
  X(EXIT,             1) /* back to C */

// Defines INSN(name, units) first.
#define BINARY_INSN(name, ...) INSN(name, 1) INSN(name##_K, 2)
#define UNARY_INSN(name, ...) INSN(name, 1)
#define IF_INSN(name, ...) INSN(IF_##name, 2)
#define IF_K_INSN(name, ...) INSN(IF_##name##_K, 2)
#define IF_LONG_INSN(name, ...) INSN(IF_LONG_##name, 2)
#define ALOAD_INSN(name, ...) INSN(ALOAD_##name, 1)
#define GET_INSN(name, ...) INSN(GET_##name, 1)
#define GET_STATIC_INSN(name, ...) INSN(GET_STATIC_##name, 2)
#define LOGGED_INSN(name, ...) INSN(LOG_##name, 1)
#define LOGGED_STATIC_INSN(name, ...) INSN(LOG_##name, 2)
#define LOG_IF_INSN(name, ...) INSN(LOG_IF_##name, 2)
#define LOG_IF_K_INSN(name, ...) INSN(LOG_IF_##name##_K, 2)
#define ALL_INSNS \
  OTHER_INSNS(INSN) CONDITIONS(LOG_IF_INSN) CONDITIONS(LOG_IF_K_INSN) \
  LOGGED_ARRAY_STORES(LOGGED_INSN) LOGGED_FIELD_STORES(LOGGED_INSN) LOGGED_STATIC_STORES(LOGGED_STATIC_INSN) \
  BINARY_INSNS(BINARY_INSN) DIVIDING_INSNS(BINARY_INSN) UNARY_INSNS(UNARY_INSN) \
  CONDITIONS(IF_INSN) CONDITIONS(IF_K_INSN) CONDITIONS(IF_LONG_INSN) \
  LOAD_WIDTHS(ALOAD_INSN) LOAD_WIDTHS(GET_INSN) LOAD_WIDTHS(GET_STATIC_INSN)

typedef enum Op {
#define INSN(name, units) I_##name,
  ALL_INSNS
#undef INSN
  INSN_COUNT
} Op;

typedef enum LoadWidth {
#define X(name, ...) LOAD_##name,
  LOAD_WIDTHS(X)
#undef X
} LoadWidth;
// clang-format on

enum {
  TRAP_BIT = 0x100, // Added to an op, it makes the interpreter tell the debugger first.
  CALL_UNITS = 3,
  INLINE_ARGUMENTS = 4,
  // How many arguments LOG_ENTER can log by itself.
  LOGGED_INT_ARGUMENTS = 2,
  LOGGED_REF_ARGUMENTS = 3,
};
_Static_assert((int)INSN_COUNT <= (int)TRAP_BIT, "ops must leave the trap bit free");

static inline Op insn_op(const Insn *insn) {
  return __atomic_load_n(&insn->op, __ATOMIC_ACQUIRE) & ~TRAP_BIT;
}

static inline uint32_t insn_units(const Insn *insn) {
  static const uint8_t units[] = {
#define INSN(name, units) units,
      ALL_INSNS
#undef INSN
  };
  Op op = insn_op(insn);
  return units[op] + (op == I_TABLESWITCH || op == I_LOOKUPSWITCH ? 2 * insn->imm + 1 : 0);
}

// In the order of the ops.
typedef enum LoggedWidth { LOGGED_INT, LOGGED_WIDE, LOGGED_REF } LoggedWidth;

static inline LoggedWidth logged_width_of(BasicType type) {
  return type == TYPE_REF ? LOGGED_REF : type_is_wide(type) ? LOGGED_WIDE : LOGGED_INT;
}

// Both return any other op as it is.
static inline Op logged_branch(Op op) {
  if (op >= I_IF_EQ && op <= I_IF_LE_K) return op - I_IF_EQ + I_LOG_IF_EQ;
  return op >= I_IF_SAME && op <= I_IF_NOT_NULL ? op - I_IF_SAME + I_LOG_IF_SAME : op;
}

static inline Op logged_store(Op op) {
  switch (op) {
#define X(name, ...) \
  case I_##name: return I_LOG_##name;
    LOGGED_STORES(X)
#undef X
  default: return op;
  }
}

static inline LoadWidth load_width_of(BasicType type) {
  if (type == TYPE_REF) return LOAD_REF;
  if (type == TYPE_CHAR) return LOAD_CHAR;
  return (LoadWidth[]){LOAD_BYTE, LOAD_SHORT, LOAD_INT, LOAD_LONG}[type_shift(type)];
}
