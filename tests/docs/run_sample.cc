// doc_sample NAME runs one of the manual's C++ samples.

#include "docs/surroundings.h"

int main(int /*argc*/, char** argv) try {
  samples.at(argv[1])();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
