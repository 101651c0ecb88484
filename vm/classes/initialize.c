// Linking (JVMS 5.4) and initialisation (JVMS 5.5).
#include "vm/classes/constraints.h"
#include "vm/classes/linkage_error.h"
#include "vm/classes/verify/verify.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/safepoint.h"
#include "vm/runtime/strings.h"

// One lock and condition serve all classes, since threads seldom wait.
static Mutex state_lock;
static Condition state_changed;

static bool has_room(Thread *t, const Class *cls) { return cls->loader == boot_loader || stack_has_room(t); }

// No other thread may initialise the class until a debugger has heard of it, and has set its breakpoints.
static void mark_linked(Thread *t, Class *cls) {
  void (*prepared)(Thread * t, Class * cls) = hooks.class_prepared;
  {
    LOCK_SCOPE(&state_lock);
    if (cls->state != CLASS_LOADED) return;
    store_relaxed(&cls->initializer, prepared ? t : NULL);
    store_release(&cls->state, CLASS_LINKED);
  }
  if (!prepared) return;
  prepared(t, cls);
  LOCK_SCOPE(&state_lock);
  if (cls->initializer == t) store_relaxed(&cls->initializer, NULL);
  condition_broadcast(&state_changed);
}

// No lock is held meanwhile, since verifying runs class loaders. Threads that race each do the work.
bool class_link(Thread *t, Class *cls) {
  if (load_acquire(&cls->state) != CLASS_LOADED) return true;
  if (!has_room(t, cls) || (cls->super && !class_link(t, cls->super))) return false;
  for (uint32_t i = 0; i < cls->interface_count; i++)
    if (!class_link(t, cls->interfaces[i])) return false;
  if (!class_verify(t, cls) || !constraints_impose_overriding(t, cls)) return false;
  // The thread that defined the class may not have told the compiler yet, and instances may follow at once.
  if (!load_acquire(&cls->announced) && hooks.hierarchy_changed) hooks.hierarchy_changed(t, cls);
  mark_linked(t, cls);
  return true;
}

static bool is_initializing_elsewhere(const Thread *t, const Class *cls) {
  return cls->initializer && cls->initializer != t;
}

// Waits for any other initialiser, and returns the state then found. If that is CLASS_LINKED, the class is
// now this thread's to initialise.
static ClassState claim(Thread *t, Class *cls) {
  for (;;) {
    mutex_lock(&state_lock);
    ClassState state = cls->state;
    bool must_wait = is_initializing_elsewhere(t, cls);
    if (state == CLASS_LINKED && !must_wait) {
      store_relaxed(&cls->initializer, t);
      store_release(&cls->state, CLASS_INITIALIZING);
    }
    mutex_unlock(&state_lock);
    if (!must_wait) return state;
    BLOCKING_SCOPE(t);
    LOCK_SCOPE(&state_lock);
    while (is_initializing_elsewhere(t, cls)) condition_wait(&state_changed, &state_lock);
  }
}

static void finish(Class *cls, ClassState state) {
  LOCK_SCOPE(&state_lock);
  store_release(&cls->state, state);
  store_relaxed(&cls->initializer, NULL);
  condition_broadcast(&state_changed);
}

static bool initialize_default_interfaces(Thread *t, const Class *cls) {
  for (uint32_t i = 0; i < cls->interface_count; i++) {
    Class *interface = cls->interfaces[i];
    if (!(interface->flags & CLASS_HAS_DEFAULTS) || load_acquire(&interface->defaults_initialized)) continue;
    if (!has_room(t, interface) || !initialize_default_interfaces(t, interface)) return false;
    if ((interface->flags & CLASS_DECLARES_DEFAULTS) && !class_initialize(t, interface)) return false;
    bool settled = true;
    for (uint32_t j = 0; j < interface->secondary_count; j++)
      settled &= !(interface->secondaries[j]->flags & CLASS_DECLARES_DEFAULTS) ||
                 class_is_initialized(interface->secondaries[j]);
    store_release(&interface->defaults_initialized, settled);
  }
  return true;
}

// Keeps what later attempts to use the class give as their cause: the text and stack of the exception, but
// not the object, which could hold anything.
static void remember_failure(Thread *t, Class *cls, Handle exception) {
  Buffer text = {0};
  Object *message = field_ref(*exception, OFFSET(Throwable, detailMessage));
  Object *thread_name = t->object ? field_ref(t->object, OFFSET(Thread, name)) : NULL;
  linkage_format(&text, "Exception %C%s", object_class(*exception), message ? ": " : "");
  if (message) string_append(&text, message, UTF8_MODIFIED);
  buffer_puts(&text, " [in thread \"");
  if (thread_name) string_append(&text, thread_name, UTF8_MODIFIED);
  throw_new(t, JAVA_LANG "ExceptionInInitializerError", "%s\"]", buffer_text(&text));
  buffer_destroy(&text);
  bool made = exception_pending_is(t, JAVA_LANG "ExceptionInInitializerError");
  Handle error = handle_new(t, exception_take(t));
  if (!made) return;
  Object *trace = call_virtual_named(t, exception, "getStackTrace", "()[Ljava/lang/StackTraceElement;").ref;
  if (exception_take(t)) return;
  field_set_ref(*error, OFFSET(Throwable, stackTrace), trace);
  field_set_ref(*error, OFFSET(Throwable, backtrace), NULL);
  cls->initialization_error = loader_keep(cls->owner, *error);
}

static bool fail(Thread *t, Class *cls) {
  HANDLE_SCOPE(t);
  Handle exception = handle_new(t, exception_take(t));
  // A failure this early is fatal, and describing it would need the class that failed.
  if (class_is_initialized(known.Throwable)) remember_failure(t, cls, exception);
  finish(cls, CLASS_ERRONEOUS);
  if (object_is_a(*exception, known.Error)) {
    t->exception = *exception;
    return false;
  }
  Class *error_class = class_load_boot(t, JAVA_LANG "ExceptionInInitializerError");
  Object *error = error_class ? call_new(t, error_class, "(Ljava/lang/Throwable;)V", exception) : NULL;
  if (error) t->exception = error;
  return false;
}

static bool throw_erroneous(Thread *t, const Class *cls) {
  t->exception = handle_get(cls->initialization_error);
  return (t->exception ? throw_wrapping : throw_new)(
      t, JAVA_LANG "NoClassDefFoundError", "Could not initialize class %s", class_java_name(cls)->text);
}

bool class_initialize_slowly(Thread *t, Class *cls) {
  if (load_acquire(&cls->state) == CLASS_INITIALIZING && load_relaxed(&cls->initializer) == t) return true;
  HANDLE_SCOPE(t);
  handle_new(t, class_mirror(cls));
  if (!class_link(t, cls) || !has_room(t, cls)) return false;
  ClassState state = claim(t, cls);
  if (state != CLASS_LINKED) return state != CLASS_ERRONEOUS || throw_erroneous(t, cls);
  if (cls->super && !class_is_interface(cls) &&
      !(class_initialize(t, cls->super) && initialize_default_interfaces(t, cls)))
    return fail(t, cls);
  Method *initializer = class_declared_method(cls, SYM("<clinit>"), SYM("()V"));
  if (initializer) method_run(t, initializer, &NO_VALUE);
  if (t->exception) return fail(t, cls);
  finish(cls, CLASS_INITIALIZED);
  return true;
}
