// Reads a program of a CONDITION or COLLECT modifier.
#pragma once

#include "vm/debug/core/program.h"
#include "vm/debug/jdwp/wire.h"

// May safepoint. The caller destroys the result, also after a failure.
Program read_program(Call *call);
