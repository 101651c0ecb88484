// Where the boot loader looks: for a package of one of its modules, in --patch-module and then the image; for
// any other package, in -Xbootclasspath/a.
#pragma once

#include "vm/classes/image.h"
#include "vm/classes/symbol.h"

typedef struct BootClassFile {
  ClassBytes bytes;
  const char *source; // Lasts for ever.
  bool from_image;
} BootClassFile;

// All are leaves, and thread-safe after the first.
void boot_path_init(void);
// Adds folders and jars, separated by colons.
void boot_path_append(const char *path);
BootClassFile boot_path_find(const Symbol *class_name);
