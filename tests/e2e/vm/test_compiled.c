#include "tests/e2e/vm/oracle.h"

#include <stddef.h>

int main(void) {
  return compare_programs("compiled", (const char *[]){"-Xbatch", "-XX:CompileThreshold=2", NULL});
}
