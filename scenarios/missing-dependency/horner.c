int horner(int x) { return x + (x * (x + (x * (x + (x * (x + x)))))); }
