// The VM being debugged: the connection, whether it is stopped, and what has been read from it so far.
//
// In this layer and those above it, a function that fails describes the cause in the one Error that the
// target was opened with. Results that are not said to be owned or permanent last until target_release.
#pragma once

#include "debugger/jdwp/value.h"
#include "debugger/target/name_index.h"

typedef struct Type Type;
typedef VEC(Type *) Types;
typedef VEC(uint64_t) Ids;
typedef VEC(Value) Values;

// A call that would not return. Its thread stays inside it, and goes on normally once it does return.
typedef struct AbandonedCall {
  Ticket ticket;
  uint64_t thread;
  uint32_t frame_count; // Of the thread before the call.
} AbandonedCall;

typedef struct Target {
  Link link;
  Error *error;
  const char *vm_name, *vm_version;
  int java_release;
  bool is_cjvm;

  // Suspensions nest in JDWP. We hold exactly one of the whole VM, or none.
  bool suspended;
  bool dead;
  uint64_t event_thread; // The thread that an event stopped, which alone can run calls; or 0.
  VEC(struct Event) events;
  // Runs as soon as a class that was asked for is prepared, before any of its code, also in the midst of a
  // call.
  void (*on_class_prepare)(void *context, Type *type);
  // Gets values that cjvm computed without stopping, or else the reason why it could not.
  void (*on_collected)(void *context, const struct Event *event, const Value *values, size_t count,
                       const char *failure);
  void *context;

  Arena permanent; // Types and their members.
  Map types;
  Types listed_types; // Empty while unknown.
  uint64_t listing;   // Counts those lists.
  NameIndex types_by_name, types_by_file;
  unsigned indexed_parts; // Of all the types in the list.
  Type *string_type;
  Map thread_numbers;

  Arena scratch;
  Map objects, stacks; // What was read since the program last ran or was changed.
  Ids pinned;
  Map kept;

  int call_timeout_millis; // 0 waits for ever.
  uint64_t call_breaker;   // What is thrown into a call that must end.
  struct Method *throwing_method;
  bool can_end_calls; // At this stop; see invoke.c.
  VEC(AbandonedCall) abandoned_calls;
} Target;

// Takes over the socket. Returns NULL on failure.
Target *target_open(int socket, Error *error);
// The VM then drops our requests and suspensions by itself.
void target_close(Target *target);
// Frees replies and scratch memory. Only for the top of a loop, where nothing lent is in use.
void target_release(Target *target);
// Drops all cached state, after the program ran or was changed.
void target_forget_state(Target *target);

// Each does nothing if the VM is in that state already.
bool target_suspend(Target *target);
bool target_resume(Target *target);
void target_set_event_thread(Target *target, uint64_t thread);

// Keeps an object from being collected until the program is resumed.
bool target_pin(Target *target, uint64_t object);
// Takes over a pin that the caller made itself.
void target_release_later(Target *target, uint64_t object);
void target_unpin_all(Target *target);
// Keeps an object from being collected while the connection lasts.
bool target_keep(Target *target, uint64_t object);
// HotSpot pays at every stop for each object that it has ever shown us, so once those are many their
// identifiers are given back. Those in `in_use` and the kept ones stay good from then on.
bool target_has_seen_many(const Target *target);
void target_dispose_objects(Target *target, const Ids *in_use);
// Fails with a line that says so unless the VM is cjvm.
bool target_require_cjvm(Target *target, const char *feature);
