// The VM's options, as the java launcher or an embedding program passes them.
#pragma once

#include "common/error.h"

#include <jni.h>

// Fills `options` and `flags` from JAVA_TOOL_OPTIONS, the arguments and _JAVA_OPTIONS, in that order.
bool arguments_parse(const JavaVMInitArgs *arguments, Error *error);
