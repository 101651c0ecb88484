// HotSpot's class data sharing, which the library asks about at start-up. It is always off here.
#include "vm/jdk/builtins.h"
#include "vm/runtime/exceptions.h"

static Value refuse_to_dump(Thread *t, Value *args UNUSED) {
  throw_new(t, JAVA_LANG "UnsupportedOperationException", "cjvm does not write class data sharing archives");
  return NO_VALUE;
}

// clang-format off
BUILTINS(sharing, "jdk/internal/misc/CDS",
         {"isDumpingClassList0", NULL, builtin_nothing},
         {"isDumpingArchive0", NULL, builtin_nothing},
         {"isSharingEnabled0", NULL, builtin_nothing},
         {"getCDSConfigStatus", NULL, builtin_nothing},
         {"getRandomSeedForDumping", NULL, builtin_nothing},
         {"initializeFromArchive", NULL, builtin_nothing},
         {"defineArchivedModules", NULL, builtin_nothing},
         {"logLambdaFormInvoker", NULL, builtin_nothing},
         {"needsClassInitBarrier0", NULL, builtin_nothing},
         {"dumpClassList", NULL, refuse_to_dump},
         {"dumpDynamicArchive", NULL, refuse_to_dump});
BUILTINS(lambda_archive, "java/lang/invoke/LambdaProxyClassArchive",
         {"addToArchive", NULL, builtin_nothing},
         {"findFromArchive", NULL, builtin_nothing});
// clang-format on
