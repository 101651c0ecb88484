// The JVM's instruction set (JVMS 6.5), written once for the verifier, translator, compiler and disassembler.
#pragma once

#include "common/base.h"

// Stack effects spell one value per letter, deepest first: I, J, F, D, or A for a reference. They are NULL
// where the constant pool or the stack's shape decides.
// clang-format off
//  name             code  operands      pops   pushes flags
#define OPCODES(X) \
  X(NOP,             0x00, NONE,         "",    "",   0) \
  X(ACONST_NULL,     0x01, NONE,         "",    "A",  0) \
  X(ICONST_M1,       0x02, NONE,         "",    "I",  0) \
  X(ICONST_0,        0x03, NONE,         "",    "I",  0) \
  X(ICONST_1,        0x04, NONE,         "",    "I",  0) \
  X(ICONST_2,        0x05, NONE,         "",    "I",  0) \
  X(ICONST_3,        0x06, NONE,         "",    "I",  0) \
  X(ICONST_4,        0x07, NONE,         "",    "I",  0) \
  X(ICONST_5,        0x08, NONE,         "",    "I",  0) \
  X(LCONST_0,        0x09, NONE,         "",    "J",  0) \
  X(LCONST_1,        0x0a, NONE,         "",    "J",  0) \
  X(FCONST_0,        0x0b, NONE,         "",    "F",  0) \
  X(FCONST_1,        0x0c, NONE,         "",    "F",  0) \
  X(FCONST_2,        0x0d, NONE,         "",    "F",  0) \
  X(DCONST_0,        0x0e, NONE,         "",    "D",  0) \
  X(DCONST_1,        0x0f, NONE,         "",    "D",  0) \
  X(BIPUSH,          0x10, S1,           "",    "I",  0) \
  X(SIPUSH,          0x11, S2,           "",    "I",  0) \
  X(LDC,             0x12, CP1,          NULL,  NULL, OPF_THROWS) \
  X(LDC_W,           0x13, CP2,          NULL,  NULL, OPF_THROWS) \
  X(LDC2_W,          0x14, CP2,          NULL,  NULL, OPF_THROWS) \
  X(ILOAD,           0x15, LOCAL,        "",    "I",  OPF_LOADS) \
  X(LLOAD,           0x16, LOCAL,        "",    "J",  OPF_LOADS) \
  X(FLOAD,           0x17, LOCAL,        "",    "F",  OPF_LOADS) \
  X(DLOAD,           0x18, LOCAL,        "",    "D",  OPF_LOADS) \
  X(ALOAD,           0x19, LOCAL,        "",    "A",  OPF_LOADS) \
  X(ILOAD_0,         0x1a, NONE,         "",    "I",  OPF_LOADS) \
  X(ILOAD_1,         0x1b, NONE,         "",    "I",  OPF_LOADS) \
  X(ILOAD_2,         0x1c, NONE,         "",    "I",  OPF_LOADS) \
  X(ILOAD_3,         0x1d, NONE,         "",    "I",  OPF_LOADS) \
  X(LLOAD_0,         0x1e, NONE,         "",    "J",  OPF_LOADS) \
  X(LLOAD_1,         0x1f, NONE,         "",    "J",  OPF_LOADS) \
  X(LLOAD_2,         0x20, NONE,         "",    "J",  OPF_LOADS) \
  X(LLOAD_3,         0x21, NONE,         "",    "J",  OPF_LOADS) \
  X(FLOAD_0,         0x22, NONE,         "",    "F",  OPF_LOADS) \
  X(FLOAD_1,         0x23, NONE,         "",    "F",  OPF_LOADS) \
  X(FLOAD_2,         0x24, NONE,         "",    "F",  OPF_LOADS) \
  X(FLOAD_3,         0x25, NONE,         "",    "F",  OPF_LOADS) \
  X(DLOAD_0,         0x26, NONE,         "",    "D",  OPF_LOADS) \
  X(DLOAD_1,         0x27, NONE,         "",    "D",  OPF_LOADS) \
  X(DLOAD_2,         0x28, NONE,         "",    "D",  OPF_LOADS) \
  X(DLOAD_3,         0x29, NONE,         "",    "D",  OPF_LOADS) \
  X(ALOAD_0,         0x2a, NONE,         "",    "A",  OPF_LOADS) \
  X(ALOAD_1,         0x2b, NONE,         "",    "A",  OPF_LOADS) \
  X(ALOAD_2,         0x2c, NONE,         "",    "A",  OPF_LOADS) \
  X(ALOAD_3,         0x2d, NONE,         "",    "A",  OPF_LOADS) \
  X(IALOAD,          0x2e, NONE,         "AI",  "I",  OPF_THROWS) \
  X(LALOAD,          0x2f, NONE,         "AI",  "J",  OPF_THROWS) \
  X(FALOAD,          0x30, NONE,         "AI",  "F",  OPF_THROWS) \
  X(DALOAD,          0x31, NONE,         "AI",  "D",  OPF_THROWS) \
  X(AALOAD,          0x32, NONE,         "AI",  "A",  OPF_THROWS) \
  X(BALOAD,          0x33, NONE,         "AI",  "I",  OPF_THROWS) \
  X(CALOAD,          0x34, NONE,         "AI",  "I",  OPF_THROWS) \
  X(SALOAD,          0x35, NONE,         "AI",  "I",  OPF_THROWS) \
  X(ISTORE,          0x36, LOCAL,        "I",   "",   OPF_STORES) \
  X(LSTORE,          0x37, LOCAL,        "J",   "",   OPF_STORES) \
  X(FSTORE,          0x38, LOCAL,        "F",   "",   OPF_STORES) \
  X(DSTORE,          0x39, LOCAL,        "D",   "",   OPF_STORES) \
  X(ASTORE,          0x3a, LOCAL,        "A",   "",   OPF_STORES) \
  X(ISTORE_0,        0x3b, NONE,         "I",   "",   OPF_STORES) \
  X(ISTORE_1,        0x3c, NONE,         "I",   "",   OPF_STORES) \
  X(ISTORE_2,        0x3d, NONE,         "I",   "",   OPF_STORES) \
  X(ISTORE_3,        0x3e, NONE,         "I",   "",   OPF_STORES) \
  X(LSTORE_0,        0x3f, NONE,         "J",   "",   OPF_STORES) \
  X(LSTORE_1,        0x40, NONE,         "J",   "",   OPF_STORES) \
  X(LSTORE_2,        0x41, NONE,         "J",   "",   OPF_STORES) \
  X(LSTORE_3,        0x42, NONE,         "J",   "",   OPF_STORES) \
  X(FSTORE_0,        0x43, NONE,         "F",   "",   OPF_STORES) \
  X(FSTORE_1,        0x44, NONE,         "F",   "",   OPF_STORES) \
  X(FSTORE_2,        0x45, NONE,         "F",   "",   OPF_STORES) \
  X(FSTORE_3,        0x46, NONE,         "F",   "",   OPF_STORES) \
  X(DSTORE_0,        0x47, NONE,         "D",   "",   OPF_STORES) \
  X(DSTORE_1,        0x48, NONE,         "D",   "",   OPF_STORES) \
  X(DSTORE_2,        0x49, NONE,         "D",   "",   OPF_STORES) \
  X(DSTORE_3,        0x4a, NONE,         "D",   "",   OPF_STORES) \
  X(ASTORE_0,        0x4b, NONE,         "A",   "",   OPF_STORES) \
  X(ASTORE_1,        0x4c, NONE,         "A",   "",   OPF_STORES) \
  X(ASTORE_2,        0x4d, NONE,         "A",   "",   OPF_STORES) \
  X(ASTORE_3,        0x4e, NONE,         "A",   "",   OPF_STORES) \
  X(IASTORE,         0x4f, NONE,         "AII", "",   OPF_THROWS) \
  X(LASTORE,         0x50, NONE,         "AIJ", "",   OPF_THROWS) \
  X(FASTORE,         0x51, NONE,         "AIF", "",   OPF_THROWS) \
  X(DASTORE,         0x52, NONE,         "AID", "",   OPF_THROWS) \
  X(AASTORE,         0x53, NONE,         "AIA", "",   OPF_THROWS) \
  X(BASTORE,         0x54, NONE,         "AII", "",   OPF_THROWS) \
  X(CASTORE,         0x55, NONE,         "AII", "",   OPF_THROWS) \
  X(SASTORE,         0x56, NONE,         "AII", "",   OPF_THROWS) \
  X(POP,             0x57, NONE,         NULL,  NULL, 0) \
  X(POP2,            0x58, NONE,         NULL,  NULL, 0) \
  X(DUP,             0x59, NONE,         NULL,  NULL, 0) \
  X(DUP_X1,          0x5a, NONE,         NULL,  NULL, 0) \
  X(DUP_X2,          0x5b, NONE,         NULL,  NULL, 0) \
  X(DUP2,            0x5c, NONE,         NULL,  NULL, 0) \
  X(DUP2_X1,         0x5d, NONE,         NULL,  NULL, 0) \
  X(DUP2_X2,         0x5e, NONE,         NULL,  NULL, 0) \
  X(SWAP,            0x5f, NONE,         NULL,  NULL, 0) \
  X(IADD,            0x60, NONE,         "II",  "I",  0) \
  X(LADD,            0x61, NONE,         "JJ",  "J",  0) \
  X(FADD,            0x62, NONE,         "FF",  "F",  0) \
  X(DADD,            0x63, NONE,         "DD",  "D",  0) \
  X(ISUB,            0x64, NONE,         "II",  "I",  0) \
  X(LSUB,            0x65, NONE,         "JJ",  "J",  0) \
  X(FSUB,            0x66, NONE,         "FF",  "F",  0) \
  X(DSUB,            0x67, NONE,         "DD",  "D",  0) \
  X(IMUL,            0x68, NONE,         "II",  "I",  0) \
  X(LMUL,            0x69, NONE,         "JJ",  "J",  0) \
  X(FMUL,            0x6a, NONE,         "FF",  "F",  0) \
  X(DMUL,            0x6b, NONE,         "DD",  "D",  0) \
  X(IDIV,            0x6c, NONE,         "II",  "I",  OPF_THROWS) \
  X(LDIV,            0x6d, NONE,         "JJ",  "J",  OPF_THROWS) \
  X(FDIV,            0x6e, NONE,         "FF",  "F",  0) \
  X(DDIV,            0x6f, NONE,         "DD",  "D",  0) \
  X(IREM,            0x70, NONE,         "II",  "I",  OPF_THROWS) \
  X(LREM,            0x71, NONE,         "JJ",  "J",  OPF_THROWS) \
  X(FREM,            0x72, NONE,         "FF",  "F",  0) \
  X(DREM,            0x73, NONE,         "DD",  "D",  0) \
  X(INEG,            0x74, NONE,         "I",   "I",  0) \
  X(LNEG,            0x75, NONE,         "J",   "J",  0) \
  X(FNEG,            0x76, NONE,         "F",   "F",  0) \
  X(DNEG,            0x77, NONE,         "D",   "D",  0) \
  X(ISHL,            0x78, NONE,         "II",  "I",  0) \
  X(LSHL,            0x79, NONE,         "JI",  "J",  0) \
  X(ISHR,            0x7a, NONE,         "II",  "I",  0) \
  X(LSHR,            0x7b, NONE,         "JI",  "J",  0) \
  X(IUSHR,           0x7c, NONE,         "II",  "I",  0) \
  X(LUSHR,           0x7d, NONE,         "JI",  "J",  0) \
  X(IAND,            0x7e, NONE,         "II",  "I",  0) \
  X(LAND,            0x7f, NONE,         "JJ",  "J",  0) \
  X(IOR,             0x80, NONE,         "II",  "I",  0) \
  X(LOR,             0x81, NONE,         "JJ",  "J",  0) \
  X(IXOR,            0x82, NONE,         "II",  "I",  0) \
  X(LXOR,            0x83, NONE,         "JJ",  "J",  0) \
  X(IINC,            0x84, IINC,         "",    "",   0) \
  X(I2L,             0x85, NONE,         "I",   "J",  0) \
  X(I2F,             0x86, NONE,         "I",   "F",  0) \
  X(I2D,             0x87, NONE,         "I",   "D",  0) \
  X(L2I,             0x88, NONE,         "J",   "I",  0) \
  X(L2F,             0x89, NONE,         "J",   "F",  0) \
  X(L2D,             0x8a, NONE,         "J",   "D",  0) \
  X(F2I,             0x8b, NONE,         "F",   "I",  0) \
  X(F2L,             0x8c, NONE,         "F",   "J",  0) \
  X(F2D,             0x8d, NONE,         "F",   "D",  0) \
  X(D2I,             0x8e, NONE,         "D",   "I",  0) \
  X(D2L,             0x8f, NONE,         "D",   "J",  0) \
  X(D2F,             0x90, NONE,         "D",   "F",  0) \
  X(I2B,             0x91, NONE,         "I",   "I",  0) \
  X(I2C,             0x92, NONE,         "I",   "I",  0) \
  X(I2S,             0x93, NONE,         "I",   "I",  0) \
  X(LCMP,            0x94, NONE,         "JJ",  "I",  0) \
  X(FCMPL,           0x95, NONE,         "FF",  "I",  0) \
  X(FCMPG,           0x96, NONE,         "FF",  "I",  0) \
  X(DCMPL,           0x97, NONE,         "DD",  "I",  0) \
  X(DCMPG,           0x98, NONE,         "DD",  "I",  0) \
  X(IFEQ,            0x99, BRANCH2,      "I",   "",   0) \
  X(IFNE,            0x9a, BRANCH2,      "I",   "",   0) \
  X(IFLT,            0x9b, BRANCH2,      "I",   "",   0) \
  X(IFGE,            0x9c, BRANCH2,      "I",   "",   0) \
  X(IFGT,            0x9d, BRANCH2,      "I",   "",   0) \
  X(IFLE,            0x9e, BRANCH2,      "I",   "",   0) \
  X(IF_ICMPEQ,       0x9f, BRANCH2,      "II",  "",   0) \
  X(IF_ICMPNE,       0xa0, BRANCH2,      "II",  "",   0) \
  X(IF_ICMPLT,       0xa1, BRANCH2,      "II",  "",   0) \
  X(IF_ICMPGE,       0xa2, BRANCH2,      "II",  "",   0) \
  X(IF_ICMPGT,       0xa3, BRANCH2,      "II",  "",   0) \
  X(IF_ICMPLE,       0xa4, BRANCH2,      "II",  "",   0) \
  X(IF_ACMPEQ,       0xa5, BRANCH2,      "AA",  "",   0) \
  X(IF_ACMPNE,       0xa6, BRANCH2,      "AA",  "",   0) \
  X(GOTO,            0xa7, BRANCH2,      "",    "",   OPF_ENDS) \
  X(JSR,             0xa8, BRANCH2,      NULL,  NULL, 0) \
  X(RET,             0xa9, LOCAL,        "",    "",   OPF_ENDS) \
  X(TABLESWITCH,     0xaa, TABLESWITCH,  "I",   "",   OPF_ENDS) \
  X(LOOKUPSWITCH,    0xab, LOOKUPSWITCH, "I",   "",   OPF_ENDS) \
  X(IRETURN,         0xac, NONE,         "I",   "",   OPF_ENDS) \
  X(LRETURN,         0xad, NONE,         "J",   "",   OPF_ENDS) \
  X(FRETURN,         0xae, NONE,         "F",   "",   OPF_ENDS) \
  X(DRETURN,         0xaf, NONE,         "D",   "",   OPF_ENDS) \
  X(ARETURN,         0xb0, NONE,         "A",   "",   OPF_ENDS) \
  X(RETURN,          0xb1, NONE,         "",    "",   OPF_ENDS) \
  X(GETSTATIC,       0xb2, CP2,          NULL,  NULL, OPF_THROWS) \
  X(PUTSTATIC,       0xb3, CP2,          NULL,  NULL, OPF_THROWS) \
  X(GETFIELD,        0xb4, CP2,          NULL,  NULL, OPF_THROWS) \
  X(PUTFIELD,        0xb5, CP2,          NULL,  NULL, OPF_THROWS) \
  X(INVOKEVIRTUAL,   0xb6, CP2,          NULL,  NULL, OPF_THROWS) \
  X(INVOKESPECIAL,   0xb7, CP2,          NULL,  NULL, OPF_THROWS) \
  X(INVOKESTATIC,    0xb8, CP2,          NULL,  NULL, OPF_THROWS) \
  X(INVOKEINTERFACE, 0xb9, CP4,          NULL,  NULL, OPF_THROWS) \
  X(INVOKEDYNAMIC,   0xba, CP4,          NULL,  NULL, OPF_THROWS) \
  X(NEW,             0xbb, CP2,          "",    "A",  OPF_THROWS) \
  X(NEWARRAY,        0xbc, ARRAY_TYPE,   "I",   "A",  OPF_THROWS) \
  X(ANEWARRAY,       0xbd, CP2,          "I",   "A",  OPF_THROWS) \
  X(ARRAYLENGTH,     0xbe, NONE,         "A",   "I",  OPF_THROWS) \
  X(ATHROW,          0xbf, NONE,         "A",   "",   OPF_THROWS | OPF_ENDS) \
  X(CHECKCAST,       0xc0, CP2,          "A",   "A",  OPF_THROWS) \
  X(INSTANCEOF,      0xc1, CP2,          "A",   "I",  OPF_THROWS) \
  X(MONITORENTER,    0xc2, NONE,         "A",   "",   OPF_THROWS) \
  X(MONITOREXIT,     0xc3, NONE,         "A",   "",   OPF_THROWS) \
  X(WIDE,            0xc4, WIDE,         NULL,  NULL, 0) \
  X(MULTIANEWARRAY,  0xc5, CP3,          NULL,  NULL, OPF_THROWS) \
  X(IFNULL,          0xc6, BRANCH2,      "A",   "",   0) \
  X(IFNONNULL,       0xc7, BRANCH2,      "A",   "",   0) \
  X(GOTO_W,          0xc8, BRANCH4,      "",    "",   OPF_ENDS) \
  X(JSR_W,           0xc9, BRANCH4,      NULL,  NULL, 0)
// clang-format on

typedef enum Opcode {
#define X(name, code, ...) OP_##name = (code),
  OPCODES(X)
#undef X
      OPCODE_COUNT
} Opcode;

typedef enum OperandFormat {
  FMT_NONE,
  FMT_S1,
  FMT_S2,
  FMT_LOCAL,
  FMT_IINC,
  FMT_ARRAY_TYPE,
  FMT_CP1,
  FMT_CP2,
  FMT_CP3, // A constant and a number of dimensions.
  FMT_CP4, // A constant and two more bytes.
  FMT_BRANCH2,
  FMT_BRANCH4,
  FMT_TABLESWITCH,
  FMT_LOOKUPSWITCH,
  FMT_WIDE,
} OperandFormat;

enum {
  OPF_THROWS = 1,
  OPF_ENDS = 2,   // Never falls through to the next instruction.
  OPF_LOADS = 4,  // Pushes a local variable.
  OPF_STORES = 8, // Pops into a local variable.
};

typedef struct OpcodeInfo {
  const char *name; // In upper case.
  const char *pops, *pushes;
  uint8_t format, flags;
} OpcodeInfo;

extern const OpcodeInfo opcode_table[OPCODE_COUNT];

// One decoded instruction. Short and wide forms are normalised: iload_1 and `wide iload` become OP_ILOAD with
// their index, ldc_w and ldc2_w become OP_LDC, goto_w OP_GOTO and jsr_w OP_JSR.
typedef struct Bytecode {
  Opcode op;
  uint32_t bci, length;
  uint32_t index; // A local variable, a constant, or newarray's type code.
  // An immediate, iinc's increment, a number of dimensions, invokeinterface's count, or a tableswitch's low
  // key.
  int32_t value;
  int32_t target; // The bci that a branch goes to, or a switch's default. Not checked against the code.
  uint32_t case_count;
  const uint8_t *cases;
} Bytecode;

// Returns false if the opcode is unknown or the instruction does not fit in the code.
bool bytecode_decode(const uint8_t *code, uint32_t code_length, uint32_t bci, Bytecode *out);
int32_t bytecode_case_key(const Bytecode *instruction, uint32_t case_index);
int32_t bytecode_case_target(const Bytecode *instruction, uint32_t case_index);

static inline bool opcode_is_branch(Opcode op) { return opcode_table[op].format == FMT_BRANCH2; }
static inline bool opcode_is_switch(Opcode op) { return op == OP_TABLESWITCH || op == OP_LOOKUPSWITCH; }
static inline bool opcode_is_invoke(Opcode op) { return op >= OP_INVOKEVIRTUAL && op <= OP_INVOKEDYNAMIC; }
static inline bool opcode_is_return(Opcode op) { return op >= OP_IRETURN && op <= OP_RETURN; }
