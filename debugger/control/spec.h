// How users name places in the code, and which classes and locations such a name means.
//
//   Shop.java:21    com/acme/Shop.java:21    Shop:21    Shop.java:21 lambda 2
//   Shop.total      com.acme.Shop.total(Order, int)     total     Shop.<init>
#pragma once

#include "debugger/target/class_path.h"

enum { ANY_LAMBDA = -1 };

typedef struct Spec {
  const char *text;
  const char *file;       // With as much of its path as was given.
  const char *java_file;  // Its bare name, if it is a Java file, which no source map names.
  const char *class_name; // NULL with a file, or for a member of any of the program's own classes.
  const char *member;     // A method or a field. NULL with a line, or for a whole class.
  const char *parameters; // What the parentheses held, or NULL.
  int line;
  int lambda;  // Counts the lambdas on the line from 1; 0 is the code around them.
  bool is_own; // The name fits one of the program's classes, so it does not mean a namesake in the JDK.
} Spec;

typedef VEC(Location) Locations;

// A bare line number is in `default_file`, which may be NULL.
bool spec_parse(const char *text, const char *default_file, Arena *arena, Spec *spec, Error *error);
// Takes `Class.member` or `member`.
bool spec_parse_member(const char *text, Arena *arena, Spec *spec, Error *error);

// Appends the loaded classes that it names.
void spec_loaded_types(const Spec *spec, Target *target, Types *out);
// Appends those on the class path. Returns false if there could be more, since there were too many to read.
bool spec_class_path_types(const Spec *spec, ClassPath *class_path, Types *out);
bool spec_matches_type(const Spec *spec, Type *type);
// Whether a line of such a class is from the file that the spec means.
bool spec_matches_file_of(const Spec *spec, const Method *method, const LineEntry *entry);
// Appends the locations in one such class. A method is entered at its first instruction.
void spec_locations(const Spec *spec, Type *type, Locations *out);
// Returns NULL if the class has no such field.
Field *spec_field(const Spec *spec, Type *type);
