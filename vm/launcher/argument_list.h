// Gathering the VM's arguments from the launcher or an embedding program, the environment and files of
// options.
#pragma once

#include "common/error.h"
#include "common/vec.h"
#include "vm/runtime/flags.h"

#include <jni.h>

typedef struct Argument {
  char *text; // Lasts as long as the VM.
  FlagOrigin origin;
} Argument;
typedef VEC(Argument) ArgumentList;

// The functions that an embedding program may pass as the options "exit" and "abort".
typedef struct EmbedderHooks {
  void (*exit)(jint status);
  void (*abort)(void);
} EmbedderHooks;
extern EmbedderHooks embedder_hooks;

// Appends those of JAVA_TOOL_OPTIONS, the given ones and those of _JAVA_OPTIONS. -XX:VMOptionsFile and
// -XX:Flags are replaced by what their files hold.
bool argument_list_gather(ArgumentList *list, const JavaVMInitArgs *given, Error *error);
