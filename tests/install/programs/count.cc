// Logs the next number for each line of its input.

#include <iostream>

#include "tailrace/tailrace.h"

struct Count {
  int32_t n = 0;
  TAILRACE_FIELDS("test.Count", n);
};

int main(int /*argc*/, char** argv) {
  tailrace::Recording recording("rover");
  if (!recording.save(argv[1]).ok() || !recording.serve({.port = 0}).ok()) return 1;
  Count count;
  for (std::string line; std::getline(std::cin, line); ++count.n) recording.log("/n", count);
  return recording.close().ok() ? 0 : 1;
}
