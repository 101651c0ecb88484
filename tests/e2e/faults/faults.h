// Running cjvm with one of the faults that native/failing.c describes.
#pragma once

#include "tests/support/process.h"
#include "tests/support/test.h"

#define run_with_fault(kind, number, ...)                                          \
  run("env", "LD_PRELOAD=" BUILD_DIR "/tests/native/libfailing.so", "FAULT=" kind, \
      format_text("FAULT_AT=%d", number), CJVM, "-cp", PROGRAMS("faults"), __VA_ARGS__)

// False once the number is beyond the calls that the VM makes.
static inline bool fault_struck(Outcome outcome) { return strstr(outcome.err, "[fault]\n"); }
