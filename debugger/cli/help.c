#include "debugger/cli/help.h"

#include "common/text.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/console.h"

static void show_summary(const Command *command) {
  say_styled(STYLE_STRONG, "  %-23s", command->name);
  say_line("%s", command->summary);
}

void help_overview(void) {
  for (const CommandGroup *group = COMMAND_GROUPS; group->title; group++) {
    say_line("%s:", group->title);
    for (const Command *command = group->commands; command->name; command++) show_summary(command);
    say_newline();
  }
  say_line("\"help COMMAND\" explains one with examples. Commands can be abbreviated, Tab completes, and "
           "Enter repeats a step.");
}

bool help_search(const char *text) {
  bool any = false;
  for (const CommandGroup *group = COMMAND_GROUPS; group->title; group++) {
    for (const Command *command = group->commands; command->name; command++) {
      if (!strcasestr(command->name, text) && !strcasestr(command->summary, text) &&
          !(command->details && strcasestr(command->details, text)))
        continue;
      show_summary(command);
      any = true;
    }
  }
  return any;
}

static void show_details(const Command *command) {
  say_styled(STYLE_STRONG, "%s", command->name);
  say_line("%s%s", *command->usage ? " " : "", command->usage);
  say_line("%s.", command->summary);
  if (command->details) {
    say_verbatim(command->details);
    say_newline();
  }
  if (command->aliases) say_line("Also: %s", command->aliases);
  if (command->examples) say_line("Examples:");
  for (const char *example = command->examples; example && *example;) {
    int length = (int)strcspn(example, "\n");
    say_line("  %.*s", length, example);
    example += length + (example[length] != 0);
  }
}

bool help_on_command(const char *text, Error *error) {
  const char *rest;
  char *name = command_match(text, &rest, error);
  if (!name) return false;
  if (command_named(name)) show_details(command_named(name));
  size_t length = strlen(name), related = 0;
  for (const CommandGroup *group = COMMAND_GROUPS; group->title; group++) {
    for (const Command *command = group->commands; command->name; command++) {
      if (!text_starts_with(command->name, name) || command->name[length] != ' ') continue;
      if (!related++) say_line("Subcommands:");
      show_summary(command);
    }
  }
  free(name);
  return true;
}
