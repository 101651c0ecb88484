// Stands in for libFuzzer in ordinary builds: gives the fuzzer each file named.
#include "common/buffer.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    Buffer input = {0};
    Error error;
    if (!buffer_read_file(&input, argv[i], &error)) {
      fprintf(stderr, "%s\n", error.message);
      return 1;
    }
    LLVMFuzzerTestOneInput((const uint8_t *)buffer_text(&input), input.length);
    buffer_destroy(&input);
  }
  return argc < 2;
}
