#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include "pebble.h"

typedef struct Macro {
  const char *name;
  int value;
  struct Macro *next;
} Macro;

Token token;
static const char *cursor;
static Macro *macros;
static const char *const pairs[] = {"==", "!=", "<=", ">=", "<<", ">>", "&&", "||"};

void define(const char *name, int value) {
  Macro *macro = allocate(sizeof *macro);
  *macro = (Macro){name, value, macros};
  macros = macro;
}

static void skip_space(void) {
  for (;;) {
    if (isspace((unsigned char)*cursor)) token.line += *cursor++ == '\n';
    //@if line-comments
    else if (!strncmp(cursor, "//", 2)) cursor += strcspn(cursor, "\n");
    //@end
    else if (!strncmp(cursor, "/*", 2)) {
      const char *end = strstr(cursor + 2, "*/");
      if (!end) fail("unterminated comment");
      while (cursor < end + 2) token.line += *cursor++ == '\n';
    } else return;
  }
}

static void expand_macro(void) {
  for (Macro *macro = macros; macro; macro = macro->next)
    if (!strcmp(macro->name, token.text)) {
      token.kind = T_NUMBER;
      token.value = macro->value;
      return;
    }
}

void advance(void) {
  skip_space();
  const char *start = cursor;
  if (!*cursor) token.kind = T_END;
  else if (isdigit((unsigned char)*cursor)) {
    token.kind = T_NUMBER;
    //@if hex-numbers
    token.value = (int)strtol(start, (char **)&cursor, 0);
    //@else
    token.value = (int)strtol(start, (char **)&cursor, 10);
    //@end
  //@if character-constants
  } else if (*cursor == '\'' && cursor[1] && cursor[2] == '\'') {
    token.kind = T_NUMBER;
    token.value = cursor[1];
    cursor += 3;
  //@end
  } else if (isalpha((unsigned char)*cursor) || *cursor == '_') {
    token.kind = T_NAME;
    while (isalnum((unsigned char)*cursor) || *cursor == '_') cursor++;
  } else {
    token.kind = T_PUNCT;
    cursor++;
    for (int i = 0; i < COUNT(pairs); i++) cursor += !strncmp(start, pairs[i], 2);
  }
  snprintf(token.text, sizeof token.text, "%.*s", (int)(cursor - start), start);
  if (token.kind == T_NAME) expand_macro();
}

void start_lexer(const char *source) {
  cursor = source;
  token.line = 1;
  advance();
}
