// What the JDK's tools ask for through the attach socket.
#include "common/jdwp_vendor.h"
#include "common/text.h"
#include "vm/debug/agents/agents.h"
#include "vm/debug/debug.h"
#include "vm/runtime/flags.h"
#include "vm/runtime/handles.h"
#include "vm/service/attach.h"
#include "vm/service/commands.h"
#include "vm/service/heap_dump.h"
#include "vm/service/histogram.h"
#include "vm/service/service.h"
#include "vm/service/thread_dump.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static bool jcmd(Thread *t, AttachRequest *request, Buffer *out) {
  return commands_execute(t, request->arguments[0], out);
}

static bool thread_dump(Thread *t, AttachRequest *request, Buffer *out) {
  thread_dump_print(t, strchr(request->arguments[0], 'l') || strchr(request->arguments[1], 'l'), out);
  return true;
}

static bool data_dump(Thread *t, AttachRequest *request UNUSED, Buffer *out UNUSED) {
  service_print_state(t);
  return true;
}

static bool parse_liveness(const char *text, bool *live_only, Buffer *out) {
  *live_only = !text_equals(text, "-all");
  if (!*live_only || !*text || text_equals(text, "-live")) return true;
  buffer_printf(out, "Invalid argument: %s\n", text);
  return false;
}

// Replaces the text with a word on where it went.
static bool move_to_file(const char *path, Buffer *text) {
  int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  bool written = fd >= 0 && dprintf(fd, "%s", buffer_text(text)) >= 0;
  text->length = 0;
  if (written)
    buffer_printf(text, "Heap inspection file created: %s\n", path);
  else
    buffer_printf(text, "Unable to write %s: %s\n", path, strerror(errno));
  if (fd >= 0) close(fd);
  return written;
}

static bool inspect_heap(Thread *t, AttachRequest *request, Buffer *out) {
  bool live_only;
  if (!parse_liveness(request->arguments[0], &live_only, out)) return false;
  histogram_print(t, live_only, out);
  return !*request->arguments[1] || move_to_file(request->arguments[1], out);
}

static bool dump_heap(Thread *t, AttachRequest *request, Buffer *out) {
  HeapDumpRequest dump = {.path = request->arguments[0]};
  if (!parse_liveness(request->arguments[1], &dump.live_only, out) ||
      !parse_gzip_level(request->arguments[2], &dump.gzip_level, out))
    return false;
  buffer_printf(out, "Dumping heap to %s ...\n", dump.path);
  // jmap shows a failure's text only if the operation claims success.
  heap_dump_and_report(t, &dump, out);
  return true;
}

static bool print_flag(Thread *t UNUSED, AttachRequest *request, Buffer *out) {
  const Flag *flag = flag_find(request->arguments[0]);
  if (flag)
    flag_print_option(out, flag);
  else
    buffer_printf(out, "no such flag '%s'", request->arguments[0]);
  buffer_puts(out, "\n");
  return true;
}

static bool set_flag(Thread *t UNUSED, AttachRequest *request, Buffer *out) {
  return set_manageable_flag(request->arguments[0], request->arguments[1], out);
}

static bool properties(Thread *t, AttachRequest *request UNUSED, Buffer *out) {
  return print_serialized_properties(t, "serializePropertiesToByteArray", out);
}

static bool agent_properties(Thread *t, AttachRequest *request UNUSED, Buffer *out) {
  return print_serialized_properties(t, "serializeAgentPropertiesToByteArray", out);
}

static bool load_agent(Thread *t, AttachRequest *request, Buffer *out) {
  const char *const *arguments = request->arguments;
  AgentOption agent = {arguments[0], *arguments[2] ? arguments[2] : NULL, text_equals(arguments[1], "true")};
  int32_t status;
  Error error;
  bool loaded = agent_attach(t, &agent, &status, &error);
  if (loaded)
    buffer_printf(out, "return code: %d\n", status);
  else
    buffer_printf(out, "%s\n", error.message);
  return loaded;
}

static bool admit_debugger(Thread *t, AttachRequest *request, Buffer *out) {
  static const char accepted[] = "0\n";
  if (debug_has_debugger()) {
    buffer_puts(out, "Another debugger is attached\n");
    return false;
  }
  send(request->socket, accepted, strlen(accepted), MSG_NOSIGNAL);
  debug_attach(t, request->socket);
  request->socket = -1;
  return true;
}

static const struct {
  const char *name;
  bool (*perform)(Thread *t, AttachRequest *request, Buffer *out);
} operations[] = {
    {"agentProperties", agent_properties},
    {"datadump", data_dump},
    {"dumpheap", dump_heap},
    {"inspectheap", inspect_heap},
    {"jcmd", jcmd},
    {JDWP_ATTACH_OPERATION, admit_debugger},
    {"load", load_agent},
    {"printflag", print_flag},
    {"properties", properties},
    {"setflag", set_flag},
    {"threaddump", thread_dump},
};

bool attach_perform(Thread *t, AttachRequest *request, Buffer *out) {
  HANDLE_SCOPE(t);
  for (size_t i = 0; i < COUNT_OF(operations); i++) {
    if (!text_equals(operations[i].name, request->operation)) continue;
    bool succeeded = operations[i].perform(t, request, out);
    return report_exception(t, out) && succeeded;
  }
  buffer_printf(out, "Operation %s not recognized!\n", request->operation);
  return false;
}
