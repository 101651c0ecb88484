// Passes a class file through the agents' ClassFileLoadHooks. Those that cannot retransform come first, and
// what they leave is the class's original for every later retransformation.
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/debug/agents/environment.h"
#include "vm/jdk/entry.h"
#include "vm/runtime/call.h"

// Returns the agent's replacement, from malloc, or nothing.
static ClassBytes ask_agent(Thread *t, Environment *environment, const ClassFileOffer *offer,
                            ClassBytes bytes) {
  HANDLE_SCOPE(t);
  jclass redefined = local_class(t, offer->redefined);
  jobject loader = local_ref(t, loader_object(offer->loader));
  jobject domain = local_ref(t, handle_get(offer->protection_domain));
  jint size_bytes = 0;
  unsigned char *data = NULL;
  {
    NATIVE_SCOPE(t);
    environment->callbacks.ClassFileLoadHook(env_of_environment(environment), env_of_thread(t), redefined,
                                             loader, offer->name ? offer->name->text : NULL, domain,
                                             (jint)bytes.size_bytes, bytes.data, &size_bytes, &data);
  }
  t->exception = NULL;
  return (ClassBytes){data, MAX(size_bytes, 0), true};
}

// Frees whatever it made on the way, but never `bytes`.
static ClassBytes ask_agents(Thread *t, const ClassFileOffer *offer, ClassBytes bytes, bool retransformers) {
  ClassBytes result = bytes;
  each_environment (environment) {
    if (!environment_wants(environment, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK) ||
        !environment->callbacks.ClassFileLoadHook ||
        environment->capabilities.can_retransform_classes != retransformers)
      continue;
    ClassBytes replacement = ask_agent(t, environment, offer, result);
    if (!replacement.data) continue;
    if (result.data != bytes.data) free((void *)result.data);
    result = replacement;
  }
  return result;
}

// Transformed code usually calls the agent's classes, which are in an unnamed module.
static void let_module_read_agents(Thread *t, const ClassFileOffer *offer) {
  const Package *package = offer->name ? package_find(offer->loader, package_name_of(offer->name)) : NULL;
  Module *module = package ? package->module : NULL;
  if (!module || !module->name || exchange(&module->is_transformed, true)) return;
  call_static_named(t, "jdk/internal/module/Modules", "transformedByAgent", "(Ljava/lang/Module;)V",
                    module->object);
  t->exception = NULL;
}

void transform_class_file(Thread *t, ClassFileOffer *offer) {
  if (load_acquire(&jvmti_phase) != JVMTI_PHASE_LIVE) return;
  ClassBytes original = offer->is_retransformation ? offer->bytes : ask_agents(t, offer, offer->bytes, false);
  ClassBytes result = ask_agents(t, offer, original, true);
  if (result.data == offer->bytes.data) return;
  offer->bytes = result;
  offer->original = original;
  let_module_read_agents(t, offer);
}
