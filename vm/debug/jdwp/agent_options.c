#include "vm/debug/jdwp/agent_options.h"

#include "common/alloc.h"
#include "common/text.h"

#include <limits.h>
#include <stdlib.h>

const char agent_options_help[] =
    "Usage: -agentlib:jdwp=OPTION=VALUE,...\n"
    "  transport=dt_socket   required\n"
    "  address=[HOST:]PORT   a bare port means loopback, * all interfaces, and port 0 any free one\n"
    "  server=y|n            listen for a debugger, or connect to one (n)\n"
    "  suspend=y|n           wait for the debugger before the program starts (y)\n"
    "  timeout=MILLISECONDS  how long to wait for the connection (for ever)\n"
    "  quiet=y|n             do not print the port (n)\n";

static bool parse_number(const char *text, long most, int *number) {
  char *end;
  long value = strtol(text, &end, 10);
  *number = (int)value;
  return end != text && !*end && value >= 0 && value <= most;
}

static bool parse_address(AgentOptions *parsed, const char *address, Error *error) {
  const char *colon = strrchr(address, ':');
  int port;
  if (!parse_number(colon ? colon + 1 : address, UINT16_MAX, &port))
    return error_set(error, "invalid port number in address=%s", address);
  size_t host_length = colon ? colon - address : 0;
  size_t brackets = host_length >= 2 && address[0] == '[' && colon[-1] == ']';
  free(parsed->host);
  free(parsed->port);
  parsed->port = xasprintf("%d", port);
  if (text_starts_with(address, "*:"))
    parsed->host = NULL;
  else
    parsed->host =
        host_length ? xstrndup(address + brackets, host_length - 2 * brackets) : xstrdup("localhost");
  return true;
}

static bool parse_switch(const char *name, const char *value, bool *setting, Error *error) {
  *setting = text_equals(value, "y");
  return *setting || text_equals(value, "n") || error_set(error, "%s must be y or n", name);
}

static bool parse_option(AgentOptions *parsed, const char *name, const char *value, Error *error) {
  bool has_no_effect;
  if (text_equals(name, "transport"))
    return text_equals(value, "dt_socket") || error_set(error, "the only transport is dt_socket");
  if (text_equals(name, "address")) return !*value || parse_address(parsed, value, error);
  if (text_equals(name, "server")) return parse_switch(name, value, &parsed->server, error);
  if (text_equals(name, "suspend")) return parse_switch(name, value, &parsed->suspend, error);
  if (text_equals(name, "quiet")) return parse_switch(name, value, &parsed->quiet, error);
  if (text_equals(name, "timeout"))
    return parse_number(value, INT_MAX, &parsed->timeout_millis) ||
           error_set(error, "invalid timeout=%s", value);
  if (text_equals(name, "strict") || text_equals(name, "includevirtualthreads"))
    return parse_switch(name, value, &has_no_effect, error);
  if (text_equals(name, "onuncaught") && text_equals(value, "n")) return true;
  return error_set(error, "the option %s is not supported", name);
}

bool agent_options_parse(AgentOptions *parsed, const char *text, Error *error) {
  *parsed = (AgentOptions){.suspend = true};
  char *copy = xstrdup(text), *rest = NULL;
  bool ok = true, has_transport = false;
  for (char *name = strtok_r(copy, ",", &rest); ok && name; name = strtok_r(NULL, ",", &rest)) {
    char *value = strchr(name, '=');
    if (value) *value++ = 0;
    ok = value ? parse_option(parsed, name, value, error)
               : error_set(error, "the option %s needs a value", name);
    has_transport |= text_equals(name, "transport");
  }
  free(copy);
  if (!ok) return false;
  if (!has_transport) return error_set(error, "transport=dt_socket is required");
  if (parsed->port) return true;
  return parsed->server ? parse_address(parsed, "0", error) : error_set(error, "server=n needs an address");
}
