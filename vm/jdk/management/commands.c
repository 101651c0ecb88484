// DiagnosticCommandMBean: jcmd's commands over JMX.
#include "vm/service/commands.h"

#include "common/text.h"
#include "vm/jdk/management/management.h"
#include "vm/runtime/strings.h"

typedef struct CommandReport {
  const char *name, *description, *impact;
  const char *permission_class, *permission_name, *permission_action;
  int parameter_count;
  jboolean enabled;
} CommandReport;

typedef struct ParameterReport {
  const char *name, *description, *type, *initial;
  jboolean mandatory, is_option, repeats;
  int position;
} ParameterReport;

// As on HotSpot, those that open ports or write dumps are for local tools alone.
static bool is_offered(const Command *command) {
  return !text_starts_with(command->name, "ManagementAgent.") &&
         !text_equals(command->name, "GC.heap_dump") && !text_equals(command->name, "Thread.dump_to_file");
}

static const Command *command_named(Thread *t, const Object *name) {
  char *text = string_to_utf8(name);
  const Command *command = command_find(text);
  free(text);
  if (!command) throw_new(t, ILLEGAL_ARGUMENT, "Unknown diagnostic command");
  return command;
}

static jobjectArray get_names(JNIEnv *env) {
  ENTER_VM_SCOPED(env);
  Handle first = t->handles_top;
  for (size_t i = 0; i < command_count && !t->exception; i++)
    if (is_offered(&command_table[i])) handle_new(t, string_new(t, command_table[i].name));
  RETURN_REF(t->exception ? NULL : library_array_of_handles(t, known.String, first));
}

static void describe_commands(JNIEnv *env, jobjectArray names, CommandReport *reports) {
  ENTER_VM_SCOPED(env);
  for (int32_t i = 0; i < array_length(object_of(names)); i++) {
    const Command *command = command_named(t, array_ref(object_of(names), i));
    if (!command) return;
    reports[i] =
        (CommandReport){command->name, command->help,  "Medium", "java.lang.management.ManagementPermission",
                        "control",     .enabled = true};
    while (command->parameters[reports[i].parameter_count].name) reports[i].parameter_count++;
  }
}

static void describe_parameters(JNIEnv *env, jstring name, ParameterReport *reports) {
  ENTER_VM_SCOPED(env);
  const Command *command = command_named(t, object_of(name));
  for (int i = 0, position = 0; command && command->parameters[i].name; i++) {
    const CommandParameter *parameter = &command->parameters[i];
    bool is_option = parameter->kind < PARAMETER_REQUIRED;
    reports[i] = (ParameterReport){.name = parameter->name,
                                   .description = parameter->help,
                                   .type = parameter->kind == PARAMETER_SWITCH ? "BOOLEAN" : "STRING",
                                   .mandatory = parameter->kind == PARAMETER_REQUIRED,
                                   .is_option = is_option,
                                   .position = is_option ? -1 : position++};
  }
}

// The line begins with an offered command's name. The rest is the client's, and must not add a second line.
static jstring run_command(JNIEnv *env, jstring line) {
  ENTER_VM_SCOPED(env);
  Buffer text = {0}, out = {0};
  string_append(&text, object_of(line), UTF8_STANDARD);
  Object *result = NULL;
  if (strchr(buffer_text(&text), '\n')) {
    throw_new(t, ILLEGAL_ARGUMENT, "Invalid syntax");
  } else if (commands_execute(t, buffer_text(&text), &out)) {
    result = string_new(t, buffer_text(&out));
  } else {
    static const char repeated[] = "java.lang.IllegalArgumentException: ";
    const char *reason = buffer_text(&out);
    throw_new(t, ILLEGAL_ARGUMENT, "%s",
              reason + (text_starts_with(reason, repeated) ? strlen(repeated) : 0));
  }
  buffer_destroy(&text);
  buffer_destroy(&out);
  RETURN_REF(result);
}

// The commands never change, so there is nothing to tell.
static void set_notifications(JNIEnv *env UNUSED, jboolean enabled UNUSED) {}

void management_add_commands(void **slots) {
  slots[SLOT_COMMAND_NAMES] = get_names;
  slots[SLOT_COMMAND_INFO] = describe_commands;
  slots[SLOT_COMMAND_ARGUMENTS] = describe_parameters;
  slots[SLOT_RUN_COMMAND] = run_command;
  slots[SLOT_SET_COMMAND_NOTIFICATIONS] = set_notifications;
}
