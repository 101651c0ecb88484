#include "vm/classes/loader.h"
#include "vm/classes/pool_entries.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

const Constants *pool_constants(const ConstantPool *pool) { return &pool->constants; }
uint32_t pool_count(const ConstantPool *pool) { return pool->constants.count; }
uint8_t pool_tag(const ConstantPool *pool, uint32_t index) { return constant_tag(&pool->constants, index); }

const Symbol *pool_utf8(const ConstantPool *pool, uint32_t index) {
  const Symbol *symbol = slot_address(pool_slot(pool, index));
  if (LIKELY(symbol)) return symbol;
  Utf8 utf8 = constant_utf8(&pool->constants, index);
  symbol = symbol_intern(utf8.text, utf8.length);
  store_release(&((ConstantPool *)pool)->slots[index], slot_of(symbol));
  return symbol;
}

const Symbol *pool_class_name(const ConstantPool *pool, uint32_t index) {
  // A hidden class's name differs from the one in its file.
  return index == pool->this_class ? pool->holder->name
                                   : pool_utf8(pool, constant_first(&pool->constants, index));
}

const Symbol *pool_member_name(const ConstantPool *pool, uint32_t index) {
  return pool_utf8(pool, constant_member_name(&pool->constants, index));
}

const Symbol *pool_member_descriptor(const ConstantPool *pool, uint32_t index) {
  return pool_utf8(pool, constant_member_descriptor(&pool->constants, index));
}

uint32_t pool_member_class(const ConstantPool *pool, uint32_t index) {
  return constant_first(&pool->constants, index);
}

BasicType pool_constant_type(const ConstantPool *pool, uint32_t index) {
  switch (pool_tag(pool, index)) {
  case CONSTANT_Integer: return TYPE_INT;
  case CONSTANT_Float: return TYPE_FLOAT;
  case CONSTANT_Long: return TYPE_LONG;
  case CONSTANT_Double: return TYPE_DOUBLE;
  case CONSTANT_Dynamic: return type_of_descriptor(pool_member_descriptor(pool, index)->text);
  default: return TYPE_REF;
  }
}

bool pool_number(const ConstantPool *pool, uint32_t index, Value *value) {
  uint8_t tag = pool_tag(pool, index);
  if (tag < CONSTANT_Integer || tag > CONSTANT_Double) return false;
  const uint8_t *data = constant_data(&pool->constants, index);
  value->bits = tag >= CONSTANT_Long ? load_be64(data) : load_be32(data);
  return true;
}

Attribute attribute_find(const ConstantPool *pool, Attribute table, const char *name) {
  return attributes_find(&pool->constants, table, name);
}

// An exception as text, since the object itself would keep every class on its stack alive.
typedef struct Thrown {
  const Symbol *class_name; // That of its nearest boot class; NULL for no exception.
  const Symbol *message;
} Thrown;

typedef struct Failure {
  Thrown error, cause;
} Failure;

static Thrown thrown_of(const Object *exception) {
  const Class *cls = object_class(exception);
  while (cls->loader != boot_loader) cls = cls->super;
  const Object *message = field_ref(exception, OFFSET(Throwable, detailMessage));
  return (Thrown){cls->name, message ? string_to_symbol(message) : NULL};
}

uint32_t failure_record(Thread *t, const ConstantPool *pool) {
  if (!exception_pending_is(t, JAVA_LANG "LinkageError")) return 0;
  Failure *failure = loader_alloc(pool->holder->owner, sizeof *failure);
  failure->error = thrown_of(t->exception);
  const Object *cause = field_ref(t->exception, OFFSET(Throwable, cause));
  if (cause && cause != t->exception) failure->cause = thrown_of(cause);
  return slot_of(failure) | SLOT_FAILED;
}

bool failure_throw(Thread *t, uint32_t slot) {
  if (!t) return false;
  const Failure *failure = slot_address(slot);
  const Thrown *error = &failure->error, *cause = &failure->cause;
  t->exception = NULL;
  if (cause->class_name)
    throw_new(t, cause->class_name->text, cause->message ? "%s" : NULL,
              cause->message ? cause->message->text : "");
  return (cause->class_name ? throw_wrapping : throw_new)(
      t, error->class_name->text, error->message ? "%s" : NULL, error->message ? error->message->text : "");
}

void *pool_settle_result(Thread *t, ConstantPool *pool, uint32_t index, const void *result) {
  uint32_t mine = result ? slot_of(result) : failure_record(t, pool);
  if (!mine) return NULL;
  uint32_t slot = pool_settle(pool, index, mine);
  if (slot & SLOT_FAILED) {
    if (slot != mine) failure_throw(t, slot);
    return NULL;
  }
  t->exception = NULL;
  return slot_address(slot);
}
