#include "debugger/jdwp/sockets.h"

#include "common/alloc.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Small requests must not wait for the acknowledgement of earlier ones.
static int without_delay(int fd) {
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  return fd;
}

static int connect_to_any(const struct addrinfo *candidates, const char *address, Error *error) {
  for (const struct addrinfo *candidate = candidates; candidate; candidate = candidate->ai_next) {
    int fd = socket(candidate->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && connect(fd, candidate->ai_addr, candidate->ai_addrlen) == 0) return without_delay(fd);
    error_set_errno(error, "Cannot connect to %s", address);
    if (fd >= 0) close(fd);
  }
  return -1;
}

int socket_connect(const char *address, Error *error) {
  const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
  char *end;
  long port_number = strtol(port, &end, 10);
  if (*end || port_number < 1 || port_number > UINT16_MAX) {
    error_set(error, "\"%s\" is not HOST:PORT or PORT", address);
    return -1;
  }
  size_t host_length = colon ? (size_t)(colon - address) : 0;
  size_t bracket = host_length >= 2 && address[0] == '[';
  char *host = xstrndup(address + bracket, host_length - 2 * bracket);
  struct addrinfo *candidates, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
  int status = getaddrinfo(*host ? host : NULL, port, &hints, &candidates);
  free(host);
  if (status) {
    error_set(error, "Cannot connect to %s: %s", address, gai_strerror(status));
    return -1;
  }
  int fd = connect_to_any(candidates, address, error);
  freeaddrinfo(candidates);
  return fd;
}

int socket_listen(int *port, Error *error) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size_bytes = sizeof address;
  int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0 || bind(fd, (struct sockaddr *)&address, size_bytes) || listen(fd, 1) ||
      getsockname(fd, (struct sockaddr *)&address, &size_bytes)) {
    error_set_errno(error, "Cannot listen on the loopback interface");
    if (fd >= 0) close(fd);
    return -1;
  }
  *port = ntohs(address.sin_port);
  return fd;
}

int socket_accept(int listener, Error *error) {
  int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
  if (fd >= 0) return without_delay(fd);
  error_set_errno(error, "Cannot accept the VM's connection");
  return -1;
}
