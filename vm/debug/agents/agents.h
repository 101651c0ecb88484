// Loading agents' libraries. For -javaagent that is the JDK's libinstrument.
#pragma once

#include "common/error.h"
#include "vm/runtime/options.h"
#include "vm/runtime/types.h"

// Before the class library starts.
bool agent_load(Thread *t, const AgentOption *agent, Error *error);
// Into a running VM. `status` is what the agent's Agent_OnAttach returns.
bool agent_attach(Thread *t, const AgentOption *agent, int32_t *status, Error *error);
