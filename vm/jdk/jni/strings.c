// Strings. Their characters are always copied, since most strings hold Latin-1 rather than what JNI lends.
#include "vm/runtime/strings.h"

#include "vm/jdk/jni/functions.h"

static jstring new_string(JNIEnv *env, const jchar *units, jsize count) {
  ENTER_JNI(env);
  return JNI_RESULT(string_from_utf16(t, units, count));
}

static jstring new_string_utf(JNIEnv *env, const char *text) {
  ENTER_JNI(env);
  return text ? JNI_RESULT(string_new(t, text)) : NULL;
}

static jsize get_length(JNIEnv *env, jstring string) {
  ENTER_VM(env);
  return string_length(object_of(string));
}

static jlong get_long_utf_length(JNIEnv *env, jstring reference) {
  ENTER_VM(env);
  const Object *string = object_of(reference);
  const void *data = array_data(string_value(string));
  bool latin1 = string_is_latin1(string);
  jlong size_bytes = 0;
  for (int32_t i = 0, count = string_length(string); i < count; i++) {
    uint16_t unit = latin1 ? ((const uint8_t *)data)[i] : ((const uint16_t *)data)[i];
    size_bytes += 1 + (unit == 0 || unit >= 0x80) + (unit >= 0x800);
  }
  return size_bytes;
}

static jsize get_utf_length(JNIEnv *env, jstring string) {
  jlong size_bytes = get_long_utf_length(env, string);
  return MIN(size_bytes, INT32_MAX - 1);
}

static const jchar *get_chars(JNIEnv *env, jstring string, jboolean *is_copy) {
  ENTER_VM(env);
  size_t count = string_length(object_of(string));
  jchar *units = malloc((count + 1) * sizeof *units);
  if (!units) return NULL;
  string_get_utf16(object_of(string), 0, count, units);
  units[count] = 0;
  if (is_copy) *is_copy = true;
  return units;
}

static const char *get_utf_chars(JNIEnv *env, jstring string, jboolean *is_copy) {
  ENTER_VM(env);
  if (is_copy) *is_copy = true;
  return string_to_utf8(object_of(string));
}

static void release_chars(JNIEnv *env UNUSED, jstring string UNUSED, const jchar *units) {
  free((void *)units);
}
static void release_utf_chars(JNIEnv *env UNUSED, jstring string UNUSED, const char *text) {
  free((void *)text);
}

static bool check_region(Thread *t, const Object *string, jsize start, jsize count) {
  return (start >= 0 && count >= 0 && start <= string_length(string) - count) ||
         throw_new(t, JAVA_LANG "StringIndexOutOfBoundsException", NULL);
}

static void get_region(JNIEnv *env, jstring string, jsize start, jsize count, jchar *units) {
  ENTER_JNI(env);
  if (check_region(t, object_of(string), start, count) && count)
    string_get_utf16(object_of(string), start, count, units);
}

static void get_utf_region(JNIEnv *env, jstring reference, jsize start, jsize count, char *out) {
  ENTER_JNI(env);
  const Object *string = object_of(reference);
  if (!check_region(t, string, start, count) || !out) return;
  const void *data = array_data(string_value(string));
  Buffer text = {0};
  if (string_is_latin1(string))
    text_append_latin1(&text, (const uint8_t *)data + start, count, UTF8_MODIFIED);
  else
    text_append_utf16(&text, (const uint16_t *)data + start, count, UTF8_MODIFIED);
  memcpy(out, buffer_text(&text), text.length + 1);
  buffer_destroy(&text);
}

void jni_add_strings(JniFunctions *table) {
  table->NewString = new_string;
  table->NewStringUTF = new_string_utf;
  table->GetStringLength = get_length;
  table->GetStringUTFLength = get_utf_length;
  jni_slots(table)[JNI_GET_STRING_UTF_LENGTH_AS_LONG] = get_long_utf_length;
  table->GetStringChars = table->GetStringCritical = get_chars;
  table->ReleaseStringChars = table->ReleaseStringCritical = release_chars;
  table->GetStringUTFChars = get_utf_chars;
  table->ReleaseStringUTFChars = release_utf_chars;
  table->GetStringRegion = get_region;
  table->GetStringUTFRegion = get_utf_region;
}
