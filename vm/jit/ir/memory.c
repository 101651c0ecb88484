#include "vm/jit/ir/memory.h"

#include "vm/jit/ir/values.h"

// Two accesses that are not RAW can overlap only if they have the same kind: the field, or the type of
// element.
static uintptr_t access_kind(const Node *access) {
  if (access->field) return (uintptr_t)access->field;
  return access->access == TYPE_BOOLEAN ? TYPE_BYTE : access->access;
}

static bool is_other_than_allocation(const Node *object, const Node *allocation) {
  return node_is_allocation(allocation) &&
         (node_is_allocation(object) || node_is_constant(object) || object->op == NODE_PARAMETER);
}

static bool cannot_reach(const Node *raw, const Node *other) {
  return (raw->flags & NOT_IN_OBJECTS) && !(other->flags & RAW) &&
         (other->field || other->access == TYPE_REF);
}

bool accesses_may_overlap(const Node *a, const Node *b) {
  if (cannot_reach(a, b) || cannot_reach(b, a)) return false;
  if ((a->flags | b->flags) & RAW) return true;
  if (access_kind(a) != access_kind(b)) return false;
  const Node *first = a->inputs[0], *second = b->inputs[0];
  if (first != second && (is_other_than_allocation(first, second) || is_other_than_allocation(second, first)))
    return false;
  return a->inputs[1] != b->inputs[1] || a->access != b->access || a->offset == b->offset;
}

static bool is_plain(const Node *access) { return !(access->flags & (RAW | ORDERED | IMMUTABLE)); }

static bool is_same_place(const Node *a, const Node *b) {
  return a->inputs[0] == b->inputs[0] && a->inputs[1] == b->inputs[1] && a->offset == b->offset &&
         a->access == b->access && a->field == b->field;
}

Node *memory_recall(Graph *g, const Memory *memory, const Node *load) {
  for (uint32_t i = is_plain(load) ? memory->count : 0; i--;) {
    Node *access = memory->accesses[i];
    if (!is_same_place(access, load)) continue;
    return access->op == NODE_LOAD ? access : value_narrow(g, load->access, access->inputs[2]);
  }
  return NULL;
}

#define KEEP_IF(memory, access, condition)                \
  do {                                                    \
    uint32_t kept = 0;                                    \
    for (uint32_t i = 0; i < (memory)->count; i++) {      \
      Node *access = (memory)->accesses[i];               \
      if (condition) (memory)->accesses[kept++] = access; \
    }                                                     \
    (memory)->count = kept;                               \
  } while (0)

// What a lambda has captured stays known, which lets calls through it be inlined.
static bool is_permanent(const Node *access) {
  const Field *field = access->field;
  return access->op == NODE_STORE && field && !field_is_static(field) && field_is_trusted_final(field);
}

void memory_forget(Memory *memory) { KEEP_IF(memory, access, is_permanent(access)); }

void memory_forget_overlapping(Memory *memory, const Node *store) {
  KEEP_IF(memory, access, !accesses_may_overlap(access, store));
}

static bool remembers(const Memory *memory, const Node *access) {
  for (uint32_t i = 0; i < memory->count; i++)
    if (memory->accesses[i] == access) return true;
  return false;
}

void memory_keep_common(Memory *memory, const Memory *other) {
  KEEP_IF(memory, access, remembers(other, access));
}

void memory_update(Memory *memory, Node *node) {
  if (node->op == NODE_STORE) memory_forget_overlapping(memory, node);
  if (node_traits_of(node) & WRITES_ANY) memory_forget(memory);
  if ((node->op != NODE_LOAD && node->op != NODE_STORE) || !is_plain(node)) return;
  if (memory->count == REMEMBERED_ACCESSES)
    memmove(memory->accesses, memory->accesses + 1, --memory->count * sizeof(Node *));
  memory->accesses[memory->count++] = node;
}
