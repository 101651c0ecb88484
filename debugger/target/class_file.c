#include "debugger/target/class_file.h"

#include "common/text.h"

const char *constant_text(const Constants *constants, uint32_t index, Arena *arena) {
  if (constant_tag(constants, index) != CONSTANT_Utf8) return "?";
  Utf8 utf8 = constant_utf8(constants, index);
  return arena_strndup(arena, utf8.text, utf8.length);
}

const char *constant_class_signature(const Constants *constants, uint32_t index, Arena *arena) {
  bool is_class = constant_tag(constants, index) == CONSTANT_Class;
  const char *name = is_class ? constant_text(constants, constant_first(constants, index), arena) : "?";
  return *name == '[' ? name : signature_of_class(arena, name);
}

static void read_code(Arena *arena, const Constants *constants, Attribute attribute, Method *method) {
  Cursor in = attribute_cursor(attribute);
  CodeInfo info = code_info_read(&in);
  if (in.overrun) return;
  method->code = (Code){arena_copy(arena, info.code, info.code_length), info.code_length};
  Attribute table = attributes_find(constants, info.attributes, "LineNumberTable");
  if (!table.data) return;
  in = attribute_cursor(table);
  method->lines.count = cursor_u16(&in);
  method->lines.count = MIN(method->lines.count, cursor_left(&in));
  method->lines.items = arena_array(arena, LineEntry, method->lines.count);
  vec_each (entry, &method->lines) {
    entry->bci = cursor_u16(&in);
    entry->source.line = cursor_u16(&in);
  }
  method_translate_lines(method);
}

static void read_members(Arena *arena, ClassFile *file, Type *type) {
  const Constants *constants = &file->constants;
  type->fields = (Fields){arena_array(arena, Field, file->field_count), file->field_count};
  vec_each (field, &type->fields) {
    MemberInfo info = member_info_read(&file->fields);
    *field = (Field){0, type, constant_text(constants, info.name, arena),
                     constant_text(constants, info.descriptor, arena), info.access};
  }
  type->methods = (Methods){arena_array(arena, Method, file->method_count), file->method_count};
  vec_each (method, &type->methods) {
    MemberInfo info = member_info_read(&file->methods);
    *method = (Method){0,
                       type,
                       constant_text(constants, info.name, arena),
                       constant_text(constants, info.descriptor, arena),
                       info.access,
                       .known_parts = METHOD_ALL_PARTS};
    Attribute code = attributes_find(constants, info.attributes, "Code");
    if (code.data) read_code(arena, constants, code, method);
  }
}

Type *class_file_type(Arena *arena, const Buffer *bytes, const char **super_name) {
  const uint8_t *data = (const uint8_t *)bytes->data;
  if (!data) return NULL;
  uint32_t *offsets = arena_array(arena, uint32_t, classfile_constant_count(data, bytes->length));
  ClassFile file;
  if (!classfile_read(&file, data, bytes->length, offsets, "", &(Error){0})) return NULL;
  const Constants *constants = &file.constants;
  Type *type = arena_new(arena, Type);
  type->tag = file.access & ACC_INTERFACE ? JDWP_TYPE_TAG_INTERFACE : JDWP_TYPE_TAG_CLASS;
  type->known_parts = TYPE_ALL_PARTS;
  type_set_signature(type, arena, constant_class_signature(constants, file.this_class, arena));
  *super_name = file.super_class
                    ? signature_to_name(arena, constant_class_signature(constants, file.super_class, arena))
                    : NULL;
  Attribute source = attributes_find(constants, file.attributes, "SourceFile");
  if (source.size_bytes == 2)
    type_set_source_file(type, arena, constant_text(constants, load_be16(source.data), arena));
  Attribute map = attributes_find(constants, file.attributes, "SourceDebugExtension");
  if (map.data && type->source_path)
    type->source_map = source_map_parse(arena_strndup(arena, (const char *)map.data, map.size_bytes),
                                        type->source_path, arena);
  read_members(arena, &file, type);
  return type;
}
