#include "vm/service/commands.h"

#include "common/clock.h"
#include "common/text.h"
#include "vm/classes/loader.h"
#include "vm/heap/heap.h"
#include "vm/jdk/library.h"
#include "vm/runtime/call.h"
#include "vm/runtime/flags.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/log.h"
#include "vm/runtime/strings.h"
#include "vm/service/gc_log.h"
#include "vm/service/heap_dump.h"
#include "vm/service/histogram.h"
#include "vm/service/loader_report.h"
#include "vm/service/names.h"
#include "vm/service/thread_dump.h"

typedef const char *const *Values;

static bool report_error(const Error *error, Buffer *out) {
  buffer_printf(out, "%s\n", error->message);
  return false;
}

static bool help(Thread *t UNUSED, Values values, Buffer *out) { return command_print_help(values[0], out); }

static bool class_histogram(Thread *t, Values values, Buffer *out) {
  histogram_print(t, !values[0], out);
  return true;
}

bool parse_gzip_level(const char *text, int *level, Buffer *out) {
  *level = text && *text ? *text - '0' : 0;
  if (!text || !*text || (*level >= 1 && *level <= 9 && !text[1])) return true;
  buffer_printf(out, "Compression level out of range (1-9): %s\n", text);
  return false;
}

static bool dump_heap(Thread *t, Values values, Buffer *out) {
  HeapDumpRequest request = {.path = values[0], .live_only = !values[1], .overwrite = values[3]};
  if (!parse_gzip_level(values[2], &request.gzip_level, out)) return false;
  buffer_printf(out, "Dumping heap to %s ...\n", request.path);
  return heap_dump_and_report(t, &request, out);
}

static bool heap_info(Thread *t UNUSED, Values values UNUSED, Buffer *out) {
  heap_describe(out);
  return true;
}

static bool collect(Thread *t, Values values UNUSED, Buffer *out UNUSED) {
  heap_collect(t, "Diagnostic Command");
  return true;
}

static bool run_finalization(Thread *t, Values values UNUSED, Buffer *out UNUSED) {
  call_static_named(t, "java/lang/System", "runFinalization", "()V");
  return true;
}

static bool print_finalizer_queue(Thread *t, Values values UNUSED, Buffer *out) {
  const Object *entries = call_static_named(t, "java/lang/ref/FinalizerHistogram", "getFinalizerHistogram",
                                            "()[Ljava/lang/ref/FinalizerHistogram$Entry;")
                              .ref;
  if (!entries) return false;
  buffer_puts(out, array_length(entries)
                       ? "Unreachable instances waiting for finalization\n#instances  class name\n"
                         "-----------------------\n"
                       : "No instances waiting for finalization found\n");
  for (int32_t i = 0; i < array_length(entries); i++) {
    const Object *entry = array_ref(entries, i);
    buffer_printf(out, "%10d  ", GET_INT(entry, instanceCount));
    print_string(out, GET_REF(entry, className));
    buffer_puts(out, "\n");
  }
  return true;
}

static bool print_loaders(Thread *t, Values values UNUSED, Buffer *out) {
  loader_report_print(t, out);
  return true;
}

static bool print_threads(Thread *t, Values values, Buffer *out) {
  thread_dump_print(t, values[0], out);
  return true;
}

static bool dump_threads_to_file(Thread *t, Values values, Buffer *out) {
  enum { PATH, OVERWRITE, FORMAT };
  static const char dumper[] = "jdk/internal/vm/ThreadDumper";
  if (!class_try_boot(t, symbol_of(dumper))) {
    buffer_puts(out, "This command needs JDK 21 or later; use Thread.print.\n");
    return false;
  }
  bool json = values[FORMAT] && text_equals(values[FORMAT], "json");
  Handle path = handle_new(t, string_new(t, values[PATH]));
  if (!*path) return false;
  const Object *reply = call_static_named(t, dumper, json ? "dumpThreadsToJson" : "dumpThreads",
                                          "(Ljava/lang/String;Z)[B", path, values[OVERWRITE] != NULL)
                            .ref;
  if (reply) buffer_append(out, array_data(reply), array_length(reply));
  return reply;
}

static bool print_command_line(Thread *t UNUSED, Values values UNUSED, Buffer *out) {
  buffer_puts(out, "VM Arguments:\njvm_args: ");
  options_print_arguments(out);
  buffer_printf(out, "\njava_command: %s\njava_class_path (initial): %s\nLauncher Type: %s\n",
                options_property("sun.java.command") ?: "<unknown>",
                options_property("java.class.path") ?: "<not set>",
                options_property("sun.java.launcher") ?: "generic");
  return true;
}

static bool print_mappings(Thread *t UNUSED, Values values UNUSED, Buffer *out) {
  Error error;
  return buffer_read_file(out, "/proc/self/maps", &error) || report_error(&error, out);
}

static bool print_flags(Thread *t UNUSED, Values values, Buffer *out) {
  (values[0] ? flags_print_all : flags_print_changed)(out);
  return true;
}

static bool configure_log(Thread *t UNUSED, Values values, Buffer *out) {
  Error error;
  LogSetting setting = {values[4] ? "disable" : values[0], values[1], values[2], values[3]};
  if (!setting.selections) return command_print_help("VM.log", out);
  return log_apply(&setting, &error) || report_error(&error, out);
}

bool set_manageable_flag(const char *name, const char *value, Buffer *out) {
  const Flag *flag = flag_find(name);
  Error error;
  if (!flag)
    error_set(&error, "flag %s does not exist", name);
  else if (!flag_is_manageable(flag))
    error_set(&error, "flag '%s' cannot be changed", name);
  else if (flag_assign(flag, value, ORIGIN_ATTACH, &error))
    return true;
  return report_error(&error, out);
}

static bool set_flag(Thread *t UNUSED, Values values, Buffer *out) {
  return set_manageable_flag(values[0], values[1] ?: "", out);
}

bool print_serialized_properties(Thread *t, const char *method, Buffer *out) {
  const Object *bytes = call_static_named(t, "jdk/internal/vm/VMSupport", method, "()[B").ref;
  if (bytes) buffer_append(out, array_data(bytes), array_length(bytes));
  return bytes;
}

static bool print_properties(Thread *t, Values values UNUSED, Buffer *out) {
  return print_serialized_properties(t, "serializePropertiesToByteArray", out);
}

static bool print_uptime(Thread *t UNUSED, Values values UNUSED, Buffer *out) {
  buffer_printf(out, "%.3f s\n", (double)(monotonic_nanos() - options.start_nanos) / NANOS_PER_SECOND);
  return true;
}

static bool print_version(Thread *t UNUSED, Values values UNUSED, Buffer *out) {
  buffer_printf(out, "cjvm version " CJ_VERSION "\nJDK %u\n", options.jdk_release);
  return true;
}

static Value call_management_agent(Thread *t, const char *method, const char *descriptor, Handle argument) {
  Handle module = handle_new(t, string_new(t, "jdk.management.agent"));
  if (!*module) return NO_VALUE;
  call_static_named(t, "jdk/internal/module/Modules", "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;",
                    module);
  if (t->exception) return NO_VALUE;
  return call_static_named(t, "jdk/internal/agent/Agent", method, descriptor, argument);
}

// The agent takes "com.sun.management.jmxremote.port=9010,...".
static bool start_agent(Thread *t, Values values, Buffer *out UNUSED) {
  Buffer settings = {0};
  char *copy = xstrdup(values[0]), *rest = copy;
  for (const char *word; (word = text_take_word(&rest, NULL));)
    buffer_printf(&settings, "%scom.sun.management.%s", settings.length ? "," : "", word);
  Handle text = handle_new(t, string_new(t, buffer_text(&settings)));
  free(copy);
  buffer_destroy(&settings);
  if (*text) call_management_agent(t, "startRemoteManagementAgent", "(Ljava/lang/String;)V", text);
  return true;
}

static bool start_local_agent(Thread *t, Values values UNUSED, Buffer *out UNUSED) {
  call_management_agent(t, "startLocalManagementAgent", "()V", NULL);
  return true;
}

static bool stop_agent(Thread *t, Values values UNUSED, Buffer *out UNUSED) {
  call_management_agent(t, "stopRemoteManagementAgent", "()V", NULL);
  return true;
}

static bool print_agent_status(Thread *t, Values values UNUSED, Buffer *out) {
  const Object *status =
      call_management_agent(t, "getManagementAgentStatus", "()Ljava/lang/String;", NULL).ref;
  if (status) string_append(out, status, UTF8_STANDARD);
  return true;
}

// clang-format off
const Command command_table[] = {
    {"GC.class_histogram", "Count the instances and bytes of each class.", .run = class_histogram, .parameters = {
        {"-all", PARAMETER_SWITCH, "Count unreachable objects too, rather than collect first"},
        {"-parallel", PARAMETER_OPTION, "Accepted and ignored"}}},
    {"GC.finalizer_info", "Count the objects that wait for finalization.", .run = print_finalizer_queue},
    {"GC.heap_dump", "Write an HPROF dump of the heap.", .run = dump_heap, .parameters = {
        {"filename", PARAMETER_REQUIRED, "The file to write"},
        {"-all", PARAMETER_SWITCH, "Include unreachable objects"},
        {"-gz", PARAMETER_OPTION, "Compress, from 1 (fastest) to 9"},
        {"-overwrite", PARAMETER_SWITCH, "Replace the file if it exists"},
        {"-parallel", PARAMETER_OPTION, "Accepted and ignored"}}},
    {"GC.heap_info", "Show the heap's spaces.", .run = heap_info},
    {"GC.run", "Run a full collection.", .run = collect},
    {"GC.run_finalization", "Call System.runFinalization().", .run = run_finalization},
    {"ManagementAgent.start", "Start the remote JMX agent, with settings such as jmxremote.port=9010.",
     .run = start_agent, .takes_raw_text = true},
    {"ManagementAgent.start_local", "Start the JMX agent for tools on this machine.", .run = start_local_agent},
    {"ManagementAgent.status", "Show the JMX agents' state.", .run = print_agent_status},
    {"ManagementAgent.stop", "Stop the remote JMX agent.", .run = stop_agent},
    {"Thread.dump_to_file", "Write all threads' stacks to a file, grouped by their executors (JDK 21 and later).",
     .run = dump_threads_to_file, .parameters = {
        {"filepath", PARAMETER_REQUIRED, "The file to write"},
        {"-overwrite", PARAMETER_SWITCH, "Replace the file if it exists"},
        {"-format", PARAMETER_OPTION, "plain or json"}}},
    {"Thread.print", "Show all threads' stacks, and any deadlocks.", .run = print_threads, .parameters = {
        {"-l", PARAMETER_SWITCH, "List the java.util.concurrent locks that each thread holds"},
        {"-e", PARAMETER_SWITCH, "Accepted and ignored"}}},
    {"VM.classloader_stats", "Show the classes and metadata of each class loader.", .run = print_loaders},
    {"VM.command_line", "Show how the VM was started.", .run = print_command_line},
    {"VM.dynlibs", "Show the process's memory mappings.", .run = print_mappings},
    {"VM.flags", "Show the flags that are not at their defaults.", .run = print_flags, .parameters = {
        {"-all", PARAMETER_SWITCH, "Show every flag"}}},
    {"VM.log", "Change what is logged, as -Xlog does.", .run = configure_log, .parameters = {
        {"what", PARAMETER_OPTION, "Tags and levels, such as gc*=debug"},
        {"output", PARAMETER_OPTION, "stdout, stderr or a file"},
        {"decorators", PARAMETER_OPTION, "What begins each line, such as time,tags"},
        {"output_options", PARAMETER_OPTION, "Rotation, such as filecount=5,filesize=20m"},
        {"disable", PARAMETER_SWITCH, "Turn all logging off"}}},
    {"VM.set_flag", "Change a manageable flag.", .run = set_flag, .parameters = {
        {"name", PARAMETER_REQUIRED, "The flag"},
        {"value", PARAMETER_OPTIONAL, "Its new value"}}},
    {"VM.system_properties", "Show the system properties.", .run = print_properties},
    {"VM.uptime", "Show how long the VM has run.", .run = print_uptime},
    {"VM.version", "Show the versions of the VM and the JDK.", .run = print_version},
    {"help", "List the commands, or describe one.", .run = help, .parameters = {
        {"command", PARAMETER_OPTIONAL, "The command to describe"},
        {"-all", PARAMETER_SWITCH, "Accepted and ignored"}}},
};
// clang-format on
const size_t command_count = COUNT_OF(command_table);
