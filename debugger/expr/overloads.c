#include "debugger/expr/overloads.h"

#include "common/text.h"
#include "debugger/expr/arithmetic.h"
#include "debugger/target/suggest.h"

typedef enum Phase { PHASE_STRICT, PHASE_BOXING, PHASE_VARARGS, PHASE_COUNT } Phase;

typedef struct Candidate {
  Method *method;
  Texts parameters;
} Candidate;

typedef VEC(Candidate) Candidates;

Operand node_operand(const Node *node) {
  return node->actual && node->kind != NODE_CAST ? (Operand){node->actual->signature, node->actual}
                                                 : (Operand){node->signature, NULL};
}

uint8_t unboxed_tag(const char *signature) {
  const Primitive *primitive = *signature == 'L' ? primitive_by_box(signature) : primitive_by_tag(*signature);
  return primitive && *signature != JDWP_TAG_VOID ? *primitive->signature : 0;
}

bool operand_converts(const Scope *scope, Operand from, const char *to, bool with_boxing) {
  if (text_equals(from.signature, SIGNATURE_NULL)) return signature_is_reference(to);
  bool from_reference = signature_is_reference(from.signature);
  if (from_reference != signature_is_reference(to) && (!with_boxing || !unboxed_tag(from.signature)))
    return false;
  if (!signature_is_reference(to)) return tag_widens_to(unboxed_tag(from.signature), *to);
  if (!from_reference) from.signature = primitive_by_tag(*from.signature)->box;
  if (text_equals(from.signature, to) || text_equals(to, SIGNATURE_OBJECT)) return true;
  Type *type = from.type ? from.type : scope_loaded_type(scope, from.signature);
  return type && type_extends(type, to);
}

bool type_has_method(Type *type, const char *name) {
  vec_each (ancestor, type_lineage(type)) {
    vec_each (method, type_methods(*ancestor))
      if (text_equals(method->name, name)) return true;
  }
  return false;
}

static bool is_overridden(const Candidates *candidates, const Method *method) {
  size_t parameters_length = strcspn(method->signature, ")") + 1;
  vec_each (it, candidates)
    if (strncmp(it->method->signature, method->signature, parameters_length) == 0) return true;
  return false;
}

static Candidates gather(const Scope *scope, Type *type, const char *name, bool statics_only) {
  Candidates candidates = {0};
  vec_each (ancestor, type_lineage(type)) {
    vec_each (method, type_methods(*ancestor)) {
      // Constructors and an interface's static methods are not inherited.
      bool own_only =
          *name == '<' || (method_is_static(method) && method->holder->tag == JDWP_TYPE_TAG_INTERFACE);
      if (!text_equals(method->name, name) || (own_only && *ancestor != type) ||
          (method->modifiers & ACC_BRIDGE) || (statics_only && !method_is_static(method)) ||
          is_overridden(&candidates, method))
        continue;
      vec_push(&candidates, (Candidate){method, method_parameters(method, scope->arena)});
    }
  }
  return candidates;
}

static const char *parameter_for(const Candidate *candidate, size_t position, Phase phase) {
  size_t last = candidate->parameters.count - 1;
  return phase == PHASE_VARARGS && position >= last ? candidate->parameters.items[last] + 1
                                                    : candidate->parameters.items[position];
}

static bool is_applicable(const Scope *scope, const Candidate *candidate, const Nodes *arguments,
                          Phase phase) {
  size_t count = candidate->parameters.count;
  bool is_variadic =
      (candidate->method->modifiers & ACC_VARARGS) && count && *candidate->parameters.items[count - 1] == '[';
  if (phase == PHASE_VARARGS ? !is_variadic || arguments->count + 1 < count : arguments->count != count)
    return false;
  for (size_t i = 0; i < arguments->count; i++) {
    if (!operand_converts(scope, node_operand(arguments->items[i]), parameter_for(candidate, i, phase),
                          phase != PHASE_STRICT))
      return false;
  }
  return true;
}

static bool is_as_specific(const Scope *scope, const Candidate *a, const Candidate *b, size_t argument_count,
                           Phase phase) {
  for (size_t i = 0; i < MAX(argument_count, phase == PHASE_VARARGS ? a->parameters.count : 0); i++)
    if (!operand_converts(scope, (Operand){parameter_for(a, i, phase), NULL}, parameter_for(b, i, phase),
                          false))
      return false;
  return true;
}

static const char *list_candidates(const Scope *scope, const Candidates *candidates) {
  enum { MOST_LISTED = 6 };
  const char *list = "";
  for (size_t i = 0; i < MIN(candidates->count, MOST_LISTED); i++)
    list = arena_printf(scope->arena, "%s%s%s", list, i ? ", " : "",
                        method_describe(candidates->items[i].method, scope->arena));
  return candidates->count > MOST_LISTED ? arena_printf(scope->arena, "%s, ...", list) : list;
}

static bool pick_most_specific(const Scope *scope, const Candidates *applicable, Node *call, Phase phase) {
  vec_each (candidate, applicable) {
    bool beats_all = true;
    vec_each (other, applicable)
      beats_all = beats_all && is_as_specific(scope, candidate, other, call->arguments.count, phase);
    if (!beats_all) continue;
    call->method = candidate->method;
    call->spreads_arguments = phase == PHASE_VARARGS;
    return true;
  }
  return error_set(scope->error, "The call is ambiguous; cast an argument to choose among %s",
                   list_candidates(scope, applicable));
}

static bool report_mismatch(const Scope *scope, Type *type, const char *name, const Candidates *candidates,
                            const Node *call) {
  if (candidates->count) {
    const char *given = "";
    vec_each (argument, &call->arguments) {
      const char *signature = node_operand(*argument).signature;
      const char *shown = text_equals(signature, SIGNATURE_NULL)
                              ? "null"
                              : name_simple(signature_to_name(scope->arena, signature));
      given = arena_printf(scope->arena, "%s%s%s", given, *given ? ", " : "", shown);
    }
    return error_set(scope->error, "The arguments (%s) fit none of %s", given,
                     list_candidates(scope, candidates));
  }
  if (type_has_method(type, name))
    return error_set(scope->error, "%s.%s needs an object to be called on", type->name, name);
  Suggestions near = {.wanted = name};
  vec_each (ancestor, type_lineage(type)) {
    vec_each (method, type_methods(*ancestor)) suggest_consider(&near, method->name);
  }
  return error_set(scope->error, "%s has no method \"%s\"%s", type->name, name,
                   suggest_text(&near, scope->arena));
}

// Anything may be called, but the JDK's internal overloads must not displace those that javac would choose.
static bool is_preferred(const Method *method) {
  return (method->modifiers & ACC_PUBLIC) || !name_is_library(method->holder->name);
}

bool overload_select(const Scope *scope, Type *type, const char *name, bool statics_only, Node *call) {
  Candidates candidates = gather(scope, type, name, statics_only), applicable = {0};
  Phase phase = PHASE_STRICT;
  for (int round = 0; round < 2 * PHASE_COUNT && !applicable.count; round++) {
    phase = round % PHASE_COUNT;
    vec_each (candidate, &candidates) {
      if (is_preferred(candidate->method) == (round < PHASE_COUNT) &&
          is_applicable(scope, candidate, &call->arguments, phase))
        vec_push(&applicable, *candidate);
    }
  }
  bool ok = applicable.count ? pick_most_specific(scope, &applicable, call, phase)
                             : report_mismatch(scope, type, name, &candidates, call);
  vec_destroy(&candidates);
  vec_destroy(&applicable);
  return ok;
}
