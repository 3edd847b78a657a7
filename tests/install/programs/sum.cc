// Prints the sum of what count.cc logged.

#include <iostream>

#include "tailrace/database.h"

int main(int /*argc*/, char** argv) {
  const auto database = tailrace::Database::open({argv[1]});
  std::cout << (*database->sql(R"(SELECT sum(n)::INT AS n FROM "/n")"))[0]["n"].text();
}
