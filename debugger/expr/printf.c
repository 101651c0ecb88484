#include "debugger/expr/printf.h"

#include "common/text.h"
#include "debugger/expr/arithmetic.h"
#include "debugger/expr/evaluate.h"
#include "debugger/target/format.h"
#include "debugger/target/numbers.h"
#include "debugger/target/well_known.h"

enum { MAX_WIDTH_DIGITS = 3, ELEMENTS_SHOWN = 200 };

typedef struct Conversion {
  const char *start; // At the percent sign.
  int prefix_length; // Up to the end of the precision.
  char letter;       // 0 if it is malformed.
  const char *end;
} Conversion;

static Conversion read_conversion(const char *start) {
  const char *at = start + 1 + strspn(start + 1, "-+ #0");
  size_t width_digits = strspn(at, "0123456789"), precision_digits = 0;
  at += width_digits;
  if (*at == '.') at += 1 + (precision_digits = strspn(at + 1, "0123456789"));
  const char *letter = at + strspn(at, "l"); // C's %ld, out of habit.
  bool ok = *letter && strchr("diuxXocfeEgGbsn%", *letter) &&
            MAX(width_digits, precision_digits) <= MAX_WIDTH_DIGITS;
  return (Conversion){start, (int)(at - start), ok ? *letter : 0, letter + (*letter != 0)};
}

static bool takes_argument(char letter) { return letter != '%' && letter != 'n'; }

bool printf_parse(const char *text, Arena *arena, PrintfCall *call, Error *error) {
  Nodes nodes;
  if (!parse_expressions(text, arena, &nodes, error)) return false;
  if (!nodes.count || nodes.items[0]->kind != NODE_LITERAL || !nodes.items[0]->value.text)
    return error_set(error, "A format in double quotes must come first");
  *call = (PrintfCall){nodes.items[0]->value.text, {nodes.items + 1, nodes.count - 1}};
  size_t needed = 0;
  for (const char *at = call->format; (at = strchr(at, '%'));) {
    Conversion conversion = read_conversion(at);
    if (!conversion.letter)
      return error_set(error, "Unknown conversion \"%.*s\" in the format", (int)(conversion.end - at), at);
    needed += takes_argument(conversion.letter);
    at = conversion.end;
  }
  return needed == call->arguments.count || error_set(error, "The format takes %zu argument%s, not %zu",
                                                      needed, needed == 1 ? "" : "s", call->arguments.count);
}

static const char *as_text(const Scope *scope, Value value) {
  Buffer raw = {0}, safe = {0};
  const char *string = value_is_string(value) ? object_text(scope->target, value) : NULL;
  if (string)
    buffer_puts(&raw, string);
  else if (value.tag == JDWP_TAG_CHAR)
    number_append(&raw, value);
  else
    format_value(scope->target, value, &(Format){.elements = ELEMENTS_SHOWN}, &raw);
  text_append_printable(&safe, raw.data, raw.length);
  const char *text = arena_strdup(scope->arena, buffer_text(&safe));
  buffer_destroy(&raw);
  buffer_destroy(&safe);
  return text;
}

static const char *c_format(const Scope *scope, Conversion conversion, const char *size, char letter) {
  return arena_printf(scope->arena, "%.*s%s%c", conversion.prefix_length, conversion.start, size, letter);
}

static bool convert(const Scope *scope, Conversion conversion, Value value, Buffer *out) {
  char letter = conversion.letter;
  value = value_unbox(scope->target, value);
  if (letter == 'c' && tag_is_integral(value.tag)) value = primitive_convert(value, JDWP_TAG_CHAR);
  if (strchr("sbc", letter) || value_is_null(value))
    buffer_printf(out, c_format(scope, conversion, "", 's'), as_text(scope, value));
  else if (strchr("feEgG", letter) && tag_is_numeric(value.tag))
    buffer_printf(out, c_format(scope, conversion, "", letter),
                  primitive_convert(value, JDWP_TAG_DOUBLE).real);
  else if (tag_is_integral(value.tag))
    buffer_printf(out, c_format(scope, conversion, "ll", letter),
                  (long long)(strchr("di", letter) ? value.integer : (int64_t)value_bits(value)));
  else
    return error_set(scope->error, "%%%c cannot show %s; %%s shows any value", letter, as_text(scope, value));
  return true;
}

bool printf_format(const Scope *scope, const char *format, const Value *values, Buffer *out) {
  for (const char *percent; (percent = strchr(format, '%'));) {
    buffer_append(out, format, percent - format);
    Conversion conversion = read_conversion(percent);
    if (!takes_argument(conversion.letter))
      buffer_u8(out, conversion.letter == 'n' ? '\n' : '%');
    else if (!convert(scope, conversion, *values++, out))
      return false;
    format = conversion.end;
  }
  buffer_puts(out, format);
  return true;
}

bool printf_evaluate(const Scope *scope, const PrintfCall *call, Buffer *out) {
  Value *values = arena_array(scope->arena, Value, call->arguments.count);
  for (size_t i = 0; i < call->arguments.count; i++)
    if (!evaluate(scope, call->arguments.items[i], &values[i])) return false;
  return printf_format(scope, call->format, values, out);
}
