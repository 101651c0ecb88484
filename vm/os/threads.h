// Threads of the operating system.
#pragma once

#include "common/base.h"

#include <pthread.h>

// Starts one that nobody joins. Returns false if the system refuses.
static inline bool os_thread_start(pthread_t *thread, void *(*body)(void *), void *argument,
                                   size_t stack_bytes) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  bool started = pthread_create(thread, &attributes, body, argument) == 0;
  pthread_attr_destroy(&attributes);
  return started;
}
