#include <stdlib.h>
#include <string.h>
#include "pebble.h"

Options options;

static const char *const ignored_options[] = {
#define IGNORE(option) option,
#include "options.def"
};

static void define_option(char *definition) {
  char *equals = strchr(definition, '=');
  if (equals) *equals = 0;
  define(definition, equals ? atoi(equals + 1) : 1);
}

static int is_ignored(const char *option) {
  for (int i = 0; i < COUNT(ignored_options); i++)
    if (!strcmp(option, ignored_options[i])) return 1;
  return 0;
}

static void parse_options(char **word) {
  for (; *word; word++) {
    if (!strcmp(*word, "-o") && word[1]) options.output = *++word;
    else if (!strcmp(*word, "-g")) options.debug = 1;
    //@if size-level
    else if (!strcmp(*word, "-Os")) options.optimise = 1;
    //@end
    else if (!strncmp(*word, "-O", 2)) options.optimise = (*word)[2] ? atoi(*word + 2) : 1;
    else if (!strncmp(*word, "-D", 2)) define_option(*word + 2);
    else if (**word != '-') options.input = *word;
    else if (!is_ignored(*word)) fail("unknown option '%s'", *word);
  }
  if (!options.input) fail("no input file");
}

static char *read_file(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END)) fail("cannot read '%s'", path);
  size_t size = ftell(file);
  char *text = allocate(size + 1);
  rewind(file);
  if (fread(text, 1, size, file) != size) fail("cannot read '%s'", path);
  fclose(file);
  return text;
}

int main(int argc, char **argv) {
  Function function;
  if (argc == 2 && !strcmp(argv[1], "--version")) return puts("pebblecc 1") < 0;
#define PREDEFINE(name, value) define(#name, value);
#include "macros.def"
  parse_options(argv + 1);
  start_lexer(read_file(options.input));
  if (options.debug) emit(".file \"%s\"", options.input);
  while (parse_function(&function)) {
    if (options.optimise) fold(function.body);
    generate(&function);
  }
  FILE *output = options.output ? fopen(options.output, "w") : stdout;
  if (!output) fail("cannot write '%s'", options.output);
  write_assembly(output);
  return fclose(output) != 0;
}
