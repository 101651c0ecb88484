#include "tests/e2e/vm/oracle.h"

int main(void) {
  const Jdk *newest = installed_jdks();
  each_jdk (jdk)
    if (jdk->release > newest->release) newest = jdk;
  return newest == installed_jdks() ? 0 : compare_programs_on(newest, "newest JDK", NULL);
}
