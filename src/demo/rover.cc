#include "demo/rover.h"

#include <cmath>
#include <deque>
#include <numbers>
#include <random>
#include <thread>

#include "base/errors.h"
#include "base/json_writer.h"
#include "base/time.h"
#include "demo/room.h"

namespace tailrace::demo {
namespace {

constexpr int steps_per_second = 100;
constexpr double step_seconds = 1.0 / steps_per_second;
constexpr int steps_per_lap = 24 * steps_per_second;
constexpr double gravity = 9.81;
constexpr double lidar_height = 0.6;
constexpr double camera_height = 0.45;
constexpr double wheel_base = 0.48;
constexpr size_t poses_in_trail = 12;

/// Its lengths are those above, and those of Calibration.
constexpr std::string_view rover_urdf =
#include "demo/rover.urdf.inc"
    ;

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

struct State {
  std::string_view mode;
  bool is_bumped = false;
  TAILRACE_FIELDS("rover.State", mode, is_bumped);
};

struct Description {
  std::string_view data;
  TAILRACE_FIELDS("rover.Description", data);
};

struct Trail {
  std::string_view frame_id;
  std::deque<Pose> poses;
};

}  // namespace
}  // namespace tailrace::demo

/// With the numbers of Foxglove's type.
template <>
inline constexpr auto tailrace::field_table<tailrace::demo::Trail> =
    FieldTable("foxglove.PosesInFrame", field("frame_id", &demo::Trail::frame_id, 2),
               field("poses", &demo::Trail::poses, 3));

namespace tailrace::demo {
namespace {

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
    const Calibration wheels;
    for (const int side : {0, 1}) {
      const double ground_speed = speed_ + (side - 0.5) * wheels.track_width * turn_rate_;
      wheel_angles_.at(side) += ground_speed / wheels.wheel_radius * step_seconds;
    }
    amps_ = 2 + 3 * speed_ + 2 * std::max(acceleration_, 0.0);
    charge_ = std::max(0.05, charge_ - amps_ * step_seconds / 20'000);

    const bool hit = std::bernoulli_distribution(step_seconds / 7)(random_);
    jolt_ = hit ? 4 : jolt_ * -0.8;
    steps_since_hit_ = hit ? 0 : steps_since_hit_ + 1;
    return hit;
  }

  Imu imu() {
    return {{measure(acceleration_, 0.05), measure(speed_ * turn_rate_, 0.05),
             measure(gravity + jolt_, 0.08)},
            {measure(0, 0.01), measure(0, 0.01), measure(turn_rate_, 0.01)}};
  }

  Odometry odometry() const { return {{x_, y_, 0}, heading_, speed_}; }

  Viewpoint viewpoint(double height) const { return {{x_, y_, height}, heading_}; }
  Pose pose() const {
    return {{x_, y_, 0}, {0, 0, std::sin(heading_ / 2), std::cos(heading_ / 2)}};
  }

  /// Of its wheels, and last of itself.
  std::array<Transform3D, 5> transforms(int64_t stamp) const {
    const auto wheel = [&](std::string_view name, double ahead, int side) {
      const Calibration sizes;
      const double half_angle = wheel_angles_.at(side) / 2;
      return Transform3D{"rover",
                         name,
                         {ahead, (0.5 - side) * sizes.track_width, sizes.wheel_radius},
                         {0, std::sin(half_angle), 0, std::cos(half_angle)},
                         stamp};
    };
    return {wheel("front_left_wheel", wheel_base / 2, 0),
            wheel("front_right_wheel", wheel_base / 2, 1),
            wheel("rear_left_wheel", -wheel_base / 2, 0),
            wheel("rear_right_wheel", -wheel_base / 2, 1),
            {"room", "rover", pose().position, pose().orientation, stamp}};
  }

  State state() const {
    const bool is_bumped = steps_since_hit_ < steps_per_second;
    if (std::abs(turn_rate_) < 0.4) return {"cruising", is_bumped};
    return {turn_rate_ > 0 ? "turning left" : "turning right", is_bumped};
  }

  /// The room's x points east, and its y north.
  GpsFix fix() {
    constexpr double degree = std::numbers::pi / 180;
    constexpr double metres_in_degree = 111'320;
    constexpr double latitude = 47.3769;
    static constexpr std::array<double, 9> covariance = {4e-4, 0, 0, 0, 4e-4, 0, 0, 0, 25e-4};
    return {
        .latitude = latitude + measure(y_, 0.02) / metres_in_degree,
        .longitude = 8.5417 + measure(x_, 0.02) / (metres_in_degree * std::cos(latitude * degree)),
        .altitude = measure(408, 0.05),
        .position_covariance = covariance,
        .heading = std::fmod(450 * degree - heading_, 360 * degree),
        .frame_id = "rover"};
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
  std::array<double, 2> wheel_angles_ = {};  ///< Left and right.
  int64_t steps_since_hit_ = steps_per_second;
};

/// The lap that it is to drive, and a pad at its start.
void log_route(Recording& recording) {
  Rover rehearsal;
  std::vector<Float3> route;
  for (int step = 0; step < steps_per_lap; ++step) {
    rehearsal.advance(step);
    const auto [x, y, z] = rehearsal.pose().position;
    if (step % 15 == 0) route.push_back({static_cast<float>(x), static_cast<float>(y), 0.03F});
  }
  constexpr Color green = {34, 170, 94};
  recording.log("/route",
                Lines{.positions = route,
                      .type = LineType::loop,
                      .colors = {&green, 1},
                      .thickness = 2,
                      .thickness_in_pixels = true,
                      .id = "lap",
                      .frame_id = "room"},
                {.is_static = true});
  constexpr Float3 pad = {0, 0, 0.01F};
  constexpr Float3 pad_size = {0.9F, 0.8F, 0.02F};
  recording.log("/route",
                Boxes{.centers = {&pad, 1},
                      .sizes = {&pad_size, 1},
                      .colors = {&green, 1},
                      .id = "start",
                      .frame_id = "room"},
                {.is_static = true});
}

/// As a ROS bridge would send it in JSON, since no built-in type is a grid.
Status log_map(Recording& recording) {
  std::string text;
  JsonWriter json(text);
  json.begin_object().key("header").begin_object().member("frame_id", "room").end_object();
  json.key("info").begin_object().member("resolution", FloorPlan::cell_size);
  json.member("width", FloorPlan::cells_across).member("height", FloorPlan::cells_across);
  json.key("origin").begin_object().key("position").begin_object();
  json.member("x", FloorPlan::corner).member("y", FloorPlan::corner).member("z", 0.01).end_object();
  json.key("orientation").raw(R"({"x":0,"y":0,"z":0,"w":1})").end_object().end_object();
  json.key("data").begin_array();
  for (const int8_t cell : map_room().cells) json.value(int{cell});
  json.end_array().end_object();
  const Schema schema{"nav_msgs/OccupancyGrid", "jsonschema", R"({"type":"object"})"};
  TR_ASSIGN(const Channel map,
            recording.channel("/map", {.encoding = "json", .schema = schema, .is_static = true}));
  return map.log(text);
}

Status log_what_stays(Recording& recording) {
  recording.log("/robot_description", Description{rover_urdf}, {.is_static = true});
  log_route(recording);
  TR_TRY(log_map(recording));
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

void log_surroundings(Recording& recording, const Rover& rover, int64_t stamp) {
  const std::vector<Float3> points = scan_room(rover.viewpoint(lidar_height));
  recording.log("/lidar",
                Points3D{.positions = points, .frame_id = "lidar", .timestamp_ns = stamp});
  const Photo photo = photograph_room(rover.viewpoint(camera_height));
  recording.log("/camera/image", Image{.width = Photo::width,
                                       .height = Photo::height,
                                       .encoding = "rgb8",
                                       .data = std::as_bytes(std::span(photo.rgb)),
                                       .frame_id = "camera",
                                       .timestamp_ns = stamp});
}

/// Marks the place for a while.
void log_rock(Recording& recording, const Rover& rover, int64_t number) {
  recording.log("/log", TextLog{"Hit a rock", LogLevel::warning});
  const auto [x, y, z] = rover.pose().position;
  const Float3 centre = {static_cast<float>(x), static_cast<float>(y), 0.06F};
  constexpr Float3 size = {0.2F, 0.16F, 0.12F};
  constexpr Color red = {220, 60, 60};
  constexpr int64_t most_ids = 16;
  recording.log("/rocks", Boxes{.centers = {&centre, 1},
                                .sizes = {&size, 1},
                                .colors = {&red, 1},
                                .id = concat("rock ", number % most_ids),
                                .frame_id = "room",
                                .lifetime_ns = 20 * nanos_per_second});
}

void extend(Trail& trail, const Rover& rover) {
  if (trail.poses.size() == poses_in_trail) trail.poses.pop_front();
  trail.poses.emplace_back(rover.pose()).position.z = 0.04;
}

}  // namespace

Status drive_rover(Recording& recording, std::optional<std::chrono::duration<double>> duration,
                   const std::stop_token& stop) {
  Rover rover;
  Trail trail{"room"};
  int64_t rocks = 0;
  TR_TRY(log_what_stays(recording));
  TR_ASSIGN(const Channel mission, recording.channel("/mission", {.latch = 1}));

  const auto start = std::chrono::steady_clock::now();
  for (int64_t step = 0; !stop.stop_requested(); ++step) {
    const std::chrono::duration<double> elapsed(static_cast<double>(step) * step_seconds);
    if (duration && elapsed >= *duration) break;
    std::this_thread::sleep_until(start + elapsed);

    recording.set_time("step", step);
    // What is sensed in one step has one stamp, however long it takes to compute.
    const int64_t stamp = wall_clock();
    if (rover.advance(step)) log_rock(recording, rover, rocks++);
    recording.log("/imu", rover.imu());
    if (step % 5 == 0) {
      recording.log("/odom", rover.odometry());
      for (const Transform3D& each : rover.transforms(stamp)) recording.log("/tf", each);
    }
    if (step % 10 == 0) log_surroundings(recording, rover, stamp);
    if (step % 20 == 0) {
      recording.log("/battery", rover.battery());
      recording.log("/gps", rover.fix());
      recording.log("/state", rover.state());
    }
    if (step % 50 == 0) {
      extend(trail, rover);
      recording.log("/trail", trail);
    }
    if (step % steps_per_lap == 0) mission.log(Mission{step / steps_per_lap + 1});
  }
  return {};
}

}  // namespace tailrace::demo
