// The system properties that describe the VM.
#pragma once

// Adds them to those of the command line, once the JDK is chosen.
void properties_define(void);
