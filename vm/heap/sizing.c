#include "vm/heap/sizing.h"

#include "common/clock.h"
#include "vm/heap/spaces.h"
#include "vm/os/limits.h"
#include "vm/os/memory.h"
#include "vm/runtime/flags.h"
#include "vm/runtime/thread.h"

#include <stdio.h>

// Eden starts small enough to stay in the processor's cache, and grows only if collections then cost too
// much.
#define STARTING_YOUNG_BYTES (20 * MIB)
#define SMALLEST_HEAP_BYTES (2 * MIB)
#define SMALLEST_EDEN_BYTES (64 * KIB)
// The last region is left out, so that the end of every object is a Ref too.
#define LARGEST_HEAP_BYTES (HEAP_MEMORY_END - LOW_MEMORY_END - 64 * MIB)
#define HEAP_ALIGNMENT (2 * MIB)

Sizing sizing;

static size_t eden_least_bytes, eden_goal_bytes, old_least_bytes;
static double promotion_rate; // Recently promoted bytes for each collected one.
static double young_time_share;
static int64_t work_nanos_at_this_size;
static size_t previous_bytes_by_age[AGE_MAX + 1];
static int64_t last_end_nanos, last_full_end_nanos, young_nanos_since_full;

static size_t clamp(size_t value, size_t least, size_t most) { return MIN(MAX(value, least), most); }
static size_t heap_bytes(void) { return spaces.end - spaces.start; }
static size_t survivor_share(size_t young_bytes) { return young_bytes / (flags.SurvivorRatio + 2); }
static size_t eden_share(size_t young_bytes) { return young_bytes - 2 * survivor_share(young_bytes); }
static double time_share_goal(void) { return 1.0 / (1.0 + (double)flags.GCTimeRatio); }

// The flags' table knows each one's own range.
static bool check_flags(Error *error) {
  if (flags.MinHeapFreeRatio > flags.MaxHeapFreeRatio && FLAG_IS_SET(MinHeapFreeRatio) &&
      FLAG_IS_SET(MaxHeapFreeRatio))
    return error_set(error, "MinHeapFreeRatio must be less than or equal to MaxHeapFreeRatio");
  return flags.StressGCInterval || error_set(error, "StressGCInterval must be at least 1");
}

static size_t percent_of(uint64_t size_bytes, double percentage) {
  return (size_t)((double)size_bytes * percentage / 100);
}

static size_t default_max_heap_bytes(uint64_t memory_bytes) {
  const size_t small_heap_bytes = 126 * MIB;
  size_t on_small_machine = percent_of(memory_bytes, flags.MinRAMPercentage);
  if (on_small_machine < small_heap_bytes) return on_small_machine;
  return MAX(percent_of(memory_bytes, flags.MaxRAMPercentage), small_heap_bytes);
}

static bool reserve_heap(uint64_t memory_bytes, Error *error) {
  bool given = flags.MaxHeapSize;
  if (given && flags.InitialHeapSize > flags.MaxHeapSize)
    return error_set(error, "Initial heap size set to a larger value than the maximum heap size");
  if (given && flags.MaxHeapSize < SMALLEST_HEAP_BYTES) return error_set(error, "Too small maximum heap");
  // Under ulimit -v, the default leaves most of the address space to threads, code and the JDK.
  size_t wanted = given ? flags.MaxHeapSize
                        : MAX(MIN(default_max_heap_bytes(memory_bytes), limits_address_space_bytes() / 4),
                              flags.InitialHeapSize);
  if (MAX(flags.MaxHeapSize, flags.InitialHeapSize) > LARGEST_HEAP_BYTES)
    fprintf(stderr, "cjvm: warning: the heap is limited to %zu MiB\n", LARGEST_HEAP_BYTES / MIB);
  size_t size_bytes = align_up(clamp(wanted, SMALLEST_HEAP_BYTES, LARGEST_HEAP_BYTES), HEAP_ALIGNMENT);
  // A default that the address space has no room for gives way.
  while (!spaces_reserve(size_bytes)) {
    if (given || size_bytes / 2 < MAX(flags.InitialHeapSize, SMALLEST_HEAP_BYTES))
      return error_set(error, "Could not reserve enough space for %zuKB object heap", size_bytes / KIB);
    size_bytes = align_up(size_bytes / 2, HEAP_ALIGNMENT);
  }
  flags.MaxHeapSize = size_bytes;
  return true;
}

// Eden leaves the old generation room for what it will probably promote, and for `reserved_bytes`.
static void place_eden(size_t reserved_bytes) {
  size_t room = spaces_room_bytes() - MIN(reserved_bytes, spaces_room_bytes());
  double headroom = MIN(1.0, 0.05 + 1.25 * promotion_rate);
  size_t size_bytes = sizing.tight ? room : MIN(eden_goal_bytes, (size_t)((double)room / (1 + headroom)));
  spaces_place_eden(align_down(size_bytes, SPACE_ALIGNMENT));
  sizing.survivor_bytes = MIN(align_down(eden_goal_bytes / flags.SurvivorRatio, SPACE_ALIGNMENT),
                              space_capacity_bytes(&spaces.to));
}

// With everything in the old generation, which will have `old_bytes` in it.
static void place_young(size_t old_bytes, size_t old_goal_bytes) {
  size_t free_bytes = heap_bytes() - old_bytes;
  sizing.tight = free_bytes < 2 * SMALLEST_EDEN_BYTES;
  size_t survivor_bytes = sizing.tight ? 0 : MIN(survivor_share(sizing.young_max_bytes), free_bytes / 8);
  spaces_place_survivors(align_down(survivor_bytes, SPACE_ALIGNMENT));
  // The old generation may take eden's place, until eden is too small to be worth collecting alone.
  size_t most_bytes = old_bytes + (free_bytes - 2 * survivor_bytes) / 4 * 3;
  sizing.old_capacity_bytes = align_up(clamp(old_goal_bytes, old_bytes, most_bytes), SPACE_ALIGNMENT);
  place_eden(old_bytes - space_used_bytes(&spaces.old));
}

static void size_generations(bool initial_given) {
  size_t by_ratio = heap_bytes() / (flags.NewRatio + 1);
  size_t young_max = flags.MaxNewSize ? flags.MaxNewSize : MAX(by_ratio, flags.NewSize);
  flags.MaxNewSize = sizing.young_max_bytes = clamp(young_max, 2 * SMALLEST_EDEN_BYTES, heap_bytes());
  size_t young = flags.InitialHeapSize / (flags.NewRatio + 1);
  if (!initial_given) young = MIN(young, STARTING_YOUNG_BYTES);
  if (flags.NewSize) young = flags.NewSize;
  flags.NewSize = young = clamp(young, 2 * SMALLEST_EDEN_BYTES, sizing.young_max_bytes);
  eden_least_bytes = eden_goal_bytes = eden_share(young);
  old_least_bytes = MAX(flags.InitialHeapSize - MIN(young, flags.InitialHeapSize), MIB);
  sizing.expected_copy_bytes = eden_goal_bytes / 16;
  sizing.tenuring_threshold = MIN(flags.MaxTenuringThreshold, AGE_MAX);
  place_young(0, old_least_bytes);
}

bool sizing_init(bool generations, Error *error) {
  if (!check_flags(error)) return false;
  uint64_t memory_bytes = flags.MaxRAM ? flags.MaxRAM : limits_memory_bytes(flags.UseContainerSupport);
  if (!reserve_heap(memory_bytes, error)) return false;
  bool initial_given = flags.InitialHeapSize;
  size_t initial = initial_given ? flags.InitialHeapSize
                                 : MAX(percent_of(memory_bytes, flags.InitialRAMPercentage), 8 * MIB);
  flags.InitialHeapSize = align_up(MIN(initial, heap_bytes()), HEAP_ALIGNMENT);
  last_end_nanos = last_full_end_nanos = monotonic_nanos();
  if (generations)
    size_generations(initial_given);
  else
    spaces_place_eden(heap_bytes());
  return true;
}

size_t sizing_desired_survivor_bytes(void) { return sizing.survivor_bytes / 100 * flags.TargetSurvivorRatio; }

// Whether nearly all that had this age has survived once more. Copying such objects again is wasted.
static bool age_is_hardy(const YoungResult *result, uint32_t age) {
  enum { SIGNIFICANT_BYTES = 64 * KIB };
  size_t survived = result->promoted_bytes_by_age[age] + result->bytes_by_age[age + 1];
  return previous_bytes_by_age[age] > SIGNIFICANT_BYTES && survived > previous_bytes_by_age[age] / 10 * 9;
}

static void choose_tenuring_threshold(const YoungResult *result) {
  uint32_t most = MIN(flags.MaxTenuringThreshold, AGE_MAX), age = 1;
  for (size_t total = 0; age < most && !age_is_hardy(result, age); age++)
    if ((total += result->bytes_by_age[age]) > sizing_desired_survivor_bytes()) break;
  sizing.tenuring_threshold = MIN(age, most);
  memcpy(previous_bytes_by_age, result->bytes_by_age, sizeof previous_bytes_by_age);
}

// Doubling eden halves the cost of collections at best, and its new pages cost too. Nobody knows how long the
// program will run, so it doubles once collections have cost what growing would have saved by now.
static bool is_worth_growing(int64_t work_nanos) {
  enum { GROWTH_NANOS_PER_MIB = NANOS_PER_MILLI };
  work_nanos_at_this_size += work_nanos;
  return work_nanos_at_this_size / 2 > (int64_t)(eden_goal_bytes * GROWTH_NANOS_PER_MIB / MIB);
}

// Each thread that was running has had to be put to sleep, and must be woken.
static int64_t stopping_cost_nanos(void) {
  enum { SWITCH_NANOS = 10000 };
  int64_t count = 0;
  each_thread (thread) count += load_relaxed(&thread->state) == THREAD_STOPPED;
  return count * SWITCH_NANOS;
}

static void choose_eden_goal(int64_t pause_nanos, int64_t work_nanos, int64_t period_nanos) {
  int64_t stopping_nanos = stopping_cost_nanos();
  work_nanos += stopping_nanos;
  double share = (double)(pause_nanos + stopping_nanos) / (double)MAX(period_nanos, 1),
         goal = time_share_goal();
  young_time_share = (young_time_share * 3 + share) / 4;
  int64_t longest_nanos = flags.MaxGCPauseMillis ? flags.MaxGCPauseMillis * NANOS_PER_MILLI : INT64_MAX;
  size_t size_bytes = eden_goal_bytes;
  if (pause_nanos > longest_nanos)
    size_bytes /= 2;
  else if (young_time_share > goal && is_worth_growing(work_nanos) && pause_nanos < longest_nanos / 2)
    size_bytes *= 2;
  else if (young_time_share < goal / 8 && size_bytes > eden_least_bytes)
    size_bytes = MAX(size_bytes - size_bytes / 8, eden_least_bytes);
  if (size_bytes != eden_goal_bytes) work_nanos_at_this_size = 0;
  size_t least = flags.MaxGCPauseMillis ? SMALLEST_EDEN_BYTES : eden_least_bytes;
  eden_goal_bytes = clamp(size_bytes, least, eden_share(sizing.young_max_bytes));
}

void sizing_after_young(const YoungResult *result, size_t collected_bytes, int64_t start_nanos) {
  int64_t now = monotonic_nanos();
  double rate = (double)result->promoted_bytes / (double)MAX(collected_bytes, 1);
  promotion_rate = result->failed ? 1 : MAX(rate, (promotion_rate + rate) / 2);
  young_nanos_since_full += now - start_nanos;
  if (result->failed) return;
  sizing.expected_copy_bytes = result->promoted_bytes + space_used_bytes(&spaces.from);
  if (!flags.StressGC) choose_eden_goal(now - start_nanos, result->work_nanos, now - last_end_nanos);
  last_end_nanos = now;
  place_eden(0);
  choose_tenuring_threshold(result);
}

static size_t capacity_with_free(size_t used_bytes, int64_t free_percentage) {
  return free_percentage == 100 ? heap_bytes() : used_bytes / (100 - free_percentage) * 100;
}

void sizing_after_full(size_t request_bytes, int64_t start_nanos) {
  int64_t now = monotonic_nanos();
  double period = (double)MAX(now - last_full_end_nanos, 1), share = (double)(now - start_nanos) / period;
  size_t live = space_used_bytes(&spaces.old), used = live;
  if (request_bytes <= heap_bytes() - used) used += request_bytes;

  bool futile = request_bytes &&
                (share + (double)young_nanos_since_full / period) * 100 > (double)flags.GCTimeLimit &&
                heap_bytes() - used < percent_of(heap_bytes(), (double)flags.GCHeapFreeLimit);
  sizing.futile_collections = futile ? sizing.futile_collections + 1 : 0;

  // A huge array gets no margin until it has shown that it lives on.
  size_t least = capacity_with_free(live, flags.MinHeapFreeRatio) + (used - live);
  size_t most = capacity_with_free(live, flags.MaxHeapFreeRatio) + (used - live);
  bool too_slow = request_bytes && share > time_share_goal();
  size_t goal = too_slow ? most : clamp(sizing.old_capacity_bytes, least, most);
  // A collection that the program asked for is the time to shrink eden too.
  if (!request_bytes) eden_goal_bytes = MIN(eden_goal_bytes, MAX(eden_least_bytes, most));
  // Room for a young collection's promotions, or the next one would be a full one again.
  if (too_slow) goal = MAX(goal, used + eden_goal_bytes);
  place_young(used, MAX(goal, old_least_bytes));
  if (!flags.AlwaysPreTouch) spaces_release_from(spaces.old.start + sizing.old_capacity_bytes);
  last_end_nanos = last_full_end_nanos = now;
  young_nanos_since_full = 0;
  memset(previous_bytes_by_age, 0, sizeof previous_bytes_by_age);
}

bool sizing_wants_full(void) {
  return sizing.tight || space_used_bytes(&spaces.old) > sizing.old_capacity_bytes;
}

size_t sizing_large_object_bytes(void) {
  return flags.PretenureSizeThreshold ? flags.PretenureSizeThreshold : space_capacity_bytes(&spaces.eden) / 2;
}
