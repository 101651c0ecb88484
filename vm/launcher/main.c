// The cjvm program. It hands the command line to the JDK's own launcher library, as `java -XXaltjvm=` would,
// so it takes whatever that JDK's `java` takes and answers in the same words.
#include "common/text.h"
#include "common/vec.h"
#include "vm/os/java_home.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// libjli ships without a header. This is its list of strings.
typedef struct JliList {
  char **items;
  size_t count, capacity;
} JliList;

typedef struct Jli {
  void (*init_argument_processing)(bool has_java_arguments, bool disable_argument_files);
  JliList *(*list_new)(size_t capacity);
  void (*list_add)(JliList *list, char *item);
  bool (*add_arguments_from_environment)(JliList *list, const char *variable);
  // Returns what an @file expands to, or NULL for an argument that stands for itself.
  JliList *(*preprocess)(const char *argument, bool expand_source_option);
  // Where the main class, jar or source file is, or -1.
  int (*program_index)(void);
  int (*launch)(int argc, char **argv, int java_argc, const char **java_argv, int class_path_count,
                const char **class_path, const char *full_version, const char *dot_version,
                const char *program, const char *launcher, bool has_java_arguments, bool class_path_wildcards,
                bool windowed, int ergo);
} Jli;

static __attribute__((noreturn)) void fail(const char *message) {
  fprintf(stderr, "cjvm: %s\n", message);
  exit(1);
}

static void *jli_function(void *library, const char *name) {
  void *function = dlsym(library, name);
  if (!function) fail(dlerror());
  return function;
}

static Jli open_jli(const char *java_home) {
  char *path = xasprintf("%s/lib/libjli.so", java_home);
  void *library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
  if (!library)
    fail(xasprintf("%s is not a JDK that cjvm can use (17, 21 or 25; see JAVA_HOME): %s", java_home,
                   dlerror()));
  free(path);
  return (Jli){.init_argument_processing = jli_function(library, "JLI_InitArgProcessing"),
               .list_new = jli_function(library, "JLI_List_new"),
               .list_add = jli_function(library, "JLI_List_add"),
               .add_arguments_from_environment = jli_function(library, "JLI_AddArgsFromEnvVar"),
               .preprocess = jli_function(library, "JLI_PreprocessArg"),
               .program_index = jli_function(library, "JLI_GetAppArgIndex"),
               .launch = jli_function(library, "JLI_Launch")};
}

// libjli would take a byte order mark for part of the first argument, so it gets a copy of such a file
// without one. Returns the copy's descriptor, or -1.
static int copy_without_byte_order_mark(const char *path) {
  struct stat file;
  Buffer contents = {0};
  Error error;
  int fd = -1;
  // Reading a pipe would empty it.
  if (stat(path, &file) == 0 && S_ISREG(file.st_mode) && buffer_read_file(&contents, path, &error) &&
      text_starts_with(buffer_text(&contents), BYTE_ORDER_MARK)) {
    fd = memfd_create("arguments", MFD_CLOEXEC);
    dprintf(fd, "%s", buffer_text(&contents) + strlen(BYTE_ORDER_MARK));
  }
  buffer_destroy(&contents);
  return fd;
}

static void add_argument(const Jli *jli, JliList *arguments, char *argument) {
  int copy = *argument == '@' && jli->program_index() < 0 ? copy_without_byte_order_mark(argument + 1) : -1;
  char copy_argument[32];
  snprintf(copy_argument, sizeof copy_argument, "@/proc/self/fd/%d", copy);
  const JliList *expanded = jli->preprocess(copy < 0 ? argument : copy_argument, true);
  if (copy >= 0) close(copy);
  if (!expanded) jli->list_add(arguments, argument);
  for (size_t i = 0; expanded && i < expanded->count; i++) jli->list_add(arguments, expanded->items[i]);
}

// libjvm.so lies in PREFIX/lib/cjvm when this program is in PREFIX/bin.
static char *vm_option(void) {
  char *prefix = java_home_of_file("/proc/self/exe");
  if (!prefix) fail("cannot find its own file through /proc/self/exe");
  char *option = xasprintf("-XXaltjvm=%s/lib/cjvm", prefix);
  free(prefix);
  return option;
}

static JliList *expand_arguments(const Jli *jli, int argc, char **argv) {
  char *use_cjvm = vm_option();
  jli->init_argument_processing(false, false);
  JliList *arguments = jli->list_new(argc + 2);
  jli->list_add(arguments, argv[0]);
  jli->add_arguments_from_environment(arguments, "JDK_JAVA_OPTIONS");
  add_argument(jli, arguments, use_cjvm);
  for (int i = 1; i < argc; i++) add_argument(jli, arguments, argv[i]);

  // These would choose HotSpot again.
  size_t options_end = MIN((size_t)jli->program_index(), arguments->count);
  for (size_t i = 1; i < options_end; i++)
    if (text_equals(arguments->items[i], "-server") || text_equals(arguments->items[i], "-client"))
      arguments->items[i] = use_cjvm;
  jli->list_add(arguments, NULL);
  return arguments;
}

// Follows the library's own help, on the same stream.
static void add_to_help(const char *option) {
  if (!text_equals(option, "--help") && !text_equals(option, "-help") && !text_equals(option, "-h") &&
      !text_equals(option, "-?"))
    return;
  fputs("cjvm runs on the JDK in JAVA_HOME, else on that of the java on PATH. Examples:\n"
        "    cjvm -jar app.jar\n"
        "    cjvm Main.java\n"
        "    cjvm -Xmx20m -XX:+HeapDumpOnOutOfMemoryError Main    leave a heap dump for cjmat\n"
        "    cjvm -XX:+Help                                       describe every -XX flag\n",
        text_equals(option, "--help") ? stdout : stderr);
}

#ifdef __SANITIZE_ADDRESS__
// The leak checker cannot see the pointers in class metadata, and the JDK's libraries free nothing at exit.
__attribute__((visibility("default"))) int __lsan_is_turned_off(void) { return true; }
#endif

int main(int argc, char **argv) {
  Error error;
  char *java_home = java_home_find(&error);
  char *version = java_home ? java_home_version(java_home, &error) : NULL;
  if (!version) fail(error.message);
  Jli jli = open_jli(java_home);
  free(java_home);
  JliList *arguments = expand_arguments(&jli, argc, argv);
  int status = jli.launch((int)arguments->count - 1, arguments->items, 0, NULL, 0, NULL, version, "0.0",
                          "cjvm", "openjdk", false, true, false, 0);
  if (argc == 2) add_to_help(argv[1]);
  return status;
}
