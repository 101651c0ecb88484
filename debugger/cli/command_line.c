#include "debugger/cli/command_line.h"

#include "common/text.h"
#include "debugger/cli/arguments.h"

#include <ctype.h>

#define REDIRECTION_MARK "\001"

// Returns the one that the text starts with, or NULL.
static const char *redirection_at(const char *text, bool starts_word) {
  static const char *const SYMBOLS[] = {"2>&1", "2>>", "2>", "&>>", "&>", "1>>", "1>", ">>", ">", "<"};
  for (size_t i = 0; i < COUNT_OF(SYMBOLS); i++)
    if (text_starts_with(text, SYMBOLS[i]) && (starts_word || !isdigit((unsigned char)*text)))
      return SYMBOLS[i];
  return NULL;
}

// Sets each redirection apart as a word with a mark, which tells it from an argument that was quoted.
static const char *mark_redirections(const char *text, Arena *arena) {
  char *marked = arena_alloc(arena, 4 * strlen(text) + 1), *end = marked, quote = 0;
  for (const char *at = text; *at; at++) {
    const char *symbol = quote ? NULL : redirection_at(at, at == text || isspace((unsigned char)at[-1]));
    if (symbol) {
      end = stpcpy(stpcpy(stpcpy(end, " " REDIRECTION_MARK), symbol), " ");
      at += strlen(symbol) - 1;
      continue;
    }
    if (*at == '\\' && at[1] && quote != '\'')
      *end++ = *at++;
    else if (*at == quote || (!quote && (*at == '"' || *at == '\'')))
      quote = quote ? 0 : *at;
    *end++ = *at;
  }
  return marked;
}

static void redirect(Redirection *redirection, const char *symbol, const char *path) {
  OutputFile file = {path, text_ends_with(symbol, ">>")};
  if (*symbol == '<')
    redirection->input = path;
  else
    *(*symbol == '2' ? &redirection->errors : &redirection->output) = file;
  redirection->merges_errors |= *symbol == '&';
}

bool command_line_apply(const char *text, Program *program, Error *error) {
  Strings words = {0};
  bool ok = split_words(mark_redirections(text, &program->arena), &program->arena, &words, error);
  if (ok) {
    program->arguments.count = 0;
    program->redirection = (Redirection){0};
  }
  for (size_t i = 0; ok && i < words.count; i++) {
    const char *word = words.items[i];
    if (*word != *REDIRECTION_MARK) {
      vec_push(&program->arguments, word);
    } else if (text_equals(word + 1, "2>&1")) {
      program->redirection.merges_errors = true;
    } else if (++i == words.count) {
      ok = error_set(error, "%s needs the name of a file", word + 1);
    } else {
      redirect(&program->redirection, word + 1, words.items[i]);
    }
  }
  vec_destroy(&words);
  return ok;
}
