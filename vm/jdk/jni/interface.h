// JNI as the rest of the VM sees it.
#pragma once

#include "vm/jdk/entry.h"

// Fills the function table. Call it before any thread exists.
void jni_init(void);
bool jni_version_is_supported(jint version);

// The launcher defines this one.
extern JavaVM java_vm;
// What FindClass searches when no Java method is running: the boot loader until the launcher sets it.
extern Loader *jni_default_loader;
