// Values as people want to read them: collections by their elements, value classes by their meaning, other
// objects by their fields. None of the program's code runs, and the text is safe on a terminal.
#pragma once

#include "debugger/target/objects.h"

typedef struct Format {
  size_t elements; // How many elements or characters are shown. Nested collections show fewer.
  int depth;       // How many levels of objects are opened; 0 for as many as fit in a readable length.
  char radix;      // See number_append_formatted.
  bool raw;        // Show the fields of every object.
  bool pretty;     // Put each field, and each element that is an object, on a line of its own.
  bool brief;      // For a line that has to hold several values.
} Format;

#define FORMAT_BRIEF (&(Format){.elements = 4, .brief = true})

enum { FORMAT_MAX_DEPTH = 1000 };

// Returns whether elements or characters were left out. `target` may be NULL for values that are not in a VM.
bool format_value(Target *target, Value value, const Format *format, Buffer *out);
// Shows `count` elements of an array or collection. Fails for other values.
bool format_slice(Target *target, Value value, size_t first, size_t count, const Format *format, Buffer *out);
// Returns the text in the arena.
const char *format_to_text(Target *target, Value value, const Format *format, Arena *arena);
