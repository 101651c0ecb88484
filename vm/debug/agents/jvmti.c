// Environments, their capabilities and their events.
#include "vm/debug/agents/environment.h"
#include "vm/jdk/entry.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/options.h"

Environment *first_environment;
jvmtiPhase jvmti_phase = JVMTI_PHASE_ONLOAD;

static const jvmtiCapabilities potential = {.can_redefine_classes = true,
                                            .can_redefine_any_class = true,
                                            .can_retransform_classes = true,
                                            .can_retransform_any_class = true,
                                            .can_set_native_method_prefix = true,
                                            .can_maintain_original_method_order = true};

static jvmtiError get_potential_capabilities(jvmtiEnv *env UNUSED, jvmtiCapabilities *capabilities) {
  *capabilities = potential;
  return JVMTI_ERROR_NONE;
}

static jvmtiError get_capabilities(jvmtiEnv *env, jvmtiCapabilities *capabilities) {
  *capabilities = environment_of(env)->capabilities;
  return JVMTI_ERROR_NONE;
}

static jvmtiError add_capabilities(jvmtiEnv *env, const jvmtiCapabilities *capabilities) {
  const uint8_t *wanted = (const uint8_t *)capabilities, *possible = (const uint8_t *)&potential;
  for (size_t i = 0; i < sizeof potential; i++)
    if (wanted[i] & ~possible[i]) return JVMTI_ERROR_NOT_AVAILABLE;
  uint8_t *held = (uint8_t *)&environment_of(env)->capabilities;
  for (size_t i = 0; i < sizeof potential; i++) held[i] |= wanted[i];
  return JVMTI_ERROR_NONE;
}

static jvmtiError set_event_callbacks(jvmtiEnv *env, const jvmtiEventCallbacks *callbacks, jint size_bytes) {
  if (size_bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  jvmtiEventCallbacks copy = {0};
  if (callbacks) memcpy(&copy, callbacks, MIN((size_t)size_bytes, sizeof copy));
  environment_of(env)->callbacks = copy;
  return JVMTI_ERROR_NONE;
}

static jvmtiError set_event_mode(jvmtiEnv *env, jvmtiEventMode mode, jvmtiEvent event, jthread thread, ...) {
  bool exists = event == JVMTI_EVENT_VM_START || event == JVMTI_EVENT_VM_INIT ||
                event == JVMTI_EVENT_VM_DEATH || event == JVMTI_EVENT_CLASS_FILE_LOAD_HOOK;
  if (!exists || thread) return JVMTI_ERROR_NOT_AVAILABLE;
  if (mode != JVMTI_ENABLE) {
    fetch_and(&environment_of(env)->enabled_events, ~event_bit(event));
    return JVMTI_ERROR_NONE;
  }
  fetch_or(&environment_of(env)->enabled_events, event_bit(event));
  if (event == JVMTI_EVENT_CLASS_FILE_LOAD_HOOK)
    store_release(&hooks.class_file_loading, transform_class_file);
  return JVMTI_ERROR_NONE;
}

static jvmtiError dispose_environment(jvmtiEnv *env) {
  store_relaxed(&environment_of(env)->enabled_events, 0);
  return JVMTI_ERROR_NONE;
}

static jvmtiError get_storage(jvmtiEnv *env, void **data) {
  *data = (void *)environment_of(env)->storage;
  return JVMTI_ERROR_NONE;
}

static jvmtiError set_storage(jvmtiEnv *env, const void *data) {
  environment_of(env)->storage = data;
  return JVMTI_ERROR_NONE;
}

// Only the current thread's is available.
static jvmtiError get_thread_storage(jvmtiEnv *env, jthread thread, void **data) {
  *data = pthread_getspecific(environment_of(env)->thread_storage);
  return thread ? JVMTI_ERROR_NOT_AVAILABLE : JVMTI_ERROR_NONE;
}

static jvmtiError set_thread_storage(jvmtiEnv *env, jthread thread, const void *data) {
  if (thread) return JVMTI_ERROR_NOT_AVAILABLE;
  return pthread_setspecific(environment_of(env)->thread_storage, data) ? JVMTI_ERROR_OUT_OF_MEMORY
                                                                        : JVMTI_ERROR_NONE;
}

static jvmtiError allocate(jvmtiEnv *env UNUSED, jlong size_bytes, unsigned char **memory) {
  if (size_bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  *memory = size_bytes ? malloc(size_bytes) : NULL;
  return *memory || !size_bytes ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
}

static jvmtiError deallocate(jvmtiEnv *env UNUSED, unsigned char *memory) {
  free(memory);
  return JVMTI_ERROR_NONE;
}

static jvmtiError get_phase(jvmtiEnv *env UNUSED, jvmtiPhase *phase) {
  *phase = load_acquire(&jvmti_phase);
  return JVMTI_ERROR_NONE;
}

static jint newest_version(void) {
  return JVMTI_VERSION_INTERFACE_JVMTI | (jint)options.jdk_release << JVMTI_VERSION_SHIFT_MAJOR;
}

static jvmtiError get_version(jvmtiEnv *env UNUSED, jint *version) {
  *version = newest_version();
  return JVMTI_ERROR_NONE;
}

static jvmtiError not_available(void) { return JVMTI_ERROR_NOT_AVAILABLE; }

static struct jvmtiInterface_1_ table;

static void fill_table(void) {
  jvmtiError (*entries[sizeof table / sizeof(void *)])(void);
  for (size_t i = 0; i < COUNT_OF(entries); i++) entries[i] = not_available;
  memcpy(&table, entries, sizeof table);
  table.GetPotentialCapabilities = get_potential_capabilities;
  table.GetCapabilities = get_capabilities;
  table.AddCapabilities = add_capabilities;
  table.SetEventCallbacks = set_event_callbacks;
  table.SetEventNotificationMode = set_event_mode;
  table.DisposeEnvironment = dispose_environment;
  table.GetEnvironmentLocalStorage = get_storage;
  table.SetEnvironmentLocalStorage = set_storage;
  table.GetThreadLocalStorage = get_thread_storage;
  table.SetThreadLocalStorage = set_thread_storage;
  table.Allocate = allocate;
  table.Deallocate = deallocate;
  table.GetPhase = get_phase;
  table.GetVersionNumber = get_version;
  jvmti_add_class_functions(&table);
}

jvmtiEnv *jvmti_new_environment(jint version) {
  static Mutex lock;
  if ((version & JVMTI_VERSION_MASK_INTERFACE_TYPE) != JVMTI_VERSION_INTERFACE_JVMTI ||
      (version & JVMTI_VERSION_MASK_MAJOR) > (newest_version() & JVMTI_VERSION_MASK_MAJOR))
    return NULL;
  pthread_key_t key;
  if (pthread_key_create(&key, NULL) != 0) return NULL;
  LOCK_SCOPE(&lock);
  if (!first_environment) fill_table();
  Environment *environment = xmalloc(sizeof *environment), **link = &first_environment;
  *environment = (Environment){.functions = &table, .thread_storage = key};
  while (*link) link = &(*link)->next;
  store_release(link, environment);
  return env_of_environment(environment);
}

static void notify(Thread *t, jvmtiEvent event) {
  each_environment (environment) {
    if (!environment_wants(environment, event)) continue;
    const jvmtiEventCallbacks *callbacks = &environment->callbacks;
    jvmtiEnv *env = env_of_environment(environment);
    HANDLE_SCOPE(t);
    jthread thread = local_ref(t, t->object);
    {
      NATIVE_SCOPE(t);
      if (event == JVMTI_EVENT_VM_START && callbacks->VMStart) callbacks->VMStart(env, env_of_thread(t));
      if (event == JVMTI_EVENT_VM_INIT && callbacks->VMInit) callbacks->VMInit(env, env_of_thread(t), thread);
      if (event == JVMTI_EVENT_VM_DEATH && callbacks->VMDeath) callbacks->VMDeath(env, env_of_thread(t));
    }
    t->exception = NULL;
  }
}

void jvmti_vm_started(Thread *t) {
  store_release(&jvmti_phase, JVMTI_PHASE_START);
  notify(t, JVMTI_EVENT_VM_START);
  store_release(&jvmti_phase, JVMTI_PHASE_LIVE);
  notify(t, JVMTI_EVENT_VM_INIT);
}

void jvmti_vm_dying(Thread *t) {
  notify(t, JVMTI_EVENT_VM_DEATH);
  store_release(&jvmti_phase, JVMTI_PHASE_DEAD);
}
