// Telling listeners of collections, and of pools that cross their thresholds. A thread delivers the news; it
// starts when the first listener or threshold is set.
#include "common/clock.h"
#include "vm/heap/cells.h"
#include "vm/jdk/management/memory.h"
#include "vm/runtime/call.h"
#include "vm/runtime/strings.h"

enum { USAGE_HIGH = 901, USAGE_LOW, COLLECTION_USAGE_HIGH, COLLECTION_USAGE_LOW };
// Large objects and classes fill their pools between collections, so usage is also sampled.
enum { SAMPLE_NANOS = 50 * NANOS_PER_MILLI, MAX_QUEUED_COLLECTIONS = 4096 };

typedef struct Sensor {
  Handle object;           // A sun.management.Sensor.
  int64_t threshold_bytes; // 0 when there is none.
  bool on;
} Sensor;

static Sensor usage_sensors[POOL_COUNT], collection_sensors[POOL_COUNT];
static Handle listened_beans[COLLECTION_KIND_COUNT];
static bool listening[COLLECTION_KIND_COUNT];

// It grows with the world stopped, and only the running notification thread takes from it.
static VEC(Collection) queue;
static uint32_t news; // A futex.

static void announce(void) {
  fetch_add(&news, 1);
  futex_wake_all(&news);
}

static void enqueue(Thread *t UNUSED, const Collection *collection) {
  if (queue.count == MAX_QUEUED_COLLECTIONS) return;
  vec_push(&queue, *collection);
  vec_last(&queue).id = collection_totals[collection->kind].count;
  announce();
}

// A usage sensor fires when its threshold is crossed, and a collection sensor each time that it is exceeded.
static void update_sensor(Thread *t, Sensor *sensor, uint32_t pool, HeapUsage usage, bool repeats) {
  HANDLE_SCOPE(t);
  Handle object = load_acquire(&sensor->object);
  int64_t threshold_bytes = load_relaxed(&sensor->threshold_bytes);
  if (!object) return;
  bool was_on = sensor->on;
  sensor->on = threshold_bytes && usage.used_bytes >= (size_t)threshold_bytes;
  if (was_on && !sensor->on) call_virtual_named(t, object, "clear", "(I)V", 0);
  if (sensor->on && (repeats || !was_on)) {
    Handle figures = handle_new(t, pool_usage_new(t, pool, usage));
    // In a full heap, the count goes up without a notification.
    if (exception_take(t))
      call_virtual_named(t, object, "trigger", "(I)V", 1);
    else
      call_virtual_named(t, object, "trigger", "(ILjava/lang/management/MemoryUsage;)V", 1, figures);
  }
  t->exception = NULL;
}

static void notify_of_collection(Thread *t, const Collection *collection) {
  HANDLE_SCOPE(t);
  Handle bean = listened_beans[collection->kind];
  const char *texts[] = {collector->bean_names[collection->kind],
                         collection->kind == COLLECTION_YOUNG ? "end of minor GC" : "end of major GC",
                         collection->cause};
  Handle strings[COUNT_OF(texts)];
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    if (!*(strings[i] = handle_new(t, string_new(t, texts[i])))) return;
  Handle info = handle_new(t, collection_info_new(t, bean, collection));
  if (!*info) return;
  call_virtual_named(t, bean, "createGCNotification",
                     "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V",
                     clock_nanos(CLOCK_REALTIME) / NANOS_PER_MILLI, strings[0], strings[1], strings[2], info);
}

static void deliver_collection(Thread *t, const Collection *collection) {
  for (uint32_t pool = 0; pool < HEAP_POOL_COUNT; pool++) {
    update_sensor(t, &usage_sensors[pool], pool, collection->after[pool], false);
    if (manager_covers(collection->kind, pool))
      update_sensor(t, &collection_sensors[pool], pool, collection->after[pool], true);
  }
  if (load_acquire(&listening[collection->kind])) notify_of_collection(t, collection);
  t->exception = NULL;
}

static void deliver_for_ever(Thread *t, void *context UNUSED) {
  t->unobserved = false; // It runs the program's listeners.
  for (;;) {
    uint32_t seen = load_ordered(&news);
    while (queue.count) {
      Collection collection = queue.items[0];
      vec_remove(&queue, 0);
      deliver_collection(t, &collection);
    }
    bool sampling = false;
    for (uint32_t pool = 0; pool < POOL_COUNT; pool++) {
      update_sensor(t, &usage_sensors[pool], pool, pool_usage(pool), false);
      sampling |= load_relaxed(&usage_sensors[pool].threshold_bytes) != 0;
    }
    BLOCKING_SCOPE(t);
    futex_wait(&news, seen, sampling ? monotonic_nanos() + SAMPLE_NANOS : NO_DEADLINE);
  }
}

static void start_delivery(Thread *t) {
  static bool started;
  static CollectionListener listener = {.finished = enqueue};
  if (!exchange(&started, true)) {
    if (thread_start_service(t, "Notification Thread", true, deliver_for_ever, NULL))
      heap_add_listener(&listener);
    else
      store_release(&started, false);
  }
  announce();
}

static Sensor *sensor_of(jobject pool, int type) {
  return &(type == USAGE_HIGH || type == USAGE_LOW ? usage_sensors : collection_sensors)[pool_of_bean(pool)];
}

static void set_sensor(JNIEnv *env, jobject pool, int type, jobject sensor) {
  ENTER_VM(env);
  store_release(&sensor_of(pool, type)->object, cell_new_strong(object_of(sensor)));
}

// The library always sets the high and the low threshold to one value.
static jlong set_threshold(JNIEnv *env, jobject pool, int type, jlong threshold_bytes) {
  ENTER_VM(env);
  jlong previous = exchange(&sensor_of(pool, type)->threshold_bytes, threshold_bytes);
  start_delivery(t);
  return previous;
}

static void set_collection_notifications(JNIEnv *env, jobject bean, jboolean enabled) {
  ENTER_VM(env);
  uint32_t kind = manager_of_bean(bean);
  if (!listened_beans[kind]) listened_beans[kind] = cell_new_strong(object_of(bean));
  store_release(&listening[kind], enabled);
  start_delivery(t);
}

void management_add_notifications(void **slots) {
  slots[SLOT_SET_POOL_SENSOR] = set_sensor;
  slots[SLOT_SET_POOL_THRESHOLD] = set_threshold;
  slots[SLOT_SET_COLLECTION_NOTIFICATIONS] = set_collection_notifications;
}
