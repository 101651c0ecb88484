#include "debugger/cli/options.h"

#include "common/text.h"

const ManualEntry OPTIONS[OPTION_COUNT] = {
    [OPTION_JAVA] = {"--java", NULL, "PATH", "Run the program on this java instead of cjvm"},
    [OPTION_ATTACH] = {"--attach", NULL, "HOST:PORT", "Attach to a JVM that was started with -agentlib:jdwp"},
    [OPTION_PID] = {"--pid", "-p", "PID", "Attach to a running cjvm of yours"},
    [OPTION_EVAL] = {"--eval-command", "-ex", "COMMAND", "Run a command; may be repeated"},
    [OPTION_COMMAND] = {"--command", "-x", "FILE", "Run the commands in a file; may be repeated"},
    [OPTION_BATCH] = {"--batch", "-batch", NULL, "Exit after those commands, with status 1 if one failed"},
    [OPTION_ARGS] = {"--args", NULL, NULL, "Accepted as in gdb: the program's arguments always follow it"},
    [OPTION_DIRECTORY] = {"--directory", "-d", "PATH", "Look for sources in this folder or archive too"},
    [OPTION_NO_INIT] = {"--nx", "-nx", NULL, "Do not read the init file"},
    [OPTION_QUIET] = {"--quiet", "-q", NULL, "Do not print the greeting"},
    [OPTION_HELP] = {"--help", "-h", NULL, "Show this help"},
    [OPTION_VERSION] = {"--version", NULL, NULL, "Show the version"},
    [OPTION_GENERATE] = {"--generate", NULL, "man|markdown|bash|zsh",
                         "Print the manual or a shell completion script"},
};

// java's own -p names a module path.
static bool is_module_path(const char *word, const char *next) {
  return text_equals(word, "-p") && next && next[strspn(next, "0123456789")];
}

static OptionId find_option(const char *word) {
  size_t length = text_starts_with(word, "--") ? strcspn(word, "=") : strlen(word);
  OptionId id = 0;
  for (const ManualEntry *option = OPTIONS; id < OPTION_COUNT; option++, id++) {
    if (option->alias && text_equals(word, option->alias)) break;
    if (strlen(option->name) == length && strncmp(word, option->name, length) == 0) break;
  }
  return id;
}

bool options_parse(char *const *words, size_t count, GivenOptions *given, Program *program, Error *error) {
  for (size_t at = 0, taken; at < count; at += taken) {
    const char *word = words[at], *next = at + 1 < count ? words[at + 1] : NULL, *equals = strchr(word, '=');
    OptionId id = is_module_path(word, next) ? OPTION_COUNT : find_option(word);
    if (id == OPTION_COUNT) {
      if (!(taken = program_take_words(program, words + at, count - at, error))) return false;
      continue;
    }
    if (equals && !OPTIONS[id].usage) return error_set(error, "%s takes no value", OPTIONS[id].name);
    taken = OPTIONS[id].usage && !equals ? 2 : 1;
    if (taken == 2 && !next) return error_set(error, "%s needs a value", word);
    vec_push(given, (struct GivenOption){id, equals ? equals + 1 : taken == 2 ? next : ""});
  }
  return true;
}

const char *option_value(const GivenOptions *given, OptionId id) {
  const char *value = NULL;
  vec_each (option, given)
    if (option->id == id) value = option->value;
  return value;
}
