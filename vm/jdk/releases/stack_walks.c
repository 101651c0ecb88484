// The forms that the natives of StackWalker and StackTraceElement take after JDK 17. Their JVM_ functions
// keep their names but change their parameters, so these builtins are told apart by descriptor.
#include "vm/jdk/builtins.h"
#include "vm/jdk/entry.h"
#include "vm/jdk/invoke/member_name.h"
#include "vm/jdk/lang/stack_trace.h"
#include "vm/jdk/lang/stack_walk.h"
#include "vm/jdk/library.h"

// initStackTraceElements(elements, backtrace, depth)
static Value init_elements(Thread *t, Value *args) {
  stack_trace_fill(t, &args[0].ref, &args[1].ref);
  return NO_VALUE;
}

BUILTINS(elements, "java/lang/StackTraceElement",
         {"initStackTraceElements", "([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V", init_elements});

// callStackWalk(long mode, skipped, scope, continuation, count, start, buffer)
static Value walk_21(Thread *t, Value *args) {
  return ref_value(
      stack_walk_by_member_names(t, &args[0].ref, args[1].j, args[3].i, args[6].i, args[7].i, &args[8].ref));
}

// Fills in a ClassFrameInfo, or a StackFrameInfo, which extends it.
static bool record_frame_info(Thread *t, const StackWalk *walk, Handle buffer, int32_t index) {
  enum { MEMBER_FLAGS = 0xffffff, HIDDEN_MEMBER = 0x400000 };
  Method *method = walk->frame.method;
  Handle info = handle_new(t, array_ref(*buffer, index));
  int32_t described =
      (member_name_flags(method, false) & MEMBER_FLAGS) | (method->flags & METHOD_HIDDEN ? HIDDEN_MEMBER : 0);
  SET_INT(*info, flags, (GET_INT(*info, flags) & ~MEMBER_FLAGS) | described);
  if (walk->mode & WALK_CLASSES_ONLY)
    return PUT_REF(t, info, classOrMemberName, class_mirror(method->holder));
  return PUT_REF(t, info, classOrMemberName, resolved_method_name_new(t, method)) &&
         stack_walk_describe(t, walk, info);
}

// callStackWalk(int mode, skipped, scope, continuation, end, start, buffer)
static Value walk_25(Thread *t, Value *args) {
  int32_t skipped = args[2].i, start = args[6].i;
  StackWalk walk = stack_walk_begin(t, args[1].i, skipped, record_frame_info);
  int32_t end = stack_walk_fill(t, &walk, &args[7].ref, start, args[5].i);
  return ref_value(stack_walk_consume(t, &walk, &args[0].ref, skipped, end - start, end));
}

// fetchStackFrames(int mode, anchor, lastCount, end, start, buffer) returns how many it found.
static Value fetch_25(Thread *t, Value *args) {
  int32_t start = args[6].i;
  return int_value(stack_walk_fill(t, (StackWalk *)args[2].j, &args[7].ref, start, args[5].i) - start);
}

#define WALK_TAIL                                                                                      \
  "Ljdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)Ljava/lang/" \
  "Object;"
BUILTINS(walks, "java/lang/StackStreamFactory$AbstractStackWalker",
         {"callStackWalk", "(JI" WALK_TAIL, walk_21}, {"callStackWalk", "(II" WALK_TAIL, walk_25},
         {"fetchStackFrames", "(IJIII[Ljava/lang/Object;)I", fetch_25});

JVM_EXPORT void JVM_ExpandStackFrameInfo(JNIEnv *env, jobject frame_info) {
  ENTER_VM(env);
  Handle info = (Handle)frame_info;
  const Method *method =
      (Method *)field_long(GET_REF(*info, classOrMemberName), OFFSET(ResolvedMethodName, vmtarget));
  if (PUT_REF(t, info, name, library_string(t, method->name)) && !GET_REF(*info, type))
    PUT_REF(t, info, type, library_string(t, method->descriptor));
}
