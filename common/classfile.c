#include "common/classfile.h"

// The bytes that follow each tag; for Utf8, before the text.
static const uint8_t constant_bytes[] = {
    [CONSTANT_Utf8] = 2,          [CONSTANT_Integer] = 4,
    [CONSTANT_Float] = 4,         [CONSTANT_Long] = 8,
    [CONSTANT_Double] = 8,        [CONSTANT_Class] = 2,
    [CONSTANT_String] = 2,        [CONSTANT_Fieldref] = 4,
    [CONSTANT_Methodref] = 4,     [CONSTANT_InterfaceMethodref] = 4,
    [CONSTANT_NameAndType] = 4,   [CONSTANT_MethodHandle] = 3,
    [CONSTANT_MethodType] = 2,    [CONSTANT_Dynamic] = 4,
    [CONSTANT_InvokeDynamic] = 4, [CONSTANT_Module] = 2,
    [CONSTANT_Package] = 2,
};

bool constants_read(Constants *constants, Cursor *in) {
  // Plain offsets rather than the cursor: this loop is a quarter of the time to load a class.
  const uint8_t *bytes = constants->bytes = in->at;
  size_t at = 0, end = MIN(cursor_left(in), (size_t)INT32_MAX);
  for (uint32_t i = 1; i < constants->count; i++) {
    if (UNLIKELY(at + 3 > end)) return cursor_take(in, SIZE_MAX);
    uint8_t tag = bytes[at++];
    constants->offsets[i] = (uint32_t)at;
    if (tag == CONSTANT_Utf8) {
      at += 2 + load_be16(bytes + at);
    } else if (LIKELY(tag < COUNT_OF(constant_bytes) && constant_bytes[tag])) {
      at += constant_bytes[tag];
      i += constant_bytes[tag] == 8;
    } else {
      cursor_take(in, at);
      return false;
    }
  }
  constants->size_bytes = (uint32_t)at;
  return cursor_take(in, at);
}

Attribute attributes_read(Cursor *in) {
  const uint8_t *start = in->at;
  for (uint32_t left = cursor_u16(in); left && !in->overrun; left--) {
    const uint8_t *header = cursor_take(in, 6);
    if (header) cursor_take(in, load_be32(header + 2));
  }
  return (Attribute){start, (uint32_t)(in->at - start)};
}

Attribute attributes_find(const Constants *constants, Attribute table, const char *name) {
  for (AttributeReader reader = attributes_open(table); attributes_next(&reader);)
    if (constant_tag(constants, reader.name) == CONSTANT_Utf8 &&
        utf8_is(constant_utf8(constants, reader.name), name))
      return reader.contents;
  return (Attribute){0};
}

MemberInfo member_info_read(Cursor *in) {
  const uint8_t *header = cursor_take(in, 6);
  if (!header) return (MemberInfo){0};
  return (MemberInfo){load_be16(header), load_be16(header + 2), load_be16(header + 4), attributes_read(in)};
}

CodeInfo code_info_read(Cursor *in) {
  CodeInfo info;
  info.max_stack = cursor_u16(in);
  info.max_locals = cursor_u16(in);
  info.code_length = cursor_u32(in);
  info.code = cursor_take(in, info.code_length);
  info.handler_count = cursor_u16(in);
  info.handlers = cursor_take(in, (size_t)info.handler_count * 8);
  info.attributes = attributes_read(in);
  return info;
}

static Cursor read_members(Cursor *in, uint16_t *count) {
  *count = cursor_u16(in);
  const uint8_t *start = in->at;
  for (uint32_t i = 0; i < *count && !in->overrun; i++) member_info_read(in);
  return cursor_over(start, (size_t)(in->at - start));
}

uint32_t classfile_constant_count(const uint8_t *bytes, size_t size_bytes) {
  return size_bytes < 10 ? 0 : load_be16(bytes + 8);
}

bool classfile_read(ClassFile *file, const uint8_t *bytes, size_t size_bytes, uint32_t *offsets,
                    const char *name, Error *error) {
  *file = (ClassFile){0};
  Cursor in = cursor_over(bytes, size_bytes);
  if (size_bytes < 8) return error_set(error, "Truncated class file");
  uint32_t magic = cursor_u32(&in);
  if (magic != CLASSFILE_MAGIC)
    return error_set(error, "Incompatible magic value %u in class file %s", magic, name);
  file->minor_version = cursor_u16(&in);
  file->major_version = cursor_u16(&in);
  file->constants.offsets = offsets;
  file->constants.count = cursor_u16(&in);
  if (!file->constants.count && !in.overrun)
    return error_set(error, "Illegal constant pool size 0 in class file %s", name);
  if (!constants_read(&file->constants, &in) && !in.overrun)
    return error_set(error, "Unknown constant tag %u in class file %s", in.at[-1], name);
  file->access = cursor_u16(&in);
  file->this_class = cursor_u16(&in);
  file->super_class = cursor_u16(&in);
  file->interface_count = cursor_u16(&in);
  file->interfaces = cursor_take(&in, (size_t)file->interface_count * 2);
  file->fields = read_members(&in, &file->field_count);
  file->methods = read_members(&in, &file->method_count);
  file->attributes = attributes_read(&in);
  if (in.overrun) return error_set(error, "Truncated class file");
  if (cursor_left(&in)) return error_set(error, "Extra bytes at the end of class file %s", name);
  return true;
}

enum { MAX_ANNOTATION_DEPTH = 64 };

static void skip_annotation_values(Cursor *in, bool named, uint32_t depth) {
  if (depth > MAX_ANNOTATION_DEPTH) cursor_take(in, SIZE_MAX);
  for (uint32_t left = cursor_u16(in); left && !in->overrun; left--) {
    if (named) cursor_u16(in);
    uint8_t tag = cursor_u8(in);
    if (tag != '[') cursor_take(in, tag == 'e' ? 4 : 2);
    if (tag == '[' || tag == '@') skip_annotation_values(in, tag == '@', depth + 1);
  }
}

void annotations_each(const Constants *constants, Attribute annotations,
                      void (*visit)(Utf8 type, void *context), void *context) {
  Cursor in = attribute_cursor(annotations);
  for (uint32_t left = cursor_u16(&in); left; left--) {
    uint16_t type = cursor_u16(&in);
    skip_annotation_values(&in, true, 0);
    if (in.overrun || constant_tag(constants, type) != CONSTANT_Utf8) return;
    visit(constant_utf8(constants, type), context);
  }
}
