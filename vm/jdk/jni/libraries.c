// Loading native libraries, and the small services that the JDK's own libraries expect of the VM.
#include "vm/jdk/jni/libraries.h"

#include "common/map.h"
#include "common/text.h"
#include "vm/jdk/entry.h"
#include "vm/os/library.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/options.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

static Mutex libraries_lock;
static TextMap jdk_libraries;
static VEC(void *) agent_libraries;
static VEC(char *) method_prefixes;

static void *jdk_library(const char *name) {
  LOCK_SCOPE(&libraries_lock);
  void *handle = text_map_get(&jdk_libraries, name);
  if (handle) return handle;
  handle = library_open_in_jdk(options.java_home, name);
  text_map_put(&jdk_libraries, name, handle);
  return handle;
}

void *jdk_library_symbol(const char *library, const char *symbol) {
  return dlsym(jdk_library(library), symbol);
}

void native_add_agent_library(void *handle) {
  LOCK_SCOPE(&libraries_lock);
  vec_push(&agent_libraries, handle);
}

void *agent_library_symbol(const char *symbol) {
  LOCK_SCOPE(&libraries_lock);
  vec_each (handle, &agent_libraries) {
    void *function = dlsym(*handle, symbol);
    if (function) return function;
  }
  return NULL;
}

void native_add_method_prefix(const char *prefix) {
  LOCK_SCOPE(&libraries_lock);
  vec_push(&method_prefixes, xstrdup(prefix));
}

const char *native_strip_method_prefix(const char *name) {
  LOCK_SCOPE(&libraries_lock);
  vec_each (prefix, &method_prefixes)
    if (text_starts_with(name, *prefix)) return name + strlen(*prefix);
  return NULL;
}

JVM_EXPORT void *JVM_LoadLibrary(const char *path, jboolean throw_on_failure) {
  void *handle = dlopen(path, RTLD_LAZY);
  if (handle || !throw_on_failure) return handle;
  char *cause = xstrdup(dlerror());
  ENTER_VM(env_of_thread(current_thread));
  throw_new(t, JAVA_LANG "UnsatisfiedLinkError", "%s: %s", path, cause);
  free(cause);
  return NULL;
}

JVM_EXPORT void JVM_UnloadLibrary(void *handle) { dlclose(handle); }
JVM_EXPORT void *JVM_FindLibraryEntry(void *handle, const char *name) { return dlsym(handle, name); }
JVM_EXPORT void *JVM_LoadZipLibrary(void) { return jdk_library("zip"); }
JVM_EXPORT jboolean JVM_IsStaticallyLinked(void) { return false; }
JVM_EXPORT char *JVM_NativePath(char *path) { return path; }

// The callers are in native code, so they may block.
JVM_EXPORT void *JVM_RawMonitorCreate(void) { return calloc(1, sizeof(Mutex)); }
JVM_EXPORT void JVM_RawMonitorDestroy(void *monitor) { free(monitor); }
JVM_EXPORT jint JVM_RawMonitorEnter(void *monitor) { return pthread_mutex_lock(monitor); }
JVM_EXPORT void JVM_RawMonitorExit(void *monitor) { mutex_unlock(monitor); }

// Unlike vsnprintf, it returns -1 for text that does not fit.
JVM_EXPORT int jio_vsnprintf(char *out, size_t size_bytes, const char *format, va_list args) {
  if ((ptrdiff_t)size_bytes <= 0) return -1;
  int length = vsnprintf(out, size_bytes, format, args);
  return (size_t)length < size_bytes ? length : -1;
}

JVM_EXPORT int jio_snprintf(char *out, size_t size_bytes, const char *format, ...) {
  va_list args;
  va_start(args, format);
  int length = jio_vsnprintf(out, size_bytes, format, args);
  va_end(args);
  return length;
}

JVM_EXPORT int jio_vfprintf(FILE *file, const char *format, va_list args) {
  return vfprintf(file, format, args);
}

JVM_EXPORT int jio_fprintf(FILE *file, const char *format, ...) {
  va_list args;
  va_start(args, format);
  int length = vfprintf(file, format, args);
  va_end(args);
  return length;
}
