int nest(int a, int b) { return a - (b - (a - (b - (a - (b - a))))); }
