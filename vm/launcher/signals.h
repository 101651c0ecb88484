// Signals that Java code handles (sun.misc.Signal), and SIGQUIT.
#pragma once

// Catches SIGQUIT, and keeps SIGPIPE and SIGXFSZ from ending the process. Call it before any Java code runs.
void signals_init(void);
// Starts delivering signals, those that came meanwhile included.
void signals_start_dispatcher(void);
