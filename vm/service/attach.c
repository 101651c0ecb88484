#include "vm/service/attach.h"

#include "common/text.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/safepoint.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
  MAX_REQUEST_BYTES = 16 * KIB,
  CLIENT_TIMEOUT_SECONDS = 10,
  BACKLOG = 8,
  RETRY_MICROS = 100 * 1000,
  STATUS_OK = 0,
  STATUS_FAILED = -1,
  STATUS_BAD_VERSION = 101,
};

typedef struct Path {
  char text[sizeof((struct sockaddr_un *)NULL)->sun_path];
} Path;

typedef enum Reception { RECEIVED, CUT_OFF, TOO_LONG, OTHER_VERSION } Reception;

static Mutex lock;
static int listener = -1;
static bool stopped;

static Path path_with_pid(const char *before, const char *after) {
  Path path;
  snprintf(path.text, sizeof path.text, "%s%d%s", before, getpid(), after);
  return path;
}

static Path socket_path(void) { return path_with_pid("/tmp/.java_pid", ""); }

static bool is_trusted(uid_t user) { return user == geteuid() || user == 0; }

static bool is_trusted_file(Path path) {
  struct stat status;
  return lstat(path.text, &status) == 0 && is_trusted(status.st_uid);
}

bool attach_is_requested(void) {
  return is_trusted_file(path_with_pid(".attach_pid", "")) ||
         is_trusted_file(path_with_pid("/tmp/.attach_pid", ""));
}

// A request is five texts that each end with a NUL: the version, the operation and its arguments.
static Reception receive_request(int client, char *bytes, const char **texts, size_t count) {
  size_t length = 0, start = 0;
  for (size_t found = 0; found < count;) {
    const char *end = memchr(bytes + start, '\0', length - start);
    if (end) {
      texts[found++] = bytes + start;
      start = end + 1 - bytes;
      if (!text_equals(texts[0], "1")) return OTHER_VERSION;
      continue;
    }
    if (length == MAX_REQUEST_BYTES) return TOO_LONG;
    ssize_t received = TEMP_FAILURE_RETRY(recv(client, bytes + length, MAX_REQUEST_BYTES - length, 0));
    if (received <= 0) return CUT_OFF;
    length += received;
  }
  return RECEIVED;
}

static void send_all(int client, const char *bytes, size_t length) {
  for (size_t done = 0; done < length;) {
    ssize_t sent = TEMP_FAILURE_RETRY(send(client, bytes + done, length - done, MSG_NOSIGNAL));
    if (sent < 0) return;
    done += sent;
  }
}

static void reply(int client, int status, const Buffer *text) {
  char line[16];
  send_all(client, line, snprintf(line, sizeof line, "%d\n", status));
  send_all(client, text->data, text->length);
}

static bool admit(int client) {
  struct ucred peer;
  if (getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0) return false;
  // A client that stalls must not shut out the others for ever.
  struct timeval timeout = {.tv_sec = CLIENT_TIMEOUT_SECONDS};
  return is_trusted(peer.uid) && setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0;
}

// Closing a socket with unread bytes would reset it, and the client would lose the reply.
static void discard_rest(int client) {
  char ignored[4 * KIB];
  shutdown(client, SHUT_WR);
  while (TEMP_FAILURE_RETRY(recv(client, ignored, sizeof ignored, 0)) > 0) continue;
}

// The thread is blocked before and after.
static void serve(Thread *t, int client) {
  char bytes[MAX_REQUEST_BYTES];
  const char *texts[2 + ATTACH_ARGUMENT_COUNT] = {0};
  AttachRequest request = {.socket = client};
  Reception reception = admit(client) ? receive_request(client, bytes, texts, COUNT_OF(texts)) : CUT_OFF;
  Buffer out = {0};
  int status = reception == OTHER_VERSION ? STATUS_BAD_VERSION : STATUS_FAILED;
  if (reception == TOO_LONG) buffer_printf(&out, "A request may have at most %d bytes\n", MAX_REQUEST_BYTES);
  if (reception == RECEIVED) {
    request = (AttachRequest){texts[1], {texts[2], texts[3], texts[4]}, client};
    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0}, sizeof(struct timeval));
    thread_become_running(t);
    if (attach_perform(t, &request, &out)) status = STATUS_OK;
    thread_become_safe(t, THREAD_BLOCKED);
  }
  if (reception != CUT_OFF && request.socket >= 0) reply(client, status, &out);
  if (reception == TOO_LONG) discard_rest(client);
  buffer_destroy(&out);
  if (request.socket >= 0) close(client);
}

// Ends when its socket is shut down.
static void listen_for_tools(Thread *t, void *context) {
  int socket = (int)(intptr_t)context;
  BLOCKING_SCOPE(t);
  for (;;) {
    int client = accept4(socket, NULL, NULL, SOCK_CLOEXEC);
    if (client >= 0)
      serve(t, client);
    else if (errno == EINVAL)
      break;
    else
      usleep(RETRY_MICROS); // Out of descriptors, most likely.
  }
  close(socket);
}

// The socket gets its name only once it is private and listening.
static int open_socket(void) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  Path early = path_with_pid("/tmp/.java_pid", ".tmp");
  memcpy(address.sun_path, early.text, strlen(early.text));
  unlink(early.text);
  int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0) return -1;
  if (fchmod(fd, 0600) == 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
      listen(fd, BACKLOG) == 0 && rename(early.text, socket_path().text) == 0)
    return fd;
  int failure = errno;
  unlink(early.text);
  close(fd);
  errno = failure;
  return -1;
}

// Returns the new socket, or -1 if none is needed or possible. Cleaners of /tmp remove the old one's name.
static int renew_socket(void) {
  LOCK_SCOPE(&lock);
  if (stopped || (listener >= 0 && access(socket_path().text, F_OK) == 0)) return -1;
  if (listener >= 0) shutdown(listener, SHUT_RDWR);
  listener = open_socket();
  if (listener < 0)
    fprintf(stderr, "cjvm: warning: tools cannot attach at %s: %s\n", socket_path().text, strerror(errno));
  return listener;
}

void attach_start(Thread *t) {
  int socket = renew_socket();
  if (socket < 0 ||
      thread_start_service(t, "Attach Listener", true, listen_for_tools, (void *)(intptr_t)socket))
    return;
  t->exception = NULL;
  fputs("cjvm: warning: tools cannot attach: there is no thread for them\n", stderr);
  LOCK_SCOPE(&lock);
  unlink(socket_path().text);
  close(socket);
  listener = -1;
}

void attach_stop(void) {
  LOCK_SCOPE(&lock);
  if (listener >= 0) unlink(socket_path().text);
  stopped = true;
}
