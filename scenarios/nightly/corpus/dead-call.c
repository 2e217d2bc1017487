int main(void) {
  if (2 - 2) report();
  return 0;
}
