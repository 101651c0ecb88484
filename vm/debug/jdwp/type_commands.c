// The commands that describe classes and class loaders.
#include "common/text.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/classes/pool.h"
#include "vm/debug/jdwp/commands.h"

static bool has_class_file(const Class *cls) { return !class_is_array(cls) && !class_is_primitive(cls); }

static void signature(Call *call, Class *cls) {
  put_class_signature(call->out, cls);
  if (call->code == JDWP_TYPE_SIGNATURE_WITH_GENERIC)
    put_generic_signature(call->out, cls->pool, cls->attributes);
}

static void class_loader(Call *call, Class *cls) { put_object(call->out, loader_object(cls->loader)); }

static void modifiers(Call *call, Class *cls) {
  put_int(call->out, (int32_t)(class_modifiers(cls) | (has_class_file(cls) ? cls->access & ACC_SUPER : 0)));
}

static void put_member_modifiers(Buffer *out, uint16_t access, const ConstantPool *pool,
                                 Attribute attributes) {
  bool synthetic = (access & ACC_SYNTHETIC) || attribute_find(pool, attributes, "Synthetic").data;
  buffer_u32(out, access | (synthetic ? JDWP_SYNTHETIC_BITS : 0));
}

static void fields(Call *call, Class *cls) {
  if (!require(call, class_is_prepared(cls), JDWP_ERROR_CLASS_NOT_PREPARED)) return;
  List list = list_begin(call->out);
  each_field (field, cls) {
    if (field->flags & FIELD_INJECTED) continue;
    list_add(&list);
    put_field(call->out, field);
    put_symbol(call->out, field->name);
    put_symbol(call->out, field->descriptor);
    if (call->code == JDWP_TYPE_FIELDS_WITH_GENERIC)
      put_generic_signature(call->out, cls->pool, field->attributes);
    put_member_modifiers(call->out, field->access, cls->pool, field->attributes);
  }
}

static void methods(Call *call, Class *cls) {
  if (!require(call, class_is_prepared(cls), JDWP_ERROR_CLASS_NOT_PREPARED)) return;
  put_int(call->out, (int32_t)cls->method_count);
  each_method (method, cls) {
    put_method(call->out, method);
    put_symbol(call->out, method->name);
    put_symbol(call->out, method->descriptor);
    if (call->code == JDWP_TYPE_METHODS_WITH_GENERIC)
      put_generic_signature(call->out, method->pool, method->attributes);
    put_member_modifiers(call->out, method->access, method->pool, method->attributes);
  }
}

static void source_file(Call *call, Class *cls) {
  const Symbol *file = has_class_file(cls) ? class_source_file(cls) : NULL;
  if (require(call, file, JDWP_ERROR_ABSENT_INFORMATION)) put_symbol(call->out, file);
}

static void source_debug_extension(Call *call, Class *cls) {
  if (!require(call, has_class_file(cls), JDWP_ERROR_ABSENT_INFORMATION)) return;
  Attribute extension = attribute_find(cls->pool, cls->attributes, "SourceDebugExtension");
  if (!require(call, extension.data, JDWP_ERROR_ABSENT_INFORMATION)) return;
  char *text = xstrndup((const char *)extension.data, extension.size_bytes);
  put_text(call->out, text);
  free(text);
}

typedef struct Nest {
  List list;
  const Symbol *outer;
} Nest;

// By name, as on HotSpot: member and local classes count, but not anonymous ones or those nested deeper.
static void add_if_nested(Class *cls, void *context) {
  Nest *nest = context;
  if (!text_starts_with(cls->name->text, nest->outer->text)) return;
  const char *rest = cls->name->text + nest->outer->length;
  if (*rest++ != '$') return;
  rest += strspn(rest, "0123456789");
  if (!*rest || strchr(rest, '$')) return;
  list_add(&nest->list);
  put_tagged_class(nest->list.out, cls);
}

static void nested_types(Call *call, Class *cls) {
  loader_each_visible_class(cls->loader, add_if_nested, &(Nest){list_begin(call->out), cls->name});
}

static void status(Call *call, Class *cls) { put_class_status(call->out, cls); }

static void interfaces(Call *call, Class *cls) {
  if (!require(call, class_is_prepared(cls), JDWP_ERROR_CLASS_NOT_PREPARED)) return;
  uint32_t count = has_class_file(cls) ? cls->interface_count : 0;
  put_int(call->out, (int32_t)count);
  for (uint32_t i = 0; i < count; i++) put_class(call->out, cls->interfaces[i]);
}

static void class_object(Call *call, Class *cls) { put_class(call->out, cls); }
static void reflected_type(Call *call, Class *cls) { put_tagged_class(call->out, cls); }

static void class_file_version(Call *call, Class *cls) {
  require(call, has_class_file(cls), JDWP_ERROR_ABSENT_INFORMATION);
  put_int(call->out, cls->major_version);
  put_int(call->out, cls->minor_version);
}

static void constant_pool(Call *call, Class *cls) {
  if (!require(call, has_class_file(cls), JDWP_ERROR_ABSENT_INFORMATION)) return;
  const Constants *constants = pool_constants(cls->pool);
  put_int(call->out, (int32_t)constants->count);
  put_int(call->out, (int32_t)constants->size_bytes);
  buffer_append(call->out, constants->bytes, constants->size_bytes);
}

static void module(Call *call, Class *cls) { put_object(call->out, module_object(cls->module)); }

static void superclass(Call *call, Class *cls) {
  put_class(call->out, class_is_interface(cls) ? NULL : cls->super);
}

static void add_visible(Class *cls, void *context) {
  List *list = context;
  list_add(list);
  put_tagged_class(list->out, cls);
}

static void visible_classes(Call *call) {
  Object *loader = read_instance(call, known.ClassLoader, JDWP_ERROR_INVALID_CLASS_LOADER);
  if (!loader) return;
  List list = list_begin(call->out);
  loader_each_nameable_class(loader_of(loader), add_visible, &list);
}

const Command type_commands[] = {
    {JDWP_TYPE_SIGNATURE, .on_class = signature},
    {JDWP_TYPE_SIGNATURE_WITH_GENERIC, .on_class = signature},
    {JDWP_TYPE_CLASS_LOADER, .on_class = class_loader},
    {JDWP_TYPE_MODIFIERS, .on_class = modifiers},
    {JDWP_TYPE_FIELDS, .on_class = fields},
    {JDWP_TYPE_FIELDS_WITH_GENERIC, .on_class = fields},
    {JDWP_TYPE_METHODS, .on_class = methods},
    {JDWP_TYPE_METHODS_WITH_GENERIC, .on_class = methods},
    {JDWP_TYPE_SOURCE_FILE, .on_class = source_file},
    {JDWP_TYPE_SOURCE_DEBUG_EXTENSION, .on_class = source_debug_extension},
    {JDWP_TYPE_NESTED_TYPES, .on_class = nested_types},
    {JDWP_TYPE_STATUS, .on_class = status},
    {JDWP_TYPE_INTERFACES, .on_class = interfaces},
    {JDWP_TYPE_CLASS_OBJECT, .on_class = class_object},
    {JDWP_TYPE_CLASS_FILE_VERSION, .on_class = class_file_version},
    {JDWP_TYPE_CONSTANT_POOL, .on_class = constant_pool},
    {JDWP_TYPE_MODULE, .on_class = module},
    {JDWP_CLASS_SUPERCLASS, .on_class = superclass},
    {JDWP_CLASS_OBJECT_REFLECTED_TYPE, .on_class = reflected_type},
    {JDWP_CLASS_LOADER_VISIBLE_CLASSES, .handle = visible_classes},
    {0},
};
