// Parsing the lines that name diagnostic commands, and their help.
#include "common/alloc.h"
#include "common/text.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/strings.h"
#include "vm/service/commands.h"
#include "vm/service/names.h"

// jcmd's users know the failures by this exception's name.
static PRINTF_LIKE(2) bool refuse(Buffer *out, const char *format, ...) {
  buffer_puts(out, "java.lang.IllegalArgumentException: ");
  va_list args;
  va_start(args, format);
  buffer_vprintf(out, format, args);
  va_end(args);
  buffer_puts(out, "\n");
  return false;
}

bool report_exception(Thread *t, Buffer *out) {
  const Object *exception = exception_take(t);
  if (!exception) return true;
  const Object *message = field_ref(exception, OFFSET(Throwable, detailMessage));
  print_class_name(out, object_class(exception));
  if (message) buffer_puts(out, ": ");
  print_string(out, message);
  buffer_puts(out, "\n");
  return false;
}

const Command *command_find(const char *name) {
  for (size_t i = 0; i < command_count; i++)
    if (text_equals(command_table[i].name, name)) return &command_table[i];
  return NULL;
}

#define each_parameter(parameter, command) \
  for (const CommandParameter *parameter = (command)->parameters; parameter->name; parameter++)

static bool is_positional(const CommandParameter *parameter) { return parameter->kind >= PARAMETER_REQUIRED; }

static bool assign_named(const CommandParameter *parameter, const char *text, const char **value,
                         Buffer *out) {
  if (parameter->kind != PARAMETER_SWITCH) {
    *value = text;
    return text || refuse(out, "The option %s needs a value", parameter->name);
  }
  bool on = !text || strcasecmp(text, "true") == 0;
  *value = on ? "true" : NULL;
  return on || strcasecmp(text, "false") == 0 ||
         refuse(out, "The option %s takes true or false", parameter->name);
}

static bool assign_word(const Command *command, const char *word, const char **values, Buffer *out) {
  size_t length = strcspn(word, "=");
  each_parameter(parameter, command) {
    bool named = strlen(parameter->name) == length && strncmp(parameter->name, word, length) == 0;
    if (named && (word[length] || !is_positional(parameter)))
      return assign_named(parameter, word[length] ? word + length + 1 : NULL,
                          &values[parameter - command->parameters], out);
  }
  each_parameter(parameter, command) {
    const char **value = &values[parameter - command->parameters];
    if (!is_positional(parameter) || *value || (*word == '-' && parameter == command->parameters)) continue;
    *value = word;
    return true;
  }
  return refuse(out, "Unknown argument '%s' in diagnostic command.", word);
}

static bool execute_line(Thread *t, char *line, Buffer *out) {
  const char *name = text_take_word(&line, NULL);
  if (!name || *name == '#') return true;
  const Command *command = command_find(name);
  if (!command) return refuse(out, "Unknown diagnostic command");
  const char *values[MAX_COMMAND_PARAMETERS] = {command->takes_raw_text ? line : NULL};
  for (const char *word; !command->takes_raw_text && (word = text_take_word(&line, NULL));)
    if (!assign_word(command, word, values, out)) return false;
  each_parameter(parameter, command) {
    if (parameter->kind == PARAMETER_REQUIRED && !values[parameter - command->parameters])
      return refuse(out, "The argument '%s' is mandatory.", parameter->name);
  }
  HANDLE_SCOPE(t);
  bool succeeded = command->run(t, values, out);
  return report_exception(t, out) && succeeded;
}

bool commands_execute(Thread *t, const char *text, Buffer *out) {
  char *copy = xstrdup(text), *rest = copy;
  bool succeeded = true;
  while (succeeded && rest) succeeded = execute_line(t, strsep(&rest, "\n"), out);
  free(copy);
  return succeeded;
}

bool command_print_help(const char *name, Buffer *out) {
  if (!name) {
    buffer_puts(out, "The following commands are available:\n");
    for (size_t i = 0; i < command_count; i++) buffer_printf(out, "%s\n", command_table[i].name);
    buffer_puts(out, "\nFor more information about a specific command use 'help <command>'.\n");
    return true;
  }
  const Command *command = command_find(name);
  if (!command) return refuse(out, "Unknown diagnostic command");
  static const char *const forms[] = {" [%s]", " [%s=<value>]", " <%s>", " [<%s>]"};
  buffer_printf(out, "%s\n%s\n\nSyntax: %s", name, command->help, name);
  each_parameter(parameter, command) buffer_printf(out, forms[parameter->kind], parameter->name);
  buffer_puts(out, "\n");
  each_parameter(parameter, command) buffer_printf(out, "\t%s : %s\n", parameter->name, parameter->help);
  return true;
}
