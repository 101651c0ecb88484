// The Method command set.
#include "vm/debug/jdwp/commands.h"

static void line_table(Call *call, const Method *method) {
  if (!require(call, !method_is_native(method), JDWP_ERROR_NATIVE_METHOD)) return;
  put_long(call->out, method->code ? 0 : -1);
  put_long(call->out, (int64_t)method->code_length - 1);
  List list = list_begin(call->out);
  TableReader reader = lines_open(method);
  for (LineEntry entry; lines_next(&reader, &entry);) {
    list_add(&list);
    put_long(call->out, entry.bci);
    put_int(call->out, entry.line);
  }
}

static void variable_table(Call *call, const Method *method) {
  require(call, !method_is_native(method), JDWP_ERROR_NATIVE_METHOD);
  if (!require(call, class_has_variables(method->holder), JDWP_ERROR_ABSENT_INFORMATION)) return;
  put_int(call->out, method->argument_slots);
  List list = list_begin(call->out);
  TableReader reader = variables_open(method);
  for (Variable variable; variables_next(&reader, &variable);) {
    list_add(&list);
    put_long(call->out, variable.start_bci);
    put_symbol(call->out, variable.name);
    put_symbol(call->out, variable.descriptor);
    if (call->code == JDWP_METHOD_VARIABLE_TABLE_WITH_GENERIC)
      put_symbol(call->out, variable_generic_signature(method, &variable));
    put_int(call->out, variable.length);
    put_int(call->out, variable.slot);
  }
}

static void bytecodes(Call *call, const Method *method) {
  put_int(call->out, (int32_t)method->code_length);
  if (method->code) buffer_append(call->out, method->code, method->code_length);
}

// Every replaced body has the identifier 0.
static void is_obsolete(Call *call) {
  const Class *cls = read_class(call);
  Cursor ahead = call->in;
  bool obsolete = cursor_u64(&ahead) == 0 && !ahead.overrun;
  if (!obsolete) read_method(call, cls);
  put_byte(call->out, obsolete);
}

const Command method_commands[] = {
    {JDWP_METHOD_LINE_TABLE, .on_method = line_table},
    {JDWP_METHOD_VARIABLE_TABLE, .on_method = variable_table},
    {JDWP_METHOD_VARIABLE_TABLE_WITH_GENERIC, .on_method = variable_table},
    {JDWP_METHOD_BYTECODES, .on_method = bytecodes},
    {JDWP_METHOD_IS_OBSOLETE, .handle = is_obsolete},
    {0},
};
