#include "vm/classes/define.h"

#include "common/classfile_check.h"
#include "common/text.h"
#include "vm/classes/archive.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/linkage_error.h"
#include "vm/classes/module.h"
#include "vm/classes/pool_entries.h"
#include "vm/classes/registry.h"
#include "vm/classes/unloading.h"
#include "vm/runtime/access.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/log.h"
#include "vm/runtime/options.h"
#include "vm/runtime/upcalls.h"

enum { OLDEST_VERSION = 45, FIRST_PREVIEW_VERSION = 56 };

// One definition in progress.
typedef struct Definer {
  const ClassDefinition *definition;
  ClassBytes bytes;
  ClassBytes original; // Empty unless agents can retransform the class from other bytes.
  bool from_image;
  uint32_t *offsets;
  ClassFile file;
  const Symbol *name;
  Class *super, **interfaces;
  Loader *owner;
} Definer;

static void definer_destroy(Definer *definer) {
  if (definer->bytes.allocated) free((void *)definer->bytes.data);
  if (definer->original.allocated) free((void *)definer->original.data);
  free(definer->offsets);
  free(definer->interfaces);
}

static void offer_to_agents(Thread *t, Definer *definer, Class *redefined, bool is_retransformation) {
  const ClassDefinition *definition = definer->definition;
  if (!load_acquire(&hooks.class_file_loading) || definition->hidden) return;
  ClassFileOffer offer = {definition->loader, definition->name,    definition->protection_domain,
                          redefined,          is_retransformation, definer->bytes,
                          definer->bytes};
  hooks.class_file_loading(t, &offer);
  if (offer.bytes.data == definer->bytes.data) return;
  if (definer->bytes.allocated && offer.original.data != definer->bytes.data)
    free((void *)definer->bytes.data);
  if (offer.original.data != offer.bytes.data) definer->original = offer.original;
  definer->bytes = offer.bytes;
  definer->from_image = false;
}

static bool check_version(Thread *t, const ClassFile *file, const char *name) {
  uint32_t major = file->major_version, minor = file->minor_version;
  uint32_t newest = CLASSFILE_VERSION(options.jdk_release);
  const char *error = "UnsupportedClassVersionError";
  if (major < OLDEST_VERSION)
    return throw_linkage(t, error, "%s (class file version %u.%u) was compiled with an invalid major version",
                         name, major, minor);
  if (major > newest)
    return throw_linkage(
        t, error,
        "%s has been compiled by a more recent version of the Java Runtime (class file version "
        "%u.%u), this version of the Java Runtime only recognizes class file versions up to %u.0",
        name, major, minor, newest);
  if (major < FIRST_PREVIEW_VERSION || !minor) return true;
  if (minor != CLASSFILE_PREVIEW_MINOR)
    return throw_linkage(t, error,
                         "%s (class file version %u.%u) was compiled with an invalid non-zero minor version",
                         name, major, minor);
  if (major != newest)
    return throw_linkage(
        t, error,
        "%s (class file version %u.%u) was compiled with preview features that are unsupported. This "
        "version of the Java Runtime only recognizes preview features for class file version %u.%u",
        name, major, minor, newest, minor);
  return options.enable_preview ||
         throw_linkage(t, error,
                       "Preview features are not enabled for %s (class file version %u.%u). Try running with "
                       "'--enable-preview'",
                       name, major, minor);
}

static const Symbol *name_at(const ClassFile *file, uint32_t class_index) {
  Utf8 name = constant_class_name(&file->constants, class_index);
  return symbol_intern(name.text, name.length);
}

static bool check_name(Thread *t, Definer *definer) {
  const ClassDefinition *definition = definer->definition;
  const Symbol *name = name_at(&definer->file, definer->file.this_class);
  // A hidden class takes its name from its definer.
  definer->name = definition->name ? definition->name : name;
  if (name != definer->name && !definition->hidden)
    return throw_linkage(t, "NoClassDefFoundError", "%S (wrong name: %S)", definer->name, name);
  if (definition->loader == boot_loader || loader_is_platform(definition->loader)) return true;
  return !text_starts_with(definer->name->text, "java/") ||
         throw_linkage(t, "SecurityException",
                       "Class loader (instance of): %O tried to load prohibited package name: %N",
                       definition->loader, package_name_of(definer->name));
}

static bool read_file(Thread *t, Definer *definer) {
  const ClassBytes *bytes = &definer->bytes;
  const char *name = definer->definition->name ? definer->definition->name->text : "<Unknown>";
  definer->offsets = xcalloc(classfile_constant_count(bytes->data, bytes->size_bytes) + 1, sizeof(uint32_t));
  Error error;
  ClassFile *file = &definer->file;
  bool readable = classfile_read(file, bytes->data, bytes->size_bytes, definer->offsets, name, &error);
  bool has_version = bytes->size_bytes >= 8 && load_be32(bytes->data) == CLASSFILE_MAGIC;
  if (has_version && !check_version(t, file, name)) return false;
  if (readable && classfile_is_module(file))
    return throw_linkage(t, "NoClassDefFoundError", "%s is not a class because access_flag ACC_MODULE is set",
                         name);
  bool trusted = definer->from_image || definer->definition->privileged;
  if (!readable || (!trusted && !classfile_check(file, name, &error)))
    return throw_linkage(t, "ClassFormatError", "%s", error.message);
  return check_name(t, definer);
}

// publish checks again. This spares a loader the metadata of a class that cannot be its own.
static bool check_undefined(Thread *t, const Definer *definer) {
  Loader *loader = definer->definition->loader;
  const Class *other = definer->definition->hidden ? NULL : class_find_loaded(loader, definer->name);
  return !other || throw_class_conflict(t, loader, definer->name, other, other);
}

static bool load_supertypes(Thread *t, Definer *definer) {
  const ClassFile *file = &definer->file;
  Loader *loader = definer->definition->loader;
  // No other class can name a hidden one, so it is on no cycle.
  const Symbol *subclass = definer->definition->hidden ? NULL : definer->name;
  definer->interfaces = xmalloc((file->interface_count + 1) * sizeof(Class *));
  for (size_t i = 0; i < file->interface_count; i++) {
    Class *interface =
        class_load_supertype(t, loader, subclass, name_at(file, load_be16(file->interfaces + 2 * i)));
    if (!interface) return false;
    if (!class_is_interface(interface))
      return throw_linkage(t, "IncompatibleClassChangeError",
                           "class %N can not implement %C, because it is not an interface (%L)",
                           definer->name, interface, interface, NULL);
    definer->interfaces[i] = interface;
  }
  if (!file->super_class) return true;
  definer->super = class_load_supertype(t, loader, subclass, name_at(file, file->super_class));
  if (!definer->super) return false;
  return !class_is_interface(definer->super) ||
         throw_linkage(t, "IncompatibleClassChangeError", "class %N has interface %C as super class",
                       definer->name, definer->super);
}

static void join_package(Class *cls) {
  cls->package = package_get(cls->loader, package_name_of(cls->name));
  cls->module = cls->package->module;
}

// Hands the file over to the owner, and makes the Class from it.
static Class *build(Definer *definer) {
  const ClassDefinition *definition = definer->definition;
  Loader *loader = definition->loader, *owner = definer->owner;
  if (definer->bytes.allocated) loader_adopt(owner, (void *)definer->bytes.data);
  if (definer->original.allocated) loader_adopt(owner, (void *)definer->original.data);
  definer->bytes.allocated = definer->original.allocated = false;
  size_t offsets_bytes = definer->file.constants.count * sizeof(uint32_t);
  definer->file.constants.offsets =
      memcpy(loader_alloc(owner, offsets_bytes), definer->offsets, offsets_bytes);

  bool privileged = definition->privileged || loader == boot_loader || loader_is_platform(loader);
  Class *cls =
      class_parse(&definer->file, definer->name, owner, definer->super, definition->hidden, privileged);
  if (definer->from_image) cls->flags |= CLASS_FROM_IMAGE;
  ClassBytes original = definer->original.data ? definer->original : definer->bytes;
  cls->class_file = (Attribute){original.data, (uint32_t)original.size_bytes};
  join_package(cls);
  cls->interface_count = definer->file.interface_count;
  size_t interfaces_bytes = cls->interface_count * sizeof(Class *);
  cls->interfaces = memcpy(loader_alloc(owner, interfaces_bytes), definer->interfaces, interfaces_bytes);
  if (definition->hidden) cls->nest_host = definition->nest_host ? definition->nest_host : cls;
  if (definition->nest_host && !definition->nest_host->owner->permanent)
    loader_keep(owner, class_mirror(definition->nest_host));
  return cls;
}

// The library lists a loader's classes, which is how a heap dump shows that it holds them.
static bool tell_loader(Thread *t, Class *cls) {
  if (cls->loader == boot_loader || (cls->flags & CLASS_HIDDEN)) return true;
  Method *add_class = class_declared_method(known.ClassLoader, SYM("addClass"), SYM("(Ljava/lang/Class;)V"));
  call_exact(t, add_class, cls->loader->object, cls->mirror);
  return !t->exception;
}

// Returns NULL, or the class that stands in its way.
static Class *publish(Class *cls, const char *source) {
  LOCK_SCOPE(&classes_lock);
  Class *other = cls->flags & CLASS_HIDDEN ? NULL : loader_record_class(cls->loader, cls);
  if (other) return other;
  if (cls->loader == boot_loader && !cls->package->boot_source && source)
    cls->package->boot_source = symbol_of(source)->text;
  class_join_hierarchy(cls);
  loader_list_class(cls);
  fetch_add(&class_counts.loaded, 1);
  return NULL;
}

static void announce(Thread *t, Class *cls, const char *source) {
  log_info(TOPIC_CLASS_LOAD, "%s source: %s", class_java_name(cls)->text,
           source ? source : "__JVM_DefineClass__");
  if (hooks.hierarchy_changed) hooks.hierarchy_changed(t, cls);
  store_release(&cls->announced, true);
  if (hooks.class_loaded) hooks.class_loaded(t, cls);
}

static bool show_to_java(Thread *t, const ClassDefinition *definition, Class *cls) {
  if (!mirrors_possible) return true;
  class_lay_out_statics(cls);
  if (!class_make_mirror(t, cls, definition->protection_domain, definition->class_data)) return false;
  handle_new(t, class_mirror(cls));
  if (cls->owner != cls->loader) cls->owner->anchor = class_mirror(cls);
  return tell_loader(t, cls);
}

static Class *discard(Class *cls) {
  class_drop_mirror(cls);
  if (cls->owner != cls->loader) loader_abandon(cls->owner, handle_get(cls->mirror));
  return NULL;
}

// `may_lose` accepts the class of another thread that was faster.
static Class *install(Thread *t, const ClassDefinition *definition, Class *cls, bool may_lose) {
  HANDLE_SCOPE(t);
  if (!show_to_java(t, definition, cls)) return discard(cls);
  Class *other = publish(cls, definition->hidden ? NULL : definition->source);
  if (!other) {
    announce(t, cls, definition->source);
    return cls;
  }
  discard(cls);
  if (may_lose && other->loader == cls->loader) return other;
  throw_class_conflict(t, cls->loader, cls->name, cls, other);
  return NULL;
}

static Class *define(Thread *t, Definer *definer, bool may_lose) {
  const ClassDefinition *definition = definer->definition;
  Loader *loader = definition->loader;
  offer_to_agents(t, definer, NULL, false);
  if (!read_file(t, definer) || !load_supertypes(t, definer) || (!may_lose && !check_undefined(t, definer)) ||
      !metaspace_make_room(t, loader))
    return NULL;
  definer->owner = definition->hidden && !definition->strong ? loader_new_lone(loader) : loader;
  Class *cls = build(definer);
  if (!class_inherit(t, cls)) return discard(cls);
  class_lay_out_instance(cls);
  return install(t, definition, cls, may_lose);
}

// The JDK's tools are in the image too, but the library's loaders read them. They deserve the same trust.
static ClassBytes find_in_image(const ClassDefinition *definition) {
  if (!definition->loader->permanent || !definition->name || !definition->source ||
      !text_starts_with(definition->source, "jrt:/"))
    return (ClassBytes){0};
  ClassBytes bytes = image_find_class(definition->source + strlen("jrt:/"), definition->name->text);
  if (bytes.data && bytes.size_bytes == definition->size_bytes &&
      !memcmp(bytes.data, definition->bytes, bytes.size_bytes))
    return bytes;
  if (bytes.allocated) free((void *)bytes.data);
  return (ClassBytes){0};
}

static ClassBytes copy_bytes(const ClassDefinition *definition) {
  uint8_t *copy = xmalloc(definition->size_bytes + 1);
  return (ClassBytes){memcpy(copy, definition->bytes, definition->size_bytes), definition->size_bytes, true};
}

Class *class_define(Thread *t, const ClassDefinition *definition) {
  Definer definer = {definition, .bytes = find_in_image(definition)};
  definer.from_image = definer.bytes.data;
  if (!definer.from_image) definer.bytes = copy_bytes(definition);
  Class *cls = define(t, &definer, false);
  definer_destroy(&definer);
  return cls;
}

Class *class_define_boot(Thread *t, const Symbol *name, const BootClassFile *found) {
  ClassDefinition definition = {.loader = boot_loader, .name = name, .source = found->source};
  Definer definer = {&definition, .bytes = found->bytes, .from_image = found->from_image};
  Class *cls = define(t, &definer, true);
  definer_destroy(&definer);
  return cls;
}

// A supertype may have come from its class file instead, after a race or for an agent to see.
static bool is_loaded_as_archived(Thread *t, const Class *supertype) {
  return class_try_boot(t, supertype->name) == supertype;
}

Class *class_define_archived(Thread *t, const Symbol *name) {
  Class *cls = hooks.class_file_loading ? NULL : archive_claim(name);
  if (!cls) return NULL;
  for (uint32_t i = 0; i < cls->interface_count; i++)
    if (!is_loaded_as_archived(t, cls->interfaces[i])) return NULL;
  if (cls->super && !is_loaded_as_archived(t, cls->super)) return NULL;
  cls->loader = cls->owner = boot_loader;
  cls->itable = itable_empty();
  join_package(cls);
  each_method (method, cls) method_init_entry(method);
  return install(t, &(ClassDefinition){.loader = boot_loader, .source = "shared objects file"}, cls, true);
}

Class *class_parse_revision(Thread *t, Class *cls, const uint8_t *bytes, size_t size_bytes,
                            bool is_retransformation) {
  HANDLE_SCOPE(t);
  Handle domain = handle_new(t, field_ref(class_mirror(cls), OFFSET(Class, protectionDomain)));
  ClassDefinition definition = {.loader = cls->loader,
                                .name = cls->name,
                                .bytes = bytes,
                                .size_bytes = size_bytes,
                                .protection_domain = domain};
  Definer definer = {&definition, .bytes = copy_bytes(&definition), .owner = cls->owner};
  offer_to_agents(t, &definer, cls, is_retransformation);
  Class *revision = read_file(t, &definer) && load_supertypes(t, &definer) ? build(&definer) : NULL;
  definer_destroy(&definer);
  if (!revision) return NULL;
  revision->pool->holder = cls;
  revision->pool->slots[revision->pool->this_class] = slot_of(cls);
  each_method (method, revision) method->holder = cls;
  each_field (field, revision) field->holder = cls;
  return revision;
}
