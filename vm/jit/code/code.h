// Compiled code, and the tables that tell the run-time system what its frames hold.
#pragma once

#include "vm/jit/history.h"
#include "vm/runtime/thread.h"

// Where a value is: a LocationKind in the low bits, and a number above them.
typedef uint16_t Location;

typedef enum LocationKind {
  IN_NOTHING, // Dead.
  IN_REGISTER,
  IN_REGISTER_AS_REFERENCE,
  IN_FRAME, // By word.
  IN_FRAME_AS_REFERENCE,
  IN_NUMBERS,
  IN_OBJECTS, // NULL is the first.
  IN_VIRTUALS,
} LocationKind;

enum { LOCATION_KIND_BITS = 3, MOST_LOCATIONS = 1 << (16 - LOCATION_KIND_BITS) };

static inline Location location_make(LocationKind kind, uint32_t number) {
  return (Location)(kind | number << LOCATION_KIND_BITS);
}
static inline LocationKind location_kind(Location location) {
  return location & ((1 << LOCATION_KIND_BITS) - 1);
}
static inline uint32_t location_number(Location location) { return location >> LOCATION_KIND_BITS; }

typedef enum __attribute__((packed)) SiteKind {
  SITE_CALL,
  SITE_CALL_FOR_REFERENCE,
  SITE_REPEATABLE_CALL, // The interpreter would run the instruction again rather than take the result.
  SITE_THROW,
  // The rest are slow paths, which save the registers.
  SITE_TRAP,
  SITE_POLL,
  SITE_NEW,
  SITE_NEW_ARRAY, // Operands: the length and the class.
  SITE_LOCK,      // The object.
  SITE_SELECT,    // The class and the interface method.
} SiteKind;

// A return address in compiled code.
typedef struct Site {
  uint32_t return_offset;
  uint32_t description; // Its place in `descriptions`.
  union {
    uint32_t handler_offset; // Of a call, or 0.
    uint32_t blamed_method;  // Of a trap.
    uint32_t allocated_class;
    Location operands[2];
  };
  uint16_t blamed_bci;
  SiteKind kind;
  union {
    Failure failure;
    uint8_t result_register;
  };
} Site;

// A site's description is a ReferenceMap, a FrameRecord for each frame from the newest on, and a
// VirtualRecord for each object that was never allocated.
typedef struct ReferenceMap {
  uint16_t frame_count, virtual_count;
  uint16_t registers; // A bit for each.
  uint16_t word_count;
  uint16_t words[];
} ReferenceMap;

typedef struct __attribute__((packed, aligned(2))) FrameRecord {
  uint32_t method;
  uint16_t bci, slot_count, lock_count;
  Location values[]; // The slots, then the locked objects.
} FrameRecord;

typedef struct MemberRecord {
  uint16_t offset, access;
  Location value;
} MemberRecord;

typedef struct __attribute__((packed, aligned(2))) VirtualRecord {
  uint32_t cls;
  uint16_t length, member_count;
  MemberRecord members[];
} VirtualRecord;

static inline const FrameRecord *map_first_frame(const ReferenceMap *map) {
  return (const void *)(map->words + map->word_count);
}
static inline const FrameRecord *record_next_frame(const FrameRecord *frame) {
  return (const void *)(frame->values + frame->slot_count + frame->lock_count);
}
static inline const VirtualRecord *record_next_virtual(const VirtualRecord *record) {
  return (const void *)(record->members + record->member_count);
}
static inline Method *record_method(const FrameRecord *frame) { return (Method *)(uintptr_t)frame->method; }

// An instruction that may touch a null reference, and the trap that it stands for.
typedef struct Fault {
  uint32_t offset, trap_offset;
} Fault;

typedef enum __attribute__((packed)) CodeState {
  CODE_IN_USE,
  CODE_RETIRED, // Is not entered any more, but its frames may finish.
} CodeState;

#define SPAN(Type)  \
  struct {          \
    Type *items;    \
    uint32_t count; \
  }

// The cells of constant objects are weak, since whatever they were read from keeps them alive for as long as
// the code is valid. Each frame holds those of its own state strongly.
typedef struct CompiledCode {
  struct CompiledCode *next, *next_loop;
  Method *method;
  uint8_t *start;
  uint32_t size_bytes, frame_bytes;
  uint32_t serial;
  int32_t loop_bci; // Or -1.
  uint32_t trap_count, trap_limit;
  uint32_t breakpoint_count, sample_count;
  int64_t sampled_nanos; // When that was last a multiple of the sample's size.
  CodeState state;
  bool is_thrifty;                 // A compilation with more time would inline more.
  bool has_frames;                 // While the cache is swept.
  bool is_invalid;                 // Its frames deoptimise as they are returned to.
  uint32_t call_count, body_bytes; // The sites of slow paths come after those of calls, and after the body.
  SPAN(Site) sites;
  SPAN(Fault) faults;
  SPAN(uint16_t) descriptions;
  SPAN(Value) numbers;
  SPAN(Handle) objects;
  // What it relies on.
  SPAN(Method *) inlined, not_overridden;
  SPAN(Class *) guessed;
  SPAN(Handle) call_sites;
} CompiledCode;

// Leaves that need no lock. The first returns NULL for an address outside compiled methods.
CompiledCode *compiled_code_at(const void *pc);
const Site *compiled_site_at(const CompiledCode *code, const uint8_t *return_address);
static inline const ReferenceMap *site_map(const CompiledCode *code, const Site *site) {
  return (const ReferenceMap *)(code->descriptions.items + site->description);
}
