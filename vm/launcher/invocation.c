// JNI's invocation API, through which the java launcher and embedding programs make and use the VM.
#include "common/clock.h"
#include "vm/debug/agents/jvmti.h"
#include "vm/jdk/jni/interface.h"
#include "vm/launcher/arguments.h"
#include "vm/launcher/boot.h"
#include "vm/launcher/properties.h"
#include "vm/launcher/shutdown.h"
#include "vm/launcher/signals.h"
#include "vm/os/java_home.h"
#include "vm/runtime/flags.h"
#include "vm/runtime/release.h"

#include <dlfcn.h>
#include <stdio.h>

// What the launcher gives the main thread without -Xss: as much as any other thread gets.
enum { MAIN_STACK_BYTES = 2 * MIB + 256 * KIB };

// A process can have only one VM in its life.
static enum { VM_ABSENT, VM_STARTING, VM_RUNNING, VM_DESTROYED } vm_state;

static bool vm_is_running(void) { return load_acquire(&vm_state) == VM_RUNNING; }

static jint attach(JNIEnv **env, const JavaVMAttachArgs *args, bool daemon) {
  if (!current_thread) {
    if (!vm_is_running()) return JNI_ERR;
    if (args && !jni_version_is_supported(args->version)) args = NULL;
    Thread *t = thread_attach(daemon, false);
    if (!t) return JNI_ENOMEM;
    Handle group = args && args->group ? (Handle)args->group : main_thread_group;
    if (!thread_create_object(t, group, args ? args->name : NULL)) {
      t->exception = NULL;
      thread_detach(t);
      return JNI_ERR;
    }
    thread_become_safe(t, THREAD_NATIVE);
  }
  *env = env_of_thread(current_thread);
  return JNI_OK;
}

static jint attach_thread(JavaVM *vm UNUSED, void **env, void *args) {
  return attach((JNIEnv **)env, args, false);
}
static jint attach_daemon(JavaVM *vm UNUSED, void **env, void *args) {
  return attach((JNIEnv **)env, args, true);
}

static jint detach_thread(JavaVM *vm UNUSED) {
  Thread *t = current_thread;
  if (!t) return JNI_OK;
  if (t->activation) return JNI_ERR;
  thread_become_running(t);
  thread_detach(t);
  return JNI_OK;
}

static jint get_env(JavaVM *vm UNUSED, void **env, jint version) {
  *env = NULL;
  if (!current_thread) return JNI_EDETACHED;
  *env = jni_version_is_supported(version) ? (void *)env_of_thread(current_thread)
                                           : jvmti_new_environment(version);
  return *env ? JNI_OK : JNI_EVERSION;
}

static jint destroy_vm(JavaVM *vm UNUSED) {
  JNIEnv *env;
  JavaVMAttachArgs args = {.version = JNI_VERSION_1_8, .name = "DestroyJavaVM"};
  if (!vm_is_running()) return JNI_ERR;
  // In a full heap the thread gets no object, but the VM must still end.
  Thread *t = attach(&env, &args, false) == JNI_OK ? thread_of_env(env) : thread_attach(false, true);
  if (!t || t->activation) return JNI_ERR;
  thread_become_running(t);
  shutdown_when_idle(t);
  signals_release();
  store_release(&vm_state, VM_DESTROYED);
  return JNI_OK;
}

static const struct JNIInvokeInterface_ invoke_functions = {.DestroyJavaVM = destroy_vm,
                                                            .AttachCurrentThread = attach_thread,
                                                            .DetachCurrentThread = detach_thread,
                                                            .GetEnv = get_env,
                                                            .AttachCurrentThreadAsDaemon = attach_daemon};
JavaVM java_vm = &invoke_functions;

// A JDK's launcher gets that JDK's library, whatever the environment says.
static char *find_jdk(Error *error) {
  const char *given = options_property("java.home");
  if (given) return xstrdup(given);
  Dl_info launcher;
  void *launch = dlsym(RTLD_DEFAULT, "JLI_Launch");
  char *home = launch && dladdr(launch, &launcher) ? java_home_of_file(launcher.dli_fname) : NULL;
  return home ?: java_home_find(error);
}

static void print_help_and_exit(void) {
  Buffer text = {0};
  flags_print_help(&text);
  fputs(buffer_text(&text), stdout);
  exit(0);
}

JVM_EXPORT jint JNI_CreateJavaVM(JavaVM **vm, void **env, void *raw_arguments) {
  const JavaVMInitArgs *arguments = raw_arguments;
  if (arguments->version == JNI_VERSION_1_1 || !jni_version_is_supported(arguments->version))
    return JNI_EVERSION;
  __typeof__(vm_state) state = VM_ABSENT;
  if (!compare_exchange(&vm_state, &state, VM_STARTING)) return state == VM_DESTROYED ? JNI_ERR : JNI_EEXIST;
  options.start_nanos = monotonic_nanos();
  options.start_millis = clock_nanos(CLOCK_REALTIME) / NANOS_PER_MILLI;

  Error error;
  bool parsed = arguments_parse(arguments, &error);
  if (parsed && flags.Help) print_help_and_exit();
  if (!parsed || !(options.java_home = find_jdk(&error)) || !jdk_release_select(&error)) {
    fprintf(stderr, "%s\n", error.message);
    options = (Options){0};
    store_release(&vm_state, VM_ABSENT);
    return parsed ? JNI_ERR : JNI_EINVAL;
  }
  properties_define();
  // Agents that the VM starts may attach threads and look for the VM.
  store_release(&vm_state, VM_RUNNING);
  Thread *t = boot();
  thread_become_safe(t, THREAD_NATIVE);
  *vm = &java_vm;
  *env = env_of_thread(t);
  return JNI_OK;
}

JVM_EXPORT jint JNI_GetCreatedJavaVMs(JavaVM **vms, jsize capacity, jsize *count) {
  bool running = vm_is_running();
  if (running && capacity > 0) *vms = &java_vm;
  if (count) *count = running;
  return JNI_OK;
}

// The launcher asks with version 1.1, whose structure has a place for the stack size.
JVM_EXPORT jint JNI_GetDefaultJavaVMInitArgs(void *raw_arguments) {
  struct {
    jint version;
    char **properties;
    jint check_source, native_stack_bytes, java_stack_bytes;
  } *arguments = raw_arguments;
  if (arguments->version != JNI_VERSION_1_1)
    return jni_version_is_supported(arguments->version) ? JNI_OK : JNI_ERR;
  arguments->version = JNI_VERSION_1_2;
  arguments->java_stack_bytes = MAIN_STACK_BYTES;
  return JNI_ERR;
}
