#include "vm/debug/agents/agents.h"

#include "common/text.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/jni/libraries.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

#include <dlfcn.h>
#include <unistd.h>

// A bare name is looked for in the JDK, and then wherever the system looks.
static char *library_path(const AgentOption *agent) {
  if (agent->is_path) return xstrdup(agent->library);
  char *path = xasprintf("%s/lib/lib%s.so", options.java_home, agent->library);
  if (access(path, F_OK) == 0) return path;
  free(path);
  return xasprintf("lib%s.so", agent->library);
}

static bool start(Thread *t, const AgentOption *agent, const char *entry_name, int32_t *status,
                  Error *error) {
  HANDLE_SCOPE(t);
  NATIVE_SCOPE(t);
  char *path = library_path(agent);
  void *library = dlopen(path, RTLD_LAZY);
  free(path);
  if (!library) return error_set(error, "Could not find agent library %s: %s", agent->library, dlerror());
  jint (*entry)(JavaVM *, char *, void *) = dlsym(library, entry_name);
  if (!entry)
    return error_set(error, "Could not find %s function in the agent library: %s", entry_name,
                     agent->library);
  native_add_agent_library(library);
  JNIEnv *env = env_of_thread(t);
  JavaVM *vm;
  (*env)->GetJavaVM(env, &vm);
  *status = entry(vm, agent->arguments ? xstrdup(agent->arguments) : NULL, NULL); // The agent may keep them.
  return true;
}

bool agent_load(Thread *t, const AgentOption *agent, Error *error) {
  int32_t status = JNI_OK;
  return start(t, agent, "Agent_OnLoad", &status, error) &&
         (status == JNI_OK || error_set(error, "agent library failed to init: %s", agent->library));
}

static bool load_instrument_module(Thread *t) {
  HANDLE_SCOPE(t);
  Handle name = handle_new(t, string_new(t, "java.instrument"));
  if (*name)
    call_static_named(t, "jdk/internal/module/Modules", "loadModule",
                      "(Ljava/lang/String;)Ljava/lang/Module;", name);
  return !exception_take(t);
}

bool agent_attach(Thread *t, const AgentOption *agent, int32_t *status, Error *error) {
  if (FLAG_IS_SET(EnableDynamicAgentLoading) && !flags.EnableDynamicAgentLoading)
    return error_set(
        error,
        "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM.");
  if (text_equals(agent->library, "instrument") && !load_instrument_module(t))
    return error_set(error, "The module java.instrument cannot be loaded");
  bool started = start(t, agent, "Agent_OnAttach", status, error);
  t->exception = NULL;
  return started;
}
