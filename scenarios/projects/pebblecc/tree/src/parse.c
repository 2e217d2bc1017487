#include <string.h>
#include "pebble.h"

static const struct {
  const char *name;
  int precedence;
} operators[] = {
    {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {"<=", 7},
    {">", 7},  {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
};

static const char *locals[256];
static int local_count;

static Node *expression(void);

Node *new_node(NodeKind kind, Node *a, Node *b) {
  Node *node = allocate(sizeof *node);
  *node = (Node){.kind = kind, .a = a, .b = b};
  return node;
}

static Node *leaf(NodeKind kind, int value) {
  Node *node = new_node(kind, NULL, NULL);
  node->value = value;
  return node;
}

static Node *operation(const char *name, Node *a, Node *b) {
  Node *node = new_node(!strcmp(name, "&&") ? N_AND : !strcmp(name, "||") ? N_OR : N_BINARY, a, b);
  node->name = name;
  return node;
}

static int accept(const char *text) {
  if (strcmp(token.text, text)) return 0;
  advance();
  return 1;
}

static void expect(const char *text) {
  if (!accept(text)) fail("expected '%s' before '%s'", text, token.text);
}

static const char *identifier(void) {
  if (token.kind != T_NAME) fail("expected a name before '%s'", token.text);
  const char *name = copy(token.text);
  advance();
  return name;
}

static Node *declare(void) {
  if (local_count == COUNT(locals)) fail("too many variables");
  locals[local_count] = identifier();
  return leaf(N_LOCAL, local_count++);
}

static Node *call(const char *name) {
  Node *node = new_node(N_CALL, NULL, NULL), **last = &node->a;
  node->name = name;
  for (int count = 0; !accept(")"); count++, last = &(*last)->next) {
    if (count == 6) fail("more than six arguments");
    if (count) expect(",");
    *last = expression();
  }
  return node;
}

static Node *unary(void) {
  if (accept("-")) return operation("-", leaf(N_NUMBER, 0), unary());
  //@if logical-not
  if (accept("!")) return operation("==", unary(), leaf(N_NUMBER, 0));
  //@end
  //@if complement
  if (accept("~")) return operation("^", unary(), leaf(N_NUMBER, -1));
  //@end
  //@if unary-plus
  if (accept("+")) return unary();
  //@end
  if (accept("(")) {
    Node *inner = expression();
    expect(")");
    return inner;
  }
  if (token.kind == T_NUMBER) {
    Node *number = leaf(N_NUMBER, token.value);
    advance();
    return number;
  }
  const char *name = identifier();
  if (accept("(")) return call(name);
  for (int slot = local_count - 1; slot >= 0; slot--)
    if (!strcmp(locals[slot], name)) return leaf(N_LOCAL, slot);
  fail("'%s' undeclared", name);
  return NULL;
}

static Node *binary(int lowest) {
  Node *left = unary();
  for (int i = 0; i < COUNT(operators); i++)
    if (operators[i].precedence >= lowest && accept(operators[i].name)) {
      left = operation(operators[i].name, left, binary(operators[i].precedence + 1));
      i = -1;
    }
  return left;
}

static Node *expression(void) {
  Node *node = binary(1);
  //@if conditional
  if (accept("?")) {
    node = new_node(N_IF, node, expression());
    expect(":");
    node->c = expression();
  }
  //@end
  if (!accept("=")) return node;
  if (node->kind != N_LOCAL) fail("only a variable can be assigned to");
  return new_node(N_ASSIGN, node, expression());
}

static Node *expression_before(const char *end) {
  Node *node = expression();
  expect(end);
  return node;
}

static Node *statement(void) {
  Node *node;
  //@if empty-statement
  if (accept(";")) return new_node(N_BLOCK, NULL, NULL);
  //@end
  if (accept("{")) {
    node = new_node(N_BLOCK, NULL, NULL);
    for (Node **last = &node->a; !accept("}"); last = &(*last)->next) *last = statement();
  } else if (accept("if")) {
    expect("(");
    node = new_node(N_IF, expression_before(")"), NULL);
    node->b = statement();
    if (accept("else")) node->c = statement();
  } else if (accept("while")) {
    expect("(");
    node = new_node(N_LOOP, expression_before(")"), NULL);
    node->b = statement();
  //@if for-loops
  } else if (accept("for")) {
    expect("(");
    node = new_node(N_BLOCK, statement(), NULL);
    Node *loop = node->a->next = new_node(N_LOOP, expression_before(";"), NULL);
    loop->c = expression_before(")");
    loop->b = statement();
  //@end
  } else if (accept("int")) {
    node = new_node(N_ASSIGN, declare(), NULL);
    expect("=");
    node->b = expression_before(";");
  } else if (accept("return")) node = new_node(N_RETURN, expression_before(";"), NULL);
  else node = expression_before(";");
  return node;
}

int parse_function(Function *function) {
  if (token.kind == T_END) return 0;
  expect("int");
  function->name = identifier();
  expect("(");
  accept("void");
  for (local_count = 0; !accept(")"); declare()) {
    if (local_count == 6) fail("more than six parameters");
    if (local_count) expect(",");
    expect("int");
  }
  function->parameters = local_count;
  function->body = statement();
  function->locals = local_count;
  return 1;
}
