// Finding a class by its name (JVMS 5.3.1 to 5.3.3).
#include "common/text.h"
#include "vm/classes/define.h"
#include "vm/classes/linkage_error.h"
#include "vm/classes/registry.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/strings.h"

// A thread that is loading a supertype for a class that it defines.
typedef struct SupertypeLoad {
  const Thread *thread;
  const Loader *loader;
  const Symbol *subclass, *supertype;
  struct SupertypeLoad *next;
} SupertypeLoad;

static SupertypeLoad *supertype_loads; // Under classes_lock.

static Class *find_recorded(Loader *loader, const Symbol *name) {
  LOCK_SCOPE(&classes_lock);
  return map_get(&loader->classes, (uintptr_t)name);
}

// For the name of an array class: the name of its innermost element class, or NULL for a primitive one.
static const Symbol *element_name(const Symbol *name, size_t dimensions) {
  if (name->text[dimensions] != 'L' || name->text[name->length - 1] != ';' || name->length < dimensions + 3 ||
      name->text[dimensions + 1] == '[')
    return NULL;
  return symbol_intern(name->text + dimensions + 1, name->length - dimensions - 2);
}

static Class *primitive_element(const Symbol *name, size_t dimensions) {
  BasicType type = (BasicType)name->text[dimensions];
  return name->length == dimensions + 1 && type != TYPE_VOID ? class_of_primitive(type) : NULL;
}

Class *class_find_loaded(Loader *loader, const Symbol *name) {
  size_t dimensions = strspn(name->text, "[");
  if (!dimensions) return find_recorded(loader, name);
  const Symbol *element = element_name(name, dimensions);
  Class *cls = element ? find_recorded(loader, element) : primitive_element(name, dimensions);
  while (cls && dimensions--) cls = load_acquire(&cls->array_class);
  return cls;
}

static const SupertypeLoad *find_supertype_load(const Thread *thread, const Loader *loader,
                                                const Symbol *subclass) {
  for (const SupertypeLoad *load = supertype_loads; load; load = load->next)
    if (load->subclass == subclass && load->loader == loader && (!thread || load->thread == thread))
      return load;
  return NULL;
}

static bool begin_supertype_load(SupertypeLoad *load) {
  LOCK_SCOPE(&classes_lock);
  if (find_supertype_load(load->thread, load->loader, load->subclass)) return false;
  load->next = supertype_loads;
  supertype_loads = load;
  return true;
}

static void end_supertype_load(const SupertypeLoad *load) {
  LOCK_SCOPE(&classes_lock);
  SupertypeLoad **link = &supertype_loads;
  while (*link != load) link = &(*link)->next;
  *link = load->next;
}

Class *class_load_supertype(Thread *t, Loader *loader, const Symbol *subclass, const Symbol *name) {
  Class *cls = find_recorded(loader, name);
  if (cls) return cls;
  if (!subclass) return class_load(t, loader, name);
  SupertypeLoad load = {t, loader, subclass, name, NULL};
  if (!begin_supertype_load(&load)) {
    throw_linkage(t, "ClassCircularityError", "%S", subclass);
    return NULL;
  }
  if (loader == boot_loader || stack_has_room(t)) cls = class_load(t, loader, name);
  end_supertype_load(&load);
  return cls;
}

// If a definition of the class is waiting for a supertype, this thread loads that too. It so meets a cycle by
// itself, where two threads that began at different classes would each wait for the other's lock in the
// loader.
static bool follow_supertype_load(Thread *t, Loader *loader, const Symbol *name) {
  mutex_lock(&classes_lock);
  const SupertypeLoad *load = find_supertype_load(NULL, loader, name);
  const Symbol *supertype = load ? load->supertype : NULL;
  mutex_unlock(&classes_lock);
  return !supertype || class_load_supertype(t, loader, name, supertype);
}

static Object *dotted_name(Thread *t, const Symbol *name) {
  char *text = text_replace(xstrdup(name->text), '/', '.');
  Object *string = string_from_utf8(t, text, name->length);
  free(text);
  return string;
}

static Class *call_load_class(Thread *t, Loader *loader, const Symbol *name) {
  HANDLE_SCOPE(t);
  Handle object = handle_new(t, loader_object(loader)), java_name = handle_new(t, dotted_name(t, name));
  if (t->exception) return NULL;
  bool serial = !field_ref(*object, OFFSET(ClassLoader, parallelLockMap));
  if (serial) monitor_enter(t, *object, NULL);
  Class *cls = serial ? find_recorded(loader, name) : NULL;
  if (!cls) {
    Method *load_class = class_declared_method(known.ClassLoader, SYM("loadClass"),
                                               SYM("(Ljava/lang/String;)Ljava/lang/Class;"));
    Object *mirror = call_virtual(t, load_class, object, java_name).ref;
    cls = mirror ? class_of_mirror(mirror) : NULL;
  }
  if (serial) monitor_exit(t, *object);
  return cls && cls->name == name && !class_is_primitive(cls) ? cls : NULL;
}

static Class *load_by_delegation(Thread *t, Loader *loader, const Symbol *name) {
  // The JDK's own loaders would ask the boot loader for these.
  Class *cls = loader->permanent && text_starts_with(name->text, "java/") ? class_try_boot(t, name) : NULL;
  if (!cls && !t->exception && follow_supertype_load(t, loader, name)) cls = call_load_class(t, loader, name);
  if (!cls) return NULL;
  mutex_lock(&classes_lock);
  Class *other = loader_record_class(loader, cls);
  mutex_unlock(&classes_lock);
  if (!other) return cls;
  throw_class_conflict(t, loader, name, cls, other);
  return NULL;
}

static Class *load_array(Thread *t, Loader *loader, const Symbol *name) {
  size_t dimensions = strspn(name->text, "[");
  if (dimensions > MAX_ARRAY_DIMENSIONS) return NULL;
  const Symbol *element = element_name(name, dimensions);
  Class *cls = element ? class_try_load(t, loader, element) : primitive_element(name, dimensions);
  while (cls && dimensions--) cls = class_array_of(t, cls);
  return cls;
}

bool loader_serves_reflection(const Loader *loader) {
  const Class *cls = loader == boot_loader ? NULL : object_class(loader_object(loader));
  return cls && cls->loader == boot_loader && cls->name == SYM("jdk/internal/reflect/DelegatingClassLoader");
}

static Loader *parent_of(const Loader *loader) {
  return loader_of(field_ref(loader_object(loader), OFFSET(ClassLoader, parent)));
}

Class *class_try_load(Thread *t, Loader *loader, const Symbol *name) {
  if (name->text[0] == '[') return load_array(t, loader, name);
  Class *cls = find_recorded(loader, name);
  if (cls) return cls;
  // An accessor sees what its target sees, without a call of loadClass that a security manager might refuse.
  if (loader_serves_reflection(loader)) return class_try_load(t, parent_of(loader), name);
  if (loader != boot_loader) return load_by_delegation(t, loader, name);
  if ((cls = class_define_archived(t, name)) || t->exception) return cls;
  BootClassFile found = boot_path_find(name);
  return found.bytes.data ? class_define_boot(t, name, &found) : NULL;
}

Class *class_try_boot(Thread *t, const Symbol *name) { return class_try_load(t, boot_loader, name); }

Class *class_load(Thread *t, Loader *loader, const Symbol *name) {
  Class *cls = class_try_load(t, loader, name);
  if (cls) return cls;
  if (!t->exception)
    throw_new(t, JAVA_LANG "NoClassDefFoundError", "%s", name->text);
  else if (exception_pending_is(t, JAVA_LANG "ClassNotFoundException"))
    throw_wrapping(t, JAVA_LANG "NoClassDefFoundError", "%s", name->text);
  return NULL;
}

Class *class_load_boot(Thread *t, const char *name) {
  Class *cls = class_load(t, boot_loader, symbol_of(name));
  return cls && class_initialize(t, cls) ? cls : NULL;
}

Class *class_load_descriptor(Thread *t, Loader *loader, const char *descriptor) {
  if (type_of_descriptor(descriptor) != TYPE_REF) return class_of_primitive((BasicType)*descriptor);
  size_t length = (size_t)(descriptor_next(descriptor) - descriptor);
  return class_load(t, loader,
                    *descriptor == 'L' ? symbol_intern(descriptor + 1, length - 2)
                                       : symbol_intern(descriptor, length));
}
