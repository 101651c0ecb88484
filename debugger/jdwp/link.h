// A JDWP connection. Requests gather in a buffer and go out when a reply is awaited, so a caller pipelines by
// beginning many requests before awaiting the first. Replies are matched by id, and events queue up
// meanwhile.
//
// A broken connection or a malformed packet makes the link `lost`: from then on every request fails.
#pragma once

#include "common/jdwp.h"
#include "common/map.h"
#include "common/vec.h"

// In the order of the reply to IDSizes.
typedef enum IdKind { ID_FIELD, ID_METHOD, ID_OBJECT, ID_TYPE, ID_FRAME, ID_KIND_COUNT } IdKind;

typedef struct Ticket {
  uint32_t id;
} Ticket;

typedef struct Link {
  int socket;
  Error *error; // Where failures are described.
  bool lost;
  const char *unanswered;            // Why a request got no reply since link_release, or NULL.
  const char *loss;                  // Why it was lost.
  int64_t silent_since_nanos;        // When a wait began of which nothing has come yet, or 0.
  void (*on_silence)(void *context); // Runs once in each long silence. Without it, the link is lost then.
  void *context;
  bool has_reported_silence;
  const char *denial; // What ACCESS_DENIED means at present, if that is known.
  uint8_t id_bytes[ID_KIND_COUNT];
  uint32_t last_id;
  Buffer out, in;
  size_t sent_bytes;
  size_t open_request; // Where the request being written starts in `out`, or SIZE_MAX.
  Map replies;         // Those that have arrived but were not awaited yet.
  Map mentions;        // How often the VM has sent each identifier of a plain object, an array or a string.
  VEC(struct Packet *) events, lent;
  size_t next_event;
} Link;

// The body of a reply or an event packet, which lasts until link_release. That of a failed request is empty,
// except where a vendor command says why it failed.
// Reading past the end yields zeros, and loses the link unless the request had failed.
typedef struct Reply {
  bool ok;
  uint16_t code; // A JdwpError.
  Cursor in;
  Link *link;
} Reply;

// Takes over the socket, shakes hands and asks for the sizes of identifiers. Call link_close either way.
bool link_open(Link *link, int socket, Error *error);
void link_close(Link *link);
// Frees the packets that were handed out.
void link_release(Link *link);

// Starts a request, whose arguments the link_put functions append.
Ticket link_begin(Link *link, unsigned command);
// The same, with the type or object that the command's set is about as the first argument.
Ticket link_begin_about(Link *link, unsigned command, uint64_t subject);
void link_put_id(Link *link, IdKind kind, uint64_t id);
static inline void link_put_u8(Link *link, uint8_t value) { buffer_u8(&link->out, value); }
static inline void link_put_u32(Link *link, uint32_t value) { buffer_u32(&link->out, value); }
static inline void link_put_u64(Link *link, uint64_t value) { buffer_u64(&link->out, value); }
// Appends the low `size_bytes` bytes of a number.
void link_put_sized(Link *link, uint64_t value, size_t size_bytes);
// Takes either kind of UTF-8.
void link_put_string(Link *link, const char *text);

// Blocks for a reply. If the VM stays silent after Ctrl-C, the request fails.
Reply link_await(Link *link, Ticket ticket);
bool link_has_reply(const Link *link, Ticket ticket);
// Sends and receives until something arrives, `other_fd` (or -1) is readable, or time runs out.
// Returns whether any bytes came from the VM.
bool link_poll(Link *link, int timeout_millis, int other_fd);
static inline bool link_has_events(const Link *link) { return link->next_event < link->events.count; }
// Takes the oldest event packet, if there is one.
bool link_take_event(Link *link, Reply *packet);

static inline Reply link_call(Link *link, unsigned command) {
  return link_await(link, link_begin(link, command));
}

static inline Reply link_ask(Link *link, unsigned command, uint64_t subject) {
  return link_await(link, link_begin_about(link, command, subject));
}

uint64_t reply_sized(Reply *reply, size_t size_bytes);
static inline uint8_t reply_u8(Reply *reply) { return reply_sized(reply, 1); }
static inline uint32_t reply_u32(Reply *reply) { return reply_sized(reply, 4); }
static inline uint64_t reply_u64(Reply *reply) { return reply_sized(reply, 8); }
static inline uint64_t reply_id(Reply *reply, IdKind kind) {
  return reply_sized(reply, reply->link->id_bytes[kind]);
}
// Reads the length of a list. It never exceeds the bytes left, so it is safe to allocate by.
uint32_t reply_count(Reply *reply);
// Lends a counted run of bytes.
const uint8_t *reply_bytes(Reply *reply, uint32_t *size_bytes);
// Copies a string. A NUL in it takes the two bytes of modified UTF-8, so the result is a whole C string.
const char *reply_string(Reply *reply, Arena *arena);
// Loses the link because of something that the protocol forbids.
void reply_reject(Reply *reply);
