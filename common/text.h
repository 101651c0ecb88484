// Java's text encodings. Strings are UTF-16 and may hold lone surrogates; class files and JNI use modified
// UTF-8; JDWP and terminals use the standard kind. No library converts among these without loss.
#pragma once

#include "common/buffer.h"

// What some editors put at the start of a UTF-8 file.
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define WHITE_SPACE " \t\r\n\f\v"

typedef enum Utf8Kind {
  UTF8_STANDARD, // A lone surrogate takes three bytes.
  UTF8_MODIFIED, // NUL takes two bytes, and each half of a surrogate pair three (JVMS 4.4.7).
} Utf8Kind;

void text_append_utf16(Buffer *out, const uint16_t *units, size_t count, Utf8Kind kind);
void text_append_latin1(Buffer *out, const uint8_t *units, size_t count, Utf8Kind kind);
// Decodes either kind of UTF-8; a malformed byte becomes U+FFFD. `units` needs room for `length` units.
// Returns how many it wrote.
size_t text_to_utf16(const char *text, size_t length, uint16_t *units);
// Appends either kind of UTF-8 as standard UTF-8 that is safe on a terminal: control characters,
// direction overrides and lone surrogates become Java escapes such as \n and \u001b.
void text_append_printable(Buffer *out, const char *text, size_t length);
// How many insertions, deletions, replacements and swaps of neighbours turn one text into the other, ignoring
// case. For suggesting a name: it takes time in proportion to the product of the lengths.
size_t text_edit_distance(const char *a, const char *b);
// Cuts off the next word, in place, and removes its quotes, within which white space is part of it. Returns
// NULL at the end of the text. `unmatched`, unless NULL, learns whether a quote was left open.
char *text_take_word(char **text, bool *unmatched);

static inline bool text_starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool text_ends_with(const char *text, const char *suffix) {
  size_t length = strlen(text), suffix_length = strlen(suffix);
  return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

static inline bool text_equals(const char *a, const char *b) { return strcmp(a, b) == 0; }

// Returns the text, changed in place. A class's name has slashes in the VM and dots in Java.
static inline char *text_replace(char *text, char from, char to) {
  for (char *at = text; (at = strchr(at, from));) *at++ = to;
  return text;
}

static inline size_t text_byte_order_mark_length(const char *text) {
  return text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
}
