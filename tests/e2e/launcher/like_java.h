// Running one command line on cjvm and on the JDK's `java`.
#pragma once

#include "tests/support/process.h"

#define SHOW "-cp", PROGRAMS("launcher"), "Show"

// Fails unless both end with the same status and print the same. Returns what cjvm did. `variable` is one
// NAME=value for the environment of both.
Outcome check_like_java(const char *variable, const char *const *arguments);
#define like_java_with(variable, ...) check_like_java(variable, (const char *[]){__VA_ARGS__, NULL})
#define like_java(...) like_java_with("JAVA_HOME=" JDK_HOME, __VA_ARGS__)
