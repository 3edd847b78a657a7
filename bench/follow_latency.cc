// Logs to a file at about 500 Hz, and prints how many microseconds each row took from its log call
// to a subscriber of a database that follows the file.
//   follow_latency PATH FLUSH_MS ROWS

#include <thread>

#include "base/time.h"
#include "robot.h"
#include "tailrace/database.h"

namespace bench {
namespace {

using namespace tailrace;

struct Stopwatch final : Subscriber {
  std::vector<Time> delays;

  std::string name() const override { return "stopwatch"; }
  void on_events(const EventBatch& batch) override {
    const Time now = wall_clock();
    for (const Event& event : batch.events) {
      if (event.kind != EventKind::chunk_added || event.reason != Reason::logged) continue;
      const Table rows = take(event.chunk.read());
      for (int64_t row = 0; row < rows.row_count(); ++row)
        delays.push_back(now - rows[row]["log_time"].integer().value_or(0));
    }
  }
};

void run(const std::string& path, std::chrono::milliseconds flush_interval, size_t rows) {
  Recording recording("robot", {.flush_interval = flush_interval});
  take(recording.save(path));
  const Database db = take(Database::open({path}, {.follow = true}));
  const auto stopwatch = db.subscribe(std::make_shared<Stopwatch>());
  Noise noise;
  for (uint32_t row = 0; row < rows; ++row) {
    recording.log("/sensor", noise.sample(0, row));
    std::this_thread::sleep_for(std::chrono::microseconds(noise.next() % 4000));
  }
  // No flush of its own, which would hurry the last rows.
  std::this_thread::sleep_for(flush_interval + std::chrono::seconds(1));
  const auto result = stopwatch.lock();
  for (const Time delay : result->delays) std::cout << delay / 1000 << '\n';
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  bench::run(words.at(1), std::chrono::milliseconds(std::stoi(words.at(2))),
             std::stoull(words.at(3)));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
