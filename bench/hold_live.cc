// Logs many times more than a limit, for whoever measures this process or follows its files.
//   hold_live robot|tiny LIMIT BYTES   into a database in this process, which it queries meanwhile
//   hold_live file|folder PATH BYTES   into one file, or into rotating ones of which four stay
// It prints a line at each tenth of the way.

#include <thread>

#include "robot.h"
#include "tailrace/database.h"

namespace bench {
namespace {

using tailrace::Database;
using tailrace::Recording;

void run_steps(int64_t steps, const auto& step) {
  for (int64_t number = 0; number < steps; ++number) {
    step(number);
    if ((number + 1) * 10 / steps > number * 10 / steps) std::cout << "tenth\n" << std::flush;
  }
}

void drive(Recording& recording, size_t bytes) {
  Robot robot(recording);
  run_steps(static_cast<int64_t>(bytes / Robot::bytes_in_a_step),
            [&](int64_t number) { robot.step(number); });
}

/// A flush after every twentieth sample, so that bookkeeping would outweigh the data.
void trickle(Recording& recording, size_t bytes) {
  Noise noise;
  run_steps(static_cast<int64_t>(bytes / (20 * sizeof(Sample))), [&](int64_t number) {
    for (int64_t time = number * 20; time < (number + 1) * 20; ++time) {
      recording.log("/sensor/0", noise.sample(time, static_cast<uint32_t>(time)),
                    {.time_ns = time});
    }
    check(recording.flush());
  });
}

/// Scrubs through what is held, reads a range and runs SQL, as a person with a viewer might.
uint64_t explore(const Database& db, bool with_sql, const std::stop_token& stop) {
  Noise noise;
  uint64_t answers = 0;
  const auto note = [&](const tailrace::Status& status) {
    if (status.ok()) ++answers;
    if (status.code() != tailrace::StatusCode::collected) check(status);
  };
  for (int round = 0; !stop.stop_requested(); ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    for (const tailrace::RecordingSummary& recording : db.recordings()) {
      if (!recording.topics.contains("/sensor/0")) continue;
      const tailrace::TimeRange held = recording.topics.at("/sensor/0").timelines.at(0).range;
      const auto at =
          static_cast<tailrace::Time>(held.min + noise.next() % (held.max - held.min + 1));
      for (const auto& [topic, summary] : recording.topics)
        note(db.latest_at(topic, {.at = at}).status());
      note(db.range("/sensor/0", {.start = at, .end = at + (held.max - held.min) / 20}).status());
      if (with_sql && round % 20 == 0)
        note(db.sql(R"(SELECT avg("values"[1]) FROM "/sensor/0")").status());
    }
  }
  return answers;
}

void hold(bool is_tiny, const std::string& limit, size_t bytes) {
  Database db = take(Database::open({}, {.memory_limit = limit, .limit_whole_process = !is_tiny}));
  Recording recording("robot");
  take(recording.add_sink(db.sink()));
  uint64_t answers = 0;
  std::jthread person([&](const std::stop_token& stop) { answers = explore(db, !is_tiny, stop); });
  is_tiny ? trickle(recording, bytes) : drive(recording, bytes);
  check(recording.close());
  person = {};
  const bool kept_map =
      is_tiny ||
      take(db.latest_at("/map")).value_or(tailrace::LatestRow())["number"].integer() == 7;
  if (!kept_map || recording.dropped() > 0 || answers == 0)
    throw std::runtime_error("it lost the map or a message, or answered nothing");
}

void save(bool rotates, const std::string& path, size_t bytes) {
  Recording recording("robot");
  tailrace::FileOptions options{.compression = tailrace::Compression::none,
                                .sync = tailrace::SyncPolicy::never};
  if (rotates) {
    options.rotate_size = uint64_t{256} << 20;
    options.keep = 4;
  }
  take(recording.save(path, options));
  drive(recording, bytes);
  check(recording.close());
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  const size_t bytes = std::stoull(words.at(3));
  if (words[1] == "robot" || words[1] == "tiny") {
    bench::hold(words[1] == "tiny", words[2], bytes);
  } else {
    bench::save(words[1] == "folder", words[2], bytes);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
