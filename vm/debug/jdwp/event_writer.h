// The debug core's client: writes its events and late replies as JDWP packets.
#pragma once

#include "vm/debug/core/client.h"

extern const DebugClient jdwp_client;
