// The large arrays of an analysis. They are plain memory while the whole job fits in its budget. Otherwise
// they are mapped files, and each phase names the few that it will jump around in: those alone are kept in
// memory, and the rest are streamed by the kernel. An array never changes its address.
#pragma once

#include "common/error.h"
#include "common/vec.h"

#include <pthread.h>
#include <semaphore.h>

typedef struct ScratchArray {
  void *data;
  size_t size_bytes;
  int fd; // -1 for an array that always stays in memory.
  bool in_memory;
} ScratchArray;

typedef struct Scratch {
  const char *folder;                 // For the files, which have no names.
  uint64_t limit_bytes, budget_bytes; // For the whole process, and for the arrays that are in memory.
  bool on_disk, trims;
  bool failed;
  Error error; // The first failure.
  pthread_mutex_t lock;
  VEC(ScratchArray) arrays;
  pthread_t trimmer; // Runs while arrays are on disk.
  sem_t trimmer_stop;
} Scratch;

// The memory that this process may use: the least of what is available and the limits of its control groups.
uint64_t memory_limit_bytes(void);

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

// Names the arrays that will be used at random from now on, the most important first. No other thread may be
// using any array, unless the job fits in memory.
bool scratch_focus_on(Scratch *scratch, const void *const *arrays, size_t count);
#define scratch_focus(scratch, ...)                        \
  scratch_focus_on(scratch, (const void *[]){__VA_ARGS__}, \
                   sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *))
