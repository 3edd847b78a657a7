// Logs a whole table in one call, to the file given as the argument.

#include <tailrace/tailrace.h>

#include <iostream>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  tailrace::Recording recording("survey");
  if (const auto file = recording.save(argc > 1 ? argv[1] : "run.mcap"); !file.ok()) {
    std::cerr << file.status().message() << '\n';
    return 1;
  }

  const std::vector<int64_t> times = {1'000'000'000, 2'000'000'000, 3'000'000'000};
  const std::vector<int64_t> pings = {7, 8, 9};
  const std::vector<float> depths = {12.5, 12.25, 13};
  const std::vector<double> positions = {0, 0, 1, 0, 2, 0.5};
  const tailrace::Status sent =
      recording.send_columns("/sonar", {.time_ns = times, .timelines = {{"ping", pings}}},
                             {{"depth", depths}, {"position", positions, 2}});
  return sent.ok() && recording.close().ok() ? 0 : 1;
}
