#include "analyzer/report/output.h"

#include "analyzer/analysis/values.h"
#include "common/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>

enum { MAX_PENDING_ROWS = 5000, MAX_PADDED_WIDTH = 90, MAX_INDENTED_DEPTH = 40 };

void html_escape(FILE *file, const char *text) {
  for (; *text; text++) {
    if (strchr("<>&\"'", *text)) {
      fprintf(file, "&#%d;", *text);
    } else {
      fputc(*text, file);
    }
  }
}

static const char *hex_text(Arena *arena, Cell blob) {
  char *text = arena_alloc(arena, 2 * blob.length + 1);
  for (size_t i = 0; i < 2 * blob.length; i++)
    text[i] = "0123456789abcdef"[(uint8_t)blob.text[i / 2] >> (i % 2 ? 0 : 4) & 15];
  return text;
}

static const char *cell_to_text(Arena *arena, Cell cell, bool for_people) {
  switch (cell.kind) {
  case CELL_NULL: return "";
  case CELL_TEXT: return arena_printable(arena, cell.text, cell.length);
  case CELL_BLOB: return hex_text(arena, cell);
  case CELL_ADDRESS: return arena_printf(arena, "0x%" PRIx64, (uint64_t)cell.integer);
  case CELL_REAL: return arena_printf(arena, "%.15g", cell.real);
  case CELL_SHARE:
    return for_people ? arena_printf(arena, "%.1f%%", 100 * cell.real)
                      : arena_printf(arena, "%.4f", cell.real);
  default:
    if (for_people && cell.kind == CELL_BYTES) return bytes_text(arena, cell.integer);
    if (for_people && cell.kind == CELL_COUNT) return count_text(arena, cell.integer);
    return arena_printf(arena, "%" PRId64, cell.integer);
  }
}

static bool is_numeric(CellKind kind) { return kind > CELL_BLOB && kind != CELL_ADDRESS; }

static bool is_spoiled(const Output *out) { return out->spoiled && *out->spoiled; }

// For scripts.

// A spreadsheet would take text that starts with one of these signs for a formula.
static void write_csv_text(FILE *file, const char *text, bool is_text) {
  bool quoted = text[strcspn(text, ",\"")], defused = is_text && *text && strchr("=+-@", *text);
  fputs(quoted ? "\"" : "", file);
  fputs(defused ? "'" : "", file);
  for (; *text; text++) {
    if (*text == '"') fputc('"', file);
    fputc(*text, file);
  }
  fputs(quoted ? "\"" : "", file);
}

static void write_separated(Output *out, const Cell *cells) {
  for (size_t i = 0; i < out->columns.count; i++) {
    Cell cell = cells ? cells[i] : cell_text(out->columns.items[i].name);
    const char *text = cell_to_text(&out->pending_text, cell, false);
    if (i) fputc(out->format == FORMAT_CSV ? ',' : '\t', out->file);
    if (out->format == FORMAT_CSV) {
      write_csv_text(out->file, text, cell.kind == CELL_TEXT);
    } else {
      fputs(text, out->file);
    }
  }
  fputc('\n', out->file);
}

static void write_json_value(Output *out, Cell cell) {
  if (cell.kind == CELL_NULL || (cell.kind == CELL_REAL && !isfinite(cell.real))) {
    fputs("null", out->file);
  } else if (is_numeric(cell.kind)) {
    fputs(cell_to_text(&out->pending_text, cell, false), out->file);
  } else {
    json_t *string = cell.kind == CELL_TEXT ? json_stringn(cell.text, cell.length) : NULL;
    if (!string) string = json_string(cell_to_text(&out->pending_text, cell, false)); // It was not UTF-8.
    json_dumpf(string, out->file, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
  }
}

static void write_json_row(Output *out, const Cell *cells) {
  fputs(out->row_count ? ",\n  {" : "\n  {", out->file);
  for (size_t i = 0; i < out->columns.count; i++) {
    fputs(i ? ", " : "", out->file);
    write_json_value(out, cell_text(out->columns.items[i].name));
    fputs(": ", out->file);
    write_json_value(out, cells[i]);
  }
  fputc('}', out->file);
}

// For people.

static size_t width_of(const char *text) {
  size_t width = 0;
  for (; *text; text++) width += (*text & 0xc0) != 0x80;
  return width;
}

static const char *label_of(Output *out, const OutputColumn *column) {
  char *label = (char *)arena_printable(&out->pending_text, column->name, strlen(column->name));
  for (char *at = label; out->style != TABLE_VERBATIM && (at = strchr(at, '_'));) *at = ' ';
  return label;
}

static void write_aligned(Output *out, const Cell *cells) {
  size_t padding = out->style == TABLE_VERBATIM ? 0 : 2;
  vec_each (column, &out->columns) {
    if (!column->used) continue;
    const char *text = cells ? cells[column - out->columns.items].text : label_of(out, column);
    size_t spare = column->width - MIN(width_of(text), column->width);
    padding += column->numeric ? spare : 0;
    if (*text) fprintf(out->file, "%*s%s", (int)padding, "", text);
    padding = (*text ? 0 : padding) + (column->numeric ? 0 : spare) + 2;
  }
  fputc('\n', out->file);
}

static void write_html_cell(Output *out, const OutputColumn *column, Cell cell) {
  if (is_numeric(cell.kind)) {
    fprintf(out->file, "<td class=n data-value=%.17g>",
            cell.kind >= CELL_REAL ? cell.real : (double)cell.integer);
  } else {
    fputs(cell.kind == CELL_ADDRESS  ? "<td class=a>"
          : out->style == TABLE_TREE ? "<td class=t>"
                                     : "<td>",
          out->file);
  }
  bool is_class = cell.kind == CELL_TEXT && text_equals(column->name, "class") && out->style == TABLE_PLAIN;
  bool linked = out->links && (cell.kind == CELL_ADDRESS || is_class);
  if (linked) {
    fprintf(out->file, "<a href=\"%s?target=", is_class ? "instances" : "inspect");
    for (const char *at = cell.text; *at; at++) fprintf(out->file, "%%%02x", (uint8_t)*at);
    fputs("\">", out->file);
  }
  html_escape(out->file, cell.text);
  fputs(linked ? "</a>" : "", out->file);
}

static void write_html_row(Output *out, const Cell *cells) {
  bool sortable = out->style <= TABLE_VERBATIM;
  fputs(cells      ? "<tr>"
        : sortable ? "<div class=scroll><table class=sortable><thead><tr>"
                   : "<div class=scroll><table><thead><tr>",
        out->file);
  vec_each (column, &out->columns) {
    if (!column->used) continue;
    if (cells) {
      write_html_cell(out, column, cells[column - out->columns.items]);
    } else {
      fputs(column->numeric ? "<th class=n>" : "<th>", out->file);
      html_escape(out->file, label_of(out, column));
    }
  }
  fputs(cells ? "\n" : "<tbody>\n", out->file);
}

static void flush_pending(Output *out) {
  void (*write)(Output *, const Cell *) = out->format == FORMAT_HTML ? write_html_row : write_aligned;
  if (!out->has_header) write(out, NULL);
  out->has_header = true;
  for (size_t i = 0; i < out->pending.count; i += out->columns.count) write(out, out->pending.items + i);
  out->pending.count = 0;
  arena_destroy(&out->pending_text);
}

static void add_pending(Output *out, const Cell *cells) {
  for (size_t i = 0; i < out->columns.count; i++) {
    Cell cell = cells[i];
    cell.text = cell_to_text(&out->pending_text, cell, true);
    if (out->style == TABLE_TREE && i == 1) {
      cell.text = arena_printf(&out->pending_text, "%*s%s",
                               2 * (int)MIN(cells[0].integer, MAX_INDENTED_DEPTH), "", cell.text);
    }
    vec_push(&out->pending, cell);
    OutputColumn *column = &out->columns.items[i];
    if (cell.kind == CELL_NULL || (out->style == TABLE_TREE && i == 0)) continue;
    column->numeric = is_numeric(cell.kind) && (column->numeric || !column->has_value);
    column->has_value = column->used = true;
    column->width = MAX(column->width, MIN(width_of(cell.text), MAX_PADDED_WIDTH));
  }
  if (out->pending.count >= MAX_PENDING_ROWS * out->columns.count) flush_pending(out);
}

static void end_table(Output *out) {
  if (!out->in_table || is_spoiled(out)) return;
  out->in_table = false;
  if (out->format == FORMAT_JSON) {
    fputs(out->row_count ? "\n]" : "]", out->file);
  } else if (!output_is_for_people(out)) {
    if (!out->row_count) write_separated(out, NULL);
  } else if (out->row_count || out->style == TABLE_VERBATIM) {
    flush_pending(out);
    if (out->format == FORMAT_HTML) fputs("</table></div>\n", out->file);
  } else {
    fputs(out->format == FORMAT_HTML ? "<p class=none>None.</p>\n" : "  None.\n", out->file);
  }
}

static void write_prose(Output *out, const char *tag, bool spaced, const char *format, va_list arguments) {
  if (is_spoiled(out)) return;
  bool after_table = out->in_table;
  end_table(out);
  Buffer text = {0};
  buffer_vprintf(&text, format, arguments);
  const char *printable = arena_printable(&out->pending_text, text.data, text.length);
  buffer_destroy(&text);
  if (out->format == FORMAT_HTML) {
    fprintf(out->file, "<%s>", tag);
    html_escape(out->file, printable);
    fprintf(out->file, "</%.*s>\n", (int)strcspn(tag, " "), tag);
  } else if (out->format == FORMAT_TABLE) {
    fprintf(out->file, "%s%s\n", out->has_written && (spaced || after_table) ? "\n" : "", printable);
    out->has_written = true;
  }
}

#define PROSE(out, tag, spaced, format)             \
  va_list arguments;                                \
  va_start(arguments, format);                      \
  write_prose(out, tag, spaced, format, arguments); \
  va_end(arguments)

void output_heading(Output *out, const char *format, ...) { PROSE(out, "h2", true, format); }
void output_note(Output *out, const char *format, ...) { PROSE(out, "p", false, format); }
PRINTF_LIKE(2) static void output_title(Output *out, const char *format, ...) {
  PROSE(out, "h3", true, format);
}

void output_warning(Output *out, const char *format, ...) {
  if (is_spoiled(out)) return;
  Output *to = output_is_for_people(out) ? out : &(Output){.file = stderr};
  PROSE(to, "p class=warning", false, format);
  if (to != out) output_finish(to);
}

void output_markup(Output *out, const char *markup) {
  if (out->format != FORMAT_HTML) return;
  end_table(out);
  fputs(markup, out->file);
}

void output_add_column(Output *out, const char *name) {
  vec_push(&out->columns, (OutputColumn){arena_strdup(&out->arena, name), width_of(name),
                                         .used = out->style == TABLE_VERBATIM});
}

void output_table(Output *out, const char *key, const char *title, TableStyle style, const char *columns) {
  if (is_spoiled(out)) return;
  if (title) output_title(out, "%s", title);
  bool follows_table = out->in_table;
  end_table(out);
  if (out->format == FORMAT_JSON) {
    if (out->keyed) fprintf(out->file, "%s\"%s\": ", out->has_written ? ",\n" : "{", key);
    fputs(out->has_written && !out->keyed ? "\n[" : "[", out->file);
  } else if (out->has_written && (out->format == FORMAT_TABLE ? follows_table : out->format != FORMAT_HTML)) {
    fputc('\n', out->file);
  }
  out->has_written = out->in_table = true;
  out->has_header = false;
  out->style = style;
  out->columns.count = out->row_count = 0;
  for (char *names = arena_strdup(&out->arena, columns), *name; (name = strsep(&names, " ")) && *name;)
    output_add_column(out, name);
}

void output_cells(Output *out, const Cell *cells, size_t count UNUSED) {
  if (is_spoiled(out)) return;
  assert(out->in_table && count == out->columns.count);
  if (output_is_for_people(out)) {
    add_pending(out, cells);
  } else if (out->format == FORMAT_JSON) {
    write_json_row(out, cells);
  } else {
    if (!out->row_count) write_separated(out, NULL);
    write_separated(out, cells);
  }
  if (++out->row_count % MAX_PENDING_ROWS == 0 && !output_is_for_people(out))
    arena_destroy(&out->pending_text);
}

void output_omitted(Output *out, uint64_t total, uint64_t shown) {
  if (total <= shown || is_spoiled(out)) return;
  const char *more = count_text(&out->arena, (int64_t)(total - shown));
  end_table(out);
  if (out->format == FORMAT_HTML) {
    fprintf(out->file,
            out->links ? "<p><button class=more>... and %s more</button></p>\n"
                       : "<p class=none>... and %s more.</p>\n",
            more);
  } else {
    fprintf(out->format == FORMAT_TABLE ? out->file : stderr, "  ... and %s more (--limit shows them).\n",
            more);
  }
}

void output_finish(Output *out) {
  end_table(out);
  if (out->format == FORMAT_JSON && out->has_written) fputs(out->keyed ? "}\n" : "\n", out->file);
  vec_destroy(&out->columns);
  vec_destroy(&out->pending);
  arena_destroy(&out->pending_text);
  arena_destroy(&out->arena);
}
