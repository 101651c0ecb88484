// Library methods that the compiler knows, and turns into nodes itself.
#pragma once

#include "vm/jit/build/builder.h"

// A call being replaced. The receiver, if there is one, is not null.
typedef struct IntrinsicCall {
  Builder *builder;
  Graph *graph;
  const Method *method;
  Node *const *args; // By slot.
  int detail;
} IntrinsicCall;

typedef struct JitIntrinsic {
  const char *holder, *name, *descriptor; // NULL for any name or descriptor.
  // Returns the result, any node for void, or NULL to decline before having added anything with an effect.
  Node *(*build)(const IntrinsicCall *call);
  int detail;
  bool is_total; // It never declines, and needs no frame state.
} JitIntrinsic;

// Each ends with a zeroed entry.
extern const JitIntrinsic jit_number_intrinsics[], jit_object_intrinsics[], jit_unsafe_intrinsics[];

// Returns NULL if the method is to be called or inlined as usual.
Node *build_intrinsic(Builder *b, Method *method, Node *const *args);
bool intrinsic_is_total(Method *method);

// An intrinsic with guards declines once one of them has failed at this call.
static inline bool intrinsic_has_failed(const IntrinsicCall *call) {
  return history_has_failed(origin_here(call->builder, FAILED_GUESS));
}

static inline void intrinsic_guard(const IntrinsicCall *call, Relation relation, Node *left, Node *right) {
  build_guard(call->builder, (Test){relation, left, right}, FAILED_GUESS);
}
