// Reads every message of a file through the public API, and prints the digest that ordered.py
// describes.

#include <tailrace/messages.h>

#include <cstring>
#include <iostream>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  uint64_t count = 0;
  uint64_t steps_back = 0;
  uint64_t sum = 0;
  tailrace::Time last_time = 0;
  const auto add = [&](const tailrace::RawMessage& message) {
    uint64_t stamp = 0;
    if (message.payload.size() >= sizeof stamp) {
      std::memcpy(&stamp, message.payload.data(), sizeof stamp);
    }
    ++count;
    steps_back += message.log_time < last_time ? 1 : 0;
    sum += stamp ^ static_cast<uint64_t>(message.log_time);
    last_time = message.log_time;
    return true;
  };
  const auto report = tailrace::read_messages({argv + 1, argv + argc}, add);
  if (!report.ok()) {
    std::cerr << report.status().message() << '\n';
    return 1;
  }
  std::cout << count << ' ' << steps_back << ' ' << sum << '\n';
  return report->problems.empty() ? 0 : 1;
}
