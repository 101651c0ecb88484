// The JDKs on this machine that cjvm supports: the build's own, those under /usr/lib/jvm, and those that
// CJ_TEST_JDKS lists, separated by colons.
#pragma once

#include "common/base.h"

typedef struct Jdk {
  const char *home, *java;
  unsigned release;
} Jdk;

// Begins with the build's own, and ends with an entry that has no home. The first call says which releases
// are missing.
const Jdk *installed_jdks(void);
#define each_jdk(jdk) for (const Jdk *jdk = installed_jdks(); jdk->home; jdk++)

// The first words of a command that runs cjvm on the JDK.
#define CJVM_ON(jdk) "env", format_text("JAVA_HOME=%s", (jdk)->home), CJVM

// Makes a JDK's `java` run cjvm.
#define ALTJVM "-XXaltjvm=" BUILD_DIR "/lib/cjvm"

// Sanitizers cannot be loaded into a JDK's own launcher, and they handle crashes themselves.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED true
#else
#define SANITIZED false
#endif
