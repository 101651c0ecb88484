#include "vm/jdk/management/memory.h"

#include "common/clock.h"
#include "vm/classes/metaspace.h"
#include "vm/heap/cells.h"
#include "vm/runtime/call.h"
#include "vm/runtime/options.h"
#include "vm/runtime/strings.h"

#define BEANS "java/lang/management/"
#define FACTORY "sun/management/ManagementFactoryHelper"
#define EXTENDED_COLLECTOR "com/sun/management/internal/GarbageCollectorExtImpl"

// Each bean is made once.
static Handle pool_beans[POOL_COUNT], manager_beans[MANAGER_COUNT];

static Mutex peaks_lock;
static HeapUsage peaks[POOL_COUNT];

// What getLastGcInfo is to describe on this thread instead of the last collection.
static __thread const Collection *described_collection;

static const char *pool_name(uint32_t pool) {
  return pool == POOL_METASPACE ? "Metaspace" : collector->pool_names[pool];
}

static const char *manager_name(uint32_t manager) {
  return manager == MANAGER_METASPACE ? "Metaspace Manager" : collector->bean_names[manager];
}

bool manager_covers(uint32_t manager, uint32_t pool) {
  if (manager == MANAGER_METASPACE || pool == POOL_METASPACE)
    return manager == MANAGER_METASPACE && pool == POOL_METASPACE;
  return manager == COLLECTION_FULL || pool != POOL_OLD;
}

static uint32_t index_of_bean(const Handle *beans, jobject bean) {
  uint32_t index = 0;
  while (handle_get(load_acquire(&beans[index])) != object_of(bean)) index++;
  return index;
}

uint32_t pool_of_bean(jobject bean) { return index_of_bean(pool_beans, bean); }
uint32_t manager_of_bean(jobject bean) { return index_of_bean(manager_beans, bean); }

static Object *keep_bean(Handle *place, Object *bean) {
  if (!bean) return NULL;
  Handle cell = cell_new_strong(bean), earlier = NULL;
  if (compare_exchange(place, &earlier, cell)) return bean;
  cell_free(cell);
  return *earlier;
}

static Object *pool_bean(Thread *t, uint32_t pool) {
  if (load_acquire(&pool_beans[pool])) return *pool_beans[pool];
  HANDLE_SCOPE(t);
  Handle name = handle_new(t, string_new(t, pool_name(pool)));
  if (!*name) return NULL;
  // A threshold of -1 means that the pool has none.
  int64_t usage_threshold = pool == POOL_OLD || pool == POOL_METASPACE ? 0 : -1;
  int64_t collection_threshold = pool == POOL_METASPACE ? -1 : 0;
  Value bean =
      call_static_named(t, FACTORY, "createMemoryPool", "(Ljava/lang/String;ZJJ)L" BEANS "MemoryPoolMXBean;",
                        name, pool != POOL_METASPACE, usage_threshold, collection_threshold);
  return keep_bean(&pool_beans[pool], bean.ref);
}

static Object *manager_bean(Thread *t, uint32_t manager) {
  if (load_acquire(&manager_beans[manager])) return *manager_beans[manager];
  HANDLE_SCOPE(t);
  Handle name = handle_new(t, string_new(t, manager_name(manager)));
  // The module jdk.management may be left out.
  bool extended = *name && class_try_boot(t, SYM(EXTENDED_COLLECTOR));
  if (t->exception) return NULL;
  Value bean =
      manager == MANAGER_METASPACE
          ? call_static_named(t, FACTORY, "createMemoryManager",
                              "(Ljava/lang/String;)L" BEANS "MemoryManagerMXBean;", name)
          : call_static_named(t, extended ? EXTENDED_COLLECTOR : FACTORY, "createGarbageCollector",
                              "(Ljava/lang/String;Ljava/lang/String;)L" BEANS "GarbageCollectorMXBean;", name,
                              (Handle)NULL);
  return keep_bean(&manager_beans[manager], bean.ref);
}

// Those of one manager, or all.
static jobjectArray get_pools(JNIEnv *env, jobject manager) {
  ENTER_VM_SCOPED(env);
  Class *type = BOOT_CLASS(t, BEANS "MemoryPoolMXBean");
  Handle first = t->handles_top;
  for (uint32_t pool = 0; pool < POOL_COUNT && !t->exception; pool++)
    if (pool_name(pool) && (!manager || manager_covers(manager_of_bean(manager), pool)))
      handle_new(t, pool_bean(t, pool));
  RETURN_REF(t->exception ? NULL : library_array_of_handles(t, type, first));
}

static jobjectArray get_managers(JNIEnv *env, jobject pool) {
  ENTER_VM_SCOPED(env);
  Class *type = BOOT_CLASS(t, BEANS "MemoryManagerMXBean");
  Handle first = t->handles_top;
  for (uint32_t manager = 0; manager < MANAGER_COUNT && !t->exception; manager++)
    if (manager_name(manager) && (!pool || manager_covers(manager, pool_of_bean(pool))))
      handle_new(t, manager_bean(t, manager));
  RETURN_REF(t->exception ? NULL : library_array_of_handles(t, type, first));
}

static void note_peak(uint32_t pool, HeapUsage usage) {
  LOCK_SCOPE(&peaks_lock);
  HeapUsage *peak = &peaks[pool];
  *peak =
      (HeapUsage){MAX(peak->used_bytes, usage.used_bytes), MAX(peak->committed_bytes, usage.committed_bytes),
                  MAX(peak->max_bytes, usage.max_bytes)};
}

HeapUsage pool_usage(uint32_t pool) {
  size_t metadata_bytes = metaspace_used_bytes();
  HeapUsage usage = pool == POOL_METASPACE
                        ? (HeapUsage){metadata_bytes, metadata_bytes, metaspace_capacity_bytes()}
                        : heap_pool_usage(pool);
  note_peak(pool, usage);
  return usage;
}

void pool_reset_peak(uint32_t pool) {
  LOCK_SCOPE(&peaks_lock);
  peaks[pool] = (HeapUsage){0};
}

static void note_peaks(Thread *t UNUSED, const Collection *collection UNUSED) {
  for (uint32_t pool = 0; pool < POOL_COUNT; pool++) pool_usage(pool);
}

// The figures are read while others allocate, and the constructor insists that they agree.
static Object *usage_new(Thread *t, int64_t initial_bytes, HeapUsage usage) {
  Class *cls = BOOT_CLASS(t, BEANS "MemoryUsage");
  int64_t committed = MAX(usage.committed_bytes, usage.used_bytes),
          max = MAX(usage.max_bytes, (size_t)committed);
  return cls ? call_new(t, cls, "(JJJJ)V", initial_bytes, (int64_t)usage.used_bytes, committed, max) : NULL;
}

// A pool's initial size is undefined, since the generations share their room.
Object *pool_usage_new(Thread *t, uint32_t pool, HeapUsage usage) {
  return usage_new(t, pool == POOL_METASPACE ? 0 : -1, usage);
}

static jobject get_memory_usage(JNIEnv *env, jboolean heap) {
  ENTER_VM_SCOPED(env);
  RETURN_REF(heap ? usage_new(t, flags.InitialHeapSize, heap_usage())
                  : usage_new(t, 0, pool_usage(POOL_METASPACE)));
}

static jobject get_pool_usage(JNIEnv *env, jobject bean) {
  ENTER_VM_SCOPED(env);
  uint32_t pool = pool_of_bean(bean);
  RETURN_REF(pool_usage_new(t, pool, pool_usage(pool)));
}

static jobject get_peak_usage(JNIEnv *env, jobject bean) {
  ENTER_VM_SCOPED(env);
  uint32_t pool = pool_of_bean(bean);
  pool_usage(pool);
  RETURN_REF(pool_usage_new(t, pool, peaks[pool]));
}

// The usage after the latest collection of the pool.
static jobject get_collection_usage(JNIEnv *env, jobject bean) {
  ENTER_VM_SCOPED(env);
  uint32_t pool = pool_of_bean(bean);
  if (pool == POOL_METASPACE) return NULL;
  const Collection *latest = NULL;
  for (uint32_t kind = 0; kind < COLLECTION_KIND_COUNT; kind++) {
    const CollectionTotals *totals = &collection_totals[kind];
    if (totals->count && manager_covers(kind, pool) && (!latest || totals->last.id > latest->id))
      latest = &totals->last;
  }
  RETURN_REF(pool_usage_new(
      t, pool, latest ? latest->after[pool] : (HeapUsage){.max_bytes = pool_usage(pool).max_bytes}));
}

typedef struct CollectorAttribute {
  const char *name;
  char type;
  const char *description;
} CollectorAttribute;

static jint describe_collector_attributes(JNIEnv *env UNUSED, jobject bean UNUSED,
                                          CollectorAttribute *attributes, jint count) {
  if (count) *attributes = (CollectorAttribute){"GcThreadCount", 'I', "Number of GC threads"};
  return count > 0;
}

typedef struct CollectionReport {
  jlong index, start_millis, end_millis; // The index is 0 if there has been no collection.
  jobjectArray before, after;
  jint attribute_capacity;
  jvalue *attributes;
  jint attribute_count;
} CollectionReport;

static bool fill_usages(Thread *t, jobjectArray array, const HeapUsage *heap_pools) {
  for (uint32_t pool = 0, index = 0; pool < POOL_COUNT; pool++) {
    if (!pool_name(pool)) continue;
    HeapUsage usage = pool == POOL_METASPACE ? pool_usage(pool) : heap_pools[pool];
    if (!PUT_ELEMENT(t, (Handle)array, index++, pool_usage_new(t, pool, usage))) return false;
  }
  return true;
}

static void get_last_collection(JNIEnv *env, jobject bean, CollectionReport *report) {
  ENTER_VM_SCOPED(env);
  const CollectionTotals *totals = &collection_totals[manager_of_bean(bean)];
  Collection collection = described_collection ? *described_collection : totals->last;
  report->index = (jlong)(described_collection ? collection.id : totals->count);
  if (!report->index) return;
  report->start_millis = (collection.start_nanos - options.start_nanos) / NANOS_PER_MILLI;
  report->end_millis = (collection.end_nanos - options.start_nanos) / NANOS_PER_MILLI;
  report->attribute_count = 1;
  if (report->attribute_capacity) report->attributes[0].i = (jint)collection.worker_count;
  if (fill_usages(t, report->before, collection.before)) fill_usages(t, report->after, collection.after);
}

Object *collection_info_new(Thread *t, Handle bean, const Collection *collection) {
  described_collection = collection;
  Object *info = call_virtual_named(t, bean, "getLastGcInfo", "()Lcom/sun/management/GcInfo;").ref;
  described_collection = NULL;
  return info;
}

void management_add_memory(void **slots) {
  static CollectionListener listener = {.starting = note_peaks, .finished = note_peaks};
  heap_add_listener(&listener);
  for (uint32_t kind = 0; kind < COLLECTION_KIND_COUNT; kind++)
    for (uint32_t pool = 0; pool < HEAP_POOL_COUNT; pool++)
      note_peak(pool, collection_totals[kind].last.before[pool]);
  slots[SLOT_MEMORY_POOLS] = get_pools;
  slots[SLOT_MEMORY_MANAGERS] = get_managers;
  slots[SLOT_MEMORY_USAGE] = get_memory_usage;
  slots[SLOT_POOL_USAGE] = get_pool_usage;
  slots[SLOT_PEAK_POOL_USAGE] = get_peak_usage;
  slots[SLOT_POOL_COLLECTION_USAGE] = get_collection_usage;
  slots[SLOT_COLLECTOR_ATTRIBUTES] = describe_collector_attributes;
  slots[SLOT_LAST_COLLECTION] = get_last_collection;
}
