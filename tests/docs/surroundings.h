#pragma once

#include <cstring>
#include <iostream>
#include <stdexcept>

#include "tailrace/messages.h"
#include "tailrace/tailrace.h"

// What the manual's C++ samples take for granted.

using Samples = std::map<std::string, void (*)()>;
extern const Samples samples;

namespace vendor {
struct Imu {
  std::array<double, 3> acceleration;
  float temperature;
};
}  // namespace vendor

struct Odometer {
  double metres() const { return driven; }
  double driven = 0;
};

struct JsonText {
  std::string text;
};

[[noreturn]] inline void fail(const std::string& why) { throw std::runtime_error(why); }

inline void replay(std::string_view topic, int64_t /*time*/, std::span<const std::byte> /*data*/) {
  std::cout << topic << '\n';
}

/// Its messages go nowhere, but are checked and encoded, since it retains them.
struct AnyChannel {
  static void log(const auto& message) {
    tailrace::Recording recording("rover");
    const tailrace::Status status = recording.log("/any", message, {.is_static = true});
    if (!status.ok()) fail(status.message());
  }
};

inline constexpr AnyChannel battery, camera, lidar;
inline constexpr int64_t start_ns = 0;
inline constexpr std::array<uint8_t, 4> jpeg = {0xFF, 0xD8, 0xFF, 0xD9};
inline constexpr std::array<tailrace::Float3, 1> points = {{{1, 2, 3}}};
inline constexpr std::array<tailrace::Color, 1> colors = {};
