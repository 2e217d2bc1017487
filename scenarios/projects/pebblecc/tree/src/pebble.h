#ifndef PEBBLE_H
#define PEBBLE_H

#include <stdio.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct {
  enum { T_END, T_NUMBER, T_NAME, T_PUNCT } kind;
  char text[64];
  int value, line;
} Token;

typedef enum {
  N_NUMBER, N_LOCAL, N_ASSIGN, N_BINARY, N_AND, N_OR, N_CALL, N_BLOCK, N_IF, N_LOOP, N_RETURN,
} NodeKind;

/* An `if` is `a ? b : c`, and a loop is `for (; a; c) b`. A block or a call holds a list in `a`. */
typedef struct Node {
  NodeKind kind;
  int value; /* A number, or a local's slot. */
  const char *name; /* An operator, or the function that is called. */
  struct Node *a, *b, *c, *next;
} Node;

typedef struct {
  const char *name;
  int parameters, locals;
  Node *body;
} Function;

typedef struct {
  const char *input, *output;
  int optimise, debug;
} Options;

extern Options options;
extern Token token;

void fail(const char *format, ...);
void *allocate(size_t size);
char *copy(const char *text);

void define(const char *name, int value);
void start_lexer(const char *source);
void advance(void);

Node *new_node(NodeKind kind, Node *a, Node *b);
int parse_function(Function *function);
void fold(Node *node);
void generate(const Function *function);

void emit(const char *format, ...);
void write_assembly(FILE *file);

#endif
