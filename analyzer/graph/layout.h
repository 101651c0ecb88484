// How the JVM laid out its objects, which a dump does not say. Identifiers are addresses, though, and most
// objects have a neighbour right after them: the layout that predicts the most distances is the one in use.
#pragma once

#include "analyzer/graph/address_index.h"
#include "analyzer/graph/catalog.h"
#include "analyzer/graph/classes.h"

typedef struct Layout {
  unsigned header_bytes, reference_bytes, array_header_bytes, alignment;
  bool fills_gaps; // From JDK 15 on, a class puts fields in the gaps that its superclasses leave.
} Layout;

// `address_bits` is the bitwise or of all addresses.
Layout layout_infer(const HprofFile *file, const Spans *spans, const Classes *classes,
                    const AddressIndex *index, uint64_t address_bits);

uint64_t layout_instance_bytes(const Layout *layout, const JavaClass *class);
// Of the class itself, as an object.
uint64_t layout_class_bytes(const Layout *layout, const JavaClass *class);

static inline uint64_t layout_array_bytes(const Layout *layout, HprofType element_type, uint32_t length) {
  uint64_t data_bytes = (uint64_t)length * hprof_type_bytes(element_type, layout->reference_bytes);
  return align_up(layout->array_header_bytes + data_bytes, layout->alignment);
}
