// Fills a store with live rows of one kind, and prints what they cost to hold and to search.
//   query_store small|scalar|json ROWS ROUNDS

#include <arrow/array/data.h>
#include <arrow/util/byte_size.h>

#include <algorithm>
#include <chrono>

#include "engine/engine.h"
#include "engine/memory_limit.h"
#include "robot.h"
#include "store/handles.h"
#include "store/store.h"

namespace bench {
namespace {

using namespace tailrace;

constexpr std::string_view topic = "/sensor/imu";

/// About 1 kHz, with jitter.
std::vector<Time> make_times(size_t rows, Noise& noise) {
  std::vector<Time> times(rows);
  Time now = 1'700'000'000 * nanos_per_second;
  for (Time& time : times) time = now += static_cast<Time>(900'000 + noise.next() % 200'000);
  return times;
}

/// With a flush after every fifty, as the default timer gives at that rate.
void fill(Recording& recording, const std::string& kind, std::span<const Time> times,
          Noise& noise) {
  Channel channel = take(recording.channel(topic));
  for (uint32_t row = 0; row < times.size(); ++row) {
    const Sample sample = noise.sample(times[row], row);
    const LogOptions when{.time_ns = times[row]};
    if (kind == "small") channel.log(sample, when);
    if (kind == "scalar") channel.log(Scalars{sample.values[0]}, when);
    if (kind == "json") {
      channel.log(concat(R"({"count": )", row, R"(, "voltage": )", sample.values[0],
                         R"(, "current": )", sample.values[1], "}"),
                  when);
    }
    if (row % 50 == 49) check(recording.flush());
  }
  check(recording.flush());
}

/// Of the rows' timelines and fields, decoded.
size_t arrow_bytes(const Store& store) {
  size_t bytes = 0;
  for (const Event& event : store.replay().events) {
    if (!event.chunk) continue;
    const Value first_row = take(event.chunk.read())[0];
    bytes += *arrow::util::ReferencedBufferSize(*detail::Handles::unwrap(first_row).column());
  }
  return bytes;
}

/// Prints the nanoseconds of a call, and the sum of its answers.
void time_calls(const char* name, std::span<const Time> probes, const auto& find) {
  uint64_t sum = 0;
  const auto start = std::chrono::steady_clock::now();
  for (const Time at : probes) sum += find(at);
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  std::cout << name << ' ' << elapsed.count() / static_cast<double>(probes.size()) << ' ' << sum
            << '\n';
}

void search(const Store& handle, std::span<const Time> times, int rounds, Noise& noise) {
  const store::Store& store = *detail::Handles::unwrap(handle);
  const auto bare = [&](Time at) { return *std::prev(std::ranges::upper_bound(times, at)); };
  const auto find = [&](Time at) {
    const store::SnapshotPtr snapshot = store.snapshot();
    return take(store::find_latest(*snapshot, {topic, log_time_timeline, at}))
        .hits.at(0)
        .rank.value_or(store::Rank())
        .time;
  };
  const auto decode = [&](Time at) {
    return take(handle.latest_at(topic, {.at = at}))
        .value_or(LatestRow())["stamp"]
        .integer()
        .value_or(0);
  };
  std::vector<Time> probes(200'000);
  // The first round builds each chunk's time order.
  for (int round = 0; round <= rounds; ++round) {
    for (Time& at : probes)
      at = times.front() + static_cast<Time>(noise.next() % (times.back() - times.front()));
    time_calls("bare", probes, bare);
    time_calls("find", probes, find);
  }
  for (int round = 0; round <= rounds; ++round)
    time_calls("decode", std::span(probes).first(20'000), decode);
}

void run(const std::string& kind, size_t rows, int rounds) {
  Noise noise;
  const std::vector<Time> times = make_times(rows, noise);
  engine::Engine engine({.memory_limit = size_t{4} << 30});
  Recording recording("robot", {.ring_bytes = 64 << 10});
  take(recording.add_sink(engine.sink()));
  const size_t before = engine::resident_memory();
  fill(recording, kind, times, noise);
  const Store store = engine.hub().stores().at(0);
  std::cout << "resident " << engine::resident_memory() - before << " 0\n";
  std::cout << "arrow " << arrow_bytes(store) << " 0\n";
  if (rounds > 0) search(store, times, rounds, noise);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  bench::run(words.at(1), std::stoull(words.at(2)), std::stoi(words.at(3)));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
