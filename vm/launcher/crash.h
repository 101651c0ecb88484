// The report that the VM writes when it, or native code in its process, crashes.
#pragma once

// Takes over the fault signals and SIGABRT. Faults go first to the filters of os/faults.h, then to any
// handler that an embedding program had installed.
void crash_handlers_install(void);
