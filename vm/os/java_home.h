// Finding the JDK. Both the cjvm program and libjvm.so hold this code. Results are the caller's to free.
#pragma once

#include "common/error.h"

// JAVA_HOME, else the JDK of the `java` on PATH, with links resolved.
char *java_home_find(Error *error);
// The JDK that holds a file such as bin/java or lib/libjli.so, or NULL if there is no such file.
char *java_home_of_file(const char *path);
// A value in the JDK's `release` file, or NULL.
char *java_home_fact(const char *home, const char *name, Error *error);
// Its JAVA_VERSION, such as 17.0.15.
char *java_home_version(const char *home, Error *error);
