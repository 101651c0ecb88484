// Reading a command's arguments and writing replies and events. Nothing in a packet is trusted: each reader
// checks what it reads, and on failure returns zero and leaves the first error in the Call, so a handler
// reads several arguments and then asks once whether it may go on. All are leaves.
#pragma once

#include "common/jdwp_vendor.h"
#include "vm/debug/core/threads.h"
#include "vm/debug/core/values.h"

// Packets in both directions are limited to this.
#define MAX_PACKET_BYTES (256 * MIB)

typedef struct Call {
  Thread *t;
  uint32_t packet_id;
  uint16_t code;
  Cursor in;
  Buffer *out; // The reply's body.
  JdwpError error;
  bool explains_error; // The body is sent despite the error.
  bool replies_later;  // The thread that does the work sends the reply.
  bool travels;        // Through the recorded history, after the reply.
  bool ends_session;
  bool exits;
  int32_t exit_status;
} Call;

static inline void fail(Call *call, JdwpError error) {
  if (!call->error) call->error = call->in.overrun ? JDWP_ERROR_INTERNAL : error;
}
static inline bool failed(Call *call) {
  if (call->in.overrun) fail(call, JDWP_ERROR_INTERNAL);
  return call->error;
}
// Returns whether all is still well.
static inline bool require(Call *call, bool condition, JdwpError error) {
  if (!condition) fail(call, error);
  return !failed(call) && condition;
}

static inline uint8_t read_byte(Call *call) { return cursor_u8(&call->in); }
static inline int32_t read_int(Call *call) { return (int32_t)cursor_u32(&call->in); }
static inline int64_t read_long(Call *call) { return (int64_t)cursor_u64(&call->in); }
// A number of items that follow. It is never negative, nor more than the bytes that are left.
int32_t read_count(Call *call);
// For the caller to free. Never NULL.
char *read_text(Call *call);

Object *read_object_or_null(Call *call);
Object *read_object(Call *call);
Object *read_instance(Call *call, const Class *cls, JdwpError otherwise);
Object *read_thread(Call *call);
Object *read_array(Call *call);
Class *read_class_or_null(Call *call);
Class *read_class(Call *call);
// Members of `cls`, which may be NULL after a failure, or of its supertypes.
Method *read_method(Call *call, const Class *cls);
Field *read_field(Call *call, const Class *cls);
Location read_location(Call *call);
// With the world stopped or the thread parked. The record of a java.lang.Thread that must be alive and
// suspended.
DebugThread *require_suspended(Call *call, const Object *thread);
// TYPE_REF for any tag of a reference.
BasicType read_tag(Call *call);
HeldValue read_untagged_value(Call *call, BasicType type);
HeldValue read_value(Call *call);

static inline void put_byte(Buffer *out, uint8_t value) { buffer_u8(out, value); }
static inline void put_int(Buffer *out, int32_t value) { buffer_u32(out, value); }
static inline void put_long(Buffer *out, int64_t value) { buffer_u64(out, value); }
// Converts from modified UTF-8. NULL is written as the empty string.
void put_text(Buffer *out, const char *text);
void put_symbol(Buffer *out, const Symbol *symbol);
void put_string_text(Buffer *out, const Object *string);
void put_object(Buffer *out, Object *object);
void put_tagged_object(Buffer *out, Object *object);
void put_class(Buffer *out, const Class *cls);
void put_tagged_class(Buffer *out, const Class *cls);
void put_class_signature(Buffer *out, const Class *cls);
// The signature of the class that had this Class.getName.
void put_name_as_signature(Buffer *out, const char *java_name);
void put_class_status(Buffer *out, const Class *cls);
// The Signature attribute in this table, or the empty string.
void put_generic_signature(Buffer *out, const ConstantPool *pool, Attribute attributes);
void put_method(Buffer *out, const Method *method);
void put_field(Buffer *out, const Field *field);
void put_location(Buffer *out, Location location);
void put_untagged_value(Buffer *out, BasicType type, Value value);
void put_value(Buffer *out, BasicType type, Value value);

// A list whose length is known only at its end. Call list_add before writing each item.
typedef struct List {
  Buffer *out;
  size_t count_offset;
  uint32_t count;
} List;

List list_begin(Buffer *out);
void list_add(List *list);
