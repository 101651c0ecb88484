#include "debugger/control/program.h"

#include "common/text.h"
#include "debugger/jdwp/sockets.h"
#include "debugger/target/sources.h"
#include "debugger/target/threads.h"

#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#define CJVM_SAMPLING_OPTION "-XX:+SampleAllocations"

static const char *const OPTIONS_WITH_VALUES[] = {
    "--add-exports",          "--add-modules",   "--add-opens",    "--add-reads",
    "--enable-native-access", "--limit-modules", "--patch-module", "--upgrade-module-path"};

static bool is_any_of(const char *word, const char *const *options, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (text_equals(word, options[i])) return true;
  return false;
}

#define IS_ANY_OF(word, ...) \
  is_any_of(word, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

static size_t take_subject(Program *program, ProgramKind kind, char *const *words, size_t count) {
  program->kind = kind;
  program->subject = words[0];
  for (size_t i = 1; i < count; i++) vec_push(&program->arguments, words[i]);
  return count;
}

// Where the value of an option that the debugger needs to know is kept, or NULL.
static const char **setting_for(Program *program, const char *option) {
  if (IS_ANY_OF(option, "-cp", "-classpath", "--class-path")) return &program->class_path;
  if (IS_ANY_OF(option, "-p", "--module-path")) return &program->module_path;
  return text_equals(option, "--source") ? &program->source_release : NULL;
}

size_t program_take_words(Program *program, char *const *words, size_t count, Error *error) {
  assert(program && count);
  const char *word = words[0], *equals = strchr(word, '=');
  if (*word != '-' && *word != '@')
    return take_subject(program, text_ends_with(word, ".java") ? PROGRAM_SOURCE : PROGRAM_CLASS, words,
                        count);
  const char **setting =
      setting_for(program, equals ? arena_strndup(&program->arena, word, equals - word) : word);
  if (setting && equals) {
    *setting = equals + 1;
    return 1;
  }
  bool names_subject = IS_ANY_OF(word, "-jar", "-m", "--module");
  bool has_value =
      setting || names_subject || is_any_of(word, OPTIONS_WITH_VALUES, COUNT_OF(OPTIONS_WITH_VALUES));
  if (has_value && count < 2) return error_set(error, "%s needs a value", word);
  if (names_subject)
    return 1 + take_subject(program, word[1] == 'j' ? PROGRAM_JAR : PROGRAM_MODULE, words + 1, count - 1);
  if (setting) *setting = words[1];
  for (size_t i = 0; !setting && i <= has_value; i++) vec_push(&program->options, words[i]);
  return 1 + has_value;
}

void program_destroy(Program *program) {
  vec_destroy(&program->options);
  vec_destroy(&program->arguments);
  arena_destroy(&program->arena);
}

// The path of `name` in the folder of a program, or NULL if there is no such program.
static const char *beside(Program *program, const char *neighbour, const char *name) {
  char *real = program_locate(neighbour);
  const char *path =
      real ? arena_printf(&program->arena, "%.*s/%s", (int)(strrchr(real, '/') - real), real, name) : NULL;
  free(real);
  return path;
}

static const char *find_javac(Program *program) {
  const char *own = program->java ? beside(program, program->java, "javac") : NULL,
             *home = getenv("JAVA_HOME");
  if (own && access(own, X_OK) == 0) return own;
  return home && *home ? arena_printf(&program->arena, "%s/bin/javac", home) : "javac";
}

static const char *given_class_path(const Program *program) {
  const char *inherited = getenv("CLASSPATH");
  return program->class_path ? program->class_path : inherited && *inherited ? inherited : ".";
}

static const char *full_class_path(Program *program) {
  if (program->kind == PROGRAM_JAR) return program->subject;
  if (program->kind != PROGRAM_SOURCE) return given_class_path(program);
  return arena_printf(&program->arena, "%s:%s", program->build_folder, given_class_path(program));
}

// The folder above those of the file's package, where the sources that it uses are.
static bool find_source_root(Program *program, Error *error) {
  Buffer text = {0};
  char *real = realpath(program->subject, NULL);
  bool ok = real ? buffer_read_file(&text, real, error)
                 : error_set_errno(error, "Cannot open %s", program->subject);
  if (real && ok) {
    char *root = arena_strndup(&program->arena, real, strrchr(real, '/') - real);
    Texts lines = split_lines(buffer_text(&text), &program->arena);
    const char *package = "";
    vec_each (line, &lines)
      if (!*package && text_starts_with(*line, "package ")) package = *line + strlen("package ");
    package = arena_strndup(&program->arena, package, strcspn(package, "; \r\n"));
    const char *folders =
        arena_printf(&program->arena, "/%s", with_replaced(&program->arena, package, '.', '/'));
    if (text_ends_with(root, folders)) root[strlen(root) - strlen(folders)] = 0;
    program->source_root = *root ? root : "/";
  }
  free(real);
  buffer_destroy(&text);
  return ok;
}

static void add_words(Strings *command, const char *const *words) {
  while (*words) vec_push(command, *words++);
}

#define ADD_WORDS(command, ...) add_words(command, (const char *[]){__VA_ARGS__, NULL})

static bool run_javac(Program *program, Error *error) {
  Strings command = {0};
  // The options for javac's own VM save a third of its time on a small file.
  ADD_WORDS(&command, find_javac(program), "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC",
            "-J-Xshare:auto", "-g", "-proc:none", "-Xlint:-options", "-Xprefer:source", "-encoding", "UTF-8",
            "-d", program->build_folder, "-sourcepath", program->source_root, "-cp",
            given_class_path(program));
  if (program->source_release) ADD_WORDS(&command, "--release", program->source_release);
  if (program->source_release &&
      is_any_of("--enable-preview", program->options.items, program->options.count))
    ADD_WORDS(&command, "--enable-preview");
  ADD_WORDS(&command, program->subject);
  vec_push(&command, NULL);
  Process javac;
  bool ok = process_start(&javac, command.items, &(Redirection){.input = "/dev/null"}, error);
  if (ok && (!process_wait(&javac) || javac.wait_status))
    ok = error_set(error, "%s was not compiled", program->subject);
  process_kill(&javac);
  vec_destroy(&command);
  return ok;
}

bool program_compile(Program *program, const char *folder, bool always, Error *error) {
  if (program->kind != PROGRAM_SOURCE) return true;
  struct stat source;
  if (stat(program->subject, &source)) return error_set_errno(error, "Cannot open %s", program->subject);
  if (!always && program->build_folder &&
      !memcmp(&source.st_mtim, &program->compiled_version, sizeof source.st_mtim))
    return true;
  program->build_folder = arena_printf(&program->arena, "%s/classes", folder);
  mkdir(program->build_folder, 0700);
  if (!find_source_root(program, error) || !run_javac(program, error)) return false;
  program->compiled_version = source.st_mtim;
  return true;
}

static const char *main_class_of_jar(Program *program) {
  zip_t *jar = zip_open(program->subject, ZIP_RDONLY, NULL);
  const char *name = jar ? manifest_attribute(jar, "Main-Class", &program->arena) : NULL;
  if (jar) zip_discard(jar);
  return name;
}

// The class named after the file if it has a main method, else any of the file's that has.
static const char *main_class_of_source(Program *program) {
  const char *file = file_name(program->subject), *found = NULL;
  ClassPath built = {0};
  class_path_add(&built, program->build_folder, "/");
  vec_each (entry, class_path_classes(&built)) {
    Type *type = class_path_type(&built, entry);
    if (!type || !type->source_path || !text_equals(file_name(type->source_path), file)) continue;
    bool is_namesake =
        text_equals(file, arena_printf(&built.arena, "%s.java", name_without_package(type->name)));
    vec_each (method, &type->methods) {
      if (text_equals(method->name, "main") && (!found || is_namesake))
        found = arena_strdup(&program->arena, type->name);
    }
  }
  class_path_destroy(&built);
  return found;
}

bool program_survey(Program *program, ClassPath *class_path, Error *error) {
  if (program->kind == PROGRAM_NONE) return true;
  class_path_add(class_path, full_class_path(program), ".");
  if (program->module_path) class_path_add_modules(class_path, program->module_path);
  const char *slash = strchr(program->subject, '/');
  switch (program->kind) {
  case PROGRAM_JAR: program->main_class = main_class_of_jar(program); return true;
  case PROGRAM_MODULE: program->main_class = slash ? slash + 1 : NULL; return true;
  case PROGRAM_SOURCE:
    program->main_class = main_class_of_source(program);
    return program->main_class || error_set(error, "%s has no main method", program->subject);
  default: program->main_class = program->subject; return true;
  }
}

// Read from the file beside a JDK's bin folder; 0 if there is none.
static int java_release(Program *program, const char *java) {
  static const char KEY[] = "JAVA_VERSION=\"";
  const char *path = beside(program, java, "../release");
  Buffer text = {0};
  const char *version =
      path && buffer_read_file(&text, path, &(Error){0}) ? strstr(buffer_text(&text), KEY) : NULL;
  int release = version ? (int)strtol(version + strlen(KEY), NULL, 10) : 0;
  buffer_destroy(&text);
  return release;
}

static void build_command(Program *program, const char *java, int port, Strings *command) {
  bool has_virtual_threads = java_release(program, java) >= FIRST_RELEASE_WITH_VIRTUAL_THREADS;
  ADD_WORDS(command, java,
            arena_printf(&program->arena,
                         "-agentlib:jdwp=transport=dt_socket,server=n,suspend=y,address=127.0.0.1:%d%s", port,
                         has_virtual_threads ? ",includevirtualthreads=y" : ""));
  // HotSpot dumps its heap through this listener, and could not start it once the heap is full.
  ADD_WORDS(command, text_ends_with(java, "cjvm") ? CJVM_SAMPLING_OPTION : "-XX:+StartAttachListener");
  vec_each (option, &program->options) vec_push(command, *option);
  if (program->module_path) ADD_WORDS(command, "--module-path", program->module_path);
  if (program->class_path || program->kind == PROGRAM_SOURCE)
    ADD_WORDS(command, "-cp", full_class_path(program));
  if (program->kind == PROGRAM_JAR || program->kind == PROGRAM_MODULE)
    ADD_WORDS(command, program->kind == PROGRAM_JAR ? "-jar" : "-m");
  ADD_WORDS(command, program->kind == PROGRAM_SOURCE ? program->main_class : program->subject);
  vec_each (argument, &program->arguments) vec_push(command, *argument);
  vec_push(command, NULL);
}

int program_launch(Program *program, Process *process, Error *error) {
  int port, socket = -1, listener = socket_listen(&port, error);
  if (listener < 0) return -1;
  const char *cjvm = beside(program, "/proc/self/exe", "cjvm");
  Strings command = {0};
  build_command(program, program->java ? program->java : cjvm ? cjvm : "cjvm", port, &command);
  if (process_start(process, command.items, &program->redirection, error))
    socket = process_accept(process, listener, error);
  if (socket < 0) process_kill(process);
  vec_destroy(&command);
  close(listener);
  return socket;
}
