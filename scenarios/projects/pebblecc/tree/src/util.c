#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include "pebble.h"

void fail(const char *format, ...) {
  va_list arguments;
  if (token.line) fprintf(stderr, "%s:%d: error: ", options.input, token.line);
  else fputs("pebblecc: error: ", stderr);
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  exit(1);
}

void *allocate(size_t size) {
  void *memory = calloc(1, size);
  if (!memory) fail("cannot allocate %zu bytes", size);
  return memory;
}

char *copy(const char *text) { return strcpy(allocate(strlen(text) + 1), text); }
