#include "vm/interp/intrinsics/support.h"

#include "common/text.h"
#include "vm/classes/loader.h"

// By the hash of the method's name, which spares interning every name of the tables at start-up.
enum { BUCKET_COUNT = 512 };
static const IntrinsicEntry *buckets[BUCKET_COUNT];

static void fill_buckets(void) {
  const IntrinsicEntry *const tables[] = {array_intrinsics,       number_intrinsics, string_intrinsics,
                                          checksum_intrinsics,    cipher_intrinsics, digest_intrinsics,
                                          big_integer_intrinsics, base64_intrinsics};
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    for (const IntrinsicEntry *entry = tables[i]; entry->name; entry++) {
      size_t at = hash_bytes(entry->name, strlen(entry->name));
      while (buckets[at % BUCKET_COUNT]) at++;
      buckets[at % BUCKET_COUNT] = entry;
    }
  }
}

const IntrinsicEntry *intrinsic_for(const Method *method) {
  static pthread_once_t filled = PTHREAD_ONCE_INIT;
  if (method->holder->loader != boot_loader) return NULL;
  pthread_once(&filled, fill_buckets);
  const IntrinsicEntry *entry;
  for (size_t at = hash_bytes(method->name->text, method->name->length); (entry = buckets[at % BUCKET_COUNT]);
       at++)
    if (text_equals(entry->holder, method->holder->name->text) &&
        text_equals(entry->name, method->name->text) &&
        text_equals(entry->descriptor, method->descriptor->text))
      break;
  return entry;
}
