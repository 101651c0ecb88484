#include "vm/debug/redefine/redefine.h"

#include "vm/classes/verify/verify.h"
#include "vm/debug/core/requests.h"
#include "vm/debug/record/recording.h"
#include "vm/debug/redefine/compatibility.h"
#include "vm/interp/interp.h"
#include "vm/runtime/access.h"
#include "vm/runtime/exceptions.h"

bool class_is_modifiable(const Class *cls) { return cls->pool && !(cls->flags & CLASS_HIDDEN); }

static JdwpError take_error(Thread *t, JdwpError otherwise) {
  static const struct {
    const char *exception;
    JdwpError error;
  } causes[] = {
      {JAVA_LANG "UnsupportedClassVersionError", JDWP_ERROR_UNSUPPORTED_VERSION},
      {JAVA_LANG "ClassFormatError", JDWP_ERROR_INVALID_CLASS_FORMAT},
      {JAVA_LANG "ClassCircularityError", JDWP_ERROR_CIRCULAR_CLASS_DEFINITION},
      {JAVA_LANG "OutOfMemoryError", JDWP_ERROR_OUT_OF_MEMORY},
      {JAVA_LANG "IncompatibleClassChangeError", JDWP_ERROR_HIERARCHY_CHANGE_NOT_IMPLEMENTED},
  };
  JdwpError error = otherwise;
  for (size_t i = COUNT_OF(causes); i--;)
    if (exception_pending_is(t, causes[i].exception)) error = causes[i].error;
  t->exception = NULL;
  return error;
}

static JdwpError prepare(Thread *t, const Redefinition *redefinition, Class **revision) {
  Class *cls = redefinition->cls;
  if (!class_link(t, cls)) return take_error(t, JDWP_ERROR_FAILS_VERIFICATION);
  *revision = class_parse_revision(t, cls, redefinition->bytes, redefinition->size_bytes,
                                   redefinition->is_retransformation);
  if (!*revision) return take_error(t, JDWP_ERROR_NAMES_DONT_MATCH);
  JdwpError error = revision_check(cls, *revision);
  if (error) return error;
  return class_verify_revision(t, cls, *revision) ? JDWP_ERROR_NONE
                                                  : take_error(t, JDWP_ERROR_FAILS_VERIFICATION);
}

static void copy_body(Method *method, const Method *from) {
  method->pool = from->pool;
  method->flags = from->flags;
  method->max_stack = from->max_stack;
  method->max_locals = from->max_locals;
  method->tag_slots = from->tag_slots;
  method->handler_count = from->handler_count;
  method->handlers = from->handlers;
  method->code_length = from->code_length;
  method->code = from->code;
  method->attributes = from->attributes;
  method->code_attributes = from->code_attributes;
}

static void replace_body(Thread *t, Method *method, const Method *replacement) {
  if (!method->code) {
    copy_body(method, replacement);
    return;
  }
  Method *obsolete = loader_alloc(method->holder->owner, sizeof *obsolete);
  *obsolete = *method;
  obsolete->flags |= METHOD_OBSOLETE;
  obsolete->jit = NULL;
  obsolete->compiled_entry = compiler.initial_entry;
  method->previous = obsolete;
  method->revision++;
  copy_body(method, replacement);
  interp_retire_body(t, method, obsolete, bodies_are_equivalent(obsolete, method));
}

// Reflection keeps its members until this count changes.
static void invalidate_reflection(const Class *cls) {
  const Field *count = known_field(known.Class, "classRedefinedCount");
  field_set(count, class_mirror(cls), int_value(field_get(count, class_mirror(cls)).i + 1));
  for (const Class *subclass = cls->first_subclass; subclass; subclass = subclass->next_sibling)
    invalidate_reflection(subclass);
}

static void install(Thread *t, Class *cls, const Class *revision) {
  requests_remove_class(t, cls);
  each_method (method, revision)
    replace_body(t, class_declared_method(cls, method->name, method->descriptor), method);
  for (uint32_t i = 0; i < revision->field_count; i++)
    cls->fields[i].attributes = revision->fields[i].attributes;
  cls->pool = revision->pool;
  cls->attributes = revision->attributes;
  cls->major_version = revision->major_version;
  cls->minor_version = revision->minor_version;
  cls->class_file = revision->class_file;
  invalidate_reflection(cls);
  requests_add_class(t, cls);
}

static void install_all(Thread *t, const Redefinition *redefinitions, Class *const *revisions, size_t count) {
  world_stop(t);
  for (size_t i = 0; i < count; i++) install(t, redefinitions[i].cls, revisions[i]);
  each_debug_thread (thread) requests_restart_steps(t, thread);
  recording_restart(t);
  world_resume(t);
}

JdwpError redefine_classes(Thread *t, const Redefinition *redefinitions, size_t count) {
  HANDLE_SCOPE(t);
  for (size_t i = 0; i < count; i++)
    handle_new(t, class_mirror(redefinitions[i].cls)); // None may be unloaded.
  Class **revisions = xcalloc(count + 1, sizeof(Class *));
  JdwpError error = JDWP_ERROR_NONE;
  for (size_t i = 0; i < count && !error; i++) error = prepare(t, &redefinitions[i], &revisions[i]);
  if (!error) install_all(t, redefinitions, revisions, count);
  free(revisions);
  return error;
}
