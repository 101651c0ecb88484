// Primitive values and big numbers as text, spelled as Java spells them.
#pragma once

#include "debugger/target/objects.h"

// As String.valueOf would.
void number_append(Buffer *out, Value primitive);
// In one of gdb's formats: x, o, t (binary), d, u or c. Floating-point values and booleans ignore it.
void number_append_formatted(Buffer *out, Value primitive, char format);
// Appends a string or a character as a Java literal that is safe on a terminal.
void literal_append(Buffer *out, const char *text, size_t length, char quote);
// Appends the decimal digits of a big-endian array of 32-bit words.
void magnitude_append(Buffer *out, ValueList words);
// Appends digits as BigDecimal.toString does for that scale.
void decimal_append(Buffer *out, const char *digits, int64_t scale);
