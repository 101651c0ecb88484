// The analyzer as a library, for a program that has a heap dump and questions about it. The answers are the
// text that cjmat's commands print.
#pragma once

#include "common/error.h"

#include <stdio.h>

typedef struct Analysis Analysis;

// Analyses the dump, keeping its work in `folder`, or beside the dump if that is NULL. Returns NULL on
// failure.
Analysis *analyzer_open(const char *dump_path, const char *folder, Error *error);
void analyzer_close(Analysis *analysis);

// The totals and the `limit` largest classes.
bool analyzer_print_histogram(Analysis *analysis, size_t limit, FILE *out, Error *error);
bool analyzer_print_suspects(Analysis *analysis, FILE *out, Error *error);

// The rest take an object's address in the dump, and fail if there is none or it is unreachable.

// The chain of references from a GC root. It goes through a local variable only if no field leads there.
bool analyzer_print_path(Analysis *analysis, uint64_t address, FILE *out, Error *error);
// Draws the same. The file's extension chooses the format: svg, png, pdf or dot.
bool analyzer_draw_path(Analysis *analysis, uint64_t address, const char *picture_path, Error *error);
// What would be freed with the object: the total, and the largest classes in it.
bool analyzer_print_retained(Analysis *analysis, uint64_t address, FILE *out, Error *error);
