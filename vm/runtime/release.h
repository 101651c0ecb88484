// What differs among the JDK releases whose class libraries the VM runs on. The table of them, and the
// natives that only some have, are in jdk/releases.
#pragma once

#include "common/error.h"

typedef struct JdkRelease {
  uint32_t number;
  int32_t jni_version, management_version;
  bool wide_buffer_capacity;     // DirectByteBuffer's constructor for JNI takes the capacity as a long.
  bool checks_native_access;     // ClassLoader.findNative is also told which method is being bound.
  bool links_with_pool_index;    // linkCallSite and linkDynamicConstant take the index of the constant.
  bool describes_missing_fields; // A NoSuchFieldError gives the class and the type, not just the name.
} JdkRelease;

// Set by jdk_release_select.
extern const JdkRelease *jdk_release;

// Reads the release of the JDK in options.java_home, and sets options.jdk_release. Fails for one that the VM
// does not support.
bool jdk_release_select(Error *error);
