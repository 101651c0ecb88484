// An expression's tree. The parser builds it and the checker gives it types and meanings. Then it is either
// evaluated over JDWP or compiled into a program that cjvm runs. A tree serves one scope, so users of an
// expression keep its text and parse it afresh.
#pragma once

#include "common/jdwp_vendor.h"
#include "debugger/target/methods.h"

// The type of the literal `null`.
#define SIGNATURE_NULL "N"

typedef enum NodeKind {
  NODE_LITERAL,
  NODE_NAME,          // The checker turns it into another kind.
  NODE_THIS,          // Also `super`, by its name.
  NODE_DOLLAR,        // $, $2, $name.
  NODE_MEMBER,        // left.name
  NODE_INDEX,         // left[right]
  NODE_SLICE,         // left@right, where left is an index. Only `print` takes it, as a whole expression.
  NODE_CALL,          // left.name(arguments), where left may be missing.
  NODE_NEW,           // new name(arguments)
  NODE_NEW_ARRAY,     // new name[arguments]..., or new name[]{arguments}
  NODE_CLASS_LITERAL, // name.class
  NODE_CAST,          // (name) left
  NODE_INSTANCEOF,    // left instanceof name
  NODE_UNARY,         // NEGATE, NOT, or ADD for a plus sign.
  NODE_BINARY,
  NODE_LOGICAL,     // && and ||, as AND and OR.
  NODE_CONDITIONAL, // test ? left : right
  NODE_ASSIGN,      // Also compound assignment, ++ and --.
  // Only the checker makes these.
  NODE_LOCAL,
  NODE_TYPE,
  NODE_PACKAGE,
} NodeKind;

typedef struct Node Node;
typedef LIST(Node *) Nodes;

struct Node {
  NodeKind kind;
  const char *source; // The text that it was parsed from.
  int source_length;
  const char *name; // Also an operator's symbol.
  int dimensions;   // Pairs of brackets after a type's name.
  JdwpOperation operation;
  bool is_compound, is_postfix, has_initializer;
  Value value;
  Node *test, *left, *right;
  Nodes arguments;

  // From the checker.
  const char *signature; // The static type, or NULL if only the operands' run-time classes can tell it.
  const char *named;     // The signature of the type that `name` and `dimensions` spell.
  Type *type;            // The class of a NODE_TYPE, and that of `named` if it is loaded.
  uint8_t operand_tag;   // What an operator converts its operands to; 0 if they are references.
  const Variable *variable;
  Field *field; // NULL for an array's length.
  Method *method;
  bool spreads_arguments; // The last arguments go into a varargs array.

  // From the evaluator: the run-time class of the value, unless it is a primitive or null.
  Type *actual;
};

// The arguments for "%.*s".
#define NODE_SOURCE(node) (node)->source_length, (node)->source

// Each returns NULL or false after a syntax error.
Node *parse_expression(const char *text, Arena *arena, Error *error);
// Expressions separated by commas.
bool parse_expressions(const char *text, Arena *arena, Nodes *nodes, Error *error);
// Whether evaluating it could run the program's code or change anything.
bool node_has_effects(const Node *node);
