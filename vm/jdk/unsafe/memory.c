// Unsafe's blocks of memory, which lie outside the heap or in primitive arrays. The library has checked the
// sizes.
#include "vm/jdk/builtins.h"
#include "vm/jdk/unsafe/faults.h"
#include "vm/runtime/access.h"

#include <stdlib.h>

static Value allocate(Thread *t UNUSED, Value *args) { return long_value((intptr_t)malloc(args[1].j)); }

static Value reallocate(Thread *t UNUSED, Value *args) {
  return long_value((intptr_t)realloc((void *)args[1].j, args[3].j));
}

static Value release(Thread *t UNUSED, Value *args) {
  free((void *)args[1].j);
  return NO_VALUE;
}

// `place` is two arguments: an object and an offset.
static void *address_of(const Value *place) { return object_at(place[0].ref, place[1].j); }

static void *address_for_writing(const Value *place, size_t size_bytes) {
  access_before_write(place[0].ref, place[1].j, size_bytes);
  return address_of(place);
}

// setMemory0(base, offset, bytes, value)
static Value fill(Value *args) {
  memset(address_for_writing(&args[1], args[4].j), args[6].i, args[4].j);
  return NO_VALUE;
}

// copyMemory0(fromBase, fromOffset, toBase, toOffset, bytes)
static Value copy(Value *args) {
  memmove(address_for_writing(&args[4], args[7].j), address_of(&args[1]), args[7].j);
  return NO_VALUE;
}

#define SWAP_ELEMENTS(bits, start, end)                  \
  for (char *at = start; at < (end); at += (bits) / 8) { \
    uint##bits##_t element = load_be##bits(at);          \
    memcpy(at, &element, sizeof element);                \
  }

// copySwapMemory0 takes the same, and then the size of an element.
static Value copy_swapping(Value *args) {
  copy(args);
  char *start = address_of(&args[4]), *end = start + args[7].j;
  switch (args[9].j) {
  case 2: SWAP_ELEMENTS(16, start, end) break;
  case 4: SWAP_ELEMENTS(32, start, end) break;
  default: SWAP_ELEMENTS(64, start, end) break;
  }
  return NO_VALUE;
}

static Value set_memory(Thread *t, Value *args) { return unsafe_guard(t, fill, args); }
static Value copy_memory(Thread *t, Value *args) { return unsafe_guard(t, copy, args); }
static Value copy_swap_memory(Thread *t, Value *args) { return unsafe_guard(t, copy_swapping, args); }

// clang-format off
BUILTINS(memory, "jdk/internal/misc/Unsafe",
         {"allocateMemory0", NULL, allocate},
         {"reallocateMemory0", NULL, reallocate},
         {"freeMemory0", NULL, release},
         {"setMemory0", NULL, set_memory},
         {"copyMemory0", NULL, copy_memory},
         {"copySwapMemory0", NULL, copy_swap_memory});
// clang-format on
