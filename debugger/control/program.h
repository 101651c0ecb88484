// The program to debug, as a `java` command line describes it, and how to launch it. A source file is
// compiled with -g into a private folder.
#pragma once

#include "debugger/target/class_path.h"
#include "debugger/target/process.h"

typedef enum ProgramKind {
  PROGRAM_NONE,
  PROGRAM_CLASS,
  PROGRAM_JAR,
  PROGRAM_MODULE,
  PROGRAM_SOURCE
} ProgramKind;

// A zeroed Program is none.
typedef struct Program {
  const char *java; // NULL for the cjvm beside this executable.
  Strings options;
  const char *class_path, *module_path; // NULL if not given.
  const char *source_release;
  ProgramKind kind;
  const char *subject; // The class, jar, module or source file.
  Strings arguments;
  Redirection redirection;

  const char *main_class; // Once known.
  const char *source_root, *build_folder;
  struct timespec compiled_version; // When the source that was compiled had last been changed.
  Arena arena;
} Program;

// Takes a java option with its value, or else the main class and all arguments after it. Returns how many
// words it took, or 0 with an error. The words must last.
size_t program_take_words(Program *program, char *const *words, size_t count, Error *error);
void program_destroy(Program *program);

// Compiles a source file into `folder`, if this is the first time or it has changed. Does nothing for the
// other kinds.
bool program_compile(Program *program, const char *folder, bool always, Error *error);
// Fills in the class path and finds the main class.
bool program_survey(Program *program, ClassPath *class_path, Error *error);
// Starts the VM, suspended. Returns its JDWP socket, or -1.
int program_launch(Program *program, Process *process, Error *error);
