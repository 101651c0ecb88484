// C versions of small, hot library methods, which the interpreter runs in place of their bytecode.
#pragma once

#include "vm/interp/code.h"

// Under code_lock. NULL for most methods.
Intrinsic intrinsic_for(const Method *method);
