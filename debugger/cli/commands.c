#include "debugger/cli/commands.h"

#include "common/text.h"
#include "debugger/cli/arguments.h"
#include "debugger/target/suggest.h"

#include <ctype.h>

// After a word that is a command itself, a shorter one is taken as its argument.
enum { SHORTEST_SUBCOMMAND = 3 };

const CommandGroup COMMAND_GROUPS[] = {
    {"Running", RUN_COMMANDS},
    {"Stopping", BREAK_COMMANDS},
    {"The stack", STACK_COMMANDS},
    {"Values", DATA_COMMANDS},
    {"Source code", SOURCE_COMMANDS},
    {"Threads", THREAD_COMMANDS},
    {"The heap", HEAP_COMMANDS},
    {"Running backwards", REVERSE_COMMANDS},
    {"Scripts", SCRIPT_COMMANDS},
    {"The debugger", SHELL_COMMANDS},
    {0},
};

const Command *command_named(const char *name) {
  for (const CommandGroup *group = COMMAND_GROUPS; group->title; group++)
    for (const Command *command = group->commands; command->name; command++)
      if (text_equals(command->name, name)) return command;
  return NULL;
}

static const char *expand_alias(const char *word) {
  if (text_equals(word, "i")) return "info";
  size_t length = strlen(word);
  for (const CommandGroup *group = COMMAND_GROUPS; group->title; group++) {
    for (const Command *command = group->commands; command->name; command++) {
      for (const char *alias = command->aliases; alias && *alias;
           alias = skip_spaces(alias + strcspn(alias, " ")))
        if (strcspn(alias, " ") == length && strncmp(alias, word, length) == 0) return command->name;
    }
  }
  return NULL;
}

void command_next_words(const char *parent, const char *start, Arena *arena, Strings *words) {
  size_t skipped = *parent ? strlen(parent) + 1 : 0;
  const char *prefix = *parent ? arena_printf(arena, "%s %s", parent, start) : start;
  for (const CommandGroup *group = COMMAND_GROUPS; group->title; group++) {
    for (const Command *command = group->commands; command->name; command++) {
      if ((*prefix && *command->name != *prefix) || !text_starts_with(command->name, prefix)) continue;
      const char *rest = command->name + skipped, *word = arena_strndup(arena, rest, strcspn(rest, " "));
      bool is_new = true;
      vec_each (known, words) is_new &= !text_equals(*known, word);
      if (is_new) vec_push(words, word);
    }
  }
}

// For those of gdb's commands that a JVM has no place for. Returns NULL for any other.
static const char *nearest_to_gdbs(const char *name) {
  static const char *const NEAREST[][2] = {
      {"x",
       "Java has no addresses; \"print array[0]@10\" shows elements, and \"print/r\" an object's fields"},
      {"info registers", "A JVM has no registers; see \"info locals\" and \"info frame\""},
      {"jump", "A JVM cannot jump; see \"reenter\", \"return\" and \"record\""},
      {"catch catch", "\"catch throw\" and then \"next\" leads to the handler"},
      {"layout", "There is no full-screen mode; \"list .\" shows the lines around this one"},
  };
  for (size_t i = 0; i < COUNT_OF(NEAREST); i++)
    if (text_equals(name, NEAREST[i][0])) return NEAREST[i][1];
  return NULL;
}

static void explain_undefined(const char *parent, const char *word, Arena *arena, Error *error) {
  const char *name = arena_printf(arena, "%s%s%s", parent, *parent ? " " : "", word),
             *nearest = nearest_to_gdbs(name);
  if (nearest) {
    error_set(error, "Undefined command: \"%s\". %s", name, nearest);
    return;
  }
  Strings words = {0};
  command_next_words(parent, "", arena, &words);
  Suggestions near = {.wanted = word};
  vec_each (candidate, &words) suggest_consider(&near, *candidate);
  error_set(error, "Undefined command: \"%s\"%s", name,
            near.count ? suggest_text(&near, arena) : ". Try \"help\"");
  vec_destroy(&words);
}

// Among subcommands the first in the table wins, so that `i lo` means locals, as in gdb.
static const char *expand_word(const char *parent, const char *word, Arena *arena, Error *error) {
  Strings words = {0};
  if (*word) command_next_words(parent, word, arena, &words);
  const char *found = words.count == 1 || (words.count && *parent) ? words.items[0] : NULL;
  vec_each (candidate, &words)
    if (text_equals(*candidate, word)) found = *candidate;
  if (!words.count)
    explain_undefined(parent, word, arena, error);
  else if (!found)
    error_set(error, "Ambiguous command \"%s\": %s", word, join_texts(words.items, words.count, arena));
  vec_destroy(&words);
  return found;
}

static const char *next_word(const char *text, Arena *arena) {
  if (*text == '!' || *text == '|') return arena_strndup(arena, text, 1);
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '-' || text[length] == '_') length++;
  return arena_strndup(arena, text, length);
}

char *command_match(const char *line, const char **rest, Error *error) {
  Arena arena = {0};
  line = skip_spaces(line);
  const char *word = next_word(line, &arena), *name = expand_alias(word);
  if (!name) name = expand_word("", *word ? word : line, &arena, error);
  while (name) {
    *rest = line = skip_spaces(line + strlen(word));
    word = next_word(line, &arena);
    const char *after = skip_spaces(line + strlen(word));
    bool takes_arguments = command_named(name);
    bool is_operand = *after == '=' || line[strlen(word)] == '.' || line[strlen(word)] == '[' ||
                      strlen(word) < SHORTEST_SUBCOMMAND;
    if (!*word || (takes_arguments && is_operand)) break;
    const char *subcommand = expand_word(name, word, &arena, takes_arguments ? &(Error){0} : error);
    if (!subcommand && takes_arguments) break;
    name = subcommand ? arena_printf(&arena, "%s %s", name, subcommand) : NULL;
  }
  char *copy = name ? xstrdup(name) : NULL;
  arena_destroy(&arena);
  return copy;
}

const Command *command_parse(const char *line, const char **arguments, Error *error) {
  char *name = command_match(line, arguments, error);
  const Command *command = name ? command_named(name) : NULL;
  if (name && !command) {
    Arena arena = {0};
    Strings words = {0};
    command_next_words(name, "", &arena, &words);
    error_set(error, "\"%s\" must be followed by one of: %s", name,
              join_texts(words.items, words.count, &arena));
    vec_destroy(&words);
    arena_destroy(&arena);
  }
  free(name);
  return command;
}
