// Classes, interfaces and array types with their members. Each part is read from the VM on first use and kept
// while the connection lasts. If a part cannot be read it looks empty.
//
// A type read from a class file (see class_path.h) has no target, and all its parts from the start.
#pragma once

#include "common/access_flags.h"
#include "debugger/target/lists.h"
#include "debugger/target/signature.h"
#include "debugger/target/source_map.h"
#include "debugger/target/target.h"

typedef struct Field {
  uint64_t id;
  Type *holder;
  const char *name, *signature;
  uint32_t modifiers;
} Field;

typedef struct LineEntry {
  uint32_t bci;
  SourceLine source;
} LineEntry;

typedef struct Variable {
  const char *name, *signature;
  uint32_t slot, start_bci, length;
  bool is_argument;
} Variable;

typedef LIST(LineEntry) LineTable;
typedef LIST(Variable) Variables;
typedef LIST(const uint8_t) Code;

// methods.h has the accessors for the parts that are read on demand.
typedef struct Method {
  uint64_t id;
  Type *holder;
  const char *name, *signature;
  uint32_t modifiers;
  unsigned known_parts;
  LineTable lines;
  Variables variables;
  Code code;
} Method;

typedef LIST(Field) Fields;
typedef LIST(Method) Methods;
typedef LIST(Type *) TypeList;

typedef enum TypePart {
  TYPE_NAME = 1,
  TYPE_SUPER = 2,
  TYPE_INTERFACES = 4,
  TYPE_FIELDS = 8,
  TYPE_METHODS = 16,
  TYPE_SOURCE = 32,
  TYPE_LOADER = 64,
  TYPE_SOURCE_MAP = 128, // Only with TYPE_NAME and TYPE_SOURCE.
  TYPE_ALL_PARTS = 255,
} TypePart;

struct Type {
  Target *target;
  uint64_t id;
  uint8_t tag; // A JdwpTypeTag.
  const char *signature;
  const char *name;          // The binary name, with dots.
  bool initialized;          // Once known to be.
  bool has_unknown_ancestor; // Only a type read from a class file can.
  unsigned known_parts;
  Type *super;
  TypeList interfaces, lineage;
  Fields fields;
  Methods methods;
  const char *source_path;
  SourceMap source_map;
  uint64_t listing; // The last of the target's lists of types that had it.
  unsigned indexed_parts;
  uint64_t loader;
  struct NameBinding *bindings; // What class names meant in this class; the expression layer's cache.
};

// Returns the one Type for an identifier, with its name. Never NULL.
Type *type_by_id(Target *target, uint8_t tag, uint64_t id);
// The same without asking for the name yet; types_load must follow.
Type *type_declare(Target *target, uint8_t tag, uint64_t id);
// Reads a tag and an identifier, and declares that type.
Type *reply_declared_type(Target *target, Reply *reply);
void type_set_signature(Type *type, Arena *arena, const char *signature);
void type_set_source_file(Type *type, Arena *arena, const char *file);
// Reads parts of many types in one exchange.
void types_load(Target *target, Type *const *types, size_t count, unsigned parts);

// Every prepared type.
const Types *target_types(Target *target);
// Each appends some of those: the ones that a name may mean, with the classes nested in them; and the ones
// that have code from a file of this name. The caller checks the rest of the name.
void target_types_named(Target *target, const char *written, Types *out);
void target_types_from_file(Target *target, const char *name, Types *out);
// Returns a loaded type, or NULL. Among several of that name, it prefers one from the loader of `context`.
Type *target_find_type(Target *target, const char *signature, Type *context);

Type *type_super(Type *type);
const TypeList *type_interfaces(Type *type);
// The type, its superclasses, then all their interfaces: the order in which members are looked up.
const TypeList *type_lineage(Type *type);
// Those that the type itself declares.
const Fields *type_fields(Type *type);
const Methods *type_methods(Type *type);
// The type's package as folders, then its file; NULL if the class does not name one.
const char *type_source_path(Type *type);
const SourceMap *type_source_map(Type *type);
uint64_t type_loader(Type *type);
bool type_is_initialized(Type *type);

// Whether a value of this type can be assigned to a variable with that signature.
bool type_extends(Type *type, const char *signature);
// These also find inherited members.
Field *type_find_field(Type *type, const char *name);
Method *type_find_method(Type *type, const char *name, const char *signature);

static inline bool type_is_array(const Type *type) { return *type->signature == '['; }
static inline bool field_is_static(const Field *field) { return field->modifiers & ACC_STATIC; }
static inline bool modifiers_are_synthetic(uint32_t modifiers) {
  return modifiers & (JDWP_SYNTHETIC_BITS | ACC_SYNTHETIC);
}
