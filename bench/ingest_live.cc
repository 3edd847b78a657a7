// Logs small messages on ten topics, at RATE a second, or with 0 as fast as it can.
//   ingest_live store LIMIT COUNT RATE SECONDS   into a store with a subscriber and a plot
//   ingest_live file PATH COUNT RATE             into a file, for a viewer to follow
// The plot spans SECONDS, after which it gives up. It prints a name and a number on each line.

#include <semaphore>
#include <thread>

#include "engine/look.h"
#include "robot.h"
#include "views/series.h"

namespace bench {
namespace {

using namespace tailrace;
using Clock = std::chrono::steady_clock;

constexpr int64_t topics = 10;
constexpr int64_t messages_in_a_burst = 1000;
constexpr int64_t plot_pixels = 1000;
constexpr std::chrono::microseconds frame_period{16'667};

void print(std::string_view name, auto number) { std::cout << name << ' ' << number << '\n'; }

/// Each sample's `count` is its number in its topic.
void log_all(Recording& recording, int64_t count, int64_t rate) {
  std::vector<Channel> channels;
  channels.reserve(topics);
  for (int64_t topic = 0; topic < topics; ++topic)
    channels.push_back(take(recording.channel(concat("/sensor/", topic))));
  // Made beforehand, since making noise takes longer than logging it.
  Noise noise;
  std::vector<Sample> pool(size_t{1} << 16);
  for (Sample& sample : pool) sample = noise.sample(0, 0);

  const Clock::time_point start = Clock::now();
  print("start", wall_clock());
  for (int64_t number = 0; number < count; ++number) {
    if (rate > 0 && number % messages_in_a_burst == 0)
      std::this_thread::sleep_until(start + std::chrono::microseconds(number * 1'000'000 / rate));
    Sample sample = pool[number % pool.size()];
    sample.stamp = number;
    sample.count = static_cast<uint32_t>(number / topics);
    channels[number % topics].log(sample);
  }
  check(recording.close());
  print("dropped", recording.dropped());
}

struct RowCounter final : Subscriber {
  uint64_t rows = 0;

  std::string name() const override { return "row counter"; }
  void on_events(const EventBatch& batch) override {
    for (const Event& event : batch.events) {
      if (event.kind == EventKind::chunk_added && event.reason == Reason::logged)
        rows += event.chunk.row_count();
    }
  }
};

struct Drawing {
  Time at = 0;
  Time newest = 0;  ///< The log time of its last point.
  double last_value = 0;
};

/// As the server does for a watch, whose page asks for the next answer once in each frame.
std::vector<Drawing> plot_until(engine::Engine& engine, double last_value, TimeRange times) {
  std::vector<Drawing> drawings;
  while (wall_clock() < times.max) {
    const Clock::time_point began = Clock::now();
    std::binary_semaphore changed(0);
    cache::Watch watch;
    {
      engine::Look look(engine);
      if (const auto store = look.scope().find_store("", "/sensor/0", log_time_timeline);
          store.ok()) {
        const views::Series line = take(
            views::line(look.scope(), *store,
                        {"/sensor/0", {"count"}, "log_time", times, plot_pixels, look.room()}));
        if (!line.points.empty()) {
          const views::Point& last = line.points.back();
          drawings.push_back({wall_clock(), last.time, last.value.value_or(0)});
          if (last.value >= last_value) break;
        }
      }
      watch = look.watch([&] { changed.release(); });
    }
    std::ignore = changed.try_acquire_for(std::chrono::nanoseconds(times.max - wall_clock()));
    std::this_thread::sleep_until(began + frame_period);
  }
  return drawings;
}

void into_store(size_t limit, int64_t count, int64_t rate, int64_t seconds) {
  engine::Engine engine({.sources = {}, .memory_limit = limit, .limit_whole_process = true});
  const auto counter =
      engine.hub().subscribe(std::make_shared<RowCounter>(), {.backlog_bytes = limit / 8});
  Recording recording("robot");
  take(recording.add_sink(engine.sink()));
  std::jthread robot([&] { log_all(recording, count, rate); });
  const Time now = wall_clock();
  const int64_t last_number = (count - 1) / topics;
  const std::vector<Drawing> drawings =
      plot_until(engine, static_cast<double>(last_number), {now, now + seconds * nanos_per_second});
  robot.join();
  print("rows", counter.lock()->rows);
  for (const Drawing& drawing : drawings) {
    print("drawn", drawing.at);
    print("newest", drawing.newest);
    print("value", static_cast<int64_t>(drawing.last_value));
  }
}

void into_file(const std::string& path, int64_t count, int64_t rate) {
  Recording recording("robot");
  take(recording.save(path));
  log_all(recording, count, rate);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  const int64_t count = std::stoll(words.at(3));
  const int64_t rate = std::stoll(words.at(4));
  if (words[1] == "store") {
    bench::into_store(std::stoull(words[2]), count, rate, std::stoll(words.at(5)));
  } else {
    bench::into_file(words[2], count, rate);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
