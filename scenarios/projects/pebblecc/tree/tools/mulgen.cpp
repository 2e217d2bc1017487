//@if multiply-table
// Usage: mulgen JOBS. Prints the constants that one shift and one addition or subtraction can multiply by.
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

constexpr int kBits = 26;

// Indexed by the constant. Each worker has a table of its own, so that none needs a lock.
using Shifts = std::vector<signed char>;

static void search(Shifts *found, int first, int step) {
  for (int shift = 2 + first; shift < kBits; shift += step) {
    (*found)[(1 << shift) + 1] = shift;
    (*found)[(1 << shift) - 1] = -shift;
  }
}

int main(int argc, char **argv) {
  const int jobs = argc > 1 ? std::atoi(argv[1]) : 1;
  std::vector<Shifts> tables(jobs);
  for (Shifts &table : tables) table.resize(1 << kBits);
  std::vector<std::thread> workers;
  for (int job = 0; job < jobs; job++) workers.emplace_back(search, &tables[job], job, jobs);
  for (std::thread &worker : workers) worker.join();
  for (int constant = 3; constant < 1 << 16; constant++)
    for (const Shifts &table : tables)
      if (const int shift = table[constant])
        std::printf("MULTIPLY(%d, %d, \"%s\")\n", constant, std::abs(shift), shift > 0 ? "add" : "sub");
}
//@end
