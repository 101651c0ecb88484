// The table itself, and the attributes that libmanagement asks for by number.
#include "common/clock.h"
#include "vm/classes/unloading.h"
#include "vm/jdk/management/memory.h"
#include "vm/jit/jit.h"
#include "vm/runtime/flags.h"
#include "vm/runtime/log.h"
#include "vm/runtime/release.h"

#include <unistd.h>

enum { VERSION_4 = 0x20040000 };

typedef enum LongAttribute {
  CLASSES_LOADED = 1,
  CLASSES_UNLOADED,
  THREADS_STARTED,
  THREADS_LIVE,
  THREADS_PEAK,
  THREADS_DAEMON,
  START_MILLIS,
  COMPILE_MILLIS,
  COLLECTION_MILLIS,
  COLLECTION_COUNT,
  UPTIME_MILLIS,
  FLAG_COUNT = 104,
  SAFEPOINT_COUNT,
  SAFEPOINT_STOPPING_MILLIS,
  SAFEPOINT_STOPPED_MILLIS,
  INTERNAL_THREAD_COUNT = 109,
  PROCESS_ID = 201,
  COLLECTOR_ATTRIBUTE_COUNT = 401,
} LongAttribute;

typedef enum BoolAttribute {
  VERBOSE_GC = 21,
  VERBOSE_CLASS,
  TIMES_CONTENTION,
  TIMES_THREADS,
  COUNTS_ALLOCATION,
} BoolAttribute;

typedef enum Statistic { PEAK_THREADS = 801, CONTENTION_TIMES = 803, PEAK_POOL_USAGE = 805 } Statistic;

typedef struct OptionalSupport {
  unsigned low_memory_detection : 1, compile_time : 1, contention : 1, own_cpu_time : 1, other_cpu_time : 1;
  unsigned monitor_usage : 1, synchronizer_usage : 1, allocated_memory : 1, diagnostic_commands : 1;
} OptionalSupport;

static jint get_version(JNIEnv *env UNUSED) { return jdk_release->management_version; }

static jint get_optional_support(JNIEnv *env UNUSED, OptionalSupport *support) {
  *support = (OptionalSupport){.low_memory_detection = true,
                               .compile_time = true,
                               .contention = true,
                               .own_cpu_time = true,
                               .other_cpu_time = true,
                               .monitor_usage = true,
                               .synchronizer_usage = true,
                               .allocated_memory = true,
                               .diagnostic_commands = true};
  return 0;
}

// Returns -1 for what the VM does not count.
static jlong get_long_attribute(JNIEnv *env, jobject bean, LongAttribute attribute) {
  ENTER_VM(env);
  switch (attribute) {
  case CLASSES_LOADED: return (jlong)load_relaxed(&class_counts.loaded);
  case CLASSES_UNLOADED: return (jlong)class_counts.unloaded;
  case THREADS_STARTED: return (jlong)load_relaxed(&thread_counts.started);
  case THREADS_LIVE: return load_relaxed(&thread_counts.live);
  case THREADS_PEAK: return load_relaxed(&thread_counts.peak);
  case THREADS_DAEMON: return load_relaxed(&thread_counts.daemons);
  case START_MILLIS: return options.start_millis;
  case UPTIME_MILLIS: return (monotonic_nanos() - options.start_nanos) / NANOS_PER_MILLI;
  case COMPILE_MILLIS: return jit_total_nanos() / NANOS_PER_MILLI;
  case COLLECTION_MILLIS: return collection_totals[manager_of_bean(bean)].nanos / NANOS_PER_MILLI;
  case COLLECTION_COUNT: return (jlong)collection_totals[manager_of_bean(bean)].count;
  case FLAG_COUNT: return (jlong)flag_count;
  case SAFEPOINT_COUNT: return (jlong)safepoint_counts.count;
  case SAFEPOINT_STOPPING_MILLIS: return safepoint_counts.stopping_nanos / NANOS_PER_MILLI;
  case SAFEPOINT_STOPPED_MILLIS: return safepoint_counts.stopped_nanos / NANOS_PER_MILLI;
  case INTERNAL_THREAD_COUNT: return 0;
  case PROCESS_ID: return getpid();
  case COLLECTOR_ATTRIBUTE_COUNT: return 1;
  default: return -1;
  }
}

static bool *switch_of(BoolAttribute attribute) {
  // These cost nothing, so only the library acts on them.
  static bool times_threads = true, counts_allocation = true;
  if (attribute == TIMES_CONTENTION) return &management_times_contention;
  return attribute == TIMES_THREADS ? &times_threads : &counts_allocation;
}

static jboolean get_bool_attribute(JNIEnv *env UNUSED, BoolAttribute attribute) {
  if (attribute == VERBOSE_GC) return log_goes_to_standard_output(TOPIC_GC);
  if (attribute == VERBOSE_CLASS)
    return log_goes_to_standard_output(TOPIC_CLASS_LOAD) &&
           log_goes_to_standard_output(TOPIC_CLASS_LOAD_CAUSE);
  return load_relaxed(switch_of(attribute));
}

static jboolean set_bool_attribute(JNIEnv *env, BoolAttribute attribute, jboolean value) {
  jboolean previous = get_bool_attribute(env, attribute);
  Error error;
  if (attribute == VERBOSE_GC)
    log_configure(value ? "gc" : "gc=off", &error);
  else if (attribute == VERBOSE_CLASS)
    log_configure(value ? "class+load*,class+unload" : "class+load*=off,class+unload=off", &error);
  else
    store_relaxed(switch_of(attribute), value);
  return previous;
}

static jboolean reset_statistic(JNIEnv *env, jvalue subject, Statistic statistic) {
  ENTER_VM(env);
  if (statistic == CONTENTION_TIMES) management_reset_contention_times(subject.j);
  if (statistic == PEAK_POOL_USAGE) pool_reset_peak(pool_of_bean(subject.l));
  if (statistic == PEAK_THREADS) {
    LOCK_SCOPE(&threads_lock);
    thread_counts.peak = thread_counts.live;
  }
  return true;
}

// Version 4 has one more slot, in the middle, and moved a function there.
static void rearrange_for_version_4(void **slots) {
  void *moved = slots[SLOT_TOTAL_ALLOCATION], **gap = &slots[SLOT_ONE_THREAD_ALLOCATION];
  memmove(gap + 1, gap, (SLOT_COUNT - SLOT_ONE_THREAD_ALLOCATION) * sizeof *gap);
  *gap = moved;
}

JVM_EXPORT void *JVM_GetManagement(jint version) {
  static Mutex lock;
  static void *slots[SLOT_COUNT + 1];
  if (version != jdk_release->management_version) return NULL;
  ENTER_VM(env_of_thread(current_thread));
  LOCK_SCOPE(&lock);
  if (slots[SLOT_VERSION]) return slots;
  slots[SLOT_VERSION] = get_version;
  slots[SLOT_OPTIONAL_SUPPORT] = get_optional_support;
  slots[SLOT_LONG_ATTRIBUTE] = get_long_attribute;
  slots[SLOT_BOOL_ATTRIBUTE] = get_bool_attribute;
  slots[SLOT_SET_BOOL_ATTRIBUTE] = set_bool_attribute;
  slots[SLOT_RESET_STATISTIC] = reset_statistic;
  management_add_commands(slots);
  management_add_diagnostics(slots);
  management_add_memory(slots);
  management_add_notifications(slots);
  management_add_threads(slots);
  if (version == VERSION_4) rearrange_for_version_4(slots);
  return slots;
}
