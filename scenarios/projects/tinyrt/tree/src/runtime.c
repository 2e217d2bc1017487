/* All that a program needs to link without a C library. */
int main(void);

void _start(void) {
  for (main();;) {}
}

/* Counters stay in memory, where a debugger reads them. */
void __gcov_init(void *unit) {}
void __gcov_exit(void) {}
//@if no-merge-stub
//@else
void __gcov_merge_add(void *counters, unsigned count) {}
//@end

#include "interrupts.inc"
