// Taking a command's arguments apart. Each `take_` function advances past what it took and the spaces after
// it, or takes nothing and returns false.
#pragma once

#include "debugger/target/class_path.h"

const char *skip_spaces(const char *text);
// To be freed. It has no spaces around it, and outside quotes the no-break spaces of pasted text are plain
// ones.
char *command_copy(const char *line);

// A whole word.
bool take_word(const char **text, const char *word);
// A decimal number from 0 to INT32_MAX that ends a word, or comes before `,` or `-`.
bool take_number(const char **text, int *number);
// The same, or "unlimited" for 0.
bool take_limit(const char **text, int *limit);
// `N` or `N-M`.
bool take_range(const char **text, int *first, int *last);
// Fails unless the text is empty or a positive count; leaves `count` alone if it is empty.
bool parse_count(const char *text, int *count, Error *error);
// "on" or "off".
bool parse_switch(const char *text, bool *on, Error *error);
// Up to the first space that stands outside quotes and parentheses.
size_t operand_length(const char *text);
// Cuts `text` at a word such as "if" that stands outside quotes and parentheses. Returns what follows it, or
// NULL.
const char *split_at_keyword(char *text, const char *keyword);
// Splits as a shell does, by quotes and backslashes, but expands nothing.
bool split_words(const char *text, Arena *arena, Strings *words, Error *error);
// A file's name, which may be quoted or start with ~/. Returns NULL with an error if it is missing.
const char *parse_path(const char *text, Arena *arena, Error *error);
