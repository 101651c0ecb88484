#include "debugger/target/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { MIRRORED_MODES = ECHO | ICANON, LINE_BYTES = 4096 };

int relay_open(Relay *relay) {
  *relay = (Relay){0};
  if (tcgetattr(STDIN_FILENO, &relay->normal_mode)) return -1;
  relay->master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
  if (relay->master < 0) return -1;
  relay->is_open = true;
  const char *name = unlockpt(relay->master) ? NULL : ptsname(relay->master);
  relay->slave = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK) : -1;
  if (relay->slave >= 0) return open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
  relay_close(relay);
  return -1;
}

static void restore_mode(Relay *relay) {
  if (relay->mode_changed) tcsetattr(STDIN_FILENO, TCSANOW, &relay->normal_mode);
  relay->mode_changed = false;
}

void relay_close(Relay *relay) {
  if (!relay->is_open) return;
  restore_mode(relay);
  close(relay->master);
  if (relay->slave >= 0) close(relay->slave);
  relay->is_open = false;
}

// In the background, touching the terminal would stop us.
int relay_input_fd(const Relay *relay) {
  return relay->is_open && tcgetpgrp(STDIN_FILENO) == getpgrp() ? STDIN_FILENO : -1;
}

static void mirror_mode(Relay *relay, const struct termios *wanted) {
  if ((wanted->c_lflag & MIRRORED_MODES) == MIRRORED_MODES) return restore_mode(relay);
  struct termios mode = relay->normal_mode;
  mode.c_lflag &= ~(MIRRORED_MODES & ~wanted->c_lflag);
  relay->mode_changed = tcsetattr(STDIN_FILENO, TCSANOW, &mode) == 0;
}

void relay_pump(Relay *relay) {
  struct termios wanted;
  if (relay_input_fd(relay) < 0 || tcgetattr(relay->slave, &wanted)) return;
  mirror_mode(relay, &wanted);
  char line[LINE_BYTES];
  while (read(relay->master, line, sizeof line) > 0)
    continue; // The echo, which our terminal has shown already.
  struct pollfd ends[] = {{STDIN_FILENO, POLLIN, 0}, {relay->master, POLLOUT, 0}};
  if (poll(ends, COUNT_OF(ends), 0) < (int)COUNT_OF(ends)) return;
  ssize_t length = read(STDIN_FILENO, line, sizeof line);
  if (length == 0) line[length++] = (char)wanted.c_cc[VEOF];
  if (length > 0 && write(relay->master, line, length) < 0) relay_close(relay);
}

void relay_pause(Relay *relay, Buffer *typed_ahead) {
  if (!relay->is_open) return;
  restore_mode(relay);
  char line[LINE_BYTES];
  for (ssize_t length; (length = read(relay->slave, line, sizeof line)) > 0;)
    buffer_append(typed_ahead, line, length);
}
