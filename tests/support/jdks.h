// The JDKs on this machine that cjvm supports: the build's own, those under /usr/lib/jvm, and those that
// CJ_TEST_JDKS lists, separated by colons.
#pragma once

#include "common/base.h"

typedef struct Jdk {
  const char *home, *java;
  unsigned release;
} Jdk;

// Ends with an entry that has no home. The first call says which releases are missing.
const Jdk *installed_jdks(void);
#define each_jdk(jdk) for (const Jdk *jdk = installed_jdks(); jdk->home; jdk++)

// Makes a JDK's `java` run cjvm.
#define ALTJVM "-XXaltjvm=" BUILD_DIR "/lib/cjvm"
