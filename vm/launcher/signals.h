// Signals that Java code handles (sun.misc.Signal), and SIGQUIT.
#pragma once

// Catches SIGQUIT, and keeps SIGPIPE and SIGXFSZ from ending the process. Call it before any Java code runs.
void signals_init(void);
// Starts delivering signals, those that came meanwhile included.
void signals_start_dispatcher(void);
// Gives the caught signals their default actions, once there is no VM to deliver them to.
void signals_release(void);
