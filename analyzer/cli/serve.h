// The whole heap as linked pages. A heap holds secrets, so the server listens on loopback only, answers only
// under a random path, and refuses a foreign Host header, which is how a web page would reach it by rebinding
// a name.
#pragma once

#include "analyzer/cli/commands.h"

// Prints the URL, and serves until SIGINT or SIGTERM.
bool serve_run(Call *call);
