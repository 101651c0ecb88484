#include "vm/debug/jdwp/server.h"

#include "vm/debug/jdwp/session.h"
#include "vm/debug/jdwp/transport.h"
#include "vm/runtime/hooks.h"
#include "vm/runtime/safepoint.h"
#include "vm/runtime/upcalls.h"

#include <stdio.h>
#include <unistd.h>

#define THREAD_NAME "JDWP Server"
enum { TRANSPORT_FAILURE_STATUS = 2 };

static AgentOptions agent;

static void complain(const Error *error) { dprintf(STDERR_FILENO, "ERROR: JDWP: %s\n", error->message); }

static void give_up(Thread *t, const Error *error) {
  complain(error);
  vm_halt(t, TRANSPORT_FAILURE_STATUS);
}

static int open_listener(Thread *t, Error *error) {
  BLOCKING_SCOPE(t);
  int listener = transport_listen(&agent, error);
  if (listener >= 0 && !agent.quiet)
    dprintf(STDOUT_FILENO, "Listening for transport dt_socket at address: %s\n", agent.port);
  return listener;
}

// Closes the listener, so that a second debugger is refused instead of left waiting.
static int accept_debugger(Thread *t, int listener, int timeout_millis, Error *error) {
  BLOCKING_SCOPE(t);
  int socket;
  while ((socket = transport_accept(listener, timeout_millis, error)) >= 0 &&
         !transport_handshake(socket, error))
    dprintf(STDERR_FILENO, "Debugger failed to attach: %s\n", error->message);
  close(listener);
  return socket;
}

static void serve_listener(Thread *t, void *context) {
  Error error;
  int socket = accept_debugger(t, (int)(intptr_t)context, agent.suspend ? agent.timeout_millis : 0, &error);
  if (socket < 0 && agent.suspend) give_up(t, &error);
  while (socket >= 0) {
    session_serve(t, socket);
    int listener = open_listener(t, &error);
    socket = listener >= 0 ? accept_debugger(t, listener, 0, &error) : -1;
  }
  complain(&error);
}

static int connect_to_debugger(Thread *t, Error *error) {
  BLOCKING_SCOPE(t);
  int socket = transport_connect(&agent, error);
  return socket >= 0 && transport_handshake(socket, error) ? socket : -1;
}

static void serve_socket(Thread *t, void *context) { session_serve(t, (int)(intptr_t)context); }

static bool greet(Thread *t, int socket) {
  BLOCKING_SCOPE(t);
  Error ignored;
  return transport_handshake(socket, &ignored);
}

static void greet_and_serve_socket(Thread *t, void *context) {
  if (greet(t, (int)(intptr_t)context)) serve_socket(t, context);
}

static bool start_thread(Thread *t, void (*body)(Thread *t, void *context), int socket) {
  if (thread_start_service(t, THREAD_NAME, false, body, (void *)(intptr_t)socket)) return true;
  t->exception = NULL;
  close(socket);
  return false;
}

void server_start(Thread *t, const AgentOptions *options) {
  agent = *options;
  Error error;
  int socket = agent.server ? open_listener(t, &error) : connect_to_debugger(t, &error);
  if (socket < 0) give_up(t, &error);
  bool waits = (agent.suspend || !agent.server) &&
               session_expect(t, agent.suspend ? JDWP_SUSPEND_ALL : JDWP_SUSPEND_NONE);
  if (!start_thread(t, agent.server ? serve_listener : serve_socket, socket))
    give_up(t, &(Error){"cannot start a thread"});
  if (!waits) return;
  session_await(t);
  if (hooks.thread_started) hooks.thread_started(t);
}

void server_adopt(Thread *t, int socket) { start_thread(t, greet_and_serve_socket, socket); }
