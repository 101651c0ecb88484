#include "debugger/expr/indexing.h"

#include "common/text.h"
#include "debugger/expr/arithmetic.h"
#include "debugger/expr/convert.h"
#include "debugger/expr/overloads.h"
#include "debugger/target/collections.h"
#include "debugger/target/invoke.h"
#include "debugger/target/signature.h"
#include "debugger/target/well_known.h"

#include <inttypes.h>

enum { MOST_SEARCHED = 1000 };

bool values_are_alike(Target *target, Value a, Value b) {
  if (value_is_string(a) && value_is_string(b)) {
    const char *left = object_text(target, a), *right = object_text(target, b);
    return left && right && text_equals(left, right);
  }
  a = value_unbox(target, a);
  b = value_unbox(target, b);
  if (value_is_reference(a) || value_is_reference(b))
    return value_is_reference(a) && value_is_reference(b) && !a.text && !b.text && a.object == b.object;
  return a.integer == b.integer && (a.tag == b.tag || (tag_is_integral(a.tag) && tag_is_integral(b.tag)));
}

static bool look_up(const Scope *scope, Value map, Value key, Value *result) {
  Contents contents = {0};
  contents_read(scope->target, map, 0, SIZE_MAX, &contents);
  Values keys = {0};
  for (size_t i = 0; i + 1 < contents.items.count; i += 2) vec_push(&keys, contents.items.items[i]);
  objects_prefetch(scope->target, keys.items, keys.count);
  *result = value_object(0);
  for (size_t i = 0; i < keys.count; i++)
    if (values_are_alike(scope->target, keys.items[i], key)) *result = contents.items.items[2 * i + 1];
  vec_destroy(&keys);
  return !contents.more || error_set(scope->error, "Interrupted");
}

// The `get` of these takes no lock and changes nothing.
static bool has_harmless_get(Target *target, Value collection) {
  static const char *const CLASSES[] = {"java.util.HashMap",
                                        "java.util.LinkedHashMap",
                                        "java.util.TreeMap",
                                        "java.util.LinkedList",
                                        "java.util.concurrent.ConcurrentHashMap",
                                        "java.util.concurrent.ConcurrentSkipListMap"};
  const Type *type = object_type(target, collection);
  for (size_t i = 0; type && i < COUNT_OF(CLASSES); i++)
    if (text_equals(type->name, CLASSES[i])) return !object_get(target, collection, "accessOrder").integer;
  return false;
}

static bool call_get(const Scope *scope, Value collection, const char *signature, Value key, Value *result) {
  Call call = {type_find_method(object_type(scope->target, collection), "get", signature), collection, &key,
               .argument_count = 1};
  return call.method && target_call(scope->target, &call, result);
}

static bool box_like(const Scope *scope, Value *number, const Type *box) {
  uint8_t tag = unboxed_tag(box->signature);
  if (tag_is_integral(number->tag) && tag == JDWP_TAG_LONG) *number = primitive_convert(*number, tag);
  return convert_for_assignment(scope, number, box->signature);
}

// A number is boxed as the map's first key is, so that `map[5]` also finds a Long.
static bool ask_map(const Scope *scope, Value map, Value first_key, Value key, Value *result) {
  const Type *key_type = object_type(scope->target, first_key);
  bool is_ready =
      value_is_string(key) || (!value_is_reference(key) && key_type &&
                               primitive_by_box(key_type->signature) && box_like(scope, &key, key_type));
  return is_ready && call_get(scope, map, "(" SIGNATURE_OBJECT ")" SIGNATURE_OBJECT, key, result);
}

bool collection_element(const Scope *scope, const Node *node, Value collection, Value key, Value *result) {
  Contents contents;
  if (!contents_read(scope->target, collection, 0, 1, &contents))
    return error_set(scope->error, "\"%.*s\" is not an array or a known collection", NODE_SOURCE(node->left));
  bool asks = scope->may_run_code && contents.items.count &&
              (contents.size < 0 || contents.size > MOST_SEARCHED) &&
              has_harmless_get(scope->target, collection);
  key = value_unbox(scope->target, key);
  if (contents.kind == CONTENTS_MAP)
    return (asks && ask_map(scope, collection, *contents.items.items, key, result)) ||
           look_up(scope, collection, key, result);
  if (!tag_is_integral(key.tag))
    return error_set(scope->error, "\"%.*s\" is not an index", NODE_SOURCE(node->right));
  bool is_in_range = key.integer >= 0 && (contents.size < 0 || key.integer < contents.size);
  if (is_in_range && asks &&
      call_get(scope, collection, "(I)" SIGNATURE_OBJECT, value_integer(JDWP_TAG_INT, key.integer), result))
    return true;
  if (!is_in_range || !contents_read(scope->target, collection, key.integer, 1, &contents) ||
      !contents.items.count)
    return error_set(scope->error, "IndexOutOfBoundsException: there is no element %" PRId64, key.integer);
  *result = contents.items.items[0];
  return true;
}
