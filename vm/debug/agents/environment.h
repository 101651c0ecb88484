// An agent's JVMTI environment, for use within this folder.
#pragma once

#include "vm/classes/loader.h"
#include "vm/debug/agents/jvmti.h"
#include "vm/runtime/thread.h"

typedef struct Environment {
  const struct jvmtiInterface_1_ *functions; // First, so that a jvmtiEnv * is the Environment *.
  struct Environment *next;                  // In the order of creation. None is ever freed.
  jvmtiCapabilities capabilities;
  jvmtiEventCallbacks callbacks;
  uint64_t enabled_events; // A bit for each, from JVMTI_MIN_EVENT_TYPE_VAL.
  const void *storage;
  pthread_key_t thread_storage;
} Environment;

extern Environment *first_environment;
#define each_environment(environment)                                            \
  for (Environment *environment = load_acquire(&first_environment); environment; \
       environment = load_acquire(&environment->next))

extern jvmtiPhase jvmti_phase;

static inline Environment *environment_of(jvmtiEnv *env) { return (Environment *)env; }
static inline jvmtiEnv *env_of_environment(Environment *environment) { return (jvmtiEnv *)environment; }

static inline uint64_t event_bit(jvmtiEvent event) {
  return (uint64_t)1 << (event - JVMTI_MIN_EVENT_TYPE_VAL);
}
static inline bool environment_wants(const Environment *environment, jvmtiEvent event) {
  return load_relaxed(&environment->enabled_events) & event_bit(event);
}

// class_functions.c.
void jvmti_add_class_functions(struct jvmtiInterface_1_ *table);
// transform.c. For hooks.class_file_loading.
void transform_class_file(Thread *t, ClassFileOffer *offer);
