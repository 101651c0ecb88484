// Prints what `cjvm -XX:+Help` does, so that the build can write the documentation without starting a VM.
#include "vm/runtime/flags.h"

#include <stdio.h>

int main(void) {
  Buffer table = {0};
  flags_print_help(&table);
  fputs(buffer_text(&table), stdout);
  buffer_destroy(&table);
  return 0;
}
