// Source maps (JSR 45), with which Kotlin and JSP compilers say where a class file's lines really come from:
// an inline function in another file, or the page from which a servlet was generated.
#pragma once

#include "common/arena.h"
#include "debugger/target/lists.h"

typedef struct SourceLine {
  const char *path; // Such as com/acme/Util.kt; NULL for the class's own source file.
  int line;
  bool is_inlined; // It is the body of a function that was called from the class's own code.
} SourceLine;

typedef struct LineRange {
  int64_t file, first_line, line_count; // In the source.
  int64_t first_raw_line, raw_lines_each;
  const char *path;
} LineRange;
typedef LIST(LineRange) LineRanges;

// A zeroed SourceMap changes nothing.
typedef struct SourceMap {
  LineRanges origins; // The default stratum.
  LineRanges calls;   // Kotlin's second stratum, which leads from inlined code to its call.
  Texts paths;        // Of the other files that the default stratum names.
} SourceMap;

// What is malformed is left out. `own_path` is that of the class's source file.
SourceMap source_map_parse(const char *text, const char *own_path, Arena *arena);
// Code that was inlined from Kotlin's own library counts as part of the line that called it.
SourceLine source_map_translate(const SourceMap *map, int raw_line);
