// jdk.internal.perf.Perf: the library's own counters, and reading those that other VMs publish, as jps does.
#include "common/clock.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/reflect/convert.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/options.h"
#include "vm/runtime/strings.h"
#include "vm/service/counter_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static Value direct_buffer(Thread *t, void *memory, size_t size_bytes) {
  JNIEnv *env = env_of_thread(t);
  return ref_value(object_of((*env)->NewDirectByteBuffer(env, memory, (jlong)size_bytes)));
}

// The arguments begin with the counter's name, variability and unit.
static void *create_counter(Thread *t, const Value *args, size_t text_bytes) {
  void *memory = NULL;
  if (!args[1].ref)
    throw_null_pointer(t);
  else if (args[2].i < 1 || args[2].i > COUNTER_VARIABLE || args[3].i < 1 || args[3].i > UNIT_HERTZ)
    throw_illegal_argument(t, NULL);
  else if (!(memory = counter_add(string_to_symbol(args[1].ref)->text, args[3].i, args[2].i, text_bytes)))
    throw_illegal_argument(t, "PerfLong name already exists");
  return memory;
}

static Value create_long(Thread *t, Value *args) {
  int64_t *counter = create_counter(t, args, 0);
  if (!counter) return NO_VALUE;
  *counter = args[4].j;
  return direct_buffer(t, counter, sizeof *counter);
}

static Value create_byte_array(Thread *t, Value *args) {
  if (!args[4].ref) return int_value(throw_null_pointer(t));
  size_t max_length = MAX(args[5].i, 0);
  char *text = create_counter(t, args, max_length + 1);
  if (!text) return NO_VALUE;
  memcpy(text, array_data(args[4].ref), MIN(max_length, (size_t)array_length(args[4].ref)));
  return direct_buffer(t, text, max_length + 1);
}

static int open_counters_of(int32_t process) {
  char *pattern = xasprintf("/tmp/hsperfdata_*/%d", process ? process : getpid());
  glob_t found = {0};
  int file = glob(pattern, 0, NULL, &found) ? -1 : open(found.gl_pathv[0], O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
  globfree(&found);
  free(pattern);
  return file;
}

static Value attach_to(Thread *t, int32_t process) {
  int file = open_counters_of(process);
  if (file < 0) return int_value(throw_illegal_argument(t, "Process not found"));
  struct stat status = {0};
  void *memory =
      fstat(file, &status) ? MAP_FAILED : mmap(NULL, status.st_size, PROT_READ, MAP_SHARED, file, 0);
  int failure = errno;
  close(file);
  if (memory == MAP_FAILED) return int_value(throw_new(t, "java/io/IOException", "%s", strerror(failure)));
  return direct_buffer(t, memory, status.st_size);
}

static Value attach_by_user(Thread *t, Value *args) { return attach_to(t, args[2].i); }
static Value attach(Thread *t, Value *args) { return attach_to(t, args[1].i); }

static Value detach(Thread *t, Value *args) {
  JNIEnv *env = env_of_thread(t);
  jobject buffer = local_ref(t, args[1].ref);
  munmap((*env)->GetDirectBufferAddress(env, buffer), (*env)->GetDirectBufferCapacity(env, buffer));
  return NO_VALUE;
}

static Value ticks(Thread *t UNUSED, Value *args UNUSED) {
  return long_value(monotonic_nanos() - options.start_nanos);
}

static Value ticks_per_second(Thread *t UNUSED, Value *args UNUSED) { return long_value(NANOS_PER_SECOND); }

// clang-format off
BUILTINS(perf, "jdk/internal/perf/Perf",
         {"registerNatives", NULL, builtin_nothing},
         {"createLong", NULL, create_long},
         {"createByteArray", NULL, create_byte_array},
         {"attach", NULL, attach_by_user},
         {"attach0", NULL, attach},
         {"detach", NULL, detach},
         {"highResCounter", NULL, ticks},
         {"highResFrequency", NULL, ticks_per_second});
// clang-format on
