// Fields, elements, allocation and locks. Each path remembers its recent accesses, so that a load can reuse
// the value of an earlier load or store.
#include "vm/classes/loader.h"
#include "vm/jit/build/builder.h"
#include "vm/jit/code/assumptions.h"
#include "vm/runtime/access.h"

// ---- Fields that do not change

static bool name_starts_with(const Class *cls, const char *prefix) {
  return !strncmp(cls->name->text, prefix, strlen(prefix));
}

static bool is_call_site_target(const Field *field) {
  return field->name == SYM("target") && field->holder->name == SYM("java/lang/invoke/CallSite");
}

// Beyond what reflection cannot change, the JDK relies on the final fields of its method handles and memory
// layouts being constant.
static bool is_truly_final(const Field *field) {
  if (!(field->access & ACC_FINAL)) return false;
  const Class *holder = field->holder;
  if (holder->name == SYM("java/lang/System")) return false; // setOut and its like change theirs.
  if (field_is_trusted_final(field)) return true;
  if (holder->loader != boot_loader) return false;
  return holder == known.String ||
         (holder->super && holder->super->name == SYM("java/lang/Number") &&
          name_starts_with(holder, "java/lang/")) ||
         (name_starts_with(holder, "java/lang/invoke/") && !is_call_site_target(field)) ||
         name_starts_with(holder, "jdk/internal/foreign/") ||
         name_starts_with(holder, "java/util/concurrent/atomic/Atomic");
}

static Node *stable_constant(Builder *b, BasicType type, Value value, bool stable) {
  Node *constant = constant_value(b->graph, type, value);
  if (stable && type == TYPE_REF && value.ref && class_is_array(constant->cls)) constant->flags |= STABLE;
  return constant;
}

static Node *fold_field(Builder *b, const Node *object, const Field *field) {
  if (!node_is_constant(object)) return NULL;
  Object *instance = object->constant.ref;
  if (field_is_static(field) ? !class_is_initialized(field->holder) : !object_is_a(instance, field->holder))
    return NULL;
  if (is_call_site_target(field) && b->guesses)
    return constant_object(b->graph, assume_target(b->graph, instance, field));
  Value value = access_load(instance, field->offset, field->type);
  bool stable = field->flags & FIELD_STABLE;
  return is_truly_final(field) || (stable && value.bits) ? stable_constant(b, field->type, value, stable)
                                                         : NULL;
}

static Node *fold_element(Builder *b, const Node *array, const Node *index, BasicType access) {
  if (!(array->flags & STABLE) || !node_is_constant(index) || array->cls->element_type != access) return NULL;
  if ((uint32_t)index->constant.i >= (uint32_t)array_length(array->constant.ref)) return NULL;
  Value value =
      access_load(array->constant.ref, array_offset(type_shift(access), (size_t)index->constant.i), access);
  return value.bits ? stable_constant(b, access, value, true) : NULL;
}

// ---- Loads and stores

// The collector may clear a referent at any safepoint.
Place place_of_field(Node *object, const Field *field) {
  if (field->holder == known.Reference && field->offset == OFFSET(Reference, referent))
    return place_raw(object, field->offset, TYPE_REF);
  return (Place){.base = object,
                 .field = field,
                 .offset = (int32_t)field->offset,
                 .access = field->type,
                 .flags = field->access & ACC_VOLATILE ? ORDERED : 0};
}

Place place_of_element(Node *array, Node *index, Node *length, BasicType access) {
  uint32_t shift = type_shift(access);
  bool fixed = node_is_constant(index) && (uint32_t)index->constant.i < 1 << 24;
  return (Place){.base = array,
                 .index = fixed ? NULL : index,
                 .bound = length,
                 .shift = (uint8_t)shift,
                 .access = access,
                 .offset = (int32_t)array_offset(shift, fixed ? (size_t)index->constant.i : 0)};
}

Node *build_access(Builder *b, NodeOp op, BasicType type, Place place, uint32_t count, Node *const *more) {
  Node *node = graph_add(b->graph, op, type, 2 + count, NULL);
  node->inputs[0] = place.base;
  node->inputs[1] = place.index;
  for (uint32_t i = 0; i < count; i++) node->inputs[2 + i] = more[i];
  node->bound = place.bound;
  node->field = place.field;
  node->offset = place.offset;
  node->shift = place.shift;
  node->access = place.access;
  node->flags = place.flags;
  if (place.flags & MAY_FAULT) {
    node->state = state_checkpoint(b);
    node->origin = origin_here(b, FAILED_GUESS);
  }
  return node;
}

static void describe_loaded(Node *load, Place place) {
  if (load->type == TYPE_INT) load->range = range_of_type(place.access);
  if (load->type != TYPE_REF) return;
  if (place.field) node_declare(load, place.field->descriptor->text, place.field->holder);
  const Class *array_class = place.bound ? type_of(place.base).cls : NULL;
  if (array_class) load->cls = array_class->component;
}

Node *build_load(Builder *b, Place place) {
  const Node wanted = {.inputs = (Node *[]){place.base, place.index},
                       .offset = place.offset,
                       .access = place.access,
                       .field = place.field,
                       .flags = place.flags};
  Node *load = memory_recall(b->graph, &b->path->memory, &wanted);
  if (load) return load;
  load = build_access(b, NODE_LOAD, type_widened(place.access), place, 0, NULL);
  describe_loaded(load, place);
  memory_update(&b->path->memory, load);
  return load;
}

Node *build_load_pointer(Builder *b, Node *base, size_t offset) {
  return build_access(b, NODE_LOAD, TYPE_REF, place_raw(base, offset, TYPE_LONG), 0, NULL);
}

void build_store(Builder *b, Place place, Node *value) {
  if (place.access == TYPE_BOOLEAN) value = value_narrow(b->graph, TYPE_BOOLEAN, value);
  if (value->op == NODE_NARROW && type_shift(value->access) >= type_shift(place.access))
    value = value->inputs[0];
  memory_update(&b->path->memory, build_access(b, NODE_STORE, TYPE_VOID, place, INPUTS(value)));
  path_has_effect(b, false);
}

void build_fence(Builder *b, Fence fence) {
  graph_add(b->graph, NODE_FENCE, TYPE_VOID, 0, NULL)->offset = fence;
  memory_forget(&b->path->memory);
}

Node *build_get_field(Builder *b, Node *object, const Field *field) {
  return fold_field(b, object, field) ?: build_load(b, place_of_field(object, field));
}

void build_put_field(Builder *b, Node *object, const Field *field, Node *value) {
  build_store(b, place_of_field(object, field), value);
  if (field->access & ACC_VOLATILE) build_fence(b, FENCE_HEAP);
}

Node *build_get_element(Builder *b, Node *array, Node *index, BasicType access) {
  Node *length = check_index(b, array, index);
  if (type_of(array).cls == class_of_primitive_array(TYPE_BOOLEAN) && access == TYPE_BYTE)
    access = TYPE_BOOLEAN;
  return fold_element(b, array, index, access)
             ?: build_load(b, place_of_element(array, index, length, access));
}

void build_put_element(Builder *b, Node *array, Node *index, BasicType access, Node *value) {
  Graph *g = b->graph;
  Node *length = check_index(b, array, index);
  if (access == TYPE_REF) check_array_store(b, array, value);
  if (access == TYPE_BYTE && (value->range.low < 0 || value->range.high > 1)) {
    if (may_guess(b))
      build_guard(
          b,
          (Test){IF_EQ, value_class_word(g, array), constant_address(g, class_of_primitive_array(TYPE_BYTE))},
          FAILED_GUESS);
    Test holds_booleans = {IF_EQ, value_class_word(g, array),
                           constant_address(g, class_of_primitive_array(TYPE_BOOLEAN))};
    value = value_select(g, holds_booleans, value_narrow(g, TYPE_BOOLEAN, value), value);
  }
  build_store(b, place_of_element(array, index, length, access), value);
}

// ---- Allocation and locking

static Node *allocate(Builder *b, NodeOp op, Class *cls, uint32_t count, Node *const *inputs) {
  Node *object = graph_add(b->graph, op, TYPE_REF, count, inputs);
  node_set_type(object, (ObjectType){cls, cls != NULL, true});
  b->path->checkpoint = object->state = state_before(b);
  return object;
}

Node *build_new(Builder *b, Class *cls) { return allocate(b, NODE_NEW, cls, 0, NULL); }

Node *build_new_array(Builder *b, Node *class_word, Node *length) {
  check_array_size(b, length);
  Class *cls = node_is_constant(class_word) ? node_as_class(class_word) : NULL;
  Node *array = allocate(b, NODE_NEW_ARRAY, cls, INPUTS(length, class_word));
  array->shift = cls ? cls->element_shift : type_shift(TYPE_REF);
  return array;
}

void build_lock(Builder *b, Node *object, uint32_t next_bci) {
  Path *path = b->path;
  if (path->lock_count == b->scope->flow->max_locks) graph_abandon(b->graph, "unbalanced monitors");
  path_locks(b, path)[path->lock_count++] = object;
  Node *lock = graph_add(b->graph, NODE_LOCK, TYPE_VOID, INPUTS(object));
  path_has_effect(b, true);
  path->checkpoint = lock->state = state_at(b, next_bci, path->top);
}

void build_unlock(Builder *b, Node *object) {
  Path *path = b->path;
  Node *locked = path->lock_count ? path_locks(b, path)[path->lock_count - 1] : NULL;
  if (!path->lock_count) graph_abandon(b->graph, "unbalanced monitors");
  if (locked) build_guard(b, (Test){IF_EQ, object, locked}, FAILED_NOTHING);
  path->lock_count--;
  graph_add(b->graph, NODE_UNLOCK, TYPE_VOID, INPUTS(object));
  path_has_effect(b, false);
}
