// The transcripts on the newest installed JDK with virtual threads, whose collections and threads differ
// inside.
#include "tests/e2e/debugger/transcript.h"
#include "tests/support/jdks.h"

enum { FIRST_WITH_VIRTUAL_THREADS = 21 };

int main(void) {
  const Jdk *newest = installed_jdks();
  for (const Jdk *jdk = newest; jdk->home; jdk++)
    if (jdk->release > newest->release) newest = jdk;
  if (newest->release >= FIRST_WITH_VIRTUAL_THREADS)
    return run_all_transcripts(&(Vm){newest->java, .has_virtual_threads = true});
  print_message("Skipped: no JDK 21 or later is installed.\n");
  return 0;
}
