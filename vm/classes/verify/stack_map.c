// Expands a StackMapTable attribute into frames (JVMS 4.7.4).
#include "vm/classes/linkage_error.h"
#include "vm/classes/pool.h"
#include "vm/classes/verify/verifier.h"

enum {
  FRAME_ONE_STACK_ITEM = 64,
  FRAME_RESERVED = 128,
  FRAME_ONE_STACK_ITEM_EXTENDED = 247,
  FRAME_SAME_EXTENDED = 251, // Frames before it chop locals, and those after it append.
  FRAME_FULL = 255,
};
enum { ITEM_OBJECT = 7, ITEM_UNINITIALIZED = 8 };

// Appending copies the locals, so a small table could otherwise expand to gigabytes.
#define MAX_EXPANDED_BYTES (256 * MIB)

typedef struct MapReader {
  Verifier *v;
  Cursor in;
} MapReader;

static bool fail_format(MapReader *reader, const char *problem) {
  return throw_linkage(reader->v->t, "ClassFormatError", "StackMapTable format error: %s",
                       reader->in.overrun ? "access beyond the end of attribute" : problem);
}

static bool read_type(MapReader *reader, VType *type) {
  static const VType simple_items[] = {V_TOP, V_INT, V_FLOAT, V_DOUBLE, V_LONG, V_NULL, V_UNINITIALIZED_THIS};
  const Method *method = reader->v->method;
  uint8_t item = cursor_u8(&reader->in);
  if (item > ITEM_UNINITIALIZED || reader->in.overrun) return fail_format(reader, "bad verification type");
  uint32_t operand = item >= ITEM_OBJECT ? cursor_u16(&reader->in) : 0;
  if (item == ITEM_OBJECT) {
    if (pool_tag(method->pool, operand) != CONSTANT_Class) return fail_format(reader, "bad class index");
    *type = vtype_named(pool_class_name(method->pool, operand));
  } else if (item == ITEM_UNINITIALIZED) {
    if (operand >= method->code_length || !reader->v->starts[operand] || method->code[operand] != OP_NEW)
      return fail_format(reader, "bad offset for Uninitialized");
    *type = vtype_uninitialized(operand);
  } else {
    *type = simple_items[item];
  }
  return true;
}

// Makes *types a new array of its first *count elements and `added` more from the table.
static bool append_types(MapReader *reader, VType **types, uint32_t *count, uint32_t added, uint32_t limit) {
  if (added > cursor_left(&reader->in)) return fail_format(reader, "access beyond the end of attribute");
  VType *all = arena_array(&reader->v->method_arena, VType, *count + 2 * added);
  if (*count) memcpy(all, *types, *count * sizeof(VType));
  *types = all;
  for (; added; added--) {
    VType type = V_TOP;
    if (!read_type(reader, &type)) return false;
    all[(*count)++] = type;
    if (vtype_is_wide(type)) all[(*count)++] = vtype_half(type);
  }
  return *count <= limit || fail_format(reader, "bad type array size");
}

static bool chop_locals(MapReader *reader, VFrame *frame, uint32_t count) {
  for (; count; count--) {
    if (!frame->local_count) return fail_format(reader, "bad chop");
    frame->local_count -= 1 + vtype_is_half(frame->locals[frame->local_count - 1]);
  }
  return true;
}

static bool read_locals(MapReader *reader, uint32_t kind, VFrame *frame) {
  if (kind <= FRAME_ONE_STACK_ITEM_EXTENDED || kind == FRAME_SAME_EXTENDED) return true;
  if (kind == FRAME_FULL) frame->local_count = 0;
  bool valid = kind < FRAME_SAME_EXTENDED
                   ? chop_locals(reader, frame, FRAME_SAME_EXTENDED - kind)
                   : append_types(reader, &frame->locals, &frame->local_count,
                                  kind == FRAME_FULL ? cursor_u16(&reader->in) : kind - FRAME_SAME_EXTENDED,
                                  reader->v->method->max_locals);
  frame->this_uninitialized = false;
  for (uint32_t i = 0; valid && i < frame->local_count; i++)
    frame->this_uninitialized |= frame->locals[i] == V_UNINITIALIZED_THIS;
  return valid;
}

// Turns the previous frame into the next, and moves *bci to it.
static bool read_frame(MapReader *reader, VFrame *frame, int64_t *bci) {
  uint32_t kind = cursor_u8(&reader->in);
  if (kind >= FRAME_RESERVED && kind < FRAME_ONE_STACK_ITEM_EXTENDED)
    return fail_format(reader, "reserved frame type");
  *bci += 1 + (kind < FRAME_RESERVED ? kind % FRAME_ONE_STACK_ITEM : cursor_u16(&reader->in));
  if (!read_locals(reader, kind, frame)) return false;
  uint32_t stack_items = kind == FRAME_FULL
                             ? cursor_u16(&reader->in)
                             : kind >= FRAME_ONE_STACK_ITEM && kind <= FRAME_ONE_STACK_ITEM_EXTENDED;
  frame->stack_count = 0;
  if (stack_items &&
      !append_types(reader, &frame->stack, &frame->stack_count, stack_items, reader->v->method->max_stack))
    return false;
  for (uint32_t i = 0; i < frame->stack_count; i++)
    frame->this_uninitialized |= frame->stack[i] == V_UNINITIALIZED_THIS;
  return !reader->in.overrun || fail_format(reader, "");
}

bool verifier_read_stack_map(Verifier *v) {
  const Method *method = v->method;
  Attribute table = attribute_find(method->pool, method->code_attributes, "StackMapTable");
  if (!table.size_bytes) return true;
  MapReader reader = {v, attribute_cursor(table)};
  VFrame frame = v->frame;
  frame.locals = arena_copy(&v->method_arena, frame.locals, frame.local_count * sizeof(VType));
  int64_t bci = -1;
  for (uint32_t left = cursor_u16(&reader.in); left; left--) {
    if (!read_frame(&reader, &frame, &bci)) return false;
    if (bci >= method->code_length || !v->starts[bci])
      return verifier_fail(v, "StackMapTable error: bad offset", NULL);
    if (v->method_arena.reserved_bytes > MAX_EXPANDED_BYTES)
      return verifier_fail(v, "StackMapTable is too large", NULL);
    v->targets[bci] = arena_copy(&v->method_arena, &frame, sizeof frame);
  }
  return (!reader.in.overrun && !cursor_left(&reader.in)) || fail_format(&reader, "wrong attribute size");
}
