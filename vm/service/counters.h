// The VM's own counters for jps and jstat. They are made at the first tick, which a short program never sees.
#pragma once

void counters_init(void);
