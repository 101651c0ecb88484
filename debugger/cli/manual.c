#include "debugger/cli/manual.h"

#include "common/text.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/options.h"

static const ManualEntry EXAMPLES[] = {
    {"cjdb Shop.java", .summary = "Compile a file with -g and debug it"},
    {"cjdb --java java -cp target/classes com.acme.Shop", .summary = "Debug on another JVM"},
    {"cjdb --attach localhost:5005", .summary = "Debug a server that is running"},
    {"cjdb --batch -ex 'break Shop.total' -ex run -ex bt Shop", .summary = "Print a backtrace and exit"},
};

static const ManualEntry FILES[] = {
    {"~/.config/cjdb/init", "~/.cjdbinit", .summary = "Commands to run at the start"},
    {"~/.local/state/cjdb/history", .summary = "The history of the prompt"},
};

static const char *first_alias(const Command *command, Arena *arena) {
  return command->aliases ? arena_strndup(arena, command->aliases, strcspn(command->aliases, " ")) : NULL;
}

static ManualSection section_of(const CommandGroup *group, Arena *arena) {
  size_t count = 0;
  while (group->commands[count].name) count++;
  ManualEntry *entries = arena_array(arena, ManualEntry, count);
  for (size_t i = 0; i < count; i++) {
    const Command *command = &group->commands[i];
    entries[i] = (ManualEntry){command->name, first_alias(command, arena),
                               *command->usage ? command->usage : NULL, command->summary};
  }
  return (ManualSection){group->title, MANUAL_PROMPT_COMMANDS, entries, count};
}

bool manual_print(const char *kind, Error *error) {
  Arena arena = {0};
  VEC(ManualSection) sections = {0};
  vec_push(&sections, (ManualSection){"Options", MANUAL_OPTIONS, OPTIONS, OPTION_COUNT});
  for (const CommandGroup *group = COMMAND_GROUPS; group->title && !text_equals(kind, "help"); group++)
    vec_push(&sections, section_of(group, &arena));
  vec_push(&sections, (ManualSection){"Examples", MANUAL_PROSE, EXAMPLES, COUNT_OF(EXAMPLES)});
  vec_push(&sections, (ManualSection){"Files", MANUAL_PROSE, FILES, COUNT_OF(FILES)});
  Manual manual = {
      "cjdb",
      "debug Java programs with gdb's commands",
      "cjdb [OPTIONS] [JAVA OPTIONS] CLASS | -jar FILE.jar | FILE.java [ARGS]\n"
      "cjdb [OPTIONS] --attach HOST:PORT | -p PID",
      "It runs the program on cjvm or on any other JVM. At its prompt, \"help\" lists the commands.",
      sections.items,
      sections.count};
  bool ok = manual_write(&manual, kind, stdout, error);
  vec_destroy(&sections);
  arena_destroy(&arena);
  return ok;
}
