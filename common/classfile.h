// The class-file format (JVMS 4). Reading copies nothing: it checks that the tables fit the file and notes
// where each constant starts, and everything else is decoded in place when asked for. What the tables say is
// checked separately (common/classfile_check.h), since trusted files can skip that.
#pragma once

#include "common/access_flags.h"
#include "common/bytes.h"
#include "common/error.h"

#define CLASSFILE_MAGIC 0xcafebabeU
// The major version of a Java release; 1.4 counts as 4.
#define CLASSFILE_VERSION(release) ((release) + 44U)
enum { CLASSFILE_PREVIEW_MINOR = 0xffff };

enum { MAX_ARRAY_DIMENSIONS = 255, MAX_PARAMETER_SLOTS = 255 };

enum {
  CONSTANT_Unusable = 0, // Entry 0, the second half of a long or double, and anything out of range.
  CONSTANT_Utf8 = 1,
  CONSTANT_Integer = 3,
  CONSTANT_Float = 4,
  CONSTANT_Long = 5,
  CONSTANT_Double = 6,
  CONSTANT_Class = 7,
  CONSTANT_String = 8,
  CONSTANT_Fieldref = 9,
  CONSTANT_Methodref = 10,
  CONSTANT_InterfaceMethodref = 11,
  CONSTANT_NameAndType = 12,
  CONSTANT_MethodHandle = 15,
  CONSTANT_MethodType = 16,
  CONSTANT_Dynamic = 17,
  CONSTANT_InvokeDynamic = 18,
  CONSTANT_Module = 19,
  CONSTANT_Package = 20,
};

// The kinds of method handle (JVMS 5.4.3.5).
typedef enum ReferenceKind {
  REF_getField = 1,
  REF_getStatic,
  REF_putField,
  REF_putStatic,
  REF_invokeVirtual,
  REF_invokeStatic,
  REF_invokeSpecial,
  REF_newInvokeSpecial,
  REF_invokeInterface,
} ReferenceKind;

// Modified UTF-8 inside a class file, without a terminator.
typedef struct Utf8 {
  const char *text;
  uint32_t length;
} Utf8;

// The arguments for "%.*s".
#define UTF8_FORMAT(utf8) (int)(utf8).length, (utf8).text

static inline bool utf8_equals(Utf8 a, Utf8 b) {
  return a.length == b.length && !memcmp(a.text, b.text, a.length);
}

static inline bool utf8_is(Utf8 utf8, const char *text) {
  return utf8_equals((Utf8){text, (uint32_t)strlen(text)}, utf8);
}

typedef struct Constants {
  const uint8_t *bytes;
  uint32_t *offsets; // Of each entry's tag from `bytes`, plus 1; 0 for an unusable entry.
  uint32_t count;    // Entries are numbered below this.
  uint32_t size_bytes;
} Constants;

// Reads the entries at the cursor. The caller has set `count` and given `offsets` that many zeroed elements.
// On failure, either the cursor has overrun or it stands just after an unknown tag.
bool constants_read(Constants *constants, Cursor *in);

static inline uint8_t constant_tag(const Constants *constants, uint32_t index) {
  if (index >= constants->count || !constants->offsets[index]) return CONSTANT_Unusable;
  return constants->bytes[constants->offsets[index] - 1];
}

// The rest need an entry with a fitting tag.
static inline const uint8_t *constant_data(const Constants *constants, uint32_t index) {
  return constants->bytes + constants->offsets[index];
}
// The first and second of the two-byte numbers that most entries hold.
static inline uint16_t constant_first(const Constants *constants, uint32_t index) {
  return load_be16(constant_data(constants, index));
}
static inline uint16_t constant_second(const Constants *constants, uint32_t index) {
  return load_be16(constant_data(constants, index) + 2);
}
static inline Utf8 constant_utf8(const Constants *constants, uint32_t index) {
  return (Utf8){(const char *)constant_data(constants, index) + 2, constant_first(constants, index)};
}
static inline Utf8 constant_class_name(const Constants *constants, uint32_t index) {
  return constant_utf8(constants, constant_first(constants, index));
}
// For a field, method, dynamic-constant or call-site entry: the Utf8 entries of its name and descriptor.
static inline uint16_t constant_member_name(const Constants *constants, uint32_t index) {
  return constant_first(constants, constant_second(constants, index));
}
static inline uint16_t constant_member_descriptor(const Constants *constants, uint32_t index) {
  return constant_second(constants, constant_second(constants, index));
}
static inline ReferenceKind constant_handle_kind(const Constants *constants, uint32_t index) {
  return (ReferenceKind)*constant_data(constants, index);
}
static inline uint16_t constant_handle_member(const Constants *constants, uint32_t index) {
  return load_be16(constant_data(constants, index) + 1);
}

// An attribute's contents, or a whole attributes table from its count on, as the class file has it.
// `data` is NULL when it is absent.
typedef struct Attribute {
  const uint8_t *data;
  uint32_t size_bytes;
} Attribute;

static inline Cursor attribute_cursor(Attribute attribute) {
  return cursor_over(attribute.data, attribute.size_bytes);
}

// Steps through an attributes table. `name` is a constant.
typedef struct AttributeReader {
  Cursor in;
  uint32_t left;
  uint16_t name;
  Attribute contents;
} AttributeReader;

static inline AttributeReader attributes_open(Attribute table) {
  AttributeReader reader = {.in = attribute_cursor(table)};
  reader.left = cursor_u16(&reader.in);
  return reader;
}

static inline bool attributes_next(AttributeReader *reader) {
  if (!reader->left) return false;
  reader->left--;
  reader->name = cursor_u16(&reader->in);
  reader->contents.size_bytes = cursor_u32(&reader->in);
  reader->contents.data = cursor_take(&reader->in, reader->contents.size_bytes);
  return !reader->in.overrun;
}

// Steps over an attributes table.
Attribute attributes_read(Cursor *in);
// The first of this name in the table.
Attribute attributes_find(const Constants *constants, Attribute table, const char *name);

// A field or method.
typedef struct MemberInfo {
  uint16_t access, name, descriptor;
  Attribute attributes;
} MemberInfo;

MemberInfo member_info_read(Cursor *in);

typedef struct CodeInfo {
  uint16_t max_stack, max_locals, handler_count;
  uint32_t code_length;
  const uint8_t *code;
  const uint8_t *handlers; // Eight bytes each.
  Attribute attributes;
} CodeInfo;

// Reads the contents of a Code attribute.
CodeInfo code_info_read(Cursor *in);

typedef struct ClassFile {
  uint16_t minor_version, major_version;
  Constants constants;
  uint16_t access, this_class, super_class;
  uint16_t interface_count, field_count, method_count;
  const uint8_t *interfaces; // Two bytes each.
  Cursor fields, methods;    // For member_info_read.
  Attribute attributes;
} ClassFile;

// How many elements classfile_read needs for `offsets`.
uint32_t classfile_constant_count(const uint8_t *bytes, size_t size_bytes);
// The result borrows the bytes and `offsets`, which are zeroed. `name` is what errors call the file. The
// versions are filled in even on failure, if the file has them.
bool classfile_read(ClassFile *file, const uint8_t *bytes, size_t size_bytes, uint32_t *offsets,
                    const char *name, Error *error);

// Calls `visit` with the type descriptor of each annotation in a RuntimeVisibleAnnotations attribute, as far
// as it is well formed.
void annotations_each(const Constants *constants, Attribute annotations,
                      void (*visit)(Utf8 type, void *context), void *context);
