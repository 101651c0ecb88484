// The large arrays of an analysis. They are plain memory while the whole job fits in its budget. Otherwise
// they are mapped files, and each phase names the few that it will jump around in: those alone are kept in
// memory, and the rest are streamed by the kernel. An array never changes its address.
#pragma once

#include "common/error.h"
#include "common/vec.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

typedef struct ScratchArray {
  void *data;
  size_t size_bytes;
  int fd;                          // -1 for an array that always stays in memory.
  size_t memory_begin, memory_end; // The part that is in memory rather than in the file.
} ScratchArray;

typedef struct Scratch {
  const char *folder;                 // For the files, which have no names.
  uint64_t limit_bytes, budget_bytes; // For the whole process, and for the arrays that are in memory.
  bool on_disk, trims;
  atomic_bool failed;
  Error error; // The first failure.
  pthread_mutex_t lock;
  VEC(ScratchArray) arrays;
  pthread_t trimmer; // Runs while arrays are on disk.
  sem_t trimmer_stop;
} Scratch;

// An empty file without a name, or -1 with errno set.
int scratch_file(const char *folder);

void scratch_init(Scratch *scratch, const char *folder, uint64_t limit_bytes);
// Says how much the job will need at its peak, which decides where later arrays go. Call it once.
void scratch_expect(Scratch *scratch, uint64_t peak_bytes);
// Frees the arrays that are left.
void scratch_destroy(Scratch *scratch);

// Returns zeroed memory, or NULL with the scratch's error set. Pages that are never touched cost no memory,
// and a little past the end may be read. Thread-safe, like scratch_free.
void *scratch_alloc(Scratch *scratch, uint64_t size_bytes);
#define scratch_array(scratch, Type, count) ((Type *)scratch_alloc(scratch, sizeof(Type) * (uint64_t)(count)))
// The same for a small array that is used at random throughout. It stays in memory.
void *scratch_reserve(Scratch *scratch, uint64_t size_bytes);
void scratch_free(Scratch *scratch, void *data);

// Starts reading a page of an array that is in a file, unless it is `*last_page`. Many such reads overlap,
// and each takes a fiftieth of the time of a fault, which would read the pages around it too.
void scratch_read_ahead(const void *address, uintptr_t *last_page);

// A range of bytes in an array. A size of SIZE_MAX reaches to the array's end.
typedef struct ScratchPart {
  const void *start;
  size_t size_bytes;
} ScratchPart;

// How much can be in focus at once.
uint64_t scratch_room_bytes(Scratch *scratch);
// Names the parts that will be used at random from now on, the most important first. No other thread may be
// using any array, unless the job fits in memory. Fails if anything has, so it also checks earlier
// allocations.
bool scratch_focus_on_parts(Scratch *scratch, const ScratchPart *parts, size_t count);
// The same for whole arrays, which may be NULL.
bool scratch_focus_on(Scratch *scratch, const void *const *arrays, size_t count);
#define scratch_focus(scratch, ...)                        \
  scratch_focus_on(scratch, (const void *[]){__VA_ARGS__}, \
                   sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *))
