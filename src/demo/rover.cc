#include "demo/rover.h"

#include <cmath>
#include <initializer_list>
#include <numbers>
#include <random>
#include <thread>

#include "base/errors.h"
#include "base/json_writer.h"

namespace tailrace::demo {
namespace {

constexpr int steps_per_second = 100;
constexpr double step_seconds = 1.0 / steps_per_second;
constexpr int steps_per_lap = 24 * steps_per_second;
constexpr double gravity = 9.81;

/// A JSON object and its schema, built from one description of its members.
struct Json {
  std::string json;
  std::string schema;
};

Json number(double value) {
  return {concat(std::round(value * 1e4) / 1e4), R"({"type":"number"})"};
}

Json text(std::string_view value) {
  Json message{"", R"({"type":"string"})"};
  JsonWriter(message.json).value(value);
  return message;
}

Json object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json message;
  JsonWriter json(message.json);
  JsonWriter schema(message.schema);
  json.begin_object();
  schema.begin_object().member("type", "object").key("properties").begin_object();
  for (const auto& [name, member] : members) {
    json.key(name).raw(member.json);
    schema.key(name).raw(member.schema);
  }
  json.end_object();
  schema.end_object().end_object();
  return message;
}

Json vector3(double x, double y, double z) {
  return object({{"x", number(x)}, {"y", number(y)}, {"z", number(z)}});
}

Json event(std::string_view level, std::string_view what) {
  return object({{"level", text(level)}, {"message", text(what)}});
}

class Rover {
 public:
  /// Returns whether it hit a rock.
  bool advance(int64_t step) {
    const double phase = 2 * std::numbers::pi * static_cast<double>(step) / steps_per_lap;
    const double speed = 1.2 + 0.5 * std::sin(6 * phase);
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

  Json imu() {
    return object(
        {{"linear_acceleration",
          vector3(acceleration_ + noise(0.05), speed_ * turn_rate_ + noise(0.05),
                  gravity + jolt_ + noise(0.08))},
         {"angular_velocity", vector3(noise(0.01), noise(0.01), turn_rate_ + noise(0.01))}});
  }

  Json odometry() const {
    return object({{"position", vector3(x_, y_, 0)},
                   {"heading", number(heading_)},
                   {"speed", number(speed_)}});
  }

  Json battery() {
    return object({{"volts", number(21 + 4.2 * charge_ - 0.04 * amps_ + noise(0.01))},
                   {"amps", number(amps_ + noise(0.05))},
                   {"charge", number(charge_)}});
  }

 private:
  double noise(double deviation) { return std::normal_distribution(0.0, deviation)(random_); }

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

Result<Channel> declare(Recording& recording, std::string_view topic, std::string schema_name,
                        const Json& example, bool is_static = false) {
  return recording.channel(topic, {.schema = {std::move(schema_name), "jsonschema", example.schema},
                                   .is_static = is_static});
}

}  // namespace

Status drive_rover(Recording& recording, std::optional<std::chrono::duration<double>> duration,
                   const std::stop_token& stop) {
  Rover rover;
  const Json geometry = object({{"wheel_radius", number(0.11)},
                                {"track_width", number(0.54)},
                                {"imu_offset", vector3(0.12, 0, 0.2)}});
  TR_ASSIGN(const Channel calibration,
            declare(recording, "/calibration", "rover.Calibration", geometry, true));
  TR_ASSIGN(const Channel imu, declare(recording, "/imu", "rover.Imu", rover.imu()));
  TR_ASSIGN(const Channel odometry,
            declare(recording, "/odom", "rover.Odometry", rover.odometry()));
  TR_ASSIGN(const Channel battery,
            declare(recording, "/battery", "rover.Battery", rover.battery()));
  TR_ASSIGN(const Channel log, declare(recording, "/log", "rover.Log", event("", "")));
  calibration.log(geometry.json);

  const auto start = std::chrono::steady_clock::now();
  for (int64_t step = 0; !stop.stop_requested(); ++step) {
    const std::chrono::duration<double> elapsed(static_cast<double>(step) * step_seconds);
    if (duration && elapsed >= *duration) break;
    std::this_thread::sleep_until(start + elapsed);

    TR_TRY(recording.set_time("step", step));
    if (rover.advance(step)) log.log(event("warning", "Hit a rock").json);
    imu.log(rover.imu().json);
    if (step % 5 == 0) odometry.log(rover.odometry().json);
    if (step % 20 == 0) battery.log(rover.battery().json);
    if (step % steps_per_lap == 0) {
      log.log(event("info", concat("Starting lap ", step / steps_per_lap + 1)).json);
    }
  }
  return {};
}

}  // namespace tailrace::demo
