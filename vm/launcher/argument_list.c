#include "vm/launcher/argument_list.h"

#include "common/text.h"

#include <stdio.h>

enum { MAX_FILE_BYTES = 16 * MIB };

EmbedderHooks embedder_hooks;

static bool add_argument(ArgumentList *list, char *text, FlagOrigin origin, Error *error);

// Cuts up the text. Each word gets the prefix.
static bool add_words(ArgumentList *list, char *text, const char *prefix, FlagOrigin origin, Error *error) {
  while (*(text += strspn(text, WHITE_SPACE))) {
    if (*text == '#' && origin == ORIGIN_CONFIG_FILE) {
      text += strcspn(text, "\r\n");
      continue;
    }
    bool unmatched;
    const char *word = text_take_word(&text, &unmatched);
    if (unmatched) return error_set(error, "Unmatched quote");
    if (!add_argument(list, xasprintf("%s%s", prefix, word), origin, error)) return false;
  }
  return true;
}

static bool add_file(ArgumentList *list, const char *path, const char *prefix, Error *error) {
  Buffer contents = {0};
  bool ok = buffer_read_small_file(&contents, path, MAX_FILE_BYTES, error);
  char *text = buffer_take(&contents);
  ok = ok && (add_words(list, text + text_byte_order_mark_length(text), prefix, ORIGIN_CONFIG_FILE, error) ||
              error_prefix(error, "%s", path));
  free(text);
  return ok;
}

static bool add_argument(ArgumentList *list, char *text, FlagOrigin origin, Error *error) {
  bool is_options_file = text_starts_with(text, "-XX:VMOptionsFile=");
  if (!is_options_file && !text_starts_with(text, "-XX:Flags=")) {
    vec_push(list, (Argument){text, origin});
    return true;
  }
  bool ok = origin == ORIGIN_CONFIG_FILE
                ? error_set(error, "A file of options may not name another: %s", text)
                : add_file(list, strchr(text, '=') + 1, is_options_file ? "" : "-XX:", error);
  free(text);
  return ok;
}

static bool add_environment(ArgumentList *list, const char *variable, Error *error) {
  const char *value = secure_getenv(variable);
  if (!value) return true;
  fprintf(stderr, "Picked up %s: %s\n", variable, value);
  char *text = xstrdup(value);
  bool ok = add_words(list, text, "", ORIGIN_ENVIRONMENT, error) || error_prefix(error, "%s", variable);
  free(text);
  return ok;
}

static bool add_given(ArgumentList *list, const JavaVMOption *option, Error *error) {
  const char *text = option->optionString;
  if (text_equals(text, "exit"))
    embedder_hooks.exit = option->extraInfo;
  else if (text_equals(text, "abort"))
    embedder_hooks.abort = option->extraInfo;
  else if (!text_equals(text, "vfprintf"))
    return add_argument(list, xstrdup(text), ORIGIN_COMMAND_LINE, error);
  return true;
}

bool argument_list_gather(ArgumentList *list, const JavaVMInitArgs *given, Error *error) {
  bool ok = add_environment(list, "JAVA_TOOL_OPTIONS", error);
  for (jint i = 0; ok && i < given->nOptions; i++) ok = add_given(list, &given->options[i], error);
  return ok && add_environment(list, "_JAVA_OPTIONS", error);
}
