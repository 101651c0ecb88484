// The heap's geography. It is one range of addresses:
//
//   | old generation -> ...free... | eden | survivor | survivor |
//
// One comparison tells young from old. Eden's start moves whenever eden is empty, so neither generation has a
// fixed size, and live objects can fill the whole heap.
#pragma once

#include "common/error.h"
#include "vm/heap/barrier.h"

enum { CARD_BYTES = 1 << CARD_SHIFT, SPACE_ALIGNMENT = 4096 };

// Objects and fillers lie side by side from `start` to `top`, once threads have retired their buffers.
typedef struct Space {
  char *start, *top, *end;
} Space;

typedef struct Spaces {
  char *start, *end;
  Space old; // It ends where eden starts.
  Space eden;
  Space from, to; // `to` is empty between collections.
  // For each card of the old generation, the object that covers its first byte. Indexed like heap_cards.
  Ref *card_objects;
} Spaces;

extern Spaces spaces;

// All of the heap starts as an empty old generation.
bool spaces_reserve(size_t size_bytes);
// After compaction: all objects lie below `top`, and the young generation has no room.
void spaces_restart_at(char *top);
// Needs an empty young generation, and leaves no eden.
void spaces_place_survivors(size_t size_bytes);
// The bytes between the old objects and the survivor spaces.
static inline size_t spaces_room_bytes(void) {
  return spaces.eden.end - (char *)align_up((uintptr_t)spaces.old.top, SPACE_ALIGNMENT);
}
// Needs an empty eden, and at least this much room.
void spaces_place_eden(size_t size_bytes);
// Gives the pages from here to eden back to the system.
void spaces_release_from(char *start);
// Zeroes new memory in the old generation, unless it has never been used.
void spaces_zero_old(char *start, size_t size_bytes);

static inline size_t space_used_bytes(const Space *space) { return load_relaxed(&space->top) - space->start; }
static inline size_t space_capacity_bytes(const Space *space) { return space->end - space->start; }
static inline bool space_contains(const Space *space, const void *address) {
  return (const char *)address >= space->start && (const char *)address < space->end;
}
// False for NULL.
static inline bool is_young(const void *address) { return (const char *)address >= spaces.eden.start; }

// Thread-safe. Takes `*size_bytes` below `limit`, or as few as `least_bytes` and says so. NULL without room.
char *space_claim(Space *space, const char *limit, size_t least_bytes, size_t *size_bytes);
void space_each_object(const Space *space, void (*visit)(Object *object, void *context), void *context);

// A filler is a header with no class, whose status word is its size in words.
static inline bool is_filler(const Object *object) { return !object->class_word; }
static inline size_t filler_bytes(const Object *filler) { return (size_t)filler->status << REF_SHIFT; }

// Every object and filler that comes to lie in the old generation is recorded.
static inline void old_record_object(const void *start, size_t size_bytes) {
  uintptr_t last = ((uintptr_t)start + size_bytes - 1) >> CARD_SHIFT;
  for (uintptr_t card = ((uintptr_t)start + CARD_BYTES - 1) >> CARD_SHIFT; UNLIKELY(card <= last); card++)
    spaces.card_objects[card] = ref_encode(start);
}

// Makes a filler of the range, which may be empty.
void spaces_fill(char *start, const char *end);

// A zeroed table with an entry for each `1 << shift` bytes of the heap, indexed by address >> shift.
void *spaces_new_table(size_t entry_bytes, unsigned shift);
