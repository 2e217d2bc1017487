int sum(int count) {
  int total = 0;
  while (count) {
    total = total + count;
    if (TRACE) trace(total);
    count = count - 1;
  }
  return total;
}
