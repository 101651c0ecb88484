#include "debugger/cli/manual.h"

#include "common/text.h"
#include "debugger/cli/commands.h"
#include "debugger/cli/options.h"

#include <stdio.h>

static void put_roff(const char *text) {
  for (const char *at = text; *at; at++) {
    if ((at == text || at[-1] == '\n') && strchr(".'", *at)) fputs("\\&", stdout);
    if (*at == '\\' || *at == '-')
      fputs(*at == '-' ? "\\-" : "\\e", stdout);
    else
      putchar(*at);
  }
}

static void put_roff_entry(const char *name, const char *usage, const char *summary) {
  fputs(".TP\n\\fB", stdout);
  put_roff(name);
  fputs("\\fR ", stdout);
  put_roff(usage ? usage : "");
  putchar('\n');
  put_roff(summary);
  puts(".");
}

static void put_roff_command(const Command *command) {
  put_roff_entry(command->name, command->usage, command->summary);
  if (command->details) {
    put_roff(command->details);
    putchar('\n');
  }
  if (command->aliases) printf("Also: \\fB%s\\fR.\n", command->aliases);
  if (!command->examples) return;
  puts(".IP\n.EX");
  put_roff(command->examples);
  puts("\n.EE");
}

static void print_man(void) {
  puts(".TH CJDB 1 \"\" \"cjdb " CJ_VERSION
       "\"\n.SH NAME\ncjdb \\- debug Java programs with gdb's commands\n.SH SYNOPSIS\n.nf");
  for (const char *const *synopsis = SYNOPSES; *synopsis; synopsis++) {
    put_roff(*synopsis);
    putchar('\n');
  }
  puts(".fi\n.SH OPTIONS");
  for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
    char *names =
        option->short_name ? xasprintf("%s, %s", option->short_name, option->name) : xstrdup(option->name);
    put_roff_entry(names, option->value, option->summary);
    free(names);
  }
  puts(".SH EXAMPLES");
  for (const Example *example = EXAMPLES; example->command; example++)
    put_roff_entry(example->command, NULL, example->purpose);
  puts(".SH COMMANDS");
  for (const CommandGroup *group = COMMAND_GROUPS; group->title; group++) {
    printf(".SS %s\n", group->title);
    for (const Command *command = group->commands; command->name; command++) put_roff_command(command);
  }
  puts(".SH FILES");
  put_roff_entry("~/.config/cjdb/init", "or ~/.cjdbinit", "Commands to run at the start");
  put_roff_entry("~/.local/state/cjdb/history", NULL, "The history of the prompt");
  puts(".SH SEE ALSO\n.BR cjvm (1),\n.BR cjmat (1)");
}

static void put_cell(const char *text) {
  for (; *text; text++) {
    if (*text == '|') putchar('\\');
    putchar(*text);
  }
}

static void put_row(const char *name, const char *usage, const char *short_names, const char *summary) {
  printf("| `%s%s", name, usage && *usage ? " " : "");
  put_cell(usage ? usage : "");
  printf(short_names ? "` | `%s` | " : "` | %s| ", short_names ? short_names : "");
  put_cell(summary);
  puts(" |");
}

static void print_markdown(void) {
  puts("## Options\n\n| Option | Short | Effect |\n|---|---|---|");
  for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++)
    put_row(option->name, option->value, option->short_name, option->summary);
  puts("\n## Commands");
  for (const CommandGroup *group = COMMAND_GROUPS; group->title; group++) {
    printf("\n### %s\n\n| Command | Short | Effect |\n|---|---|---|\n", group->title);
    for (const Command *command = group->commands; command->name; command++)
      put_row(command->name, command->usage, command->aliases, command->summary);
  }
}

static void print_bash(void) {
  fputs("_cjdb() {\n  local word=${COMP_WORDS[COMP_CWORD]}\n  [[ $word == -* ]] && mapfile -t COMPREPLY < "
        "<(compgen -W '-cp -jar",
        stdout);
  for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
    printf(" %s", option->name);
    if (option->short_name) printf(" %s", option->short_name);
  }
  puts("' -- \"$word\")\n}\ncomplete -o default -F _cjdb cjdb");
}

static void put_zsh_option(const char *name, const Option *option) {
  bool takes_file =
      option->value && (text_equals(option->value, "PATH") || text_equals(option->value, "FILE"));
  printf("  '*%s[%s]%s' \\\n", name, option->summary,
         takes_file      ? ":file:_files"
         : option->value ? ":value: "
                         : "");
}

static void print_zsh(void) {
  puts("#compdef cjdb\n_arguments \\");
  for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
    put_zsh_option(option->name, option);
    if (option->short_name) put_zsh_option(option->short_name, option);
  }
  puts("  '*:file:_files'");
}

bool manual_print(const char *kind, Error *error) {
  static const struct {
    const char *kind;
    void (*print)(void);
  } PRINTERS[] = {{"man", print_man}, {"markdown", print_markdown}, {"bash", print_bash}, {"zsh", print_zsh}};
  for (size_t i = 0; i < COUNT_OF(PRINTERS); i++) {
    if (!text_equals(kind, PRINTERS[i].kind)) continue;
    PRINTERS[i].print();
    return true;
  }
  return error_set(error, "--generate takes man, markdown, bash or zsh");
}
