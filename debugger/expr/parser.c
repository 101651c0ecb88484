// Recursive descent, with precedence climbing for the binary operators (JLS 15).
#include "common/text.h"
#include "debugger/expr/lexer.h"
#include "debugger/expr/tree.h"

enum { MAX_NESTING = 200, MAX_DIMENSIONS = 255, RELATIONAL = 7 };

typedef struct Parser {
  const Token *at;
  Arena *arena;
  Error *error;
  int nesting;
} Parser;

static const struct Operator {
  const char *symbol;
  int precedence;
  JdwpOperation operation;
  bool has_compound_form;
} OPERATORS[] = {
    {"||", 1, JDWP_OP_OR, false},
    {"&&", 2, JDWP_OP_AND, false},
    {"|", 3, JDWP_OP_OR, true},
    {"^", 4, JDWP_OP_XOR, true},
    {"&", 5, JDWP_OP_AND, true},
    {"==", 6, JDWP_OP_EQUAL, false},
    {"!=", 6, JDWP_OP_NOT_EQUAL, false},
    {"<", RELATIONAL, JDWP_OP_LESS, false},
    {"<=", RELATIONAL, JDWP_OP_LESS_OR_EQUAL, false},
    {">", RELATIONAL, JDWP_OP_GREATER, false},
    {">=", RELATIONAL, JDWP_OP_GREATER_OR_EQUAL, false},
    {"<<", 8, JDWP_OP_SHIFT_LEFT, true},
    {">>", 8, JDWP_OP_SHIFT_RIGHT, true},
    {">>>", 8, JDWP_OP_SHIFT_RIGHT_UNSIGNED, true},
    {"+", 9, JDWP_OP_ADD, true},
    {"-", 9, JDWP_OP_SUBTRACT, true},
    {"*", 10, JDWP_OP_MULTIPLY, true},
    {"/", 10, JDWP_OP_DIVIDE, true},
    {"%", 10, JDWP_OP_REMAINDER, true},
};

static Node *parse_assignment(Parser *parser);
static Node *parse_unary(Parser *parser);

static bool sees(const Parser *parser, const char *text) { return text_equals(parser->at->text, text); }

static bool accept(Parser *parser, const char *text) {
  if (!sees(parser, text)) return false;
  parser->at++;
  return true;
}

static Node *syntax_error(const Parser *parser) {
  for (const Token *token = parser->at; token->kind != TOKEN_END; token++) {
    if (!text_equals(token->text, "->") && !text_equals(token->text, "::")) continue;
    error_set(parser->error, "Lambdas and method references cannot be used in the debugger's expressions");
    return NULL;
  }
  if (parser->at->kind == TOKEN_END)
    error_set(parser->error, "A syntax error: the expression ends too soon");
  else
    error_set(parser->error, "A syntax error in expression, near `%.60s'", parser->at->start);
  return NULL;
}

static bool expect(Parser *parser, const char *text) { return accept(parser, text) || syntax_error(parser); }

// Completes a node whose text runs from `start` to the last token taken.
static Node *finish(const Parser *parser, const char *start, Node node) {
  node.source = start;
  node.source_length = (int)(parser->at[-1].end - start);
  return arena_copy(parser->arena, &node, sizeof node);
}

static Node *constant(const Parser *parser, int64_t number) {
  return finish(parser, parser->at[-1].start,
                (Node){NODE_LITERAL, .value = value_integer(JDWP_TAG_INT, number)});
}

// Generic types are erased at run time, so their arguments are only stepped over.
static void skip_type_arguments(Parser *parser) {
  const Token *token = parser->at;
  if (!sees(parser, "<")) return;
  for (int depth = 0; token->kind == TOKEN_NAME || token->kind == TOKEN_SYMBOL; token++) {
    size_t closed = strspn(token->text, ">");
    if (token->kind == TOKEN_SYMBOL && token->text[closed] &&
        (token->text[1] || !strchr("<,.?[]", *token->text)))
      return;
    depth += (*token->text == '<') - (int)closed;
    if (depth > 0) continue;
    if (depth == 0) parser->at = token + 1;
    return;
  }
}

static void parse_empty_brackets(Parser *parser, Node *node) {
  for (; sees(parser, "[") && text_equals(parser->at[1].text, "]") && node->dimensions < MAX_DIMENSIONS;
       parser->at += 2)
    node->dimensions++;
}

// Fills in `name` and `dimensions`. Takes nothing and returns false unless a name comes next.
static bool parse_type(Parser *parser, Node *node) {
  if (parser->at->kind != TOKEN_NAME) return false;
  node->name = parser->at++->text;
  for (; sees(parser, ".") && parser->at[1].kind == TOKEN_NAME && !text_equals(parser->at[1].text, "class");
       parser->at += 2)
    node->name = arena_printf(parser->arena, "%s.%s", node->name, parser->at[1].text);
  skip_type_arguments(parser);
  parse_empty_brackets(parser, node);
  return true;
}

static void append_node(Parser *parser, Nodes *nodes, Node *node) {
  bool is_full = (nodes->count & (nodes->count - 1)) == 0; // The capacity is a power of two.
  if (is_full) {
    Node **items = arena_array(parser->arena, Node *, MAX(1, nodes->count * 2));
    for (size_t i = 0; i < nodes->count; i++) items[i] = nodes->items[i];
    nodes->items = items;
  }
  nodes->items[nodes->count++] = node;
}

// Parses up to and including the closing symbol, which is "" for the end of the text.
static bool parse_list(Parser *parser, const char *closer, Nodes *nodes) {
  while (!sees(parser, closer)) {
    Node *node = !nodes->count || expect(parser, ",") ? parse_assignment(parser) : NULL;
    if (!node) return false;
    append_node(parser, nodes, node);
  }
  return !*closer || accept(parser, closer);
}

static Node *parse_new(Parser *parser, const char *start) {
  Node node = {.kind = NODE_NEW_ARRAY};
  if (!parse_type(parser, &node)) return syntax_error(parser);
  if (node.dimensions) {
    node.has_initializer = true;
    return expect(parser, "{") && parse_list(parser, "}", &node.arguments) ? finish(parser, start, node)
                                                                           : NULL;
  }
  if (accept(parser, "(")) {
    node.kind = NODE_NEW;
    return parse_list(parser, ")", &node.arguments) ? finish(parser, start, node) : NULL;
  }
  do {
    Node *length = expect(parser, "[") ? parse_assignment(parser) : NULL;
    if (!length || !expect(parser, "]")) return NULL;
    append_node(parser, &node.arguments, length);
  } while (++node.dimensions < MAX_DIMENSIONS && sees(parser, "[") && !text_equals(parser->at[1].text, "]"));
  parse_empty_brackets(parser, &node);
  return finish(parser, start, node);
}

// A name, or a call if parentheses follow.
static Node *parse_selection(Parser *parser, const char *start, Node *owner) {
  if (parser->at->kind != TOKEN_NAME) return syntax_error(parser);
  Node node = {owner ? NODE_MEMBER : NODE_NAME, .name = parser->at++->text, .left = owner};
  if (accept(parser, "(")) {
    node.kind = NODE_CALL;
    if (!parse_list(parser, ")", &node.arguments)) return NULL;
  }
  return finish(parser, start, node);
}

static Node *try_class_literal(Parser *parser) {
  Parser ahead = *parser;
  Node node = {.kind = NODE_CLASS_LITERAL};
  if (!parse_type(&ahead, &node) || !accept(&ahead, ".") || !accept(&ahead, "class")) return NULL;
  const char *start = parser->at->start;
  *parser = ahead;
  return finish(parser, start, node);
}

static Node *parse_primary(Parser *parser) {
  const Token *token = parser->at;
  if (accept(parser, "(")) {
    Node *inner = parse_assignment(parser);
    return inner && expect(parser, ")") ? inner : NULL;
  }
  if (accept(parser, "new")) return parse_new(parser, token->start);
  if (accept(parser, "this") || accept(parser, "super"))
    return finish(parser, token->start, (Node){NODE_THIS, .name = token->text});
  if (token->kind == TOKEN_LITERAL || *token->text == '$') {
    parser->at++;
    return finish(
        parser, token->start,
        (Node){*token->text == '$' ? NODE_DOLLAR : NODE_LITERAL, .name = token->text, .value = token->value});
  }
  Node *literal = try_class_literal(parser);
  return literal ? literal : parse_selection(parser, token->start, NULL);
}

static Node *increment(Parser *parser, const char *start, const char *symbol, Node *operand,
                       bool is_postfix) {
  return finish(parser, start,
                (Node){NODE_ASSIGN, .name = symbol,
                       .operation = *symbol == '+' ? JDWP_OP_ADD : JDWP_OP_SUBTRACT, .is_compound = true,
                       .is_postfix = is_postfix, .left = operand, .right = constant(parser, 1)});
}

static Node *parse_postfix(Parser *parser) {
  const char *start = parser->at->start;
  Node *node = parse_primary(parser);
  while (node) {
    if (accept(parser, ".")) {
      skip_type_arguments(parser);
      node = parse_selection(parser, start, node);
    } else if (accept(parser, "[")) {
      Node *index = parse_assignment(parser);
      node = index && expect(parser, "]")
                 ? finish(parser, start, (Node){NODE_INDEX, .left = node, .right = index})
                 : NULL;
    } else if (accept(parser, "++") || accept(parser, "--")) {
      node = increment(parser, start, parser->at[-1].text, node, true);
    } else {
      break;
    }
  }
  return node;
}

// `(a) - b` subtracts and `(int) - b` casts: only a primitive type can be followed by a sign (JLS 15.16).
static bool accept_cast(Parser *parser, Node *cast) {
  Parser ahead = *parser;
  if (!accept(&ahead, "(") || !parse_type(&ahead, cast) || !accept(&ahead, ")")) return false;
  bool starts_operand = ahead.at->kind == TOKEN_LITERAL ||
                        (ahead.at->kind == TOKEN_NAME && !sees(&ahead, "instanceof")) || sees(&ahead, "(") ||
                        sees(&ahead, "!") || sees(&ahead, "~");
  if (!starts_operand && !primitive_by_keyword(cast->name)) return false;
  *parser = ahead;
  return true;
}

static Node *parse_prefixed(Parser *parser) {
  const Token *token = parser->at;
  Node node = {.kind = NODE_CAST};
  if (accept_cast(parser, &node))
    return (node.left = parse_unary(parser)) ? finish(parser, token->start, node) : NULL;
  if (!accept(parser, "-") && !accept(parser, "+") && !accept(parser, "!") && !accept(parser, "~") &&
      !accept(parser, "++") && !accept(parser, "--"))
    return parse_postfix(parser);
  if (text_equals(token->text, "-") && accept(parser, "2147483648")) return constant(parser, INT32_MIN);
  Node *operand = parse_unary(parser);
  if (!operand) return NULL;
  if (token->text[1]) return increment(parser, token->start, token->text, operand, false);
  node = (Node){NODE_UNARY, .name = token->text, .left = operand};
  node.operation = *token->text == '-' ? JDWP_OP_NEGATE : *token->text == '!' ? JDWP_OP_NOT : JDWP_OP_ADD;
  if (*token->text == '~')
    node = (Node){NODE_BINARY, .name = "~", .operation = JDWP_OP_XOR, .left = operand,
                  .right = constant(parser, -1)};
  return finish(parser, token->start, node);
}

static Node *parse_nested(Parser *parser, Node *(*parse)(Parser *parser)) {
  if (parser->nesting == MAX_NESTING) {
    error_set(parser->error, "The expression is nested too deeply");
    return NULL;
  }
  parser->nesting++;
  Node *node = parse(parser);
  parser->nesting--;
  return node;
}

static Node *parse_unary(Parser *parser) { return parse_nested(parser, parse_prefixed); }

static const struct Operator *next_operator(const Parser *parser, const char *suffix) {
  for (const struct Operator *it = OPERATORS; it < OPERATORS + COUNT_OF(OPERATORS); it++) {
    const char *text = parser->at->text;
    if (text_starts_with(text, it->symbol) && text_equals(text + strlen(it->symbol), suffix) &&
        (!*suffix || it->has_compound_form))
      return it;
  }
  return NULL;
}

static Node *parse_binary(Parser *parser, int least_precedence) {
  const char *start = parser->at->start;
  Node *left = parse_unary(parser);
  while (left) {
    if (least_precedence <= RELATIONAL && accept(parser, "instanceof")) {
      Node test = {NODE_INSTANCEOF, .left = left};
      left = parse_type(parser, &test) ? finish(parser, start, test) : syntax_error(parser);
      if (left && parser->at->kind == TOKEN_NAME && !sees(parser, "instanceof")) {
        error_set(parser->error, "instanceof takes no variable here: members are found without a cast");
        return NULL;
      }
      continue;
    }
    const struct Operator *found = next_operator(parser, "");
    if (!found || found->precedence < least_precedence) break;
    parser->at++;
    Node node = {found->precedence <= 2 ? NODE_LOGICAL : NODE_BINARY, .name = found->symbol,
                 .operation = found->operation, .left = left,
                 .right = parse_binary(parser, found->precedence + 1)};
    left = node.right ? finish(parser, start, node) : NULL;
  }
  return left;
}

static Node *parse_right_associative(Parser *parser) {
  const char *start = parser->at->start;
  Node node = {NODE_ASSIGN, .left = parse_binary(parser, 0), .name = "="};
  if (!node.left) return NULL;
  const struct Operator *compound = next_operator(parser, "=");
  if (compound) {
    parser->at++;
    node = (Node){NODE_ASSIGN, .name = compound->symbol, .operation = compound->operation,
                  .is_compound = true, .left = node.left};
  } else if (accept(parser, "?")) {
    node = (Node){NODE_CONDITIONAL, .test = node.left, .left = parse_assignment(parser)};
    if (!node.left || !expect(parser, ":")) return NULL;
  } else if (node.left->kind == NODE_INDEX && accept(parser, "@")) {
    node.kind = NODE_SLICE;
  } else if (!accept(parser, "=")) {
    return node.left;
  }
  return (node.right = parse_assignment(parser)) ? finish(parser, start, node) : NULL;
}

static Node *parse_assignment(Parser *parser) { return parse_nested(parser, parse_right_associative); }

Node *parse_expression(const char *text, Arena *arena, Error *error) {
  Parser parser = {lex(text, arena, error), arena, error, 0};
  Node *node = parser.at ? parse_assignment(&parser) : NULL;
  return !node || parser.at->kind == TOKEN_END ? node : syntax_error(&parser);
}

bool parse_expressions(const char *text, Arena *arena, Nodes *nodes, Error *error) {
  Parser parser = {lex(text, arena, error), arena, error, 0};
  *nodes = (Nodes){0};
  return parser.at && parse_list(&parser, "", nodes);
}

bool node_has_effects(const Node *node) {
  if (!node) return false;
  if (node->kind == NODE_CALL || node->kind == NODE_NEW || node->kind == NODE_NEW_ARRAY ||
      node->kind == NODE_ASSIGN)
    return true;
  return node_has_effects(node->test) || node_has_effects(node->left) || node_has_effects(node->right);
}
