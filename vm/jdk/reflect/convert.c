#include "vm/jdk/reflect/convert.h"

#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

bool throw_illegal_argument(Thread *t, const char *message) {
  return throw_new(t, JAVA_LANG "IllegalArgumentException", message ? "%s" : NULL, message);
}

static const char *wider_types(BasicType type) {
  switch (type) {
  case TYPE_BYTE: return "SIJFD";
  case TYPE_CHAR:
  case TYPE_SHORT: return "IJFD";
  case TYPE_INT: return "JFD";
  case TYPE_LONG: return "FD";
  case TYPE_FLOAT: return "D";
  default: return "";
  }
}

bool value_widen(Thread *t, BasicType from, BasicType to, Value *value) {
  if (from == to) return true;
  if (!strchr(wider_types(from), to)) return throw_illegal_argument(t, "argument type mismatch");
  int64_t integer = from == TYPE_LONG ? value->j : value->i;
  if (to == TYPE_LONG) *value = long_value(integer);
  if (to == TYPE_FLOAT) *value = float_value((float)integer);
  if (to == TYPE_DOUBLE) *value = double_value(from == TYPE_FLOAT ? (double)value->f : (double)integer);
  return true;
}

bool value_unbox(Thread *t, const Object *box, BasicType to, Value *value) {
  return box ? value_widen(t, box_read(box, value), to, value) : throw_illegal_argument(t, NULL);
}

Object *value_box(Thread *t, BasicType type, Value value) {
  if (type == TYPE_VOID) return NULL;
  return type == TYPE_REF ? value.ref : box_new(t, type, value);
}
