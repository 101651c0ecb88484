// What each fuzzer defines, for libFuzzer or replay.c to call.
#pragma once

#include "common/base.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);
