#include "common/manual.h"

#include "common/text.h"

#include <ctype.h>

#define each_section(section, manual)                     \
  for (const ManualSection *section = (manual)->sections; \
       section < (manual)->sections + (manual)->section_count; section++)
#define each_entry(entry, section) \
  for (const ManualEntry *entry = (section)->entries; entry < (section)->entries + (section)->count; entry++)

enum { HELP_COLUMN = 34 };

// Writes text with `escape` before each of the `special` characters.
static void put_escaped(FILE *out, const char *text, const char *special, const char *escape) {
  for (; *text; text++) fprintf(out, "%s%c", strchr(special, *text) ? escape : "", *text);
}

static const char *heading_of(const ManualEntry *entry, Buffer *text) {
  text->length = 0;
  if (entry->alias) buffer_printf(text, "%s, ", entry->alias);
  buffer_printf(text, "%s%s%s", entry->name, entry->usage ? " " : "", entry->usage ? entry->usage : "");
  return buffer_text(text);
}

static void write_help(const Manual *manual, FILE *out, Buffer *text) {
  fprintf(out, "Usage:\n%s\n\n%s\n", manual->synopsis, manual->description);
  each_section (section, manual) {
    fprintf(out, "\n%s:\n", section->title);
    each_entry (entry, section) {
      int width = fprintf(out, "  %s", heading_of(entry, text));
      bool fits = width + 2 <= HELP_COLUMN;
      fprintf(out, "%s%*s%s\n", fits ? "" : "\n", HELP_COLUMN - (fits ? width : 0), "", entry->summary);
    }
  }
}

static void put_roff(FILE *out, const char *before, const char *text, const char *after) {
  fprintf(out, "%s\\&", before);
  put_escaped(out, text, "\\-", "\\");
  fputs(after, out);
}

static void write_man(const Manual *manual, FILE *out, Buffer *text) {
  fprintf(out, ".TH %s 1 \"\" \"%s " CJ_VERSION "\"\n.SH NAME\n%s \\- %s\n", manual->program, manual->program,
          manual->program, manual->purpose);
  put_roff(out, ".SH SYNOPSIS\n.nf\n", manual->synopsis, "\n.fi\n");
  put_roff(out, ".SH DESCRIPTION\n", manual->description, "\n");
  each_section (section, manual) {
    fputs(".SH ", out);
    for (const char *at = section->title; *at; at++) fputc(toupper(*at), out);
    each_entry (entry, section) {
      put_roff(out, "\n.TP\n\\fB", heading_of(entry, text), "\\fR\n");
      put_roff(out, "", entry->summary, ".");
    }
    fputc('\n', out);
  }
  fputs(".SH SEE ALSO\n.BR cjvm (1),\n.BR cjdb (1),\n.BR cjmat (1)\n", out);
}

static void write_markdown(const Manual *manual, FILE *out, Buffer *text) {
  each_section (section, manual) {
    if (section->role == MANUAL_PROSE) continue;
    fprintf(out, "## %s\n\n| Usage | Effect |\n|---|---|\n", section->title);
    each_entry (entry, section) {
      fputs("| `", out);
      put_escaped(out, heading_of(entry, text), "|", "\\");
      fputs("` | ", out);
      put_escaped(out, entry->summary, "|*", "\\");
      fputs(" |\n", out);
    }
    fputc('\n', out);
  }
}

static const char *choices_of(const ManualEntry *entry, Buffer *text) {
  if (!entry->usage || !strchr(entry->usage, '|')) return NULL;
  text->length = 0;
  for (const char *at = entry->usage; *at; at++) buffer_u8(text, *at == '|' ? ' ' : *at);
  return buffer_text(text);
}

static void put_names(const Manual *manual, ManualRole role, FILE *out) {
  each_section (section, manual) {
    each_entry (entry, section) {
      if (section->role == role) fprintf(out, " %s", entry->name);
    }
  }
}

static void write_bash(const Manual *manual, FILE *out, Buffer *text) {
  fprintf(
      out,
      "_%s() {\n  local word=${COMP_WORDS[COMP_CWORD]} choices=\n  case ${COMP_WORDS[COMP_CWORD - 1]} in\n",
      manual->program);
  each_section (section, manual) {
    each_entry (entry, section) {
      const char *choices = section->role == MANUAL_OPTIONS ? choices_of(entry, text) : NULL;
      if (choices)
        fprintf(out, "  %s | %s) choices='%s' ;;\n", entry->name, entry->alias ? entry->alias : entry->name,
                choices);
    }
  }
  fputs("  esac\n  [[ $word == -* ]] && choices='", out);
  put_names(manual, MANUAL_OPTIONS, out);
  fputs("'\n  local files=()\n  [[ $word != -* && $COMP_CWORD == 1 ]] && compopt -o filenames &&\n"
        "    mapfile -t files < <(compgen -f -- \"$word\") && choices='",
        out);
  put_names(manual, MANUAL_SUBCOMMANDS, out);
  fputs("'\n  mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n"
        "  COMPREPLY+=(\"${files[@]}\")\n}\n",
        out);
  fprintf(out, "complete -o default -F _%s %s\n", manual->program, manual->program);
}

static void put_zsh_option(FILE *out, const char *name, const ManualEntry *entry, Buffer *text) {
  fprintf(out, "  \"*%s[", name);
  put_escaped(out, entry->summary, "[]\"$`", "\\");
  const char *choices = choices_of(entry, text);
  if (choices) {
    fprintf(out, "]:value:(%s)\" \\\n", choices);
  } else {
    fprintf(out, "]%s\" \\\n",
            !entry->usage                           ? ""
            : strstr("FILE PATH DIR", entry->usage) ? ":file:_files"
                                                    : ":value: ");
  }
}

static void write_zsh(const Manual *manual, FILE *out, Buffer *text) {
  fprintf(out, "#compdef %s\n_arguments \\\n", manual->program);
  each_section (section, manual) {
    each_entry (entry, section) {
      if (section->role == MANUAL_OPTIONS) put_zsh_option(out, entry->name, entry, text);
      if (section->role == MANUAL_OPTIONS && entry->alias) put_zsh_option(out, entry->alias, entry, text);
    }
  }
  fputs("  '1: :{_files; compadd --", out);
  put_names(manual, MANUAL_SUBCOMMANDS, out);
  fputs("}' \\\n  '*:file:_files'\n", out);
}

bool manual_write(const Manual *manual, const char *kind, FILE *out, Error *error) {
  static const struct {
    const char *kind;
    void (*write)(const Manual *manual, FILE *out, Buffer *text);
  } writers[] = {{"help", write_help},
                 {"man", write_man},
                 {"markdown", write_markdown},
                 {"bash", write_bash},
                 {"zsh", write_zsh}};
  for (size_t i = 0; i < COUNT_OF(writers); i++) {
    if (!text_equals(kind, writers[i].kind)) continue;
    Buffer text = {0};
    writers[i].write(manual, out, &text);
    buffer_destroy(&text);
    return true;
  }
  return error_set(error, "--generate takes man, markdown, bash or zsh");
}
