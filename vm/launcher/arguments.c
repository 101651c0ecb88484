#include "vm/launcher/arguments.h"

#include "common/text.h"
#include "vm/launcher/argument_list.h"
#include "vm/launcher/foreign_flags.h"
#include "vm/runtime/flags.h"

#include <stdio.h>

#define JDWP_AGENT "jdwp"

enum { MIN_STACK_KIB = 136 };

typedef struct Parser {
  ArgumentList arguments;
  Argument current;
  Buffer without_effect; // Options for one warning, each after a space.
  bool unrecognized;     // Why the current option failed.
  Error *error;
} Parser;

// ---- Flags

static bool has_no_effect(Parser *parser, const char *detail UNUSED, const char *rest UNUSED) {
  buffer_printf(&parser->without_effect, " %s", parser->current.text);
  return true;
}

static bool refuse_unknown_flag(Parser *parser, const char *name, const char *setting) {
  parser->unrecognized = true;
  char *similar = similar_flag(name);
  if (!similar) return error_set(parser->error, "Unrecognized VM option '%s'", setting);
  const Flag *flag = flag_find(similar);
  bool is_boolean = flag ? flag->type == FLAG_TYPE_BOOL : !strchr(setting, '=');
  error_set(parser->error, "Unrecognized VM option '%s'\nDid you mean '%s%s%s'?", setting,
            is_boolean ? "(+/-)" : "", similar, is_boolean ? "" : "=<value>");
  free(similar);
  return false;
}

static bool assign_flag(Parser *parser, const Flag *flag, char sign, const char *setting) {
  const char *equals = strchr(setting, '=');
  if (flag->type == FLAG_TYPE_BOOL && !sign)
    return error_set(parser->error, "Missing +/- setting for VM option '%s'", setting);
  if (flag->type != FLAG_TYPE_BOOL && sign)
    return error_set(parser->error, "Unexpected +/- setting in VM option '%s'", setting);
  if (!sign == !equals) return error_set(parser->error, "Improperly specified VM option '%s'", setting);
  const char *value = equals ? equals + 1 : sign == '+' ? "true" : "false";
  return flag_assign(flag, value, parser->current.origin, parser->error) ||
         error_prefix(parser->error, "Improperly specified VM option '%s'", setting);
}

// `setting` is what follows -XX:.
static bool set_flag(Parser *parser, const char *setting) {
  char sign = *setting == '+' || *setting == '-' ? *setting++ : 0;
  char *name = xstrndup(setting, strcspn(setting, "=:"));
  const Flag *flag = flag_find(name);
  bool ok = true;
  if (flag)
    ok = assign_flag(parser, flag, sign, setting);
  else if (foreign_flag_kind(name) == FOREIGN_UNKNOWN)
    ok = refuse_unknown_flag(parser, name, setting);
  else if (foreign_flag_kind(name) == FOREIGN_NO_EFFECT)
    has_no_effect(parser, NULL, NULL);
  free(name);
  return ok;
}

// ---- What options do. Each takes the detail from its row of the table, and the text after the option's
// name.

static bool accept(Parser *parser UNUSED, const char *detail UNUSED, const char *rest UNUSED) { return true; }

static bool set_given_flag(Parser *parser, const char *detail UNUSED, const char *rest) {
  return set_flag(parser, rest);
}

static bool set_flags(Parser *parser, const char *settings, const char *rest UNUSED) {
  char *copy = xstrdup(settings);
  bool ok = true;
  for (char *left = copy; left && ok;) ok = set_flag(parser, strsep(&left, " "));
  free(copy);
  return ok;
}

// The detail is the flag's name, a space, and what the size is of.
static bool set_size(Parser *parser, const char *detail, const char *rest) {
  const char *what = strchr(detail, ' ');
  uint64_t size_bytes;
  if (!flag_parse_size(rest, &size_bytes) || (!size_bytes && text_starts_with(detail, "MaxHeapSize")))
    return error_set(parser->error, "Invalid%s size: %s", what, parser->current.text);
  char *setting = xasprintf("%.*s=%s", (int)(what - detail), detail, rest);
  bool ok = set_flag(parser, setting);
  free(setting);
  return ok;
}

static bool set_young_size(Parser *parser, const char *detail UNUSED, const char *rest) {
  return set_size(parser, "NewSize initial young generation", rest) &&
         set_size(parser, "MaxNewSize largest young generation", rest);
}

static bool set_stack_size(Parser *parser, const char *detail UNUSED, const char *rest) {
  uint64_t size_bytes;
  if (!flag_parse_size(rest, &size_bytes) || size_bytes > GIB)
    return error_set(parser->error, "Invalid thread stack size: %s", parser->current.text);
  if (size_bytes && size_bytes < MIN_STACK_KIB * KIB)
    return error_set(parser->error, "The Java thread stack size specified is too small. Specify at least %dk",
                     MIN_STACK_KIB);
  char setting[64];
  snprintf(setting, sizeof setting, "ThreadStackSize=%zu", (size_t)align_up(size_bytes, KIB) / KIB);
  return set_flag(parser, setting);
}

static bool set_property(Parser *parser UNUSED, const char *key, const char *value) {
  options_set_property(key, value);
  return true;
}

static bool add_numbered_property(Parser *parser UNUSED, const char *prefix, const char *value) {
  for (unsigned number = 0;; number++) {
    char *key = xasprintf("%s.%u", prefix, number);
    if (!options_property(key)) return set_property(parser, key, value);
    free(key);
  }
}

static bool add_module(Parser *parser, const char *name) {
  return add_numbered_property(parser, "jdk.module.addmods", name);
}

// Only the options for modules may set these.
static bool is_reserved_property(const char *key) {
  static const char *const prefixes[] = {"addexports",   "addreads", "addopens",
                                         "patch",        "addmods",  "limitmods",
                                         "upgrade.path", "path",     "enable.native.access"};
  if (!text_starts_with(key, "jdk.module.")) return false;
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (text_starts_with(key + strlen("jdk.module."), prefixes[i])) return true;
  return false;
}

static bool define_property(Parser *parser, const char *detail UNUSED, const char *rest) {
  size_t length = strcspn(rest, "=");
  char *key = xstrndup(rest, length);
  if (is_reserved_property(key)) {
    free(key);
    return has_no_effect(parser, NULL, NULL);
  }
  if (text_starts_with(key, "com.sun.management")) flags.ManagementServer = true;
  return set_property(parser, key, rest + length + (rest[length] == '='));
}

static bool patch_module(Parser *parser, const char *detail, const char *rest) {
  if (!strchr(rest, '='))
    return error_set(parser->error, "Missing '=' after module name: %s", parser->current.text);
  vec_push(&options.patch_modules, (char *)rest);
  return add_numbered_property(parser, detail, rest);
}

static bool append_boot_path(Parser *parser UNUSED, const char *detail UNUSED, const char *rest) {
  const char *before = options.boot_class_path_append;
  options.boot_class_path_append = before ? xasprintf("%s:%s", before, rest) : rest;
  return true;
}

static bool add_log(Parser *parser UNUSED, const char *detail UNUSED, const char *rest) {
  vec_push(&options.logs, xstrdup(rest));
  return true;
}

static bool set_gc_log_file(Parser *parser UNUSED, const char *detail UNUSED, const char *rest) {
  options.gc_log_file = rest;
  return true;
}

// The detail holds the character that ends the library's name.
static bool add_agent(Parser *parser, const char *detail, const char *rest) {
  size_t length = strcspn(rest, detail);
  const char *arguments = rest[length] ? rest + length + 1 : NULL;
  char *library = xstrndup(rest, length);
  if (text_equals(library, JDWP_AGENT) || text_ends_with(library, "/lib" JDWP_AGENT ".so")) {
    free(library);
    if (options.jdwp) return error_set(parser->error, "The JDWP agent is given twice");
    options.jdwp = arguments ?: "";
    return true;
  }
  vec_push(&options.agents,
           (AgentOption){library, arguments, text_starts_with(parser->current.text, "-agentpath")});
  return true;
}

static bool add_java_agent(Parser *parser, const char *detail UNUSED, const char *rest) {
  vec_push(&options.agents, (AgentOption){"instrument", rest, false});
  return add_module(parser, "java.instrument");
}

static bool set_assertions(Parser *parser, const char *detail UNUSED, const char *rest) {
  bool enabled = parser->current.text[1] == 'e';
  if (!*rest) {
    options.user_assertions = enabled;
    return true;
  }
  bool is_package = text_ends_with(rest, "...");
  char *name = text_replace(xstrndup(rest, strlen(rest) - (is_package ? strlen("...") : 0)), '.', '/');
  vec_push(&options.assertions, (AssertionOption){name, is_package, enabled});
  return true;
}

static bool set_system_assertions(Parser *parser, const char *detail UNUSED, const char *rest UNUSED) {
  options.system_assertions = parser->current.text[1] == 'e';
  return true;
}

static bool enable_preview(Parser *parser UNUSED, const char *detail UNUSED, const char *rest UNUSED) {
  options.enable_preview = true;
  return true;
}

static bool set_finalization(Parser *parser, const char *detail UNUSED, const char *rest) {
  options.finalization_disabled = text_equals(rest, "disabled");
  return options.finalization_disabled || text_equals(rest, "enabled") ||
         error_set(parser->error, "Invalid finalization value '%s', must be 'disabled' or 'enabled'.", rest);
}

static bool refuse(Parser *parser, const char *reason, const char *rest UNUSED) {
  return error_set(parser->error, "%s is not supported: %s", parser->current.text, reason);
}

// A name that ends with * takes the rest of the option. The first row that matches counts.
static const struct {
  const char *name;
  bool (*apply)(Parser *parser, const char *detail, const char *rest);
  const char *detail;
} option_table[] = {
    {"-D*", define_property, NULL},
    {"-XX:*", set_given_flag, NULL},
    {"-Xms*", set_size, "InitialHeapSize initial heap"},
    {"-Xmx*", set_size, "MaxHeapSize maximum heap"},
    {"-Xmn*", set_young_size, NULL},
    {"-Xss*", set_stack_size, NULL},
    {"-Xint", set_flags, "-UseCompiler"},
    {"-Xmixed", set_flags, "+UseCompiler"},
    {"-Xcomp", set_flags, "+UseCompiler CompileThreshold=0 -BackgroundCompilation"},
    {"-Xbatch", set_flags, "-BackgroundCompilation"},
    {"-Xverify", set_flags, "+BytecodeVerificationLocal +BytecodeVerificationRemote"},
    {"-Xverify:all", set_flags, "+BytecodeVerificationLocal +BytecodeVerificationRemote"},
    {"-Xfuture", set_flags, "+BytecodeVerificationLocal +BytecodeVerificationRemote"},
    {"-Xverify:remote", set_flags, "-BytecodeVerificationLocal +BytecodeVerificationRemote"},
    {"-Xverify:none", set_flags, "-BytecodeVerificationLocal -BytecodeVerificationRemote"},
    {"-noverify", set_flags, "-BytecodeVerificationLocal -BytecodeVerificationRemote"},
    {"-Xnoclassgc", set_flags, "-ClassUnloading"},
    {"-Xrs", set_flags, "+ReduceSignalUsage"},
    {"-verbose", set_flags, "+TraceClassLoading"},
    {"-verbose:class", set_flags, "+TraceClassLoading"},
    {"-verbose:gc", set_flags, "+PrintGC"},
    {"-Xloggc:*", set_gc_log_file, NULL},
    {"-Xlog", add_log, NULL},
    {"-Xlog:*", add_log, NULL},
    {"-ea", set_assertions, NULL},
    {"-ea:*", set_assertions, NULL},
    {"-enableassertions", set_assertions, NULL},
    {"-enableassertions:*", set_assertions, NULL},
    {"-da", set_assertions, NULL},
    {"-da:*", set_assertions, NULL},
    {"-disableassertions", set_assertions, NULL},
    {"-disableassertions:*", set_assertions, NULL},
    {"-esa", set_system_assertions, NULL},
    {"-enablesystemassertions", set_system_assertions, NULL},
    {"-dsa", set_system_assertions, NULL},
    {"-disablesystemassertions", set_system_assertions, NULL},
    {"--add-modules=*", add_numbered_property, "jdk.module.addmods"},
    {"--add-reads=*", add_numbered_property, "jdk.module.addreads"},
    {"--add-exports=*", add_numbered_property, "jdk.module.addexports"},
    {"--add-opens=*", add_numbered_property, "jdk.module.addopens"},
    {"--enable-native-access=*", add_numbered_property, "jdk.module.enable.native.access"},
    {"--patch-module=*", patch_module, "jdk.module.patch"},
    {"--module-path=*", set_property, "jdk.module.path"},
    {"--upgrade-module-path=*", set_property, "jdk.module.upgrade.path"},
    {"--limit-modules=*", set_property, "jdk.module.limitmods"},
    {"--illegal-native-access=*", set_property, "jdk.module.illegal.native.access"},
    {"--sun-misc-unsafe-memory-access=*", set_property, "sun.misc.unsafe.memory.access"},
    {"--enable-preview", enable_preview, NULL},
    {"--finalization=*", set_finalization, NULL},
    {"-Xbootclasspath/a:*", append_boot_path, NULL},
    {"-Xbootclasspath*", refuse, "use --patch-module or -Xbootclasspath/a"},
    {"-agentlib:*", add_agent, "="},
    {"-agentpath:*", add_agent, "="},
    {"-Xrun*", add_agent, ":"},
    {"-javaagent:*", add_java_agent, NULL},
    {"-Xdebug", accept, NULL},
    {"-Xnoagent", accept, NULL},
    {"-Xshare:dump", set_flags, "+DumpSharedSpaces"},
    {"-Xshare:auto", set_flags, "+UseSharedSpaces"},
    {"-Xshare:off", set_flags, "-UseSharedSpaces"},
    {"-Xshare:on", set_flags, "+UseSharedSpaces"},
    {"-Xcheck:jni", has_no_effect, NULL},
    {"-Xmaxjitcodesize*", has_no_effect, NULL},
    {"-verbose:jni", has_no_effect, NULL},
    {"-verbose:module", has_no_effect, NULL},
    {"--illegal-access=*", has_no_effect, NULL},
};

static bool apply_option(Parser *parser) {
  const char *text = parser->current.text;
  for (size_t i = 0; i < COUNT_OF(option_table); i++) {
    size_t length = strcspn(option_table[i].name, "*");
    if (strncmp(text, option_table[i].name, length) == 0 && (option_table[i].name[length] || !text[length]))
      return option_table[i].apply(parser, option_table[i].detail, text + length);
  }
  parser->unrecognized = true;
  return error_set(parser->error, "Unrecognized option: %s", text);
}

// What the launcher says of the program is not among the VM's arguments.
static bool describes_program(const char *text) {
  return text_starts_with(text, "-Djava.class.path") || text_starts_with(text, "-Dsun.java.command") ||
         text_starts_with(text, "-Dsun.java.launcher");
}

static bool apply_all(Parser *parser, bool embedder_is_lenient) {
  bool lenient = false;
  vec_each (argument, &parser->arguments) {
    if (text_ends_with(argument->text, "IgnoreUnrecognizedVMOptions")) lenient = strchr(argument->text, '+');
  }
  vec_each (argument, &parser->arguments) {
    char *text = argument->text;
    parser->current = *argument;
    parser->unrecognized = false;
    if (!describes_program(text)) vec_push(&options.vm_arguments, text);
    bool may_skip = lenient || (embedder_is_lenient && (text_starts_with(text, "-X") || *text == '_'));
    if (!apply_option(parser) && !(parser->unrecognized && may_skip)) return false;
  }
  if (flags.ManagementServer) add_module(parser, "jdk.management.agent");
  return true;
}

bool arguments_parse(const JavaVMInitArgs *arguments, Error *error) {
  Parser parser = {.error = error};
  bool ok = argument_list_gather(&parser.arguments, arguments, error) &&
            apply_all(&parser, arguments->ignoreUnrecognized);
  if (ok && parser.without_effect.length)
    fprintf(stderr, "cjvm: warning: these options have no effect here:%s\n",
            buffer_text(&parser.without_effect));
  buffer_destroy(&parser.without_effect);
  vec_destroy(&parser.arguments);
  return ok;
}
