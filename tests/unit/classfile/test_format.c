#include "common/alloc.h"
#include "common/buffer.h"
#include "common/classfile_check.h"
#include "common/random.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <glob.h>

// Reads and checks a copy of exactly this size, so that a sanitizer sees any read past it. Returns "" if it
// passes.
static const char *verdict(const void *bytes, size_t size_bytes) {
  static Error error;
  uint8_t *copy = memcpy(xmalloc(MAX(size_bytes, 1)), bytes, size_bytes);
  uint32_t *offsets = xcalloc(classfile_constant_count(copy, size_bytes) + 1, sizeof *offsets);
  ClassFile file;
  bool valid =
      classfile_read(&file, copy, size_bytes, offsets, "A", &error) && classfile_check(&file, "A", &error);
  free(offsets);
  free(copy);
  return valid ? "" : error.message;
}

// A class with one field and one method. What is zero gets a valid default.
typedef struct Sketch {
  const char *name, *field_name, *field_type, *method_name, *method_type;
  uint16_t version, access, field_access, method_access, max_locals;
  bool no_code;
} Sketch;

static void put_u16s(Buffer *out, const uint16_t *numbers, size_t count) {
  for (size_t i = 0; i < count; i++) buffer_u16(out, numbers[i]);
}
#define PUT(out, ...) put_u16s(out, (uint16_t[]){__VA_ARGS__}, sizeof((uint16_t[]){__VA_ARGS__}) / 2)

static const char *verdict_on(Sketch s) {
  const char *texts[] = {s.name ?: "A",
                         "java/lang/Object",
                         s.field_name ?: "f",
                         s.field_type ?: "I",
                         s.method_name ?: "m",
                         s.method_type ?: "()V",
                         "Code"};
  Buffer out = {0};
  PUT(&out, 0xcafe, 0xbabe, 0, s.version ?: 61, COUNT_OF(texts) + 3);
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    buffer_u8(&out, CONSTANT_Utf8);
    buffer_u16(&out, (uint16_t)strlen(texts[i]));
    buffer_puts(&out, texts[i]);
  }
  for (uint16_t name = 1; name <= 2; name++) {
    buffer_u8(&out, CONSTANT_Class);
    buffer_u16(&out, name);
  }
  PUT(&out, s.access, 8, 9, 0, 1, s.field_access, 3, 4, 0, 1, s.method_access, 5, 6, !s.no_code);
  if (!s.no_code) PUT(&out, 7, 0, 14, 0, s.max_locals ?: 300, 0, 2, 0x00b1, 0, 0);
  PUT(&out, 0);
  const char *result = verdict(out.data, out.length);
  buffer_destroy(&out);
  return result;
}

#define assert_passes(...) assert_string_equal(verdict_on((Sketch){__VA_ARGS__}), "")
#define assert_refused(message, ...) assert_contains(verdict_on((Sketch){__VA_ARGS__}), message)

static const char *repeated(const char *before, char letter, int count, const char *after) {
  char *text = (char *)format_text("%s%*s%s", before, count, "", after);
  memset(text + strlen(before), letter, count);
  return text;
}

TEST(names_may_hold_almost_anything) {
  assert_passes(.name = "a b/(c)<d>", .field_name = "<f>", .method_name = "1+2", .method_type = "(La);)L(;");
  assert_refused("Illegal class name \"a.b\"", .name = "a.b");
  assert_refused("Illegal class name", .name = "a//b");
  assert_refused("Illegal class name", .name = "a/");
  assert_refused("Bad class name", .name = "[I");
  assert_refused("Illegal field name \"\"", .field_name = "");
  assert_refused("Illegal method name \"<m>\"", .method_name = "<m>");
}

TEST(descriptors_are_checked_to_their_end) {
  const char *field_types[] = {"", "V", "II", "[", "L;", "LA", "LA;;", "L[I;", "()V"};
  for (size_t i = 0; i < COUNT_OF(field_types); i++)
    assert_refused("has illegal signature", .field_type = field_types[i]);
  const char *method_types[] = {"", "I", "(", "()", "(V)V", "()VV", "()[V"};
  for (size_t i = 0; i < COUNT_OF(method_types); i++)
    assert_refused("has illegal signature", .method_type = method_types[i]);
  assert_refused("has illegal signature", .method_name = "<init>", .method_type = "()I");
}

TEST(limits_are_exact) {
  assert_passes(.field_type = repeated("", '[', 255, "I"));
  assert_refused("more than 255 dimensions", .field_type = repeated("", '[', 256, "I"));
  assert_passes(.method_type = repeated("(", 'J', 127, ")V"));
  assert_refused("Too many arguments", .method_type = repeated("(I", 'J', 127, ")V"));
  assert_passes(.method_type = repeated("(I", 'J', 127, ")V"), .method_access = ACC_STATIC);
  assert_passes(.method_type = "(D[D)V", .max_locals = 4);
  assert_refused("Arguments can't fit into locals", .method_type = "(D[D)V", .max_locals = 3);
}

TEST(text_is_modified_utf8) {
  assert_passes(.field_name = "long enough \xc0\x80 \xc3\xa9 \xed\xa0\x80");
  const char *malformed[] = {"\x80",     "long enough \xc3", "\xc3(", "\xe2\x82", "\xf0\x9f\x98\x80",
                             "\xc1\x81", "\xe0\x80\x80"};
  for (size_t i = 0; i < COUNT_OF(malformed); i++) assert_refused("Illegal UTF8", .field_name = malformed[i]);
  assert_passes(.field_name = "\xc1\x81", .version = 47);
}

TEST(modifiers_must_go_together) {
  assert_refused("Illegal class modifiers in class A: 0x410", .access = ACC_ABSTRACT | ACC_FINAL);
  assert_refused("Illegal field modifiers", .field_access = ACC_PUBLIC | ACC_PRIVATE);
  assert_refused("Illegal field modifiers", .access = ACC_INTERFACE | ACC_ABSTRACT);
  assert_refused("has illegal modifiers", .method_access = ACC_ABSTRACT | ACC_STATIC, .no_code = true);
  assert_refused("has illegal modifiers", .method_access = ACC_ABSTRACT | ACC_STRICT, .no_code = true,
                 .version = 60);
  assert_passes(.method_access = ACC_ABSTRACT | ACC_STRICT, .no_code = true);
  assert_refused("<clinit> is not static", .method_name = "<clinit>");
  assert_passes(.method_name = "<clinit>", .version = 50);
  assert_refused("Absent Code", .no_code = true);
  assert_refused("Code attribute in native", .method_access = ACC_NATIVE);
}

static Buffer read_class(const char *path) {
  Buffer file = {0};
  Error error;
  require(buffer_read_file(&file, path, &error));
  return file;
}

TEST(what_javac_writes_passes) {
  glob_t paths;
  require(glob(PROGRAMS("vm") "/*.class", 0, NULL, &paths) == 0);
  for (size_t i = 0; i < paths.gl_pathc; i++) {
    Buffer file = read_class(paths.gl_pathv[i]);
    assert_string_equal(verdict(file.data, file.length), "");
    buffer_destroy(&file);
  }
  globfree(&paths);
}

#define SUBJECT PROGRAMS("vm") "/DamagedClasses$Subject.class"

TEST(only_the_whole_file_passes) {
  Buffer file = read_class(SUBJECT);
  for (size_t length = 0; length < file.length; length++)
    assert_string_equal(verdict(file.data, length), "Truncated class file");
  buffer_u8(&file, 0);
  assert_contains(verdict(file.data, file.length), "Extra bytes");
  buffer_destroy(&file);
}

// What the VM takes for granted of a file that has passed.
static void assert_methods_decode(const Buffer *bytes) {
  uint32_t *offsets =
      xcalloc(classfile_constant_count((uint8_t *)bytes->data, bytes->length), sizeof *offsets);
  ClassFile file;
  require(classfile_read(&file, (uint8_t *)bytes->data, bytes->length, offsets, "A", &(Error){0}));
  for (Cursor methods = file.methods; cursor_left(&methods);) {
    MemberInfo method = member_info_read(&methods);
    assert_int_equal(constant_tag(&file.constants, method.name), CONSTANT_Utf8);
    assert_int_equal(constant_utf8(&file.constants, method.descriptor).text[0], '(');
    Cursor in = attribute_cursor(attributes_find(&file.constants, method.attributes, "Code"));
    if (!in.at) continue;
    CodeInfo code = code_info_read(&in);
    assert_false(in.overrun);
    for (size_t i = 0; i < code.handler_count; i++)
      assert_in_range(load_be16(code.handlers + i * 8 + 4), 0, code.code_length - 1);
  }
  free(offsets);
}

TEST(a_changed_file_is_refused_or_decodes) {
  enum { ROUNDS = 20000 };
  Buffer original = read_class(SUBJECT), file = {0};
  Random random = {1};
  int passed = 0;
  for (int round = 0; round < ROUNDS; round++) {
    file.length = 0;
    buffer_append(&file, original.data, original.length);
    for (int changes = 1 + round % 3; changes; changes--)
      file.data[random_below(&random, file.length)] = (char)random_next(&random);
    if (*verdict(file.data, file.length)) continue;
    assert_methods_decode(&file);
    passed++;
  }
  assert_in_range(passed, ROUNDS / 50, ROUNDS / 2);
  buffer_destroy(&original);
  buffer_destroy(&file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(names_may_hold_almost_anything),
      cmocka_unit_test(descriptors_are_checked_to_their_end),
      cmocka_unit_test(limits_are_exact),
      cmocka_unit_test(text_is_modified_utf8),
      cmocka_unit_test(modifiers_must_go_together),
      cmocka_unit_test(what_javac_writes_passes),
      cmocka_unit_test(only_the_whole_file_passes),
      cmocka_unit_test(a_changed_file_is_refused_or_decodes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
