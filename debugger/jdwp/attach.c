#include "debugger/jdwp/attach.h"

#include "common/alloc.h"
#include "common/jdwp_vendor.h"
#include "debugger/jdwp/interrupt.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { LISTENER_WAIT_MILLIS = 10000, LISTENER_POLL_MILLIS = 2 };

static struct sockaddr_un socket_address(pid_t pid) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "/tmp/.java_pid%d", pid);
  return address;
}

void attach_remove_socket(pid_t pid) {
  struct sockaddr_un address = socket_address(pid);
  unlink(address.sun_path);
}

// Anyone can make a socket of that name, so the peer must prove to be the process.
static int connect_to_listener(pid_t pid) {
  struct sockaddr_un address = socket_address(pid);
  struct ucred peer;
  socklen_t size_bytes = sizeof peer;
  int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0) return -1;
  if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
      getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size_bytes) == 0 && peer.pid == pid)
    return fd;
  close(fd);
  return -1;
}

static bool read_process_file(pid_t pid, const char *name, Buffer *text, Error *error) {
  char *path = xasprintf("/proc/%d/%s", pid, name);
  bool ok = buffer_read_file(text, path, error);
  free(path);
  return ok;
}

// The signal that starts a listener would end any other process, and a JVM that does not handle it.
static bool check_process(pid_t pid, Error *error) {
  if (kill(pid, 0)) return error_set_errno(error, "Cannot attach to process %d", pid);
  Buffer maps = {0}, status = {0};
  bool ok = read_process_file(pid, "maps", &maps, error) && read_process_file(pid, "status", &status, error);
  const char *caught = strstr(buffer_text(&status), "\nSigCgt:");
  if (ok && !strstr(buffer_text(&maps), "/libjvm.so"))
    ok = error_set(error, "Process %d is not a JVM", pid);
  else if (ok && !strstr(buffer_text(&maps), "/cjvm/libjvm.so"))
    ok = error_set(error, "-p needs cjvm; start other JVMs with "
                          "-agentlib:jdwp=transport=dt_socket,server=y,address=PORT and use --attach PORT");
  else if (ok && !(caught && strtoull(caught + strlen("\nSigCgt:"), NULL, 16) >> (SIGQUIT - 1) & 1))
    ok = error_set(error, "Process %d does not accept requests to attach", pid);
  buffer_destroy(&maps);
  buffer_destroy(&status);
  return ok;
}

// A JVM starts its listener when it gets SIGQUIT while this file exists.
static int start_listener(pid_t pid, Error *error) {
  char *trigger = xasprintf("/tmp/.attach_pid%d", pid);
  int fd = open(trigger, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (fd < 0) {
    error_set_errno(error, "Cannot create %s", trigger);
    free(trigger);
    return -1;
  }
  close(fd);
  kill(pid, SIGQUIT);
  fd = -1;
  for (int waited = 0; fd < 0 && waited < LISTENER_WAIT_MILLIS && !interrupt_pending();
       waited += LISTENER_POLL_MILLIS) {
    poll(NULL, 0, LISTENER_POLL_MILLIS);
    fd = connect_to_listener(pid);
  }
  unlink(trigger);
  free(trigger);
  if (fd < 0) error_set(error, "Process %d does not answer the request to attach", pid);
  return fd;
}

static bool read_until(int fd, int last, Buffer *out) {
  char byte;
  ssize_t length;
  while ((length = read(fd, &byte, 1)) == 1 && byte != last) buffer_u8(out, byte);
  return length >= 0;
}

// Sends a request and reads its status. After success, the rest of the answer is left in the socket.
static bool request(int fd, const char *operation, const char *first, const char *second, Error *error) {
  Buffer text = {0};
  const char *words[] = {"1", operation, first, second, ""};
  for (size_t i = 0; i < COUNT_OF(words); i++) buffer_append(&text, words[i], strlen(words[i]) + 1);
  bool ok = send(fd, text.data, text.length, MSG_NOSIGNAL) == (ssize_t)text.length;
  text.length = 0;
  if (!ok || !read_until(fd, '\n', &text)) {
    ok = error_set_errno(error, "The VM did not answer");
  } else if (!text.length) {
    ok = error_set(error, "The VM ended without an answer");
  } else if (strcmp(buffer_text(&text), "0") != 0) {
    text.length = 0;
    read_until(fd, '\n', &text);
    ok = error_set(error, "The VM refused: %s", text.length ? buffer_text(&text) : "it gave no reason");
  }
  buffer_destroy(&text);
  return ok;
}

int attach_for_jdwp(pid_t pid, Error *error) {
  if (!check_process(pid, error)) return -1;
  int fd = connect_to_listener(pid);
  if (fd < 0) fd = start_listener(pid, error);
  if (fd < 0 || request(fd, JDWP_ATTACH_OPERATION, "", "", error)) return fd;
  close(fd);
  return -1;
}

bool attach_run(pid_t pid, const char *operation, const char *first, const char *second, Buffer *answer,
                Error *error) {
  int fd = connect_to_listener(pid);
  if (fd < 0) return error_set(error, "The VM's attach listener is not running");
  bool ok = request(fd, operation, first, second, error) &&
            (read_until(fd, 0, answer) || error_set_errno(error, "The VM did not answer"));
  close(fd);
  return ok;
}
