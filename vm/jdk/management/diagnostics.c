// HotSpotDiagnosticMXBean's flags and heap dump.
#include "vm/jdk/management/management.h"
#include "vm/runtime/flags.h"
#include "vm/runtime/strings.h"
#include "vm/service/heap_dump.h"

#include <inttypes.h>

typedef struct FlagReport {
  jstring name; // NULL for an unknown flag.
  jvalue value;
  enum { REPORTED_BOOLEAN = 1, REPORTED_STRING, REPORTED_LONG, REPORTED_DOUBLE } type;
  FlagOrigin origin;
  unsigned writable : 1, external : 1;
  void *reserved[2];
} FlagReport;

static const Flag *find_flag(Thread *t, const Object *name) {
  if (!name) {
    throw_new(t, JAVA_LANG "NullPointerException", "flag name is null.");
    return NULL;
  }
  char *text = string_to_utf8(name);
  const Flag *flag = flag_find(text);
  free(text);
  return flag;
}

static jobjectArray get_flag_names(JNIEnv *env) {
  ENTER_VM_SCOPED(env);
  Handle names = library_new_array(t, known.String, flag_count);
  for (size_t i = 0; names && i < flag_count; i++)
    if (!PUT_ELEMENT(t, names, i, string_new(t, flag_table[i].name))) return NULL;
  RETURN_REF(handle_get(names));
}

static void report_flag(Thread *t, const Flag *flag, FlagReport *report) {
  report->name = local_ref(t, string_new(t, flag->name));
  report->origin = flag_origin(flag);
  report->writable = report->external = flag_is_manageable(flag);
  const void *value = flag_value(flag);
  if (flag->type == FLAG_TYPE_BOOL) {
    report->type = REPORTED_BOOLEAN;
    report->value.z = *(const bool *)value;
  } else if (flag->type == FLAG_TYPE_TEXT) {
    const char *text = *(const char *const *)value;
    report->type = REPORTED_STRING;
    report->value.l = text && !t->exception ? local_ref(t, string_new(t, text)) : NULL;
  } else {
    report->type = flag->type == FLAG_TYPE_REAL ? REPORTED_DOUBLE : REPORTED_LONG;
    memcpy(&report->value, value, sizeof(int64_t));
  }
}

// The named flags, or all. Returns how many it found.
static jint get_flags(JNIEnv *env, jobjectArray names, FlagReport *reports, jint capacity) {
  ENTER_VM(env);
  jint count = names ? array_length(object_of(names)) : (jint)flag_count, found = 0;
  for (jint i = 0; i < MIN(count, capacity) && !t->exception; i++) {
    const Flag *flag = names ? find_flag(t, array_ref(object_of(names), i)) : &flag_table[i];
    reports[i] = (FlagReport){0};
    if (flag) report_flag(t, flag, &reports[i]);
    found += flag != NULL;
  }
  return t->exception ? 0 : found;
}

static char *value_text(const Flag *flag, jvalue value) {
  switch (flag->type) {
  case FLAG_TYPE_BOOL: return xstrdup(value.z ? "true" : "false");
  case FLAG_TYPE_REAL: return xasprintf("%.17g", value.d);
  case FLAG_TYPE_TEXT: return string_to_utf8(object_of(value.l));
  default: return xasprintf("%" PRId64, (int64_t)value.j);
  }
}

// The library has checked that the flag exists and may be written.
static void set_flag(JNIEnv *env, jstring name, jvalue value) {
  ENTER_VM_SCOPED(env);
  const Flag *flag = find_flag(t, object_of(name));
  if (!flag) return;
  char *text = value_text(flag, value);
  Error error;
  if (!flag_assign(flag, text, ORIGIN_MANAGEMENT, &error))
    throw_new(t, ILLEGAL_ARGUMENT, "%s", error.message);
  free(text);
}

static jint dump_heap(JNIEnv *env, jstring path, jboolean live_only) {
  ENTER_VM_SCOPED(env);
  Buffer name = {0};
  string_append(&name, object_of(path), UTF8_STANDARD);
  Error error;
  if (!heap_dump(t, &(HeapDumpRequest){.path = buffer_text(&name), .live_only = live_only}, NULL, &error))
    throw_new(t, "java/io/IOException", "%s", error.message);
  buffer_destroy(&name);
  return t->exception ? -1 : 0;
}

void management_add_diagnostics(void **slots) {
  slots[SLOT_FLAG_NAMES] = get_flag_names;
  slots[SLOT_FLAGS] = get_flags;
  slots[SLOT_SET_FLAG] = set_flag;
  slots[SLOT_DUMP_HEAP] = dump_heap;
}
