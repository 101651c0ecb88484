#include "analyzer/cli/serve.h"

#include "analyzer/report/diagram.h"
#include "analyzer/report/html.h"
#include "common/clock.h"
#include "common/text.h"

#include <microhttpd.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/random.h>

enum {
  TOKEN_BYTES = 16,
  ROWS_PER_PAGE = 30,
  MAX_ROWS = 100000,
  SQL_ROWS = 1000,
  SQL_SECONDS = 30,
  IDLE_SECONDS = 60
};

static const char navigation[] =
    "<b>cjmat</b><a href=./>Report</a><a href=histogram>Classes</a><a href=dominators>Objects</a>"
    "<a href=threads>Threads</a><a href=loaders>Loaders</a><a href=waste>Waste</a><a "
    "href=offheap>Off-heap</a>"
    "<a href=finalizers>Finalizers</a><a href=unreachable>Garbage</a><a href=properties>Properties</a><a "
    "href=sql>SQL</a>"
    "<form action=inspect><input name=target size=30 placeholder=\"address, class or static field\"></form>";

// One thread answers all requests, one after another, as the analysis requires.
typedef struct Server {
  Analysis *analysis;
  char prefix[2 * TOKEN_BYTES + 3]; // /TOKEN/
} Server;

static _Atomic int64_t sql_deadline_nanos;

static int is_past_deadline(void *unused UNUSED) { return monotonic_nanos() > sql_deadline_nanos; }

// Any port will do, since a tunnel may have its own.
static bool is_loopback_host(const char *host) {
  static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
  for (size_t i = 0; host && i < COUNT_OF(names); i++) {
    if (!text_starts_with(host, names[i])) continue;
    const char *port = host + strlen(names[i]);
    return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
  }
  return false;
}

// Takes the same time wherever the first difference is.
static bool has_prefix(const char *url, const char *prefix) {
  size_t length = strlen(prefix);
  if (strnlen(url, length) < length) return false;
  unsigned difference = 0;
  for (size_t i = 0; i < length; i++) difference |= (unsigned)(url[i] ^ prefix[i]);
  return !difference;
}

static bool show_picture(Page *page, const char *heading) {
  Buffer dot = {0};
  output_heading(page->out, "%s", heading);
  bool ok = diagram_of_target(page, &dot) && html_diagram(page, buffer_text(&dot));
  buffer_destroy(&dot);
  return ok;
}

static bool show_class(Page *page) {
  output_heading(page->out, "The largest instances");
  return view_instances(page) && show_picture(page, "Why they are alive") && view_path(page);
}

static bool show_object(Page *page) {
  Target target;
  if (!page_target(page, &target)) return false;
  if (target.object == NO_OBJECT) return show_class(page);
  Position position = heap_position(page->analysis->heap, target.object);
  if (position)
    output_markup(page->out,
                  "<p><a href=#why>Why it is alive</a> &middot; <a href=#what>What it keeps alive</a></p>");
  if (!view_inspect(page) || !position) return !position;
  output_markup(page->out, "<a id=why></a>");
  if (!show_picture(page, "Why it is alive") || !view_path(page)) return false;
  output_markup(page->out, "<a id=what></a>");
  output_heading(page->out, "What it keeps alive");
  if (tree_end(page->analysis->heap, position) > position + 1) html_treemap(page, position);
  return view_dominators(page);
}

static bool show_sql(Page *page) {
  const char *example = "SELECT * FROM objects WHERE dominator IS NULL ORDER BY retained DESC LIMIT 20";
  output_markup(page->out, "<form action=sql><textarea name=target>");
  html_escape(page->out->file, page->query.target ? page->query.target : example);
  output_markup(page->out, "</textarea><p><button>Run</button></form>\n");
  page->query.limit = MAX(page->query.limit, SQL_ROWS);
  sql_deadline_nanos = monotonic_nanos() + (int64_t)SQL_SECONDS * NANOS_PER_SECOND;
  return !page->query.target || view_sql(page);
}

static View *view_named(const char *name, const Query *query) {
  if (!*name) return view_report;
  if (text_equals(name, "sql")) return show_sql;
  const Command *command = command_find(name);
  if (!command || command->flags & COMMAND_TWO_DUMPS || (command->least_arguments && !query->target))
    return NULL;
  return command->view == view_inspect     ? show_object
         : command->view == view_instances ? show_class
                                           : command->view;
}

static bool read_query(struct MHD_Connection *connection, Query *query, Error *error) {
  static const OptionId allowed[] = {OPTION_LIMIT, OPTION_BY, OPTION_DEPTH, OPTION_EXACT};
  Options options = {.query = {.limit = ROWS_PER_PAGE, .values = true}};
  for (size_t i = 0; i < COUNT_OF(allowed); i++) {
    const char *value =
        MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, option_entries[allowed[i]].name + 2);
    if (value && !options_set(&options, allowed[i], value, error)) return false;
  }
  *query = options.query;
  query->limit = MIN(query->limit, MAX_ROWS);
  query->target = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "target");
  if (query->target && !*query->target) query->target = NULL;
  return true;
}

// Returns the HTTP status.
static unsigned write_page(const Server *server, struct MHD_Connection *connection, const char *name,
                           FILE *file) {
  Error error = {"There is no such page."};
  Output out = {file, FORMAT_HTML, .links = true};
  Page page = {server->analysis, .out = &out, .error = &error, .interrupted = is_past_deadline};
  View *view = read_query(connection, &page.query, &error) ? view_named(name, &page.query) : NULL;
  const char *subject =
      page.query.target && view != show_sql ? page.query.target : basename(server->analysis->heap->dump_path);
  html_begin(&page, arena_printf(&page.arena, "%s: %s", *name ? name : "report", subject), navigation);
  page_begin(&page);
  bool ok = view && view(&page);
  out.spoiled = NULL;
  if (!heap_check(server->analysis->heap, &error) || !ok) output_warning(&out, "%s", error.message);
  html_end(&page);
  return !page_finish(&page) ? MHD_HTTP_INTERNAL_SERVER_ERROR
         : ok                ? MHD_HTTP_OK
         : view              ? MHD_HTTP_BAD_REQUEST
                             : MHD_HTTP_NOT_FOUND;
}

static enum MHD_Result
answer(void *context, struct MHD_Connection *connection, const char *url, const char *method,
       const char *version UNUSED, const char *body UNUSED,
       size_t *body_bytes UNUSED, // NOLINT(readability-non-const-parameter): the library's type.
       void **state UNUSED) {
  const Server *server = context;
  char *html = NULL;
  size_t size_bytes = 0;
  FILE *file = open_memstream(&html, &size_bytes);
  if (!file) return MHD_NO;
  bool allowed =
      is_loopback_host(MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST)) &&
      has_prefix(url, server->prefix);
  unsigned status = !allowed ? MHD_HTTP_FORBIDDEN
                    : !text_equals(method, "GET")
                        ? MHD_HTTP_METHOD_NOT_ALLOWED
                        : write_page(server, connection, url + strlen(server->prefix), file);
  if (!allowed) fputs("Use the whole URL that cjmat printed.\n", file);
  bool whole = !ferror(file);
  struct MHD_Response *response =
      fclose(file) == 0 && whole ? MHD_create_response_from_buffer(size_bytes, html, MHD_RESPMEM_MUST_FREE)
                                 : NULL;
  if (!response) {
    free(html);
    return MHD_NO;
  }
  MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "text/html; charset=utf-8");
  MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
  MHD_add_response_header(response, "Content-Security-Policy", "frame-ancestors 'none'");
  enum MHD_Result result = MHD_queue_response(connection, status, response);
  MHD_destroy_response(response);
  return result;
}

static bool make_prefix(Server *server, Error *error) {
  uint8_t token[TOKEN_BYTES];
  if (getentropy(token, sizeof token) != 0) return error_set_errno(error, "cannot get random bytes");
  char *at = stpcpy(server->prefix, "/");
  for (size_t i = 0; i < TOKEN_BYTES; i++) at += sprintf(at, "%02x", token[i]);
  stpcpy(at, "/");
  return true;
}

bool serve_run(Call *call) {
  Server server = {.analysis = call->page.analysis};
  if (!make_prefix(&server, call->page.error)) return false;
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGINT);
  sigaddset(&endings, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &endings, NULL);

  struct sockaddr_in address = {AF_INET, htons(call->options->port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  struct MHD_Daemon *daemon = MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD, call->options->port, NULL, NULL,
                                               answer, &server, MHD_OPTION_SOCK_ADDR, &address,
                                               MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
  if (!daemon) return error_set_errno(call->page.error, "cannot listen on 127.0.0.1:%u", call->options->port);
  printf("http://127.0.0.1:%u%s\n", MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port,
         server.prefix);
  fflush(stdout);
  fputs("Open that URL; from another machine, forward the port with ssh -L. Ctrl-C stops the server.\n",
        stderr);
  sigwait(&endings, &(int){0});
  sql_deadline_nanos = 0;
  MHD_stop_daemon(daemon);
  return true;
}
