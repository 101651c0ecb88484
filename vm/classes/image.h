// The JDK's run-time image, lib/modules. It is mapped, and classes are used where they lie.
#pragma once

#include "common/error.h"

// A class file's contents.
typedef struct ClassBytes {
  const uint8_t *data; // NULL when there is no such file.
  size_t size_bytes;
  bool allocated; // From malloc, and the receiver's to free; otherwise it lasts for ever.
} ClassBytes;

bool image_open(const char *java_home, Error *error);
// A number that changes with the file's contents, and with its address.
uint64_t image_identity(void);
// Whether it is mapped at the address that archived classes expect.
bool image_is_in_place(void);
// Thread-safe.
ClassBytes image_find_class(const char *module, const char *class_name);
