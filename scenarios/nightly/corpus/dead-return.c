int pick(int x) {
  if (0) return 0;
  return x;
}
