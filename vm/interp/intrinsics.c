#include "vm/interp/intrinsics.h"

#include "common/map.h"
#include "vm/classes/loader.h"
#include "vm/runtime/strings.h"

#define INTRINSIC(name) static bool name(const Value *args, Value *result)

static bool yield(Value *result, Value value) {
  *result = value;
  return true;
}

INTRINSIC(string_length_of) { return yield(result, int_value(string_length(args[0].ref))); }

INTRINSIC(string_char_at) {
  const Object *string = args[0].ref;
  uint32_t index = args[1].i;
  if (index >= (uint32_t)string_length(string)) return false;
  const void *data = object_at(string_value(string), ARRAY_BASE);
  return yield(result,
               int_value(string_is_latin1(string) ? ((uint8_t *)data)[index] : ((uint16_t *)data)[index]));
}

typedef struct IntrinsicEntry {
  const char *holder, *name, *descriptor;
  Intrinsic function;
} IntrinsicEntry;

static const IntrinsicEntry entries[] = {
    {"java/lang/String", "length", "()I", string_length_of},
    {"java/lang/String", "charAt", "(I)C", string_char_at},
};

static uint64_t key_of(const Symbol *holder, const Symbol *name, const Symbol *descriptor) {
  return hash_u64(hash_u64((uintptr_t)holder) ^ (uintptr_t)name) ^ (uintptr_t)descriptor;
}

Intrinsic intrinsic_for(const Method *method) {
  static Map by_key;
  if (method->holder->loader != boot_loader) return NULL;
  for (size_t i = by_key.count; i < COUNT_OF(entries); i++) {
    const IntrinsicEntry *entry = &entries[i];
    map_put(&by_key, key_of(symbol_of(entry->holder), symbol_of(entry->name), symbol_of(entry->descriptor)),
            (void *)entry);
  }
  const IntrinsicEntry *entry =
      map_get(&by_key, key_of(method->holder->name, method->name, method->descriptor));
  return entry ? entry->function : NULL;
}
