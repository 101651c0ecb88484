// The JDK's libraries bind every import as they load, so even the functions that cjvm has no use for must
// exist. tests/e2e/launcher/test_jdks.c finds those that a JDK update adds.
#include "vm/jdk/entry.h"
#include "vm/runtime/exceptions.h"

static void *refuse(JNIEnv *env, const char *function) {
  ENTER_VM(env);
  throw_new(t, JAVA_LANG "UnsupportedOperationException", "cjvm does not support %s", function);
  return NULL;
}

#define UNSUPPORTED(name) \
  JVM_EXPORT void *JVM_##name(void) { return refuse(env_of_thread(current_thread), "JVM_" #name); }

// Never called, since builtins take the place of the native methods that would.
UNSUPPORTED(CurrentCarrierThread)
UNSUPPORTED(DefineArchivedModules)
UNSUPPORTED(DumpClassListToFile)
UNSUPPORTED(DumpDynamicArchive)
UNSUPPORTED(EnsureMaterializedForStackWalk_func)
UNSUPPORTED(FindScopedValueBindings)
UNSUPPORTED(GetCDSConfigStatus)
UNSUPPORTED(GetNextThreadIdOffset)
UNSUPPORTED(GetRandomSeedForDumping)
UNSUPPORTED(GetStackTrace)
UNSUPPORTED(InitializeFromArchive)
UNSUPPORTED(IsCDSDumpingEnabled)
UNSUPPORTED(IsDumpingClassList)
UNSUPPORTED(IsSharingEnabled)
UNSUPPORTED(LogLambdaFormInvoker)
UNSUPPORTED(LookupLambdaProxyClassFromArchive)
UNSUPPORTED(NeedsClassInitBarrierForCDS)
UNSUPPORTED(RegisterLambdaProxyClassForArchiving)
UNSUPPORTED(ScopedValueCache)
UNSUPPORTED(SetScopedValueCache)
UNSUPPORTED(SleepNanos)

// For virtual threads on continuations.
UNSUPPORTED(SetCurrentThread)
UNSUPPORTED(SetStackWalkContinuation)
UNSUPPORTED(TakeVirtualThreadListToUnblock)
UNSUPPORTED(VirtualThreadDisableSuspend)
UNSUPPORTED(VirtualThreadEnd)
UNSUPPORTED(VirtualThreadHideFrames)
UNSUPPORTED(VirtualThreadMount)
UNSUPPORTED(VirtualThreadPinnedEvent)
UNSUPPORTED(VirtualThreadStart)
UNSUPPORTED(VirtualThreadUnmount)
