#include "debugger/expr/lexer.h"

#include "common/text.h"

#include <ctype.h>
#include <errno.h>

// A longer symbol comes before those that it starts with.
static const char *const SYMBOLS[] = {
    ">>>=", ">>>", "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "+=", "-=",
    "*=",   "/=",  "%=",  "&=",  "|=", "^=", "->", "::", "+",  "-",  "*",  "/",  "%",  "&",  "|",  "^",
    "~",    "!",   "<",   ">",   "=",  "?",  ":",  ".",  ",",  "(",  ")",  "[",  "]",  "{",  "}",  "@"};

typedef struct Lexer {
  const char *at;
  Arena *arena;
  Error *error;
} Lexer;

bool is_name_character(char c) { return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80); }

static bool parse_integer(char *digits, Value *value) {
  size_t length = strlen(digits);
  bool is_long = tolower(digits[length - 1]) == 'l';
  if (is_long) digits[length - 1] = 0;
  int base = *digits != '0' || !digits[1] ? 10
             : tolower(digits[1]) == 'x'  ? 16
             : tolower(digits[1]) == 'b'  ? 2
                                          : 8;
  char *start = digits + (base == 16 || base == 2 ? 2 : 0), *end;
  errno = 0;
  uint64_t bits = strtoull(start, &end, base);
  if (errno || *end || end == start || (base == 10 && bits > (uint64_t)INT64_MAX + 1)) return false;
  is_long |= bits > (base == 10 ? INT32_MAX : UINT32_MAX);
  *value = value_from_bits(is_long ? JDWP_TAG_LONG : JDWP_TAG_INT, bits);
  return true;
}

static bool parse_real(char *digits, Value *value) {
  char *last = digits + strlen(digits) - 1, *end;
  bool is_float = tolower(*last) == 'f';
  if (is_float || tolower(*last) == 'd') *last = 0;
  *value = is_float ? value_real(JDWP_TAG_FLOAT, strtof(digits, &end))
                    : value_real(JDWP_TAG_DOUBLE, strtod(digits, &end));
  return !*end;
}

static bool lex_number(Lexer *lexer, Token *token) {
  bool hexadecimal = lexer->at[0] == '0' && tolower((unsigned char)lexer->at[1]) == 'x';
  Buffer digits = {0};
  for (char previous = 0;; previous = (char)tolower((unsigned char)*lexer->at++)) {
    char c = *lexer->at;
    bool exponent_sign = (c == '+' || c == '-') && previous == (hexadecimal ? 'p' : 'e');
    if (!isalnum((unsigned char)c) && c != '.' && c != '_' && !exponent_sign) break;
    if (c != '_') buffer_u8(&digits, c);
  }
  char *text = buffer_take(&digits);
  bool ok = strpbrk(text, hexadecimal ? "pP" : ".eEfFdD") ? parse_real(text, &token->value)
                                                          : parse_integer(text, &token->value);
  free(text);
  return ok ||
         error_set(lexer->error, "Invalid number \"%.*s\"", (int)(lexer->at - token->start), token->start);
}

// JLS 3.10.7.
static bool lex_escape(Lexer *lexer, Buffer *text) {
  static const char LETTERS[] = "btnfrs\"'\\", MEANINGS[] = "\b\t\n\f\r \"'\\";
  const char *letter = *lexer->at ? strchr(LETTERS, *lexer->at) : NULL;
  uint16_t unit = 0;
  if (letter) {
    unit = (uint8_t)MEANINGS[letter - LETTERS];
    lexer->at++;
  } else if (*lexer->at == 'u' && strspn(lexer->at + 1, "0123456789abcdefABCDEF") >= 4) {
    unit = strtoul(arena_strndup(lexer->arena, lexer->at + 1, 4), NULL, 16);
    lexer->at += 5;
  } else if (*lexer->at >= '0' && *lexer->at <= '7') {
    for (int left = *lexer->at <= '3' ? 3 : 2; left && *lexer->at >= '0' && *lexer->at <= '7'; left--)
      unit = unit * 8 + (*lexer->at++ - '0');
  } else {
    return error_set(lexer->error, "Invalid escape \"\\%.1s\"", lexer->at);
  }
  text_append_utf16(text, &unit, 1, UTF8_MODIFIED);
  return true;
}

static bool lex_quoted(Lexer *lexer, Token *token) {
  char quote = *lexer->at++;
  Buffer text = {0};
  bool ok = true;
  while (ok && *lexer->at && *lexer->at != quote) {
    char c = *lexer->at++;
    if (c == '\\')
      ok = lex_escape(lexer, &text);
    else
      buffer_u8(&text, c);
  }
  uint16_t *units = arena_array(lexer->arena, uint16_t, text.length + 1);
  size_t count = text_to_utf16(text.data, text.length, units);
  // Encoding again joins surrogates that were escaped one by one, as the VM's strings have them.
  text.length = 0;
  for (size_t i = 0, run; i < count; i += run) {
    for (run = 0; i + run < count && units[i + run];) run++;
    text_append_utf16(&text, units + i, MAX(run, 1), run ? UTF8_STANDARD : UTF8_MODIFIED);
    run = MAX(run, 1);
  }
  token->value = quote == '"' ? value_text(arena_strdup(lexer->arena, buffer_text(&text)))
                              : value_integer(JDWP_TAG_CHAR, *units);
  buffer_destroy(&text);
  if (!ok) return false;
  if (!*lexer->at)
    return error_set(lexer->error, "Unterminated %s in expression", quote == '"' ? "string" : "character");
  lexer->at++;
  return quote == '"' || count == 1 ||
         error_set(lexer->error, "A character literal holds one character; strings take double quotes");
}

static void lex_word(Lexer *lexer, Token *token) {
  while (is_name_character(*lexer->at)) lexer->at++;
  const char *word = arena_strndup(lexer->arena, token->start, lexer->at - token->start);
  if (text_equals(word, "null"))
    token->value = value_object(0);
  else if (text_equals(word, "true") || text_equals(word, "false"))
    token->value = value_boolean(*word == 't');
  else
    token->kind = TOKEN_NAME;
}

static bool lex_token(Lexer *lexer, Token *token) {
  unsigned char c = *lexer->at;
  token->kind = c ? TOKEN_LITERAL : TOKEN_END;
  if (!c) return true;
  if (isdigit(c) || (c == '.' && isdigit((unsigned char)lexer->at[1]))) return lex_number(lexer, token);
  if (c == '"' || c == '\'') return lex_quoted(lexer, token);
  if (is_name_character((char)c)) {
    lex_word(lexer, token);
    return true;
  }
  token->kind = TOKEN_SYMBOL;
  for (size_t i = 0; i < COUNT_OF(SYMBOLS); i++) {
    if (!text_starts_with(lexer->at, SYMBOLS[i])) continue;
    lexer->at += strlen(SYMBOLS[i]);
    return true;
  }
  return error_set(lexer->error, "Invalid character '%c' in expression", c);
}

Token *lex(const char *expression, Arena *arena, Error *error) {
  Lexer lexer = {expression, arena, error};
  Token *tokens = arena_array(arena, Token, MIN(strlen(expression), EXPRESSION_MAX_TOKENS) + 1);
  for (Token *token = tokens; token <= tokens + EXPRESSION_MAX_TOKENS; token++) {
    while (isspace((unsigned char)*lexer.at)) lexer.at++;
    if (text_equals(lexer.at, ";")) lexer.at++; // A Java programmer's habit.
    token->start = lexer.at;
    if (!lex_token(&lexer, token)) return NULL;
    token->end = lexer.at;
    token->text = arena_strndup(arena, token->start, token->end - token->start);
    if (token->kind == TOKEN_END) return tokens;
  }
  error_set(error, "The expression has more than %d tokens", EXPRESSION_MAX_TOKENS);
  return NULL;
}
