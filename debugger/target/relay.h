// Sharing the terminal's input with a launched program. The program reads from a pseudo-terminal of its own,
// to which we pass what is typed while it runs. So a thread blocked on System.in cannot steal from the
// prompt, and Ctrl-C reaches only the debugger.
#pragma once

#include "common/buffer.h"

#include <termios.h>

// A zeroed Relay is closed, and its functions then do nothing.
typedef struct Relay {
  bool is_open;
  int master;
  int slave; // Our own, non-blocking, view of the program's end.
  struct termios normal_mode;
  bool mode_changed;
} Relay;

// Returns the program's end, to be closed by the caller; or -1 if standard input is not a terminal.
int relay_open(Relay *relay);
void relay_close(Relay *relay);
// What to wait on while the program runs, or -1.
int relay_input_fd(const Relay *relay);
// Passes on what was typed, and follows the program in switching echo or line buffering off.
void relay_pump(Relay *relay);
// Restores the terminal when the program stops, and takes back the lines that it has not read.
void relay_pause(Relay *relay, Buffer *typed_ahead);
