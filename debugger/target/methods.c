#include "debugger/target/methods.h"

#include "common/text.h"
#include "debugger/target/suggest.h"

static Ticket begin_about_method(const Method *method, JdwpCommand command) {
  Link *link = &method->holder->target->link;
  Ticket ticket = link_begin_about(link, command, method->holder->id);
  link_put_id(link, ID_METHOD, method->id);
  return ticket;
}

// If the user gives up waiting, the part is still to be read.
static Reply await_part(Method *method, MethodPart part, Ticket ticket) {
  Reply reply = link_await(&method->holder->target->link, ticket);
  if (reply.code == JDWP_ERROR_INTERRUPT) method->known_parts &= ~part;
  return reply;
}

// Returns whether the part still has to be read, which the caller then does.
static bool claim_part(Method *method, MethodPart part) {
  bool missing = !(method->known_parts & part);
  method->known_parts |= part;
  return missing && method_has_code(method);
}

static int compare_entries(const void *a, const void *b) {
  return COMPARE(((const LineEntry *)a)->bci, ((const LineEntry *)b)->bci);
}

bool source_lines_equal(SourceLine a, SourceLine b) { return a.line == b.line && a.path == b.path; }

// One line of a page or an inline call may become many of the class file, which then count as one.
void method_translate_lines(Method *method) {
  LineTable *lines = &method->lines;
  const SourceMap *map = type_source_map(method->holder);
  vec_sort(lines, compare_entries);
  if (!map->origins.count) return;
  size_t kept = 0;
  int previous_raw_line = 0;
  vec_each (entry, lines) {
    int raw_line = entry->source.line;
    entry->source = source_map_translate(map, raw_line);
    if (!kept || raw_line == previous_raw_line ||
        !source_lines_equal(entry->source, lines->items[kept - 1].source))
      lines->items[kept++] = *entry;
    previous_raw_line = raw_line;
  }
  lines->count = kept;
}

static void read_lines(Method *method, Ticket ticket) {
  Reply reply = await_part(method, METHOD_LINES, ticket);
  reply_u64(&reply); // The first and last index of the code.
  reply_u64(&reply);
  method->lines.count = reply_count(&reply);
  method->lines.items = arena_array(&method->holder->target->permanent, LineEntry, method->lines.count);
  vec_each (entry, &method->lines) {
    entry->bci = reply_u64(&reply);
    entry->source.line = (int)reply_u32(&reply);
  }
  method_translate_lines(method);
}

void type_load_lines(Type *type) {
  const Methods *methods = type_methods(type);
  Ticket *tickets = xcalloc(methods->count + 1, sizeof *tickets);
  for (size_t i = 0; i < methods->count; i++)
    if (claim_part(&methods->items[i], METHOD_LINES))
      tickets[i] = begin_about_method(&methods->items[i], JDWP_METHOD_LINE_TABLE);
  for (size_t i = 0; i < methods->count; i++)
    if (tickets[i].id) read_lines(&methods->items[i], tickets[i]);
  free(tickets);
}

const LineTable *method_lines(Method *method) {
  if (claim_part(method, METHOD_LINES))
    read_lines(method, begin_about_method(method, JDWP_METHOD_LINE_TABLE));
  return &method->lines;
}

const Variables *method_variables(Method *method) {
  if (!claim_part(method, METHOD_VARIABLES)) return &method->variables;
  Arena *arena = &method->holder->target->permanent;
  Reply reply = await_part(method, METHOD_VARIABLES, begin_about_method(method, JDWP_METHOD_VARIABLE_TABLE));
  uint32_t argument_slots = reply_u32(&reply);
  method->variables.count = reply_count(&reply);
  method->variables.items = arena_array(arena, Variable, method->variables.count);
  vec_each (variable, &method->variables) {
    variable->start_bci = reply_u64(&reply);
    variable->name = reply_string(&reply, arena);
    variable->signature = reply_string(&reply, arena);
    variable->length = reply_u32(&reply);
    variable->slot = reply_u32(&reply);
    variable->is_argument = variable->slot < argument_slots;
  }
  return &method->variables;
}

const Code *method_code(Method *method) {
  if (!claim_part(method, METHOD_CODE)) return &method->code;
  Reply reply = await_part(method, METHOD_CODE, begin_about_method(method, JDWP_METHOD_BYTECODES));
  uint32_t length;
  const uint8_t *bytes = reply_bytes(&reply, &length);
  method->code = (Code){arena_copy(&method->holder->target->permanent, bytes, length), length};
  return &method->code;
}

Texts method_parameters(const Method *method, Arena *arena) {
  Texts parameters = {arena_array(arena, const char *, strlen(method->signature)), 0};
  for (const char *at = method->signature + (*method->signature == '('), *end; *at && *at != ')'; at = end) {
    end = signature_skip(at);
    parameters.items[parameters.count++] = arena_strndup(arena, at, end - at);
  }
  return parameters;
}

const char *method_result(const Method *method) {
  const char *close = strrchr(method->signature, ')');
  return close && close[1] ? close + 1 : "V";
}

const char *method_describe(const Method *method, Arena *arena) {
  Texts parameters = method_parameters(method, arena);
  vec_each (parameter, &parameters) *parameter = name_simple(signature_to_name(arena, *parameter));
  return arena_printf(arena, "%s(%s)", method->name, join_texts(parameters.items, parameters.count, arena));
}

bool method_is_lambda(const Method *method) {
  return modifiers_are_synthetic(method->modifiers) && strstr(method->name, "lambda$");
}

bool method_is_generated(Method *method) {
  if (modifiers_are_synthetic(method->modifiers) && !method_is_lambda(method)) return true;
  const char *holder = method->holder->name;
  return method_is_hidden(method) || strstr(holder, "$$") || strstr(holder, "$Proxy");
}

SourceLine location_source(Location location) {
  SourceLine source = {0};
  vec_each (entry, method_lines(location.method)) {
    if (entry->bci > location.bci) break;
    source = entry->source;
  }
  return source;
}

const char *location_path(Location location) {
  const char *mapped = location_source(location).path;
  return mapped ? mapped : type_source_path(location.method->holder);
}

bool location_starts_line(Location location) {
  vec_each (entry, method_lines(location.method))
    if (entry->bci == location.bci) return true;
  return false;
}

// Stands for a method that a redefinition replaced while it was running.
static Method *obsolete_method(Type *type, uint64_t id) {
  Method *method = arena_new(&type->target->permanent, Method);
  *method = (Method){.id = id, .holder = type, .name = "<obsolete>", .signature = "()V"};
  method->known_parts = METHOD_ALL_PARTS;
  return method;
}

Location reply_location(Target *target, Reply *reply) {
  uint8_t tag = reply_u8(reply);
  uint64_t type_id = reply_id(reply, ID_TYPE), method_id = reply_id(reply, ID_METHOD);
  uint32_t bci = reply_u64(reply);
  if (!type_id) return (Location){0};
  Type *type = type_declare(target, tag, type_id);
  types_load(target, &type, 1, TYPE_NAME | TYPE_METHODS | TYPE_SOURCE | TYPE_SOURCE_MAP);
  vec_each (method, &type->methods)
    if (method->id == method_id) return (Location){method, bci};
  return (Location){obsolete_method(type, method_id), bci};
}

void link_put_location(Link *link, Location location) {
  link_put_u8(link, location.method->holder->tag);
  link_put_id(link, ID_TYPE, location.method->holder->id);
  link_put_id(link, ID_METHOD, location.method->id);
  link_put_u64(link, location.bci);
}
