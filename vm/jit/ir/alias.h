// Which loads and stores may touch the same memory.
#pragma once

#include "vm/jit/ir/graph.h"

// Two accesses that are not RAW can overlap only if they have the same kind: the field, or the type of
// element. A string's bytes are also read as chars.
static inline uintptr_t access_kind(const Node *access) {
  if (access->field) return (uintptr_t)access->field;
  return access->access == TYPE_BOOLEAN || access->access == TYPE_CHAR ? TYPE_BYTE : access->access;
}

static inline bool accesses_same_place(const Node *a, const Node *b) {
  return a->inputs[0] == b->inputs[0] && a->inputs[1] == b->inputs[1] && a->offset == b->offset &&
         a->access == b->access && a->field == b->field;
}

static inline bool is_older_than_allocation(const Node *object, const Node *allocation) {
  return node_is_allocation(allocation) &&
         (node_is_allocation(object) || node_is_constant(object) || object->op == NODE_PARAMETER);
}

static inline bool accesses_may_overlap(const Node *a, const Node *b) {
  if ((a->flags | b->flags) & RAW) return true;
  if (access_kind(a) != access_kind(b)) return false;
  const Node *first = a->inputs[0], *second = b->inputs[0];
  if (first != second && (is_older_than_allocation(first, second) || is_older_than_allocation(second, first)))
    return false;
  return a->inputs[1] != b->inputs[1] || a->access != b->access || a->offset == b->offset;
}
