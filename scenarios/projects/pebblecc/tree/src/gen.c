#include <assert.h>
#include <string.h>
//@if use-intmath
#include <intmath/intmath.h>
//@end
#include "pebble.h"

typedef struct {
  const char *name, *code;
} Pattern;

#define COMPARE(condition) "cmp %ecx, %eax; set" condition " %al; movzb %al, %eax"

/* The left operand is in %eax, and the right one in %ecx. */
static const Pattern operators[] = {
    {"+", "add %ecx, %eax"}, {"-", "sub %ecx, %eax"}, {"*", "imul %ecx, %eax"},
    {"&", "and %ecx, %eax"}, {"|", "or %ecx, %eax"},  {"^", "xor %ecx, %eax"},
    {"<<", "sal %cl, %eax"}, {">>", "sar %cl, %eax"}, {"/", "cltd; idiv %ecx"},
    {"==", COMPARE("e")},    {"!=", COMPARE("ne")},   {"<", COMPARE("l")},
    {"<=", COMPARE("le")},   {">", COMPARE("g")},     {">=", COMPARE("ge")},
    {"%", "cltd; idiv %ecx; mov %edx, %eax"},
};

static const Pattern builtins[] = {
#define BUILTIN(name, code) {"__builtin_" #name, code},
#include "builtins.def"
};

static const char *const arguments[] = {"di", "si", "dx", "cx", "8", "9"};
static int labels, pushed;

static void generate_node(const Node *node);

static const char *find(const Pattern *patterns, int count, const char *name) {
  for (int i = 0; i < count; i++)
    if (!strcmp(patterns[i].name, name)) return patterns[i].code;
  return NULL;
}

static int offset(int slot) { return -8 * (slot + 1); }

static void push(void) {
  emit("push %%rax");
  pushed++;
}

static void pop(const char *name) {
  emit("pop %%r%s", name);
  pushed--;
}

//@if scratch-registers
static int is_call_free(const Node *node) {
  return !node || (node->kind != N_CALL && is_call_free(node->a) && is_call_free(node->b) && is_call_free(node->c));
}

/* The bug: nothing goes back to the stack when the registers run out. */
static void generate_in_register(const Node *right) {
  static int in_use;
  assert(in_use < 4 && "out of scratch registers");
  emit("mov %%eax, %%r%dd", 8 + in_use++);
  generate_node(right);
  emit("mov %%eax, %%ecx");
  emit("mov %%r%dd, %%eax", 8 + --in_use);
}

//@end
static void generate_right_operand(const Node *right) {
  //@if scratch-registers
  if (options.optimise >= 2 && is_call_free(right)) {
    generate_in_register(right);
    return;
  }
  //@end
  push();
  generate_node(right);
  emit("mov %%eax, %%ecx");
  pop("ax");
}

static void generate_binary(const Node *node) {
  generate_node(node->a);
  //@if multiply-table
  if (!strcmp(node->name, "*") && node->b->kind == N_NUMBER) switch (node->b->value) {
#define MULTIPLY(constant, shift, then) \
  case constant: emit("mov %%eax, %%ecx; sal $%d, %%eax; %s %%ecx, %%eax", shift, then); return;
#include "multiply.inc"
  }
  //@end
  //@if immediate-operands
  if (node->b->kind == N_NUMBER) emit("mov $%d, %%ecx", node->b->value);
  else generate_right_operand(node->b);
  //@else
  generate_right_operand(node->b);
  //@end
  emit("%s", find(operators, COUNT(operators), node->name));
}

static void generate_call(const Node *node) {
  int count = 0;
  for (const Node *argument = node->a; argument; argument = argument->next, count++) {
    generate_node(argument);
    push();
  }
  while (count) pop(arguments[--count]);
  const char *builtin = find(builtins, COUNT(builtins), node->name);
  if (builtin) emit("%s", builtin);
  else emit(pushed % 2 ? "sub $8, %%rsp; call %s; add $8, %%rsp" : "call %s", node->name);
}

static void generate_test(const Node *condition, const char *jump, int label) {
  generate_node(condition);
  //@if test-instruction
  emit("test %%eax, %%eax");
  //@else
  emit("cmp $0, %%eax");
  //@end
  emit("%s .L%d", jump, label);
}

static void generate_node(const Node *node) {
  if (!node) return;
  int first = labels++, end = labels++;
  switch (node->kind) {
  case N_NUMBER: emit("mov $%d, %%eax", node->value); break;
  case N_LOCAL: emit("mov %d(%%rbp), %%eax", offset(node->value)); break;
  case N_BINARY: generate_binary(node); break;
  case N_CALL: generate_call(node); break;
  case N_ASSIGN:
    generate_node(node->b);
    emit("mov %%eax, %d(%%rbp)", offset(node->a->value));
    break;
  case N_AND:
  case N_OR:
    generate_test(node->a, node->kind == N_AND ? "je" : "jne", end);
    generate_test(node->b, "jmp", end);
    emit(".L%d: setne %%al; movzb %%al, %%eax", end);
    break;
  case N_BLOCK:
    for (const Node *item = node->a; item; item = item->next) generate_node(item);
    break;
  case N_IF:
    generate_test(node->a, "je", first);
    generate_node(node->b);
    emit("jmp .L%d; .L%d:", end, first);
    generate_node(node->c);
    emit(".L%d:", end);
    break;
  case N_LOOP:
    //@if align-loops
    if (options.optimise >= 2) emit(".p2align 4");
    //@end
    emit(".L%d:", first);
    generate_test(node->a, "je", end);
    generate_node(node->b);
    generate_node(node->c);
    emit("jmp .L%d; .L%d:", first, end);
    break;
  case N_RETURN:
    generate_node(node->a);
    emit("leave; ret");
    break;
  }
}

void generate(const Function *function) {
  //@if use-intmath
  int frame = intmath_round_up(8 * function->locals, 16);
  //@else
  int frame = (8 * function->locals + 15) / 16 * 16;
  //@end
  emit(".globl %s; %s:", function->name, function->name);
  emit("push %%rbp; mov %%rsp, %%rbp; sub $%d, %%rsp", frame);
  for (int i = 0; i < function->parameters; i++) emit("mov %%r%s, %d(%%rbp)", arguments[i], offset(i));
  generate_node(function->body);
  assert(pushed == 0);
  emit("xor %%eax, %%eax; leave; ret");
}
