// Writes the benchmarks' workloads through the public API.

#include <tailrace/tailrace.h>

#include <algorithm>
#include <thread>

#include "writer_arguments.h"

namespace {

constexpr int64_t day_period_ns = 10'000'000;
constexpr int64_t day_messages_per_flush = 5;
constexpr size_t calls_per_millisecond = 100;

using Clock = std::chrono::steady_clock;

void require(const tailrace::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

tailrace::Compression compression_named(std::string_view name) {
  using enum tailrace::Compression;
  if (name == "zstd") return zstd;
  return name == "lz4" ? lz4 : none;
}

std::vector<tailrace::Channel> declare(tailrace::Recording& recording, size_t count) {
  std::vector<tailrace::Channel> channels;
  channels.reserve(count);
  for (size_t i = 0; i < count; ++i)
    channels.push_back(*recording.channel("/" + std::to_string(i)));
  return channels;
}

/// Prints the nanoseconds of the median call, and of the one in ten thousand, less the clock's own.
void time_calls(const WriterArguments& arguments, std::span<const tailrace::Channel> channels) {
  std::vector<Clock::duration> calls(arguments.count);
  std::vector<Clock::duration> nothings(arguments.count);
  const Clock::time_point start = Clock::now();
  size_t sent = 0;
  arguments.for_each_message([&](size_t channel, std::span<const std::byte> message) {
    if (sent % calls_per_millisecond == 0)
      std::this_thread::sleep_until(start +
                                    std::chrono::milliseconds(sent / calls_per_millisecond));
    const Clock::time_point first = Clock::now();
    const Clock::time_point second = Clock::now();
    channels[channel].log(message);
    calls[sent] = Clock::now() - second;
    nothings[sent++] = second - first;
  });
  std::ranges::sort(calls);
  std::ranges::sort(nothings);
  for (const size_t rank : {sent / 2, sent * 9999 / 10'000})
    std::cout << (calls[rank] - nothings[sent / 2]).count() << ' ';
}

void log_with_no_sink(const WriterArguments& arguments) {
  tailrace::Recording recording("bench");
  const std::vector<tailrace::Channel> channels = declare(recording, arguments.channels);
  arguments.for_each_message(
      [&](size_t channel, std::span<const std::byte> message) { channels[channel].log(message); });
}

void write(const WriterArguments& arguments, bool crash_safe) {
  tailrace::Recording recording("bench", {.crash_safe = crash_safe});
  const tailrace::Compression compression = compression_named(arguments.compression);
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
  } else if (arguments.workload == "latency") {
    time_calls(arguments, channels);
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
  const std::span words(argv, argc);
  const bool crash_safe = words.size() > 1 && std::string_view(words[1]) == "--crash-safe";
  const WriterArguments arguments(words.subspan(crash_safe ? 1 : 0));
  print_seconds_of([&] {
    arguments.workload == "no sink" ? log_with_no_sink(arguments) : write(arguments, crash_safe);
  });
}
