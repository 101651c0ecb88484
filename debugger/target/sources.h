// Finding source files. After the user's own folders and archives, it looks where Maven, Gradle and plain
// javac layouts keep them relative to the class path, in -sources.jar files, below the current folder, and in
// the JDK's src.zip.
#pragma once

#include "debugger/target/class_path.h"

typedef struct SourceFile {
  const char *name; // Without its folder.
  const char *path; // Where it was found.
  Texts lines;
} SourceFile;

// Zeroed apart from `class_path`, it is ready.
typedef struct Sources {
  ClassPath *class_path;
  Strings user_roots;
  const char *java_home; // NULL if unknown.
  Arena arena, names;
  VEC(struct SourceRoot) roots;
  TextMap files;
} Sources;

// The newest is searched first.
void sources_add_root(Sources *sources, const char *folder_or_archive);
void sources_set_java_home(Sources *sources, const char *java_home);
// Forgets what was found and read. Files that were lent are gone.
void sources_refresh(Sources *sources);
void sources_destroy(Sources *sources);

// Takes a path such as "java/util/Map.java". Returns NULL if it is nowhere.
const SourceFile *sources_find(Sources *sources, const char *relative_path);
const SourceFile *sources_of_type(Sources *sources, Type *type);
// The type's package as folders, then its file; NULL if the class does not name one.
const char *type_source_path(Type *type, Arena *arena);
// What the file imports, such as "java.util.*"; with `statics`, its static imports.
Texts source_imports(const SourceFile *file, bool statics, Arena *arena);
// Drops the lines' ends and a byte order mark.
Texts split_lines(const char *text, Arena *arena);
const char *without_byte_order_mark(const char *text);
