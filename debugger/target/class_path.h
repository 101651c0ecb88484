// The classes on the program's class path, read from their files. They let the debugger check a breakpoint,
// list a method and complete names before the program has loaded them, or has even started.
#pragma once

#include "debugger/target/methods.h"

typedef struct ClassEntry {
  const char *name;      // The binary name, with dots.
  const char *container; // A folder or a jar.
  bool in_archive;
  Type *type;
} ClassEntry;

typedef VEC(ClassEntry) ClassEntries;

// A zeroed ClassPath is empty and ready.
typedef struct ClassPath {
  Arena arena;
  Strings containers; // Absolute paths that exist.
  ClassEntries classes;
  NameIndex by_name, by_package;
  bool indexed;
  struct zip *archive; // The one last read from.
  const char *archive_path;
} ClassPath;

// Adds the parts of a list such as "out:lib/*", with what the manifests of its jars name.
void class_path_add(ClassPath *path, const char *list, const char *base_folder);
// Each part of a module path is a module, or a folder of jars and exploded modules.
void class_path_add_modules(ClassPath *path, const char *list);
// Reads the files afresh on next use.
void class_path_refresh(ClassPath *path);
void class_path_destroy(ClassPath *path);

const ClassEntries *class_path_classes(ClassPath *path);
// Lists of ClassEntry: as name_index_get_classes gives them, and those of the same package as a class.
const IndexList *class_path_named(ClassPath *path, const char *written);
const IndexList *class_path_package_of(ClassPath *path, const char *name);
ClassEntry *class_path_find(ClassPath *path, const char *name);
// Returns NULL if the file is malformed or holds another class. Its lineage has only classes of this path.
Type *class_path_type(ClassPath *path, ClassEntry *entry);
bool class_path_read(ClassPath *path, const ClassEntry *entry, Buffer *bytes);
// The path of a class that is not in an archive.
const char *class_entry_file(const ClassEntry *entry, Arena *arena);

// Appends a member of a zip file. Members of more than 64 MiB are refused.
bool archive_read(struct zip *archive, const char *member, Buffer *bytes);
// Returns NULL if the jar's manifest lacks it.
char *manifest_attribute(struct zip *jar, const char *name, Arena *arena);
