#include "heapdump/format.h"

const HprofRootKind hprof_root_kinds[256] = {
#define X(name, tag, ids, words, description) [tag] = {description, ids, words},
    HPROF_ROOTS(X)
#undef X
};

const uint8_t hprof_primitive_bytes[256] = {
#define X(name, code, descriptor, bytes, java_name) [code] = (bytes),
    HPROF_PRIMITIVES(X)
#undef X
};

HprofType hprof_type_of_descriptor(char first) {
  switch (first) {
#define X(name, code, descriptor, ...) \
  case descriptor: return HPROF_##name;
    HPROF_PRIMITIVES(X)
#undef X
  default: return HPROF_OBJECT;
  }
}

const char *hprof_type_name(HprofType type) {
  switch (type) {
#define X(name, code, descriptor, bytes, java_name) \
  case code: return java_name;
    HPROF_PRIMITIVES(X)
#undef X
  default: return "object";
  }
}
