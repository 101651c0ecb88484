#include "debugger/cli/arguments.h"

#include "common/text.h"

#include <ctype.h>
#include <histedit.h>

#define NO_BREAK_SPACE "\xc2\xa0"

const char *skip_spaces(const char *text) {
  while (isspace((unsigned char)*text)) text++;
  return text;
}

static size_t trimmed_length(const char *text, size_t length) {
  while (length && isspace((unsigned char)text[length - 1])) length--;
  return length;
}

// Steps over a character, a quoted text, or a pair of parentheses with all that they hold.
static const char *skip_group(const char *at) {
  int depth = 0;
  char quote = 0;
  do {
    if (!quote) depth += (*at == '(') - (*at == ')');
    if (quote && *at == '\\' && at[1])
      at++;
    else if (*at == quote || (!quote && (*at == '"' || *at == '\'')))
      quote = quote ? 0 : *at;
  } while (*++at && (quote || depth > 0));
  return at;
}

char *command_copy(const char *line) {
  Buffer plain = {0};
  for (const char *end; *line; line = end) {
    bool is_space = text_starts_with(line, NO_BREAK_SPACE);
    end = is_space ? line + strlen(NO_BREAK_SPACE) : *line == '(' ? line + 1 : skip_group(line);
    buffer_append(&plain, is_space ? " " : line, is_space ? 1 : end - line);
  }
  const char *text = skip_spaces(buffer_text(&plain));
  char *copy = xstrndup(text, trimmed_length(text, strlen(text)));
  buffer_destroy(&plain);
  return copy;
}

static bool ends_word(char c) { return !c || isspace((unsigned char)c); }

bool take_word(const char **text, const char *word) {
  if (!text_starts_with(*text, word) || !ends_word((*text)[strlen(word)])) return false;
  *text = skip_spaces(*text + strlen(word));
  return true;
}

bool take_number(const char **text, int *number) {
  if (!isdigit((unsigned char)**text)) return false;
  char *end;
  long value = strtol(*text, &end, 10);
  if (value > INT32_MAX || (!ends_word(*end) && *end != ',' && *end != '-')) return false;
  *number = (int)value;
  *text = skip_spaces(end);
  return true;
}

bool take_limit(const char **text, int *limit) {
  if (!take_word(text, "unlimited")) return take_number(text, limit);
  *limit = 0;
  return true;
}

bool take_range(const char **text, int *first, int *last) {
  const char *at = *text;
  if (!take_number(&at, first)) return false;
  *last = *first;
  if (*at == '-' && (at++, !take_number(&at, last))) return false;
  *text = skip_spaces(at + (*at == ','));
  return true;
}

bool parse_count(const char *text, int *count, Error *error) {
  const char *rest = text;
  return !*text || (take_number(&rest, count) && !*rest && *count > 0) ||
         error_set(error, "\"%s\" is not a positive count", text);
}

bool parse_switch(const char *text, bool *on, Error *error) {
  if (!text_equals(text, "on") && !text_equals(text, "off"))
    return error_set(error, "\"on\" or \"off\" is needed");
  *on = text_equals(text, "on");
  return true;
}

size_t operand_length(const char *text) {
  const char *end = text;
  while (!ends_word(*end)) end = skip_group(end);
  return end - text;
}

const char *split_at_keyword(char *text, const char *keyword) {
  size_t length = strlen(keyword);
  for (const char *at = text; *at; at = skip_spaces(at + operand_length(at))) {
    if (!text_starts_with(at, keyword) || (!ends_word(at[length]) && at[length] != '(')) continue;
    const char *rest = skip_spaces(at + length);
    text[trimmed_length(text, at - text)] = 0;
    return rest;
  }
  return NULL;
}

bool split_words(const char *text, Arena *arena, Strings *words, Error *error) {
  Tokenizer *tokenizer = tok_init(NULL);
  const char **found;
  int count = 0;
  bool ok = tok_str(tokenizer, text, &count, &found) == 0;
  for (int i = 0; ok && i < count; i++) vec_push(words, arena_strdup(arena, found[i]));
  tok_end(tokenizer);
  return ok || error_set(error, "A quote is not closed");
}

const char *parse_path(const char *text, Arena *arena, Error *error) {
  size_t length = strlen(text);
  if (length >= 2 && strchr("\"'", *text) && text[length - 1] == *text)
    text = arena_strndup(arena, text + 1, length - 2);
  const char *home = getenv("HOME");
  if (*text) return home && text_starts_with(text, "~/") ? arena_printf(arena, "%s%s", home, text + 1) : text;
  error_set(error, "The name of a file is missing");
  return NULL;
}
