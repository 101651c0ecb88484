// cjmat: opens the dumps that a command needs, runs it, and applies the checks.
#include "analyzer/cli/checks.h"
#include "analyzer/cli/commands.h"
#include "analyzer/cli/meter.h"
#include "analyzer/report/diagram.h"
#include "analyzer/store/folder.h"
#include "common/io.h"

#include <jansson.h>
#include <malloc.h>
#include <signal.h>
#include <unistd.h>

typedef enum Status { SUCCESS, CHECK_FAILED, FAILURE } Status;

static void give_up(const char *message) {
  write_all(STDERR_FILENO, message, strlen(message));
  _exit(FAILURE);
}

static void on_ending(void) {
  drafts_abandon();
  if (diagram_is_rendering())
    give_up("cjmat: Graphviz failed, probably for lack of memory; there is no diagram or report\n");
}

static void on_fatal_signal(int number) {
  drafts_abandon();
  if (number == SIGBUS)
    give_up("cjmat: the dump or a work file was shortened while in use, or its disk failed\n");
  if (number == SIGSEGV || number == SIGABRT || number == SIGTRAP) on_ending();
  raise(number);
}

static void handle_signals(void) {
  static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGBUS, SIGSEGV, SIGABRT, SIGTRAP};
  for (size_t i = 0; i < COUNT_OF(fatal); i++) {
    struct sigaction before;
    sigaction(fatal[i], NULL, &before);
    if (before.sa_handler != SIG_DFL) continue; // As under nohup, or a sanitizer.
    sigaction(fatal[i], &(struct sigaction){.sa_handler = on_fatal_signal, .sa_flags = SA_RESETHAND}, NULL);
  }
  signal(SIGXFSZ, SIG_IGN); // A limit on file size is then an error like a full disk.
  atexit(on_ending);
}

static void *allocate_for_sqlite(int size_bytes) { return xmalloc((size_t)size_bytes); }
static void *reallocate_for_sqlite(void *memory, int size_bytes) {
  return xrealloc(memory, (size_t)size_bytes);
}
static int size_for_sqlite(void *memory) { return (int)malloc_usable_size(memory); }

// Left to themselves, these libraries would answer a lack of memory with values that look like NULL.
static void exit_when_out_of_memory(void) {
  sqlite3_mem_methods methods;
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &methods);
  methods.xMalloc = allocate_for_sqlite;
  methods.xRealloc = reallocate_for_sqlite;
  methods.xSize = size_for_sqlite;
  methods.xFree = free;
  sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  json_set_alloc_funcs(xmalloc, free);
}

// Two dumps cannot share the folder that -o names, so each gets one inside it.
static Analysis *open_dump(Call *call, const char *path, const char *subfolder) {
  HeapOptions options = call->options->heap;
  options.path = path;
  if (options.folder && subfolder)
    options.folder = arena_printf(&call->page.arena, "%s/%s", options.folder, subfolder);
  return open_with_meter(options, call->page.error);
}

static bool open_dumps(const Command *command, Call *call) {
  const char *path = call->options->heap.path;
  if (command->flags & COMMAND_OWN_INPUT) return true;
  if (command->flags & COMMAND_TWO_DUMPS) {
    call->page.baseline = open_dump(call, path, "before");
    if (call->page.baseline) call->page.analysis = open_dump(call, call->arguments[0], "after");
  } else {
    call->page.analysis = open_dump(call, path, NULL);
  }
  return call->page.analysis;
}

static Status run(const Command *command, Call *call) {
  Page *page = &call->page;
  vec_each (check, &call->options->checks) {
    if (!check_is_valid(*check, command->flags & COMMAND_TWO_DUMPS, page->error)) return FAILURE;
  }
  if (!open_dumps(command, call) || !command_run(command, call)) return FAILURE;
  Status status = SUCCESS;
  vec_each (check, &call->options->checks) {
    if (!page->analysis || !check_holds(*check, page->analysis, page->baseline, page->error)) continue;
    print_error(page->error);
    status = CHECK_FAILED;
  }
  return !page->analysis || heap_check(page->analysis->heap, page->error) ? status : FAILURE;
}

static Status dispatch(Options *options, Error *error) {
  if (options->manual_kind) return print_manual(options->manual_kind, error) ? SUCCESS : FAILURE;
  if (options->wants_version) {
    puts("cjmat " CJ_VERSION);
    return SUCCESS;
  }
  const char **words = options->words.items;
  size_t count = options->words.count;
  const Command *named = count ? command_find(words[0]) : NULL, *command = named ? named : main_command;
  if (!named && count != 1) {
    error_set(error, count ? "unknown command %s; see cjmat --help" : "%sname a heap dump; see cjmat --help",
              count ? words[0] : "");
    return FAILURE;
  }
  size_t dump_index = named != NULL;
  if (!command_accepts(command, count - dump_index - 1, error)) return FAILURE;
  options->heap.path = words[dump_index];
  Call call = {{.error = error}, options, words + dump_index + 1, count - dump_index - 1};
  Status status = run(command, &call);
  analysis_close(call.page.analysis);
  analysis_close(call.page.baseline);
  arena_destroy(&call.page.arena);
  return status;
}

int main(int argc, char **argv) {
  handle_signals();
  exit_when_out_of_memory();
  Options options = {0};
  Error error;
  Status status = options_parse(&options, (const char *const *)argv + 1, (size_t)argc - 1, &error)
                      ? dispatch(&options, &error)
                      : FAILURE;
  if (status == FAILURE) print_error(&error);
  options_destroy(&options);
  return status;
}
