#include "demo/rover.h"

#include <cmath>
#include <numbers>
#include <random>
#include <thread>

#include "base/errors.h"
#include "demo/room.h"

namespace tailrace::demo {
namespace {

constexpr int steps_per_second = 100;
constexpr double step_seconds = 1.0 / steps_per_second;
constexpr int steps_per_lap = 24 * steps_per_second;
constexpr double gravity = 9.81;
constexpr double lidar_height = 0.6;
constexpr double camera_height = 0.45;

struct Calibration {
  double wheel_radius = 0.11;
  double track_width = 0.54;
  Vector3 imu_offset = {0.12, 0, 0.2};
  TAILRACE_FIELDS("rover.Calibration", wheel_radius, track_width, imu_offset);
};

struct Imu {
  Vector3 linear_acceleration;
  Vector3 angular_velocity;
  TAILRACE_FIELDS("rover.Imu", linear_acceleration, angular_velocity);
};

struct Odometry {
  Vector3 position;
  double heading = 0;
  double speed = 0;
  TAILRACE_FIELDS("rover.Odometry", position, heading, speed);
};

struct Battery {
  double volts = 0;
  double amps = 0;
  double charge = 0;
  TAILRACE_FIELDS("rover.Battery", volts, amps, charge);
};

struct Mission {
  int64_t lap = 0;
  TAILRACE_FIELDS("rover.Mission", lap);
};

class Rover {
 public:
  /// Returns whether it hit a rock.
  bool advance(int64_t step) {
    const double phase = 2 * std::numbers::pi * static_cast<double>(step) / steps_per_lap;
    const double speed = 1.2 + 0.5 * std::sin(6 * phase);
    if (step % steps_per_lap == 0) x_ = y_ = 0;  // Or it would drift into a wall within the hour.
    acceleration_ = step == 0 ? 0 : (speed - speed_) / step_seconds;
    speed_ = speed;
    turn_rate_ = 0.63 * std::sin(phase);
    heading_ += turn_rate_ * step_seconds;
    x_ += speed_ * std::cos(heading_) * step_seconds;
    y_ += speed_ * std::sin(heading_) * step_seconds;
    amps_ = 2 + 3 * speed_ + 2 * std::max(acceleration_, 0.0);
    charge_ = std::max(0.05, charge_ - amps_ * step_seconds / 20'000);

    const bool hit = std::bernoulli_distribution(step_seconds / 7)(random_);
    jolt_ = hit ? 4 : jolt_ * -0.8;
    return hit;
  }

  Imu imu() {
    return {{measure(acceleration_, 0.05), measure(speed_ * turn_rate_, 0.05),
             measure(gravity + jolt_, 0.08)},
            {measure(0, 0.01), measure(0, 0.01), measure(turn_rate_, 0.01)}};
  }

  Odometry odometry() const { return {{x_, y_, 0}, heading_, speed_}; }

  Viewpoint viewpoint(double height) const { return {{x_, y_, height}, heading_}; }
  Transform3D transform() const {
    return {"room", "rover", {x_, y_, 0}, {0, 0, std::sin(heading_ / 2), std::cos(heading_ / 2)}};
  }

  Battery battery() {
    return {measure(21 + 4.2 * charge_ - 0.04 * amps_, 0.01), measure(amps_, 0.05), charge_};
  }

 private:
  /// As a sensor would read it: with noise, and in steps.
  double measure(double value, double deviation) {
    return std::round(std::normal_distribution(value, deviation)(random_) * 1e4) / 1e4;
  }

  std::mt19937 random_{std::random_device()()};
  double x_ = 0;
  double y_ = 0;
  double heading_ = 0;
  double speed_ = 0;
  double turn_rate_ = 0;
  double acceleration_ = 0;
  double jolt_ = 0;
  double amps_ = 0;
  double charge_ = 1;
};

Status log_what_stays(Recording& recording) {
  recording.log("/calibration", Calibration(), {.is_static = true});
  const Triangles room = model_room();
  recording.log("/room",
                Mesh3D{.positions = room.positions, .colors = room.colors, .frame_id = "room"},
                {.is_static = true});
  const Pinhole lens{.width = Photo::width,
                     .height = Photo::height,
                     .fx = Photo::focal_length,
                     .frame_id = "camera"};
  recording.log("/camera/calibration", lens, {.is_static = true});

  TR_ASSIGN(const Channel mounts, recording.channel("/tf_static", {.latch = 1}));
  mounts.log(Transform3D{"rover", "lidar", {0, 0, lidar_height}});
  // A camera's x is right, its y down and its z ahead.
  mounts.log(Transform3D{"rover", "camera", {0, 0, camera_height}, {-0.5, 0.5, -0.5, 0.5}});
  return {};
}

void log_surroundings(Recording& recording, const Rover& rover) {
  const std::vector<Float3> points = scan_room(rover.viewpoint(lidar_height));
  recording.log("/lidar", Points3D{.positions = points, .frame_id = "lidar"});
  const Photo photo = photograph_room(rover.viewpoint(camera_height));
  recording.log("/camera/image", Image{.width = Photo::width,
                                       .height = Photo::height,
                                       .encoding = "rgb8",
                                       .data = std::as_bytes(std::span(photo.rgb)),
                                       .frame_id = "camera"});
}

}  // namespace

Status drive_rover(Recording& recording, std::optional<std::chrono::duration<double>> duration,
                   const std::stop_token& stop) {
  Rover rover;
  TR_TRY(log_what_stays(recording));
  TR_ASSIGN(const Channel mission, recording.channel("/mission", {.latch = 1}));

  const auto start = std::chrono::steady_clock::now();
  for (int64_t step = 0; !stop.stop_requested(); ++step) {
    const std::chrono::duration<double> elapsed(static_cast<double>(step) * step_seconds);
    if (duration && elapsed >= *duration) break;
    std::this_thread::sleep_until(start + elapsed);

    recording.set_time("step", step);
    if (rover.advance(step)) recording.log("/log", TextLog{"Hit a rock", LogLevel::warning});
    recording.log("/imu", rover.imu());
    if (step % 5 == 0) recording.log("/odom", rover.odometry());
    if (step % 5 == 0) recording.log("/tf", rover.transform());
    if (step % 10 == 0) log_surroundings(recording, rover);
    if (step % 20 == 0) recording.log("/battery", rover.battery());
    if (step % steps_per_lap == 0) mission.log(Mission{step / steps_per_lap + 1});
  }
  return {};
}

}  // namespace tailrace::demo
