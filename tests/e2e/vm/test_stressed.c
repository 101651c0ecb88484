#include "tests/e2e/vm/oracle.h"

#include <stddef.h>

int main(void) { return compare_programs("stressed", (const char *[]){"-XX:+StressGC", NULL}); }
