// Writes the benchmarks' workloads through the public API.

#include <tailrace/tailrace.h>

#include "writer_arguments.h"

namespace {

constexpr int64_t day_period_ns = 10'000'000;
constexpr int64_t day_messages_per_flush = 5;

void require(const tailrace::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

std::vector<tailrace::Channel> declare(tailrace::Recording& recording, size_t count) {
  std::vector<tailrace::Channel> channels;
  channels.reserve(count);
  for (size_t i = 0; i < count; ++i)
    channels.push_back(*recording.channel("/" + std::to_string(i)));
  return channels;
}

void write(const WriterArguments& arguments) {
  tailrace::Recording recording("bench");
  const auto compression =
      arguments.compression == "zstd" ? tailrace::Compression::zstd : tailrace::Compression::none;
  // No peer syncs.
  require(
      recording
          .save(arguments.output, {.compression = compression, .sync = tailrace::SyncPolicy::never})
          .status());
  const std::vector<tailrace::Channel> channels = declare(recording, arguments.channels);

  if (arguments.workload == "scalar") {
    for (int64_t frame = 0; frame < arguments.count; ++frame) {
      recording.set_time("frame", frame);
      channels[0].log(tailrace::Scalars{static_cast<double>(frame) / 2});
    }
  } else if (arguments.workload.starts_with("day")) {
    // Simulated time cannot drive the timer, so flush as often as it would.
    const bool flushes = arguments.workload == "day";
    int64_t sent = 0;
    arguments.for_each_message([&](size_t channel, std::span<const std::byte> message) {
      channels[channel].log(message, {.time_ns = sent * day_period_ns});
      if (++sent % day_messages_per_flush == 0 && flushes) require(recording.flush());
    });
  } else {
    arguments.for_each_message([&](size_t channel, std::span<const std::byte> message) {
      channels[channel].log(message);
    });
  }
  require(recording.close());
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const WriterArguments arguments(std::span(argv, argc));
  print_seconds_of([&] { write(arguments); });
}
