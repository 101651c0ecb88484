// The constants of HPROF, the JVM's heap-dump format. A file is a header and then records, each a tag, a
// time, a 32-bit length and a body. Heap records hold sub-records, which carry no length. Numbers are
// big-endian.
#pragma once

#include "common/base.h"

#define HPROF_MAGIC "JAVA PROFILE 1.0."

enum {
  HPROF_HEADER_BYTES = sizeof(HPROF_MAGIC "2") + 4 + 8, // Version, identifier size, time in milliseconds.
  HPROF_RECORD_HEADER_BYTES = 9,
  // HotSpot gives every object this serial number, that of a stack trace with no frames.
  HPROF_EMPTY_TRACE = 1,
};

// A dump whose objects carry sampled allocation traces has a UTF8 record with this text and then the mean
// number of bytes between samples, in decimal. 0 means that every object was recorded.
#define HPROF_SAMPLE_BYTES_PREFIX "cjvm.allocation.sampleBytes="
// The comment of the first gzip member, before the size in decimal, when every member is a block of its own.
#define HPROF_GZIP_BLOCK_PREFIX "HPROF BLOCKSIZE="

typedef enum HprofTag {
  HPROF_UTF8 = 0x01,
  HPROF_LOAD_CLASS = 0x02,
  HPROF_UNLOAD_CLASS = 0x03,
  HPROF_FRAME = 0x04,
  HPROF_TRACE = 0x05,
  HPROF_ALLOC_SITES = 0x06,
  HPROF_HEAP_SUMMARY = 0x07,
  HPROF_START_THREAD = 0x0a,
  HPROF_END_THREAD = 0x0b,
  HPROF_HEAP_DUMP = 0x0c,
  HPROF_CPU_SAMPLES = 0x0d,
  HPROF_CONTROL_SETTINGS = 0x0e,
  HPROF_HEAP_DUMP_SEGMENT = 0x1c,
  HPROF_HEAP_DUMP_END = 0x2c,
} HprofTag;

// After its object's identifier a root holds `ids` more identifiers and `words` 32-bit numbers. The first
// number is a thread's serial; the second is a frame's depth, or for a thread object its trace's serial.
// The roots from 0x89 on are Android's.
// clang-format off
//  name             tag   ids words description
#define HPROF_ROOTS(X) \
  X(UNKNOWN,         0xff, 0,  0,    "unknown") \
  X(JNI_GLOBAL,      0x01, 1,  0,    "JNI global") \
  X(JNI_LOCAL,       0x02, 0,  2,    "JNI local") \
  X(JAVA_FRAME,      0x03, 0,  2,    "local variable") \
  X(NATIVE_STACK,    0x04, 0,  1,    "native stack") \
  X(STICKY_CLASS,    0x05, 0,  0,    "system class") \
  X(THREAD_BLOCK,    0x06, 0,  1,    "thread block") \
  X(MONITOR_USED,    0x07, 0,  0,    "busy monitor") \
  X(THREAD_OBJECT,   0x08, 0,  2,    "thread") \
  X(INTERNED_STRING, 0x89, 0,  0,    "interned string") \
  X(FINALIZING,      0x8a, 0,  0,    "finalizing") \
  X(DEBUGGER,        0x8b, 0,  0,    "debugger") \
  X(CLEANUP,         0x8c, 0,  0,    "reference cleanup") \
  X(VM_INTERNAL,     0x8d, 0,  0,    "VM internal") \
  X(JNI_MONITOR,     0x8e, 0,  2,    "JNI monitor") \
  X(UNREACHABLE,     0x90, 0,  0,    "unreachable")

typedef enum HprofSubTag {
#define X(name, tag, ...) HPROF_ROOT_##name = (tag),
  HPROF_ROOTS(X)
#undef X
  HPROF_CLASS_DUMP = 0x20,
  HPROF_INSTANCE_DUMP = 0x21,
  HPROF_OBJECT_ARRAY_DUMP = 0x22,
  HPROF_PRIMITIVE_ARRAY_DUMP = 0x23,
  HPROF_PRIMITIVE_ARRAY_NO_DATA = 0xc3, // Android's, like the next.
  HPROF_HEAP_DUMP_INFO = 0xfe,
} HprofSubTag;

//  name     code descriptor bytes Java name
#define HPROF_PRIMITIVES(X) \
  X(BOOLEAN, 4,   'Z',       1,    "boolean") \
  X(CHAR,    5,   'C',       2,    "char") \
  X(FLOAT,   6,   'F',       4,    "float") \
  X(DOUBLE,  7,   'D',       8,    "double") \
  X(BYTE,    8,   'B',       1,    "byte") \
  X(SHORT,   9,   'S',       2,    "short") \
  X(INT,     10,  'I',       4,    "int") \
  X(LONG,    11,  'J',       8,    "long")

// The primitives' codes are also newarray's.
typedef enum HprofType {
  HPROF_OBJECT = 2,
#define X(name, code, ...) HPROF_##name = (code),
  HPROF_PRIMITIVES(X)
#undef X
  HPROF_TYPE_LIMIT
} HprofType;
// clang-format on

// A frame's line number where it has none.
enum { HPROF_LINE_NONE = 0, HPROF_LINE_UNKNOWN = -1, HPROF_LINE_COMPILED = -2, HPROF_LINE_NATIVE = -3 };

typedef struct HprofRootKind {
  const char *description; // NULL if the tag is not a root's.
  uint8_t ids, words;
} HprofRootKind;

extern const HprofRootKind hprof_root_kinds[256];
extern const uint8_t hprof_primitive_bytes[256];

// Returns 0 for a code that is not a type's.
static inline unsigned hprof_type_bytes(uint8_t type, unsigned id_bytes) {
  return type == HPROF_OBJECT ? id_bytes : hprof_primitive_bytes[type];
}

// The type of a field whose descriptor starts with this character.
HprofType hprof_type_of_descriptor(char first);
// "int", or "object".
const char *hprof_type_name(HprofType type);
