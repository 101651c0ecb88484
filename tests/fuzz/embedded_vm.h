// For fuzzers that need a whole VM in their own process.
#pragma once

#include "common/base.h"

#include <errno.h>
#include <jni.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

// The calling thread becomes the VM's main thread. With -Xrs it leaves libFuzzer its signals, and listens for
// tools from the start.
static inline JNIEnv *embedded_vm_start(const char *const *options, size_t count) {
  JavaVMOption settings[16] = {{.optionString = "-Xrs"}, {.optionString = "-XX:-UsePerfData"}};
  JavaVMInitArgs arguments = {JNI_VERSION_10, 2, settings, JNI_FALSE};
  assert(count <= COUNT_OF(settings) - arguments.nOptions);
  for (size_t i = 0; i < count; i++) settings[arguments.nOptions++].optionString = (char *)options[i];
  JavaVM *vm;
  JNIEnv *env;
  if (JNI_CreateJavaVM(&vm, (void **)&env, &arguments) != JNI_OK) abort();
  return env;
}

static inline struct sockaddr_un embedded_vm_address(void) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "/tmp/.java_pid%d", getpid());
  return address;
}

// For atexit, since the VM is never shut down.
static inline void embedded_vm_remove_socket(void) { unlink(embedded_vm_address().sun_path); }

// Returns a connection to the VM's attach socket.
static inline int embedded_vm_connect(void) {
  struct sockaddr_un address = embedded_vm_address();
  int fd = socket(AF_UNIX, SOCK_STREAM, 0);
  if (TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address, sizeof address)) != 0) abort();
  return fd;
}
