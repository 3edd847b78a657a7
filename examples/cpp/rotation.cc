// Logs ten simulated minutes to the folder given as the argument, and keeps the last three. Each
// file has the calibration, the transforms and the mode, though they were logged only at the start.

#include <tailrace/tailrace.h>

#include <cmath>
#include <iostream>

using namespace std::chrono_literals;

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  tailrace::Recording recording("rover");
  const auto files = recording.save(argc > 1 ? argv[1] : "run/", {.rotate_every = 1min, .keep = 3});
  if (!files.ok()) {
    std::cerr << files.status().message() << '\n';
    return 1;
  }

  recording.log("/camera/calibration",
                tailrace::Pinhole{.width = 640, .height = 480, .fx = 525, .fy = 525},
                {.time_ns = 0, .is_static = true});
  const tailrace::Channel mounts = *recording.channel("/tf_static", {.latch = 1});
  mounts.log(tailrace::Transform3D{"base", "camera", {0.3, 0, 0.5}}, {.time_ns = 0});
  mounts.log(tailrace::Transform3D{"base", "lidar", {0, 0, 0.7}}, {.time_ns = 0});
  recording.channel("/mode", {.latch = 1})->log(R"({"name": "auto"})", {.time_ns = 0});

  const tailrace::Channel speed = *recording.channel("/speed");
  for (std::chrono::nanoseconds time = 0s; time < 10min; time += 100ms) {
    const double seconds = std::chrono::duration<double>(time).count();
    speed.log(tailrace::Scalars{1 + std::sin(seconds)}, {.time_ns = time.count()});
  }
  return recording.close().ok() ? 0 : 1;
}
