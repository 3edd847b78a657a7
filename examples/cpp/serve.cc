// Serves a recording to Foxglove, Lichtblick or `tailrace view`, and saves it too.

#include <tailrace/tailrace.h>

#include <iostream>
#include <thread>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc < 2) return 2;
  tailrace::Recording recording("rover");
  if (!recording.save(argv[1]).ok()) return 1;
  const tailrace::Result<tailrace::Server> server = recording.serve({.port = 0});
  if (!server.ok()) {
    std::cerr << server.status().message() << '\n';
    return 1;
  }
  std::cout << "Connect to " << server->url() << '\n' << std::flush;

  // A client gets this whenever it connects.
  recording.log("/camera/calibration", R"({"fx": 525})", {.is_static = true});

  const int steps = argc > 2 ? 50 * std::stoi(argv[2]) : 25;
  for (int step = 0; step < steps; ++step) {
    recording.log("/step", "{\"n\": " + std::to_string(step) + "}");
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return recording.close().ok() ? 0 : 1;
}
