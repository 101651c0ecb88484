// Finding source files. After the user's own folders and archives, it looks where Maven, Gradle and plain
// javac layouts keep them relative to the class path, in -sources.jar files, below the current folder, and in
// the JDK's src.zip.
#pragma once

#include "debugger/target/class_path.h"
#include "debugger/target/lines.h"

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

// Takes a path such as "java/util/Map.java". Returns NULL if it is nowhere, or for NULL.
const SourceFile *sources_find(Sources *sources, const char *relative_path);
// What the file imports, such as "java.util.*"; with `statics`, its static imports.
Texts source_imports(const SourceFile *file, bool statics, Arena *arena);
