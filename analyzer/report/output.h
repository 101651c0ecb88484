// Tables and prose in any of cjmat's formats, so that each view is written once for the terminal, for scripts
// and for the browser. All escaping happens here. The formats for scripts get only the tables.
#pragma once

#include "analyzer/store/cell.h"
#include "common/arena.h"
#include "common/buffer.h"
#include "common/vec.h"

#include <stdio.h>

typedef enum Format { FORMAT_TABLE, FORMAT_TSV, FORMAT_CSV, FORMAT_JSON, FORMAT_HTML } Format;

typedef enum TableStyle {
  TABLE_PLAIN,    // For people, columns without a value are left out.
  TABLE_VERBATIM, // Names and columns are shown as they are.
  TABLE_TREE,     // The first column is a depth, which people see as the second's indentation.
  TABLE_SEQUENCE, // The rows' order matters, so a browser does not offer to sort them.
} TableStyle;

typedef struct OutputColumn {
  const char *name;
  size_t width;
  bool has_value, numeric, used;
} OutputColumn;

// Set the first five members and zero the rest.
typedef struct Output {
  FILE *file;
  Format format;
  bool keyed;          // JSON is an object with a member for each table, rather than one table's array.
  bool links;          // In HTML, addresses link to their objects.
  const bool *spoiled; // Optional. Once it is true, what is being shown is wrong, and is dropped.

  Arena arena;
  bool has_written, in_table, has_header;
  TableStyle style;
  VEC(OutputColumn) columns;
  uint64_t row_count;
  VEC(Cell) pending; // Rows that wait for their columns' widths.
  Arena pending_text;
} Output;

static inline bool output_is_for_people(const Output *out) {
  return out->format == FORMAT_TABLE || out->format == FORMAT_HTML;
}

void output_heading(Output *out, const char *format, ...) PRINTF_LIKE(2);
void output_note(Output *out, const char *format, ...) PRINTF_LIKE(2);
// A note that a reader of any format must see. A script's reader gets it on standard error.
void output_warning(Output *out, const char *format, ...) PRINTF_LIKE(2);
// In HTML, ends the table and writes the markup as it is. Other formats ignore it.
void output_markup(Output *out, const char *markup);

// `columns` are names with spaces between. `title` may be NULL. A table ends at whatever comes next.
void output_table(Output *out, const char *key, const char *title, TableStyle style, const char *columns);
void output_add_column(Output *out, const char *name);
void output_cells(Output *out, const Cell *cells, size_t count);
#define output_row(out, ...) output_cells(out, CELLS(__VA_ARGS__))
// Says how many rows a limit kept out, if any.
void output_omitted(Output *out, uint64_t total, uint64_t shown);

void output_finish(Output *out);

void html_escape(FILE *file, const char *text);
