// The JDK's native libraries.
#pragma once

#include "common/base.h"

// Thread-safe. A function of the JDK's libNAME.so, which is opened on first use. It is fatal if the library
// is missing; a missing function gives NULL.
void *jdk_library_symbol(const char *library, const char *symbol);

// Lets native methods bind to an agent's library, after those of their own loader.
void native_add_agent_library(void *handle);
// NULL if no such library has it.
void *agent_library_symbol(const char *symbol);
// Lets an agent wrap native methods: one whose name has this prefix may bind to the function for the rest.
void native_add_method_prefix(const char *prefix);
// The name without such a prefix, or NULL if it has none.
const char *native_strip_method_prefix(const char *name);
