// The VirtualMachine and ModuleReference command sets.
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/debug/core/ids.h"
#include "vm/debug/core/report.h"
#include "vm/debug/jdwp/commands.h"
#include "vm/debug/record/recording.h"
#include "vm/debug/redefine/redefine.h"
#include "vm/runtime/options.h"
#include "vm/runtime/strings.h"

#include <unistd.h>

static char *java_version(Thread *t) {
  const Class *properties = class_try_boot(t, SYM("java/lang/VersionProps"));
  return string_to_utf8(field_get(known_field(properties, "java_version"), NULL).ref);
}

static void version(Call *call) {
  char *java = java_version(call->t);
  char *description =
      xasprintf("Java Debug Wire Protocol version %u.0\ncjvm %s with the class library of Java %s",
                options.jdk_release, CJ_VERSION, java);
  put_text(call->out, description);
  put_int(call->out, (int32_t)options.jdk_release);
  put_int(call->out, 0);
  put_text(call->out, java);
  put_text(call->out, options_property("java.vm.name"));
  free(description);
  free(java);
}

typedef struct ClassSearch {
  List list;
  const char *name; // As Class.name has it.
  size_t name_length;
  bool with_generic;
} ClassSearch;

static bool is_listed(const Class *cls) { return class_is_prepared(cls) && !class_is_primitive(cls); }

// A hidden class has a dot in its signature where its name has a plus sign.
static bool has_wanted_name(const Class *cls, const ClassSearch *search) {
  if (cls->name->length != search->name_length) return false;
  for (size_t i = search->name_length; i--;) {
    char own = cls->name->text[i];
    if (own != search->name[i] && !(own == '+' && search->name[i] == '.')) return false;
  }
  return true;
}

static void add_if_wanted(Class *cls, void *context) {
  ClassSearch *search = context;
  if (!has_wanted_name(cls, search) || !is_listed(cls)) return;
  list_add(&search->list);
  put_tagged_class(search->list.out, cls);
  put_class_status(search->list.out, cls);
}

static void classes_by_signature(Call *call) {
  char *signature = read_text(call);
  size_t is_class = *signature == 'L' && text_ends_with(signature, ";");
  ClassSearch search = {list_begin(call->out), signature + is_class,
                        .name_length = strlen(signature) - 2 * is_class};
  if (is_class ? *search.name != '[' : *signature == '[') classes_each(add_if_wanted, &search);
  free(signature);
}

static void add_class(Class *cls, void *context) {
  ClassSearch *search = context;
  if (!is_listed(cls)) return;
  Buffer *out = search->list.out;
  list_add(&search->list);
  put_tagged_class(out, cls);
  put_class_signature(out, cls);
  if (search->with_generic) put_generic_signature(out, cls->pool, cls->attributes);
  put_class_status(out, cls);
}

static void all_classes(Call *call) {
  classes_each(add_class, &(ClassSearch){.list = list_begin(call->out),
                                         .with_generic = call->code == JDWP_VM_ALL_CLASSES_WITH_GENERIC});
}

static void all_threads(Call *call) {
  List list = list_begin(call->out);
  each_debug_thread (record) {
    list_add(&list);
    put_object(call->out, record->thread->object);
  }
}

static void top_level_thread_groups(Call *call) {
  put_int(call->out, 1);
  put_object(call->out, *system_thread_group);
}

static void dispose(Call *call) { call->ends_session = true; }

static void id_sizes(Call *call) {
  enum { KINDS_OF_ID = 5 };
  for (int i = 0; i < KINDS_OF_ID; i++) put_int(call->out, sizeof(uint64_t));
}

static void suspend(Call *call UNUSED) { debug_suspend_all(); }

static void resume(Call *call) {
  call->travels = recording_wants_travel();
  if (!call->travels) debug_resume_all();
}

static void exit_vm(Call *call) {
  call->exit_status = read_int(call);
  call->exits = !failed(call);
}

static void create_string(Call *call) {
  size_t length;
  const char *text = jdwp_take_string(&call->in, &length);
  Object *string = string_from_utf8(call->t, text, length);
  if (require(call, string, JDWP_ERROR_OUT_OF_MEMORY)) put_object(call->out, string);
}

static void capabilities(Call *call) {
  int count = call->code == JDWP_VM_CAPABILITIES ? JDWP_OLD_CAPABILITY_COUNT : JDWP_CAPABILITY_COUNT;
  for (int i = 0; i < count; i++)
    put_byte(call->out, i <= JDWP_CAN_FORCE_EARLY_RETURN && i != JDWP_CAN_ADD_METHOD &&
                            i != JDWP_CAN_UNRESTRICTEDLY_REDEFINE_CLASSES);
}

static void class_paths(Call *call) {
  char *folder = getcwd(NULL, 0);
  put_text(call->out, folder);
  free(folder);
  const char *class_path = options_property("java.class.path");
  char *copy = xstrdup(class_path ? class_path : "");
  List list = list_begin(call->out);
  for (char *rest = copy; rest;) {
    list_add(&list);
    put_text(call->out, strsep(&rest, ":"));
  }
  free(copy);
  put_int(call->out, 0); // There is no boot class path.
}

static void dispose_objects(Call *call) {
  for (int32_t left = read_count(call); left; left--) {
    uint64_t id = read_long(call);
    int32_t uses = read_int(call);
    if (!failed(call)) id_dispose(id, uses);
  }
}

static void hold_events(Call *call) { events_hold(call->code == JDWP_VM_HOLD_EVENTS); }

static void redefine(Call *call) {
  enum { MAX_CLASSES = 1 << 20 };
  VEC(Redefinition) redefinitions = {0};
  int32_t count = read_count(call);
  require(call, count <= MAX_CLASSES, JDWP_ERROR_ILLEGAL_ARGUMENT);
  while (count-- && !failed(call)) {
    Class *cls = read_class(call);
    size_t size_bytes = read_count(call);
    vec_push(&redefinitions, (Redefinition){cls, cursor_take(&call->in, size_bytes), size_bytes, false});
    require(call, cls && class_is_modifiable(cls), JDWP_ERROR_NOT_IMPLEMENTED);
  }
  if (!failed(call)) call->error = redefine_classes(call->t, redefinitions.items, redefinitions.count);
  vec_destroy(&redefinitions);
}

// Line tables hold the class file's own lines, and debuggers apply strata themselves.
static void set_default_stratum(Call *call) { free(read_text(call)); }

static void add_module(Module *module, void *context) {
  List *list = context;
  if (!module_object(module)) return;
  list_add(list);
  put_object(list->out, module_object(module));
}

static void all_modules(Call *call) {
  List list = list_begin(call->out);
  modules_each(add_module, &list);
}

static void describe_module(Call *call) {
  const Object *module = id_object(read_long(call));
  if (!require(call, object_is_a(module, known.Module), JDWP_ERROR_INVALID_MODULE)) return;
  if (call->code == JDWP_MODULE_NAME)
    put_string_text(call->out, field_get(known_field(known.Module, "name"), module).ref);
  else
    put_object(call->out, field_get(known_field(known.Module, "loader"), module).ref);
}

const Command vm_commands[] = {
    {JDWP_VM_VERSION, .handle = version},
    {JDWP_VM_CLASSES_BY_SIGNATURE, .handle = classes_by_signature},
    {JDWP_VM_ALL_CLASSES, .handle = all_classes},
    {JDWP_VM_ALL_CLASSES_WITH_GENERIC, .handle = all_classes},
    {JDWP_VM_ALL_THREADS, STOPS_WORLD, .handle = all_threads},
    {JDWP_VM_TOP_LEVEL_THREAD_GROUPS, .handle = top_level_thread_groups},
    {JDWP_VM_DISPOSE, .handle = dispose},
    {JDWP_VM_ID_SIZES, .handle = id_sizes},
    {JDWP_VM_SUSPEND, STOPS_WORLD, .handle = suspend},
    {JDWP_VM_RESUME, STOPS_WORLD, .handle = resume},
    {JDWP_VM_EXIT, .handle = exit_vm},
    {JDWP_VM_CREATE_STRING, .handle = create_string},
    {JDWP_VM_CAPABILITIES, .handle = capabilities},
    {JDWP_VM_CAPABILITIES_NEW, .handle = capabilities},
    {JDWP_VM_CLASS_PATHS, .handle = class_paths},
    {JDWP_VM_DISPOSE_OBJECTS, .handle = dispose_objects},
    {JDWP_VM_HOLD_EVENTS, .handle = hold_events},
    {JDWP_VM_RELEASE_EVENTS, .handle = hold_events},
    {JDWP_VM_REDEFINE_CLASSES, NEEDS_PRESENT, .handle = redefine},
    {JDWP_VM_SET_DEFAULT_STRATUM, .handle = set_default_stratum},
    {JDWP_VM_ALL_MODULES, .handle = all_modules},
    {JDWP_MODULE_NAME, .handle = describe_module},
    {JDWP_MODULE_CLASS_LOADER, .handle = describe_module},
    {0},
};
