#include "vm/launcher/boot.h"
#include "vm/jit/jit.h"

#include "vm/classes/loader.h"
#include "vm/debug/debug.h"
#include "vm/heap/cells.h"
#include "vm/heap/heap.h"
#include "vm/jdk/jni/interface.h"
#include "vm/launcher/crash.h"
#include "vm/launcher/sharing/dump.h"
#include "vm/launcher/sharing/module_graph.h"
#include "vm/launcher/shutdown.h"
#include "vm/launcher/signals.h"
#include "vm/os/memory.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/flags.h"
#include "vm/runtime/strings.h"
#include "vm/service/service.h"

#include <stdio.h>
#include <sys/resource.h>

enum { MAX_PRINTED_CAUSES = 8 };

Handle main_thread_group;

// The class library may not be able to print it yet.
static void print_exception(const Object *exception) {
  const Object *message = field_ref(exception, OFFSET(Throwable, detailMessage));
  char *text = message ? string_to_utf8(message) : NULL;
  printf("%s%s%s\n", class_java_name(object_class(exception))->text, text ? ": " : "", text ?: "");
  free(text);
  const Object *trace = field_ref(exception, OFFSET(Throwable, backtrace));
  for (int32_t i = 0; trace && i < field_int(exception, OFFSET(Throwable, depth)); i++) {
    BacktraceEntry entry = backtrace_entry(trace, i);
    const Symbol *file = class_source_file(entry.method->holder);
    printf("\tat %s.%s", class_java_name(entry.method->holder)->text, entry.method->name->text);
    if (method_is_native(entry.method))
      puts("(Native Method)");
    else
      printf("(%s:%d)\n", file ? file->text : "Unknown Source", method_line_at(entry.method, entry.bci));
  }
}

static __attribute__((noreturn)) void fail(const char *message, const Object *exception) {
  puts("Error occurred during initialization of VM");
  if (message) puts(message);
  for (int depth = 0; exception && depth < MAX_PRINTED_CAUSES; depth++) {
    if (depth) fputs("Caused by: ", stdout);
    print_exception(exception);
    const Object *cause = field_ref(exception, OFFSET(Throwable, cause));
    exception = cause == exception ? NULL : cause;
  }
  shutdown_abandon();
}

static void raise_file_limit(void) {
  struct rlimit limit;
  if (!flags.MaxFDLimit || getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

static void print_flags(void) {
  Buffer text = {0};
  if (flags.PrintCommandLineFlags) flags_print_changed(&text);
  if (flags.PrintFlagsFinal) flags_print_all(&text);
  if (!text.length) return;
  fputs(buffer_text(&text), stdout);
  fflush(stdout);
  buffer_destroy(&text);
}

static void set_static(const Class *cls, const char *name, int32_t value) {
  field_set(known_field(cls, name), NULL, int_value(value));
}

static bool create_main_thread(Thread *t) {
  Object *system_group = call_new(t, known.ThreadGroup, "()V");
  if (!system_group) return false;
  system_thread_group = cell_new_strong(system_group);
  Handle name = handle_new(t, string_new(t, "main"));
  if (!*name) return false;
  Object *main_group = call_new(t, known.ThreadGroup, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
                                system_thread_group, name);
  if (!main_group) return false;
  main_thread_group = cell_new_strong(main_group);
  return thread_create_object(t, main_thread_group, "main");
}

// The class's initialiser stores placeholders.
static bool describe_machine(Thread *t) {
  Class *constants = class_load_boot(t, "jdk/internal/misc/UnsafeConstants");
  if (!constants) return false;
  set_static(constants, "ADDRESS_SIZE0", sizeof(void *));
  set_static(constants, "PAGE_SIZE", (int32_t)memory_page_bytes());
  set_static(constants, "BIG_ENDIAN", __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
  set_static(constants, "UNALIGNED_ACCESS", true);
  set_static(constants, "DATA_CACHE_LINE_FLUSH_SIZE", 0);
  return true;
}

// The library's own classes depend on this order.
static bool start_core_library(Thread *t) {
  if (!class_initialize(t, known.String)) return false;
  set_static(known.String, "COMPACT_STRINGS", true);
  if (!class_initialize(t, known.System) || !class_initialize(t, known.Class) || !create_main_thread(t) ||
      !class_initialize(t, known.Module) || !describe_machine(t) ||
      !class_load_boot(t, JAVA_LANG "reflect/Method") || !class_initialize(t, known.Finalizer))
    return false;
  call_exact(t, known_method(known.System, "initPhase1", "()V"));
  if (t->exception || !exceptions_init(t)) return false;
  // Threads that raced to initialise these could deadlock, and from JDK 21 reflection expects them to be
  // ready.
  return class_initialize(t, known.MethodHandle) && class_initialize(t, known.MemberName) &&
         class_load_boot(t, JAVA_LANG "invoke/MethodHandleNatives");
}

static bool start_module_system(Thread *t) {
  if (!module_graph_restore(t)) return false;
  jint failure = call_exact(t, known_method(known.System, "initPhase2", "(ZZ)I"), false, false).i;
  // The library has said why.
  if (failure) shutdown_abandon();
  return !t->exception;
}

static bool start_for_archive(Thread *t) {
  classes_init(t);
  return start_core_library(t) && start_module_system(t);
}

static bool start_system_loader(Thread *t) {
  call_exact(t, known_method(known.System, "initPhase3", "()V"));
  if (t->exception) return false;
  Method *get = known_method(known.ClassLoader, "getSystemClassLoader", "()Ljava/lang/ClassLoader;");
  jni_default_loader = loader_of(call_exact(t, get).ref);
  return !t->exception;
}

static bool start_management_agent(Thread *t) {
  Class *agent = class_load(t, jni_default_loader, SYM("jdk/internal/agent/Agent"));
  if (agent) call_exact(t, known_method(agent, "startAgent", "()V"));
  return !t->exception;
}

Thread *boot(void) {
  crash_handlers_install();
  signals_init();
  raise_file_limit();
  jni_init();
  Error error;
  if (!heap_init(&error) || !service_prepare(&error)) fail(error.message, NULL);
  print_flags();
  Thread *t = thread_attach(false, false);
  if (!t) fail("There is no memory for the main thread", NULL);
  HANDLE_SCOPE(t);
  if (flags.DumpSharedSpaces) {
    if (!sharing_dump(t, start_for_archive, &error)) fail(error.message, NULL);
    exit(0);
  }
  jit_init();
  classes_init(t);
  if (!debug_init(t, &error)) fail(error.message, NULL);

  if (!start_core_library(t) || !start_module_system(t) || !start_system_loader(t)) fail(NULL, t->exception);
  service_init(t);
  signals_start_dispatcher();
  debug_vm_started(t);
  if (flags.ManagementServer && !start_management_agent(t)) fail(NULL, t->exception);
  return t;
}
