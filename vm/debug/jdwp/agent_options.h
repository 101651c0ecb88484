// What follows -agentlib:jdwp= or -Xrunjdwp:.
#pragma once

#include "common/error.h"

typedef struct AgentOptions {
  char *host; // NULL for all interfaces.
  char *port;
  bool server, suspend, quiet;
  int timeout_millis; // For the first connection; 0 for none.
} AgentOptions;

// The result's texts last until the process ends.
bool agent_options_parse(AgentOptions *parsed, const char *text, Error *error);
extern const char agent_options_help[];
