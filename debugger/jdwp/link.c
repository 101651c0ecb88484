#include "debugger/jdwp/link.h"

#include "common/clock.h"
#include "debugger/jdwp/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
  RECEIVE_BYTES = 64 * 1024,
  MAX_PACKET_BYTES = 1 << 30,
  SILENCE_SECONDS = 10,
  PATIENCE_SECONDS = 1, // After Ctrl-C.
};

#define MODIFIED_NUL "\xc0\x80"

typedef struct Packet {
  JdwpHeader header;
  uint8_t body[];
} Packet;

static void lose(Link *link, const char *why) {
  if (!link->lost) link->loss = why;
  link->lost = true;
  error_set(link->error, "%s", link->loss);
}

static void end_request(Link *link) {
  if (link->open_request != SIZE_MAX) jdwp_end_packet(&link->out, link->open_request);
  link->open_request = SIZE_MAX;
}

static void send_some(Link *link) {
  end_request(link);
  if (link->sent_bytes == link->out.length) return;
  ssize_t sent = send(link->socket, link->out.data + link->sent_bytes, link->out.length - link->sent_bytes,
                      MSG_NOSIGNAL | MSG_DONTWAIT);
  // After a hard error the VM's last packets may still be unread; receiving finds the end.
  if (sent < 0 && errno != EAGAIN && errno != EINTR) link->sent_bytes = link->out.length;
  if (sent > 0) link->sent_bytes += sent;
  if (link->sent_bytes == link->out.length) link->sent_bytes = link->out.length = 0;
}

static bool receive_some(Link *link, size_t limit_bytes) {
  ssize_t received = recv(link->socket, buffer_extend(&link->in, limit_bytes), limit_bytes, MSG_DONTWAIT);
  link->in.length -= limit_bytes - MAX(received, 0);
  if (received == 0 || (received < 0 && errno != EAGAIN && errno != EINTR))
    lose(link, "The connection to the VM was lost");
  return received > 0;
}

static void file_packet(Link *link, JdwpHeader header, const char *bytes) {
  if (!header.is_reply && header.code != JDWP_EVENT_COMPOSITE) return;
  size_t body_bytes = header.length_bytes - JDWP_HEADER_BYTES;
  Packet *packet = xmalloc(sizeof *packet + body_bytes);
  packet->header = header;
  memcpy(packet->body, bytes + JDWP_HEADER_BYTES, body_bytes);
  if (header.is_reply) {
    free(map_remove(&link->replies, header.id));
    map_put(&link->replies, header.id, packet);
  } else {
    vec_push(&link->events, packet);
  }
}

static void split_packets(Link *link) {
  size_t at = 0;
  while (link->in.length - at >= JDWP_HEADER_BYTES) {
    JdwpHeader header = jdwp_read_header(link->in.data + at);
    if (header.length_bytes < JDWP_HEADER_BYTES || header.length_bytes > MAX_PACKET_BYTES) {
      lose(link, "The VM sent a packet of impossible length");
      return;
    }
    if (link->in.length - at < header.length_bytes) break;
    file_packet(link, header, link->in.data + at);
    at += header.length_bytes;
  }
  link->in.length -= at;
  if (at) memmove(link->in.data, link->in.data + at, link->in.length);
}

static bool wait_readable(Link *link, int timeout_millis, int other_fd) {
  send_some(link);
  struct pollfd fds[] = {{link->socket, POLLIN | (link->out.length ? POLLOUT : 0), 0}, {other_fd, POLLIN, 0}};
  return poll(fds, COUNT_OF(fds), timeout_millis) > 0 && (fds[0].revents & ~POLLOUT);
}

bool link_poll(Link *link, int timeout_millis, int other_fd) {
  if (link->lost || !wait_readable(link, timeout_millis, other_fd) || !receive_some(link, RECEIVE_BYTES))
    return false;
  split_packets(link);
  link->silent_since_nanos = 0;
  link->has_reported_silence = false;
  return true;
}

static bool shake_hands(Link *link) {
  buffer_puts(&link->out, JDWP_HANDSHAKE);
  int64_t deadline = monotonic_nanos() + (int64_t)SILENCE_SECONDS * NANOS_PER_SECOND;
  const char *failure = NULL;
  while (link->in.length < JDWP_HANDSHAKE_BYTES && !failure) {
    if (wait_readable(link, INTERRUPT_POLL_MILLIS, -1))
      receive_some(link, JDWP_HANDSHAKE_BYTES - link->in.length);
    if (memcmp(buffer_text(&link->in), JDWP_HANDSHAKE, link->in.length) != 0)
      failure = "something else answers there, so this is not a JVM's debug port";
    else if (link->lost)
      failure = "the other side hung up. This is not a JVM's debug port, or another debugger has it";
    else if (interrupt_pending() || monotonic_nanos() > deadline)
      failure = "the other side says nothing. This is not a JVM's debug port, or the JVM is frozen";
  }
  link->in.length = 0;
  return !failure || error_set(link->error, "No JDWP handshake: %s", failure);
}

bool link_open(Link *link, int socket, Error *error) {
  *link = (Link){.socket = socket, .error = error, .open_request = SIZE_MAX};
  if (!shake_hands(link)) return false;
  Reply sizes = link_call(link, JDWP_VM_ID_SIZES);
  for (int kind = 0; kind < ID_KIND_COUNT && sizes.ok; kind++) {
    uint32_t size_bytes = reply_u32(&sizes);
    if (size_bytes < 1 || size_bytes > sizeof(uint64_t)) reply_reject(&sizes);
    link->id_bytes[kind] = size_bytes;
  }
  return sizes.ok;
}

void link_release(Link *link) {
  vec_each (packet, &link->lent) free(*packet);
  link->lent.count = 0;
  link->unanswered = NULL;
}

void link_close(Link *link) {
  close(link->socket);
  link_release(link);
  map_each (entry, &link->replies) free(entry->value);
  for (size_t i = link->next_event; i < link->events.count; i++) free(link->events.items[i]);
  map_destroy(&link->replies);
  map_destroy(&link->mentions);
  vec_destroy(&link->events);
  vec_destroy(&link->lent);
  buffer_destroy(&link->in);
  buffer_destroy(&link->out);
}

Ticket link_begin(Link *link, unsigned command) {
  end_request(link);
  link->open_request = jdwp_begin_packet(&link->out, ++link->last_id, false, command);
  return (Ticket){link->last_id};
}

Ticket link_begin_about(Link *link, unsigned command, uint64_t subject) {
  Ticket ticket = link_begin(link, command);
  bool about_type = command >= JDWP_TYPE_SIGNATURE && command < JDWP_OBJECT_REFERENCE_TYPE;
  link_put_id(link, about_type ? ID_TYPE : ID_OBJECT, subject);
  return ticket;
}

void link_put_sized(Link *link, uint64_t value, size_t size_bytes) {
  uint8_t bytes[sizeof value];
  store_be64(bytes, value);
  buffer_append(&link->out, bytes + sizeof value - size_bytes, size_bytes);
}

void link_put_id(Link *link, IdKind kind, uint64_t id) { link_put_sized(link, id, link->id_bytes[kind]); }

void link_put_string(Link *link, const char *text) {
  size_t start = link->out.length;
  link_put_u32(link, 0);
  for (const char *nul; (nul = strstr(text, MODIFIED_NUL)); text = nul + strlen(MODIFIED_NUL)) {
    buffer_append(&link->out, text, nul - text);
    link_put_u8(link, 0);
  }
  buffer_puts(&link->out, text);
  store_be32(link->out.data + start, link->out.length - start - sizeof(uint32_t));
}

static Reply lend(Link *link, Packet *packet) {
  vec_push(&link->lent, packet);
  Cursor body = cursor_over(packet->body, packet->header.length_bytes - JDWP_HEADER_BYTES);
  return (Reply){.ok = true, .in = body, .link = link};
}

static Reply unanswered(Link *link, JdwpError code, const char *why) {
  link->unanswered = why;
  error_set(link->error, "%s", why);
  return (Reply){.code = code, .in = cursor_over("", 0), .link = link};
}

bool link_has_reply(const Link *link, Ticket ticket) { return map_get(&link->replies, ticket.id); }

// The silence is timed across requests, so that after Ctrl-C thousands of them fail together.
static bool keeps_waiting(Link *link) {
  if (!link->silent_since_nanos) link->silent_since_nanos = monotonic_nanos();
  int64_t seconds = (monotonic_nanos() - link->silent_since_nanos) / NANOS_PER_SECOND;
  if (seconds >= PATIENCE_SECONDS && interrupt_pending()) return false;
  if (seconds < SILENCE_SECONDS || link->has_reported_silence) return true;
  link->has_reported_silence = true;
  if (link->on_silence)
    link->on_silence(link->context);
  else
    lose(link, "The VM shook hands but does not answer");
  return true;
}

Reply link_await(Link *link, Ticket ticket) {
  while (!link_has_reply(link, ticket)) {
    if (link->lost) return unanswered(link, JDWP_ERROR_VM_DEAD, link->loss);
    bool waits = keeps_waiting(link);
    if (!link_poll(link, waits ? INTERRUPT_POLL_MILLIS : 0, -1) && !waits)
      return unanswered(link, JDWP_ERROR_INTERRUPT, "Interrupted while waiting for the VM");
  }
  Packet *packet = map_remove(&link->replies, ticket.id);
  Reply reply = lend(link, packet);
  reply.code = packet->header.code;
  if (reply.code == JDWP_ERROR_ACCESS_DENIED && link->denial)
    reply.ok = error_set(link->error, "%s", link->denial);
  else if (reply.code != JDWP_ERROR_NONE)
    reply.ok = error_set(link->error, "The VM refused: %s", jdwp_error_text(reply.code));
  return reply;
}

bool link_take_event(Link *link, Reply *packet) {
  if (link->next_event == link->events.count) {
    link->next_event = link->events.count = 0;
    return false;
  }
  *packet = lend(link, link->events.items[link->next_event++]);
  return true;
}

void reply_reject(Reply *reply) {
  if (reply->ok) lose(reply->link, "The VM sent a malformed packet");
  reply->ok = false;
  reply->in.at = reply->in.end;
}

uint64_t reply_sized(Reply *reply, size_t size_bytes) {
  const uint8_t *bytes = cursor_take(&reply->in, size_bytes);
  if (!bytes) {
    reply_reject(reply);
    return 0;
  }
  uint64_t value = 0;
  for (size_t i = 0; i < size_bytes; i++) value = value << 8 | bytes[i];
  return value;
}

uint32_t reply_count(Reply *reply) {
  uint32_t count = reply_u32(reply);
  if (count <= cursor_left(&reply->in)) return count;
  reply_reject(reply);
  return 0;
}

const uint8_t *reply_bytes(Reply *reply, uint32_t *size_bytes) {
  *size_bytes = reply_count(reply);
  return cursor_take(&reply->in, *size_bytes);
}

const char *reply_string(Reply *reply, Arena *arena) {
  uint32_t length;
  const uint8_t *bytes = reply_bytes(reply, &length);
  size_t nul_count = 0;
  for (uint32_t i = 0; i < length; i++) nul_count += bytes[i] == 0;
  char *text = arena_alloc(arena, length + nul_count + 1), *end = text;
  for (uint32_t i = 0; i < length; i++) {
    if (bytes[i])
      *end++ = (char)bytes[i];
    else
      end = stpcpy(end, MODIFIED_NUL);
  }
  return text;
}
