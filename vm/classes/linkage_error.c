#include "vm/classes/linkage_error.h"

#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

#include <stdio.h>

static void append_dotted(Buffer *out, const char *name, size_t length) {
  char *text = buffer_extend(out, length);
  for (size_t i = 0; i < length; i++) text[i] = name[i] == '/' ? '.' : name[i];
}

static void append_type(Buffer *out, const char *descriptor) {
  size_t dimensions = strspn(descriptor, "[");
  const char *element = descriptor + dimensions;
  if (*element == 'L')
    append_dotted(out, element + 1, strcspn(element + 1, ";"));
  else
    buffer_puts(out, class_of_primitive((BasicType)*element)->name->text);
  while (dimensions--) buffer_puts(out, "[]");
}

static void append_method(Buffer *out, const Class *holder, const Symbol *name, const Symbol *descriptor) {
  append_type(out, descriptor_result(descriptor->text));
  buffer_printf(out, " %s%s%s(", holder ? class_java_name(holder)->text : "", holder ? "." : "", name->text);
  for (const char *p = descriptor->text + 1; *p != ')'; p = descriptor_next(p)) {
    if (p > descriptor->text + 1) buffer_puts(out, ", ");
    append_type(out, p);
  }
  buffer_puts(out, ")");
}

// "'app'", "'name' @1b6d3586" or "com.example.Loader @1b6d3586".
static void loader_describe(Buffer *out, const Loader *loader) {
  Object *object = loader_object(loader);
  Object *name_and_id = object ? field_ref(object, OFFSET(ClassLoader, nameAndId)) : NULL;
  if (name_and_id)
    string_append(out, name_and_id, UTF8_MODIFIED);
  else
    buffer_puts(out, object ? class_java_name(object_class(object))->text : "'bootstrap'");
}

// The JDK's own modules go without their version.
static bool shows_version(const Module *module) {
  const char *location = module->location ? module->location->text : "";
  bool in_jdk = text_starts_with(location, "jrt:/java.") || text_starts_with(location, "jrt:/jdk.");
  return module->version && module != java_base && !(in_jdk && module->loader->permanent);
}

static void append_place(Buffer *out, const Module *module) {
  buffer_printf(out, module->name ? " in module %s" : " in %s",
                module->name ? module->name->text : "unnamed module");
  if (shows_version(module)) buffer_printf(out, "@%s", module->version->text);
  buffer_puts(out, " of loader ");
  loader_describe(out, module->loader);
}

void class_describe_location(Buffer *out, const Class *a, const Class *b) {
  bool together = b && a->module == b->module;
  linkage_format(out, together ? "%C and %C are" : "%C is", a, b);
  append_place(out, a->module);
  if (!b || together) return;
  buffer_puts(out, "; ");
  class_describe_location(out, b, NULL);
}

static void append_location_and_parent(Buffer *out, const Class *cls) {
  class_describe_location(out, cls, NULL);
  if (cls->loader->permanent) return;
  buffer_puts(out, ", parent loader ");
  loader_describe(out, loader_of(field_ref(loader_object(cls->loader), OFFSET(ClassLoader, parent))));
}

static void append_module(Buffer *out, const Module *module) {
  if (module->name)
    buffer_printf(out, "module %s", module->name->text);
  else
    buffer_printf(out, "unnamed module @0x%x",
                  module_object(module) ? object_hash(module_object(module)) : 0);
}

static const char *class_kind(const Class *cls) {
  return class_is_interface(cls) ? "interface" : cls->access & ACC_ABSTRACT ? "abstract class" : "class";
}

// NOLINTBEGIN(clang-analyzer-valist.Uninitialized): the analyzer cannot follow a pointer to a va_list.
static void append_directive(Buffer *out, char directive, va_list *args) {
  if (directive == 'u') return buffer_printf(out, "%u", va_arg(*args, uint32_t));
  const void *argument = va_arg(*args, const void *);
  const Symbol *symbol = argument;
  const Method *method = argument;
  switch (directive) {
  case 's': return buffer_puts(out, argument);
  case 'S': return buffer_puts(out, symbol->text);
  case 'N': return append_dotted(out, symbol->text, symbol->length);
  case 'T': return append_type(out, symbol->text);
  case 'C': return buffer_puts(out, class_java_name(argument)->text);
  case 'K': return buffer_puts(out, class_kind(argument));
  case 'O': return loader_describe(out, argument);
  case 'U': return append_module(out, argument);
  case 'P': return append_location_and_parent(out, argument);
  case 'L': return class_describe_location(out, argument, va_arg(*args, const Class *));
  case 'M': return append_method(out, method->holder, method->name, method->descriptor);
  case 'G': return append_method(out, NULL, method->name, method->descriptor);
  default:
    assert(directive == 'D');
    symbol = va_arg(*args, const Symbol *);
    return append_method(out, argument, symbol, va_arg(*args, const Symbol *));
  }
}
// NOLINTEND(clang-analyzer-valist.Uninitialized)

static void append_formatted(Buffer *out, const char *format, va_list *args) {
  for (; *format; format++) {
    if (*format == '%')
      append_directive(out, *++format, args);
    else
      buffer_u8(out, (uint8_t)*format);
  }
}

void linkage_format(Buffer *out, const char *format, ...) {
  va_list args;
  va_start(args, format);
  append_formatted(out, format, &args);
  va_end(args);
}

bool throw_linkage(Thread *t, const char *error, const char *format, ...) {
  if (!t) return false;
  Buffer message = {0};
  va_list args;
  va_start(args, format);
  append_formatted(&message, format, &args);
  va_end(args);
  char class_name[64];
  snprintf(class_name, sizeof class_name, JAVA_LANG "%s", error);
  throw_new(t, class_name, "%s", buffer_text(&message));
  buffer_destroy(&message);
  return false;
}

bool stack_has_room(Thread *t) {
  return LIKELY((char *)__builtin_frame_address(0) > t->stack_limit) || throw_stack_overflow(t);
}
