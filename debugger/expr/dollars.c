#include "debugger/expr/dollars.h"

#include "common/text.h"

static Value own(Dollars *dollars, Value value) {
  if (value.text) value.text = arena_strdup(&dollars->arena, value.text);
  return value;
}

size_t dollars_record(Dollars *dollars, Value value) {
  vec_push(&dollars->history, own(dollars, value));
  return dollars->history.count;
}

static bool names_history(const char *name) {
  const char *digits = name + (name[1] == '$' ? 2 : 1);
  return !digits[strspn(digits, "0123456789")];
}

static Value *find_named(const Dollars *dollars, const char *name) {
  vec_each (named, &dollars->named)
    if (text_equals(named->name, name)) return &named->value;
  return NULL;
}

// Counts from 1, and gives 0 for a name that reaches back too far.
static size_t history_number(const Dollars *dollars, const char *name) {
  size_t count = dollars->history.count;
  if (name[1] != '$') {
    size_t number = strtoul(name + 1, NULL, 10);
    return number ? number : count;
  }
  size_t back = name[2] ? strtoul(name + 2, NULL, 10) : 1;
  return back < count ? count - back : 0;
}

bool dollars_get(const Dollars *dollars, const char *name, Value *value, Error *error) {
  if (names_history(name)) {
    size_t number = history_number(dollars, name);
    if (!number || number > dollars->history.count)
      return error_set(error, "The history has no value %s", name);
    *value = dollars->history.items[number - 1];
  } else {
    const Value *named = find_named(dollars, name);
    *value = named ? *named : (Value){.tag = JDWP_TAG_VOID};
  }
  return value->tag || error_set(error, "%s was an object of a program that has ended", name);
}

bool dollars_set(Dollars *dollars, const char *name, Value value, Error *error) {
  if (names_history(name)) return error_set(error, "A value in the history cannot be changed");
  Value *named = find_named(dollars, name);
  if (named)
    *named = own(dollars, value);
  else
    vec_push(&dollars->named, (struct NamedValue){arena_strdup(&dollars->arena, name), own(dollars, value)});
  return true;
}

void dollars_forget_objects(Dollars *dollars) {
  vec_each (value, &dollars->history)
    if (value_is_object(*value)) *value = (Value){0};
  vec_each (named, &dollars->named)
    if (value_is_object(named->value)) named->value = (Value){0};
}

void dollars_destroy(Dollars *dollars) {
  vec_destroy(&dollars->history);
  vec_destroy(&dollars->named);
  arena_destroy(&dollars->arena);
}
