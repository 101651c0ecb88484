// Splits a Java expression into tokens.
#pragma once

#include "debugger/jdwp/value.h"

enum { EXPRESSION_MAX_TOKENS = 2000 };

typedef enum TokenKind { TOKEN_END, TOKEN_NAME, TOKEN_LITERAL, TOKEN_SYMBOL } TokenKind;

typedef struct Token {
  TokenKind kind;
  const char *text;
  const char *start, *end; // In the expression.
  Value value;             // Of a literal. An integer without a suffix that is too big for an int is a long.
} Token;

// Returns an array that ends with TOKEN_END, or NULL.
Token *lex(const char *expression, Arena *arena, Error *error);
bool is_name_character(char c);
