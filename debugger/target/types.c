#include "debugger/target/types.h"

#include "common/text.h"
#include "debugger/jdwp/interrupt.h"
#include "debugger/target/lines.h"

static void read_name(Type *type, Reply *reply) {
  Arena *arena = &type->target->permanent;
  if (reply->ok) type_set_signature(type, arena, reply_string(reply, arena));
}

// A VM that reports a class as its own ancestor is not believed.
static void read_super(Type *type, Reply *reply) {
  uint64_t id = reply_id(reply, ID_TYPE);
  Type *super = id ? type_by_id(type->target, JDWP_TYPE_TAG_CLASS, id) : NULL;
  for (const Type *ancestor = super; ancestor; ancestor = ancestor->super)
    if (ancestor == type) return;
  type->super = super;
}

static void read_interfaces(Type *type, Reply *reply) {
  size_t count = reply_count(reply);
  Type **interfaces = arena_array(&type->target->permanent, Type *, count);
  for (size_t i = 0; i < count; i++)
    interfaces[i] = type_declare(type->target, JDWP_TYPE_TAG_INTERFACE, reply_id(reply, ID_TYPE));
  types_load(type->target, interfaces, count, TYPE_NAME);
  type->interfaces = (TypeList){interfaces, count};
}

// A method is described just as a field is.
static Fields read_members(Type *type, Reply *reply, IdKind kind) {
  Arena *arena = &type->target->permanent;
  Fields members = {.count = reply_count(reply)};
  members.items = arena_array(kind == ID_FIELD ? arena : &type->target->scratch, Field, members.count);
  vec_each (member, &members) {
    member->holder = type;
    member->id = reply_id(reply, kind);
    member->name = reply_string(reply, arena);
    member->signature = reply_string(reply, arena);
    member->modifiers = reply_u32(reply);
  }
  return members;
}

static void read_fields(Type *type, Reply *reply) { type->fields = read_members(type, reply, ID_FIELD); }

static void read_methods(Type *type, Reply *reply) {
  Fields members = read_members(type, reply, ID_METHOD);
  type->methods = (Methods){arena_array(&type->target->permanent, Method, members.count), 0};
  vec_each (it, &members)
    type->methods.items[type->methods.count++] =
        (Method){it->id, type, it->name, it->signature, .modifiers = it->modifiers};
}

static void read_source(Type *type, Reply *reply) {
  if (reply->ok)
    type_set_source_file(type, &type->target->permanent, reply_string(reply, &type->target->scratch));
}

static void read_source_map(Type *type, Reply *reply) {
  const char *text = reply_string(reply, &type->target->scratch);
  type->source_map =
      source_map_parse(text, type->source_path ? type->source_path : "", &type->target->permanent);
}

static void read_loader(Type *type, Reply *reply) { type->loader = reply_id(reply, ID_OBJECT); }

static const struct PartReader {
  TypePart part;
  JdwpCommand command;
  void (*read)(Type *type, Reply *reply);
} PART_READERS[] = {
    {TYPE_NAME, JDWP_TYPE_SIGNATURE, read_name},
    {TYPE_SUPER, JDWP_CLASS_SUPERCLASS, read_super},
    {TYPE_INTERFACES, JDWP_TYPE_INTERFACES, read_interfaces},
    {TYPE_FIELDS, JDWP_TYPE_FIELDS, read_fields},
    {TYPE_METHODS, JDWP_TYPE_METHODS, read_methods},
    {TYPE_SOURCE, JDWP_TYPE_SOURCE_FILE, read_source},
    {TYPE_SOURCE_MAP, JDWP_TYPE_SOURCE_DEBUG_EXTENSION, read_source_map},
    {TYPE_LOADER, JDWP_TYPE_CLASS_LOADER, read_loader},
};

void types_load(Target *target, Type *const *types, size_t count, unsigned parts) {
  VEC(struct PartRequest {
    Type *type;
    const struct PartReader *reader;
    Ticket ticket;
  }) requests = {0};
  for (size_t i = 0; i < count; i++) {
    for (const struct PartReader *reader = PART_READERS; reader < PART_READERS + COUNT_OF(PART_READERS);
         reader++) {
      if (!(parts & reader->part & ~types[i]->known_parts)) continue;
      types[i]->known_parts |= reader->part;
      Ticket ticket = link_begin_about(&target->link, reader->command, types[i]->id);
      vec_push(&requests, (struct PartRequest){types[i], reader, ticket});
    }
  }
  vec_each (request, &requests) {
    Reply reply = link_await(&target->link, request->ticket);
    request->reader->read(request->type, &reply);
    if (reply.code == JDWP_ERROR_CLASS_NOT_PREPARED || reply.code == JDWP_ERROR_INTERRUPT)
      request->type->known_parts &= ~request->reader->part;
  }
  vec_destroy(&requests);
}

static Type *with_part(Type *type, unsigned part) {
  if (part & ~type->known_parts) types_load(type->target, &type, 1, part);
  return type;
}

void type_set_signature(Type *type, Arena *arena, const char *signature) {
  type->signature = signature;
  type->name = signature_to_name(arena, signature);
  type->known_parts |= TYPE_NAME;
}

void type_set_source_file(Type *type, Arena *arena, const char *file) {
  const char *name = type->signature + (*type->signature != 0);
  type->source_path = arena_printf(arena, "%.*s%s", (int)(file_name(name) - name), name, file_name(file));
}

Type *type_declare(Target *target, uint8_t tag, uint64_t id) {
  Type *type = map_get(&target->types, id);
  if (type) return type;
  type = arena_new(&target->permanent, Type);
  *type = (Type){.target = target, .id = id, .tag = tag, .signature = "L?;", .name = "?"};
  if (tag != JDWP_TYPE_TAG_CLASS) type->known_parts |= TYPE_SUPER;
  if (tag == JDWP_TYPE_TAG_ARRAY)
    type->known_parts |= TYPE_INTERFACES | TYPE_FIELDS | TYPE_METHODS | TYPE_SOURCE | TYPE_SOURCE_MAP;
  map_put(&target->types, id, type);
  return type;
}

Type *type_by_id(Target *target, uint8_t tag, uint64_t id) {
  return with_part(type_declare(target, tag, id), TYPE_NAME);
}

Type *reply_declared_type(Target *target, Reply *reply) {
  uint8_t tag = reply_u8(reply);
  return type_declare(target, tag, reply_id(reply, ID_TYPE));
}

static bool is_usable(const Type *type, uint32_t status) {
  return type->tag == JDWP_TYPE_TAG_ARRAY || (status & JDWP_CLASS_STATUS_PREPARED);
}

const Types *target_types(Target *target) {
  if (target->listed_types.count) return &target->listed_types;
  Reply reply = link_call(&target->link, JDWP_VM_ALL_CLASSES);
  target->listing++;
  target->indexed_parts = 0;
  for (uint32_t left = reply_count(&reply); left && reply.ok; left--) {
    Type *type = reply_declared_type(target, &reply);
    if (type->known_parts & TYPE_NAME)
      reply_bytes(&reply, &(uint32_t){0});
    else
      read_name(type, &reply);
    if (!is_usable(type, reply_u32(&reply))) continue;
    vec_push(&target->listed_types, type);
    type->listing = target->listing;
  }
  return &target->listed_types;
}

static void index_type(Target *target, Type *type, unsigned parts) {
  unsigned fresh = parts & type->known_parts & ~type->indexed_parts;
  type->indexed_parts |= fresh;
  if ((fresh & TYPE_NAME) && !type_is_array(type))
    name_index_add_class(&target->types_by_name, type->name, type);
  if ((fresh & TYPE_SOURCE) && type->source_path)
    name_index_add(&target->types_by_file, file_name(type->source_path), type);
  if (!(fresh & TYPE_SOURCE_MAP)) return;
  vec_each (path, &type->source_map.paths) name_index_add(&target->types_by_file, file_name(*path), type);
}

static void index_types(Target *target, unsigned parts) {
  const Types *all = target_types(target);
  if (!(parts & ~target->indexed_parts)) return;
  types_load(target, all->items, all->count, parts);
  vec_each (type, all) index_type(target, *type, parts);
  if (!interrupt_pending()) target->indexed_parts |= parts;
}

// The indexes still have the types that were unloaded.
static void append_listed(const Target *target, const IndexList *list, Types *out) {
  each_indexed (entry, list)
    if (((Type *)entry->item)->listing == target->listing) vec_push(out, (Type *)entry->item);
}

void target_types_named(Target *target, const char *written, Types *out) {
  index_types(target, TYPE_NAME);
  append_listed(target, name_index_get_classes(&target->types_by_name, written), out);
}

// No compiler maps lines to a Java file, so those are found without asking every class for its map.
void target_types_from_file(Target *target, const char *name, Types *out) {
  index_types(target, text_ends_with(name, ".java") ? TYPE_SOURCE : TYPE_SOURCE | TYPE_SOURCE_MAP);
  append_listed(target, name_index_get(&target->types_by_file, name), out);
}

Type *target_find_type(Target *target, const char *signature, Type *context) {
  Ticket ticket = link_begin(&target->link, JDWP_VM_CLASSES_BY_SIGNATURE);
  link_put_string(&target->link, signature);
  Reply reply = link_await(&target->link, ticket);
  Type *found = NULL;
  for (uint32_t left = reply_count(&reply); left && reply.ok; left--) {
    Type *type = with_part(reply_declared_type(target, &reply), TYPE_NAME);
    if (is_usable(type, reply_u32(&reply)) &&
        (!found || (context && type_loader(type) == type_loader(context))))
      found = type;
  }
  return found;
}

Type *type_super(Type *type) { return with_part(type, TYPE_SUPER)->super; }
const TypeList *type_interfaces(Type *type) { return &with_part(type, TYPE_INTERFACES)->interfaces; }
const Fields *type_fields(Type *type) { return &with_part(type, TYPE_FIELDS)->fields; }
const Methods *type_methods(Type *type) { return &with_part(type, TYPE_METHODS)->methods; }
const char *type_source_path(Type *type) { return with_part(type, TYPE_SOURCE)->source_path; }
const SourceMap *type_source_map(Type *type) {
  return &with_part(type, TYPE_SOURCE | TYPE_SOURCE_MAP)->source_map;
}
uint64_t type_loader(Type *type) { return with_part(type, TYPE_LOADER)->loader; }

bool type_is_initialized(Type *type) {
  if (type->initialized) return true;
  Reply reply = link_ask(&type->target->link, JDWP_TYPE_STATUS, type->id);
  return type->initialized = reply_u32(&reply) & JDWP_CLASS_STATUS_INITIALIZED;
}

static void add_once(Types *types, Type *type) {
  vec_each (known, types)
    if (*known == type) return;
  if (type) vec_push(types, type);
}

const TypeList *type_lineage(Type *type) {
  if (type->lineage.count) return &type->lineage;
  Types lineage = {0};
  for (Type *ancestor = type; ancestor; ancestor = type_super(ancestor)) vec_push(&lineage, ancestor);
  for (size_t i = 0; i < lineage.count; i++)
    vec_each (interface, type_interfaces(lineage.items[i])) add_once(&lineage, *interface);
  if (type->tag != JDWP_TYPE_TAG_CLASS)
    add_once(&lineage, target_find_type(type->target, SIGNATURE_OBJECT, NULL));
  type->lineage.items = arena_copy(&type->target->permanent, lineage.items, lineage.count * sizeof(Type *));
  type->lineage.count = lineage.count;
  vec_destroy(&lineage);
  return &type->lineage;
}

static bool array_extends(Type *array, const char *from, const char *to) {
  while (*from == '[' && *to == '[') from++, to++;
  if (text_equals(from, to)) return true;
  if (!signature_is_reference(from) || *to != 'L') return false;
  if (text_equals(to, SIGNATURE_OBJECT)) return true;
  if (*from == '[')
    return text_equals(to, "Ljava/lang/Cloneable;") || text_equals(to, "Ljava/io/Serializable;");
  Type *element = target_find_type(array->target, from, array);
  return element && !type_is_array(element) && type_extends(element, to);
}

bool type_extends(Type *type, const char *signature) {
  if (type_is_array(type)) return array_extends(type, type->signature, signature);
  vec_each (ancestor, type_lineage(type))
    if (text_equals((*ancestor)->signature, signature)) return true;
  return false;
}

static Field *declared_field(Type *type, const char *name) {
  vec_each (field, type_fields(type))
    if (text_equals(field->name, name)) return field;
  return NULL;
}

Field *type_find_field(Type *type, const char *name) {
  Field *field = declared_field(type, name);
  for (size_t i = 1; !field && i < type_lineage(type)->count; i++)
    field = declared_field(type->lineage.items[i], name);
  return field;
}

Method *type_find_method(Type *type, const char *name, const char *signature) {
  vec_each (ancestor, type_lineage(type)) {
    vec_each (method, type_methods(*ancestor)) {
      if (text_equals(method->name, name) && text_equals(method->signature, signature)) return method;
    }
  }
  return NULL;
}
