// Fills a database with live rows, then adds a second at a time, and prints the milliseconds that a
// metrics query takes after each: from the cache, and computed whole.
//   refresh_metrics VIEW.yaml ROWS REFRESHES

#include <chrono>
#include <cmath>
#include <filesystem>

#include "robot.h"
#include "tailrace/database.h"

namespace bench {
namespace {

using namespace tailrace;

constexpr int64_t rows_per_second = 1000;
constexpr int64_t refreshes_for_each_whole = 10;

class Imu {
 public:
  explicit Imu(Database& database) { take(recording_.add_sink(database.sink())); }

  void log(int64_t rows) {
    for (const int64_t end = row_ + rows; row_ < end; ++row_) {
      const Time time = 1'700'000'000'000'000'000 + row_ * (1'000'000'000 / rows_per_second);
      Sample sample = noise_.sample(time, static_cast<uint32_t>(row_));
      sample.status = noise_.next() % 4;
      channel_.log(sample, {.time_ns = time});
      if (row_ % 250 == 249) check(recording_.flush());
    }
    check(recording_.flush());
  }

 private:
  Recording recording_{"robot"};
  Channel channel_ = take(recording_.channel("/imu"));
  Noise noise_;
  int64_t row_ = 0;
};

Table time_query(const char* name, const Database& database, const MetricsQuery& query) {
  const auto start = std::chrono::steady_clock::now();
  const MetricsAnswer answer = take(database.metrics(query));
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  std::cout << name << ' ' << taken.count() << '\n';
  return answer.table;
}

/// Sums of floats depend a little on their order.
bool agree(const Table& a, const Table& b) {
  for (int64_t row = 0; row < a.row_count(); ++row) {
    for (const std::string& name : a.column_names()) {
      const double x = a[row][name].number().value_or(NAN);
      const double y = b[row][name].number().value_or(NAN);
      if (a[row][name].json() != b[row][name].json() && !(std::abs(x - y) <= 1e-9 * std::abs(x)))
        return false;
    }
  }
  return a.row_count() == b.row_count() && a.row_count() > 0;
}

void run(const std::filesystem::path& view, int64_t rows, int64_t refreshes) {
  Database database = take(Database::open({}, {.memory_limit = "4GiB", .project = view}));
  Imu imu(database);
  imu.log(rows);
  const MetricsQuery query{.view = view.stem(), .dimensions = {"status"}, .grain = "1m"};
  MetricsQuery whole = query;
  whole.use_cache = false;
  time_query("first", database, query);
  for (int64_t second = 1; second <= refreshes; ++second) {
    imu.log(rows_per_second);
    const Table refreshed = time_query("refresh", database, query);
    time_query("hit", database, query);
    if (second % refreshes_for_each_whole != 0) continue;
    const bool is_right = agree(refreshed, time_query("whole", database, whole));
    std::cout << "agrees " << is_right << '\n';
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  bench::run(words.at(1), std::stoll(words.at(2)), std::stoll(words.at(3)));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
