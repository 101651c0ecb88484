// Finding the C function of a native method by its mangled name (JNI specification, chapter 2).
#include "vm/classes/loader.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/foreign/downcalls.h"
#include "vm/jdk/jni/functions.h"
#include "vm/jdk/jni/libraries.h"
#include "vm/runtime/call.h"
#include "vm/runtime/release.h"
#include "vm/runtime/strings.h"

#include <ctype.h>

static void append_mangled(Buffer *out, const char *text, size_t length) {
  uint16_t *units = xmalloc((length + 1) * sizeof *units);
  size_t count = text_to_utf16(text, length, units);
  for (size_t i = 0; i < count; i++) {
    uint16_t unit = units[i];
    if (unit < 0x80 && isalnum(unit))
      buffer_u8(out, unit);
    else if (unit == '/')
      buffer_puts(out, "_");
    else if (unit == '_')
      buffer_puts(out, "_1");
    else if (unit == ';')
      buffer_puts(out, "_2");
    else if (unit == '[')
      buffer_puts(out, "_3");
    else
      buffer_printf(out, "_0%04x", unit);
  }
  free(units);
}

// Asks the class library, which knows the libraries that each loader has loaded.
static void *find_in_loader(Thread *t, const Method *method, const char *symbol) {
  HANDLE_SCOPE(t);
  Handle name = handle_new(t, string_new(t, symbol));
  if (!*name) return NULL;
  Handle loader = handle_new(t, loader_object(method->holder->loader));
  if (!jdk_release->checks_native_access) {
    Method *find =
        known_method(known.ClassLoader, "findNative", "(Ljava/lang/ClassLoader;Ljava/lang/String;)J");
    return (void *)call_exact(t, find, loader, name).j;
  }
  Handle java_name = handle_new(t, string_new(t, method->name->text));
  if (!*java_name) return NULL;
  Method *find =
      known_method(known.ClassLoader, "findNative",
                   "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J");
  return (void *)call_exact(t, find, loader, method->holder->mirror, name, java_name).j;
}

// libjava comes first, with both names, since it serves the library before Java code could be asked.
static void *find_function(Thread *t, const Method *method, const char *const names[2]) {
  void *function = NULL;
  if (method->holder->loader == boot_loader)
    for (int i = 0; i < 2 && !function; i++) function = jdk_library_symbol("java", names[i]);
  for (int i = 0; i < 2 && !function && !t->exception; i++)
    function = find_in_loader(t, method, names[i]) ?: agent_library_symbol(names[i]);
  return function;
}

static void append_type_name(Buffer *out, const char *type) {
  size_t dimensions = strspn(type, "[");
  type += dimensions;
  if (*type != 'L')
    buffer_puts(out, class_of_primitive((BasicType)*type)->name->text);
  else
    while (*++type != ';') buffer_u8(out, *type == '/' ? '.' : *type);
  while (dimensions--) buffer_puts(out, "[]");
}

static bool throw_unsatisfied(Thread *t, const Method *method) {
  const char *descriptor = method->descriptor->text;
  Buffer text = {0};
  append_type_name(&text, strchr(descriptor, ')') + 1);
  buffer_printf(&text, " %s.%s(", class_java_name(method->holder)->text, method->name->text);
  for (const char *type = descriptor + 1; *type != ')'; type = descriptor_next(type)) {
    if (type > descriptor + 1) buffer_puts(&text, ", ");
    append_type_name(&text, type);
  }
  throw_new(t, JAVA_LANG "UnsatisfiedLinkError", "'%s)'", buffer_text(&text));
  buffer_destroy(&text);
  return false;
}

static void *find_by_name(Thread *t, const Method *method, const char *method_name) {
  Buffer name = {0};
  buffer_puts(&name, "Java_");
  append_mangled(&name, method->holder->name->text, method->holder->name->length);
  buffer_puts(&name, "_");
  append_mangled(&name, method_name, strlen(method_name));
  char *short_name = xstrdup(buffer_text(&name));
  buffer_puts(&name, "__");
  append_mangled(&name, method->descriptor->text + 1, strcspn(method->descriptor->text + 1, ")"));

  void *function = find_function(t, method, (const char *[]){short_name, buffer_text(&name)});
  free(short_name);
  buffer_destroy(&name);
  return function;
}

bool native_bind(Thread *t, Method *method) {
  if (method->linker == LINKER_TO_NATIVE) {
    store_release(&method->native_function, (void *)foreign_downcall);
    return true;
  }
  Builtin builtin = builtin_find(method);
  if (builtin) {
    store_release(&method->builtin, builtin);
    return true;
  }
  void *function = NULL;
  for (const char *name = method->name->text; name && !function && !t->exception;
       name = native_strip_method_prefix(name))
    function = find_by_name(t, method, name);
  if (t->exception) return false;
  if (!function) return throw_unsatisfied(t, method);
  store_release(&method->native_function, function);
  return true;
}
