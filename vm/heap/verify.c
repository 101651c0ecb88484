// VerifyHeap: the bitmap notes where objects start, and then every reference must point to such a place.
#include "vm/heap/collection.h"
#include "vm/heap/heap.h"
#include "vm/heap/marks.h"
#include "vm/heap/roots.h"
#include "vm/heap/slots.h"
#include "vm/os/fatal.h"
#include "vm/os/memory.h"

static const char *occasion;

static bool is_object(const Object *object) {
  return (const char *)object >= spaces.start && (const char *)object < spaces.end &&
         (uintptr_t)object % OBJECT_ALIGNMENT == 0 && is_marked(ref_encode(object));
}

static void check_header(Object *object, void *context UNUSED) {
  if (object->class_word >= LOW_MEMORY_END || (object->status & LOCK_MASK) == LOCK_FORWARDED)
    fatal("%s, the object at %p has a bad header", occasion, (void *)object);
  Ref ref = ref_encode(object);
  marks.bits[ref / 64] |= (uint64_t)1 << ref % 64;
  uintptr_t card = align_up((uintptr_t)object, CARD_BYTES);
  if (!is_young(object) && card < (uintptr_t)object + object_bytes(object) &&
      spaces.card_objects[card >> CARD_SHIFT] != ref)
    fatal("%s, the old object at %p is not on record", occasion, (void *)object);
}

static void check_slot(Ref *slot, void *holder) {
  Object *target = ref_decode(*slot);
  const char *fault = NULL;
  if (target && !is_object(target))
    fault = "is not an object";
  else if (is_young(target) && !is_young(slot) && heap_cards[(uintptr_t)slot >> CARD_SHIFT] == CARD_CLEAN)
    fault = "is young, but the card is clean";
  if (fault)
    fatal("%s, %p at offset %td of the %s at %p %s", occasion, (void *)target, (char *)slot - (char *)holder,
          object_class(holder)->name->text, holder, fault);
}

static void check_slots(Object *object, void *context UNUSED) {
  object_each_slot(object, check_slot, object);
}

static void check_root(RootVisitor *visitor UNUSED, Object **slot) {
  if (*slot && !is_object(*slot))
    fatal("%s, the root at %p holds %p, which is not an object", occasion, (void *)slot, (void *)*slot);
}

void heap_verify(const char *when) {
  occasion = when;
  marks_begin();
  heap_each_object(check_header, NULL);
  heap_each_object(check_slots, NULL);
  roots_visit_all(&(RootVisitor){check_root}, false);
  marks_clear();
}
