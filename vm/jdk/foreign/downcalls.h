#pragma once

#include "vm/runtime/types.h"

// Runs a form of MethodHandle.linkToNative, whose last argument is the NativeEntryPoint. It is weak because
// only x86-64 has it; elsewhere the library never asks.
Value foreign_downcall(Thread *t, Value *args, const Method *linker) __attribute__((weak));
