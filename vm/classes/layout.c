// Gives fields their offsets. Space is handed out in 8-byte words, and a word that a smaller field splits
// leaves at most one gap of each smaller size, which later fields fill, those of subclasses included.
#include "vm/classes/define.h"
#include "vm/runtime/object.h"

typedef struct Layout {
  uint32_t end;
  uint32_t *gaps; // As Class.gaps.
} Layout;

static uint32_t place(Layout *layout, uint32_t shift) {
  if (shift == 3) return (layout->end += 8) - 8;
  uint32_t offset = layout->gaps[shift];
  if (offset) {
    layout->gaps[shift] = 0;
    return offset;
  }
  offset = place(layout, shift + 1);
  layout->gaps[shift] = offset + (1U << shift);
  return offset;
}

// References come first, so they get ascending offsets, and adjacent ones if there is no gap yet. Returns how
// many there are.
static uint32_t place_fields(Class *cls, Layout *layout, bool statics) {
  uint32_t references = 0;
  each_field (field, cls) {
    if (field_is_static(field) != statics || field->type != TYPE_REF) continue;
    field->offset = place(layout, type_shift(TYPE_REF));
    references++;
  }
  each_field (field, cls) {
    if (field_is_static(field) == statics && field->type != TYPE_REF)
      field->offset = place(layout, type_shift(field->type));
  }
  return references;
}

static bool is_referent(const Field *field) {
  return field->holder->shape == SHAPE_REFERENCE && field->holder->super->shape != SHAPE_REFERENCE &&
         field->name == SYM("referent");
}

static void list_references(Class *cls, uint32_t added) {
  uint32_t *offsets = loader_alloc(cls->owner, (cls->reference_count + added) * sizeof *offsets);
  for (uint32_t i = 0; i < cls->reference_count; i++) offsets[i] = cls->reference_offsets[i];
  each_field (field, cls) {
    if (!field_is_static(field) && field->type == TYPE_REF && !is_referent(field))
      offsets[cls->reference_count++] = field->offset;
  }
  cls->reference_offsets = offsets;
}

void class_lay_out_instance(Class *cls) {
  Layout layout = {sizeof(Object), cls->gaps};
  if (cls->super) {
    layout.end = cls->super->instance_bytes;
    memcpy(cls->gaps, cls->super->gaps, sizeof cls->gaps);
    cls->reference_offsets = cls->super->reference_offsets;
    cls->reference_count = cls->super->reference_count;
  }
  uint32_t references = place_fields(cls, &layout, false);
  if (references) list_references(cls, references);
  cls->instance_bytes = layout.end;
}

void class_lay_out_statics(Class *cls) {
  uint32_t gaps[COUNT_OF(cls->gaps)] = {0};
  Layout layout = {known.Class->instance_bytes, gaps};
  cls->static_references_offset = layout.end;
  cls->static_reference_count = place_fields(cls, &layout, true);
  cls->mirror_bytes = layout.end;
}
