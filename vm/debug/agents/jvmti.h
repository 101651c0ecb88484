// The part of the JVM Tool Interface that the JDK's libinstrument needs: the VM's phases, transforming
// classes as they load, and redefining them. Every other function returns JVMTI_ERROR_NOT_AVAILABLE.
#pragma once

#include "vm/runtime/types.h"

#include <jvmti.h>

// Leaf. Returns NULL for a version that is not one of JVMTI's, or is too new.
jvmtiEnv *jvmti_new_environment(jint version);
// Tell the agents, and change the phase.
void jvmti_vm_started(Thread *t);
void jvmti_vm_dying(Thread *t);
