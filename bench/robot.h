#pragma once

#include <array>
#include <cstring>
#include <iostream>
#include <random>
#include <vector>

#include "tailrace/fields.h"
#include "tailrace/tailrace.h"

/// What the store's benchmarks log.
namespace bench {

/// 64 bytes of values: a stamp, two counters and twelve noisy floats.
struct Sample {
  int64_t stamp = 0;
  uint32_t count = 0;
  uint32_t status = 0;
  std::array<float, 12> values{};
  TAILRACE_FIELDS("bench.Sample", stamp, count, status, values);
};

struct Frame {
  int64_t number = 0;
  std::span<const std::byte> pixels;
  TAILRACE_FIELDS("bench.Frame", number, pixels);
};

inline void check(const tailrace::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <typename T>
T take(tailrace::Result<T> result) {
  check(result.status());
  return *std::move(result);
}

class Noise {
 public:
  Sample sample(int64_t time, uint32_t count) {
    Sample sample{time, count, 1};
    for (float& value : sample.values) value = static_cast<float>(next() >> 40) * 1e-6F;
    return sample;
  }
  /// It does not compress, and no two calls give the same.
  std::span<const std::byte> bytes(size_t count) {
    if (pool_.empty()) {
      pool_.resize(size_t{4} << 20);
      for (std::byte& byte : pool_) byte = static_cast<std::byte>(next() >> 56);
    }
    return std::span(pool_).subspan(next() % (pool_.size() - count), count);
  }
  uint64_t next() { return engine_(); }

 private:
  std::mt19937_64 engine_{
      1};  // NOLINT(bugprone-random-generator-seed): each run has the same data.
  std::vector<std::byte> pool_;
};

/// Each step is 10 ms: a camera frame of 100 kB, and 10 samples on each of 8 topics. A map is
/// latched once, and a static picture is replaced every second.
class Robot {
 public:
  static constexpr int64_t step_ns = 10'000'000;
  static constexpr size_t frame_bytes = 100'000;
  static constexpr size_t bytes_in_a_step = frame_bytes + 80 * sizeof(Sample);

  explicit Robot(tailrace::Recording& recording) : recording_(recording) {
    for (int topic = 0; topic < 8; ++topic)
      sensors_.push_back(take(recording.channel("/sensor/" + std::to_string(topic))));
    take(recording.channel("/map", {.latch = 1}))
        .log(Frame{7, noise_.bytes(frame_bytes)}, {.time_ns = 0});
  }

  void step(int64_t number) {
    const int64_t now = number * step_ns;
    recording_.log("/camera", Frame{number, noise_.bytes(frame_bytes)}, {.time_ns = now});
    for (int64_t tick = 0; tick < 10; ++tick) {
      const int64_t time = now + tick * step_ns / 10;
      for (tailrace::Channel& sensor : sensors_) {
        sensor.log(noise_.sample(time, static_cast<uint32_t>(number * 10 + tick)),
                   {.time_ns = time});
      }
    }
    if (number % 100 == 0) {
      recording_.log("/picture", Frame{number, noise_.bytes(frame_bytes)},
                     {.time_ns = now, .is_static = true});
    }
  }

 private:
  tailrace::Recording& recording_;
  std::vector<tailrace::Channel> sensors_;
  Noise noise_;
};

}  // namespace bench
