// Getting hold of a program and letting go of it: launching, attaching, detaching, and replacing its classes.
#pragma once

#include "debugger/control/debugger.h"

// Compiles a source program if need be and reads the class path, so that breakpoints can be checked before a
// run.
bool debugger_prepare(Debugger *debugger);
// Ends the previous program, and leaves the new one suspended before any of its code.
bool debugger_launch(Debugger *debugger);
// Takes over a connection to a VM, or fails for -1. There must be no program yet. This one is left running.
bool debugger_attach(Debugger *debugger, int socket);
// Leaves the program running with nothing suspended. One that we launched still ends when we do.
void debugger_detach(Debugger *debugger);
void debugger_kill(Debugger *debugger);
// Kills a launched program, or detaches from an attached one.
void debugger_end_program(Debugger *debugger);
// For when the VM has died or the connection is lost. Returns a phrase such as "exited normally".
const char *debugger_await_end(Debugger *debugger);
// The same for a launched program that is no longer connected. Ctrl-C kills it.
const char *debugger_await_process(Debugger *debugger);
// Redefines the loaded classes that match the name, or for "" those whose files have changed. Counts them.
bool debugger_reload(Debugger *debugger, const char *class_name, size_t *count);
