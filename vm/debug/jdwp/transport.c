#include "vm/debug/jdwp/transport.h"

#include "common/alloc.h"
#include "common/jdwp.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

// A peer that says nothing must not keep the real debugger out for ever.
enum { HANDSHAKE_TIMEOUT_MILLIS = 10 * 1000 };

static void enable(int socket, int level, int option) {
  setsockopt(socket, level, option, &(int){1}, sizeof(int));
}

static void set_timeout(int socket, int option, int millis) {
  struct timeval timeout = {.tv_sec = millis / 1000, .tv_usec = millis % 1000 * 1000L};
  setsockopt(socket, SOL_SOCKET, option, &timeout, sizeof timeout);
}

static bool listen_on(int socket, const struct addrinfo *address, const AgentOptions *agent UNUSED) {
  enable(socket, SOL_SOCKET, SO_REUSEADDR);
  return bind(socket, address->ai_addr, address->ai_addrlen) == 0 && listen(socket, 1) == 0;
}

static bool connect_to(int socket, const struct addrinfo *address, const AgentOptions *agent) {
  set_timeout(socket, SO_SNDTIMEO, agent->timeout_millis);
  if (connect(socket, address->ai_addr, address->ai_addrlen) != 0) return false;
  set_timeout(socket, SO_SNDTIMEO, 0);
  return true;
}

typedef bool (*SocketUse)(int socket, const struct addrinfo *address, const AgentOptions *agent);

static int open_first(const struct addrinfo *addresses, int family, const AgentOptions *agent,
                      SocketUse use) {
  for (const struct addrinfo *address = addresses; address; address = address->ai_next) {
    int fd = address->ai_family == family ? socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
    if (fd < 0) continue;
    enable(fd, IPPROTO_TCP, TCP_NODELAY); // Accepted sockets inherit it.
    if (use(fd, address, agent)) return fd;
    int cause = errno;
    close(fd);
    errno = cause;
  }
  return -1;
}

// Prefers IPv4, as Java does. A port that is taken there is not tried on IPv6, where nobody would look for
// it.
static int open_socket(const AgentOptions *agent, SocketUse use, const char *action, Error *error) {
  const char *host = agent->host ? agent->host : "*";
  struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE | AI_NUMERICSERV}, *addresses;
  int failure = getaddrinfo(agent->host, agent->port, &hints, &addresses);
  if (failure) {
    error_set(error, "cannot find the host %s: %s", host, gai_strerror(failure));
    return -1;
  }
  errno = 0;
  int fd = open_first(addresses, AF_INET, agent, use);
  if (fd < 0 && errno != EADDRINUSE) fd = open_first(addresses, AF_INET6, agent, use);
  if (fd < 0) error_set_errno(error, "cannot %s %s:%s", action, host, agent->port);
  freeaddrinfo(addresses);
  return fd;
}

int transport_listen(AgentOptions *agent, Error *error) {
  int listener = open_socket(agent, listen_on, "listen on", error);
  struct sockaddr_storage address;
  socklen_t length = sizeof address;
  char port[NI_MAXSERV];
  if (listener >= 0 && getsockname(listener, (struct sockaddr *)&address, &length) == 0 &&
      getnameinfo((struct sockaddr *)&address, length, NULL, 0, port, sizeof port, NI_NUMERICSERV) == 0) {
    free(agent->port);
    agent->port = xstrdup(port);
  }
  return listener;
}

int transport_accept(int listener, int timeout_millis, Error *error) {
  struct pollfd source = {.fd = listener, .events = POLLIN};
  if (TEMP_FAILURE_RETRY(poll(&source, 1, timeout_millis ? timeout_millis : -1)) == 0) {
    error_set(error, "timeout waiting for connection");
    return -1;
  }
  int fd = (int)TEMP_FAILURE_RETRY(accept4(listener, NULL, NULL, SOCK_CLOEXEC));
  if (fd < 0) error_set_errno(error, "cannot accept a connection");
  return fd;
}

int transport_connect(const AgentOptions *agent, Error *error) {
  return open_socket(agent, connect_to, "connect to", error);
}

bool transport_handshake(int socket, Error *error) {
  char greeting[JDWP_HANDSHAKE_BYTES];
  set_timeout(socket, SO_RCVTIMEO, HANDSHAKE_TIMEOUT_MILLIS);
  set_timeout(socket, SO_SNDTIMEO, 0);
  if (TEMP_FAILURE_RETRY(recv(socket, greeting, sizeof greeting, MSG_WAITALL)) == sizeof greeting &&
      memcmp(greeting, JDWP_HANDSHAKE, sizeof greeting) == 0 &&
      send(socket, greeting, sizeof greeting, MSG_NOSIGNAL) == sizeof greeting)
    return true;
  close(socket);
  return error_set(error, "handshake failed");
}
