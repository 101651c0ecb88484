#include "tests/e2e/vm/oracle.h"

#include <stddef.h>

int main(void) { return compare_programs("interpreted", (const char *[]){"-Xint", NULL}); }
