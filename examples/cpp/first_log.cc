// Logs a battery to the file given as the argument.

#include <tailrace/tailrace.h>

#include <iostream>

namespace {

struct Battery {
  double volts = 0;
  double amps = 0;
  TAILRACE_FIELDS("rover.Battery", volts, amps);
};

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  tailrace::Recording recording("rover", {.labels = {{"robot", "r7"}}});
  if (const auto file = recording.save(argc > 1 ? argv[1] : "run.mcap"); !file.ok()) {
    std::cerr << file.status().message() << '\n';
    return 1;
  }

  recording.log("/battery/model", R"({"cells": 6})", {.is_static = true});
  for (int frame = 0; frame < 100; ++frame) {
    recording.set_time("frame", frame);
    recording.log("/battery", Battery{25.2 - 0.01 * frame, 3.5});
  }
  recording.update("/battery", Battery{.amps = 0}, {"amps"});
  recording.log("/log", tailrace::TextLog{"parked"});

  return recording.close().ok() ? 0 : 1;  // Errors have gone to standard error.
}
