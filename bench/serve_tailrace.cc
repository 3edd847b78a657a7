// Serves one channel of 100-byte messages, as serving.py describes.

#include <algorithm>
#include <iostream>
#include <thread>

#include "tailrace/tailrace.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using Clock = std::chrono::steady_clock;
  if (argc != 3) return 2;
  const int ticks = std::stoi(argv[1]);
  const int per_tick = std::stoi(argv[2]);

  tailrace::Recording recording("bench");
  const tailrace::Server server = *recording.serve({.port = 0, .linger = {}});
  const tailrace::Channel channel = *recording.channel("/small", {.encoding = "raw"});
  const std::string payload(100, 'x');
  channel.log(payload);
  if (!recording.flush().ok()) return 1;
  std::cout << server.port() << '\n' << std::flush;
  std::cin.get();

  // Timing each call would slow down a fast logger.
  const bool times_calls = per_tick <= 100;
  std::vector<int64_t> nanos;
  nanos.reserve(times_calls ? size_t{1} * ticks * per_tick : 0);
  const Clock::time_point start = Clock::now();
  const Clock::time_point end = start + std::chrono::milliseconds(ticks);
  for (int tick = 0; tick < ticks && Clock::now() < end; ++tick) {
    std::this_thread::sleep_until(start + std::chrono::milliseconds(tick));
    for (int i = 0; i < per_tick; ++i) {
      const Clock::time_point before = times_calls ? Clock::now() : start;
      channel.log(payload);
      if (times_calls) nanos.push_back((Clock::now() - before).count());
    }
  }
  std::ranges::sort(nanos);
  if (times_calls) std::cout << nanos[nanos.size() / 2] << ' ' << nanos[nanos.size() * 99 / 100];
}
