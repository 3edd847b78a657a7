// Fires whenever a battery's voltage crosses a threshold, while the program logs it.

#include <tailrace/database.h>
#include <tailrace/tailrace.h>

#include <cmath>
#include <iostream>

namespace {

struct Battery {
  double volts = 0;
  TAILRACE_FIELDS("rover.Battery", volts);
};

class Trigger final : public tailrace::Subscriber {
 public:
  explicit Trigger(double threshold) : threshold_(threshold) {}

  std::string name() const override { return "low battery"; }
  int crossings() const { return crossings_; }

  void on_events(const tailrace::EventBatch& batch) override {
    for (const tailrace::Event& event : batch.events) {
      // Compaction and replay add rows that it has seen already.
      if (event.kind == tailrace::EventKind::chunk_added &&
          event.reason == tailrace::Reason::logged && event.topic() == "/battery") {
        check(event.chunk);
      }
    }
  }

 private:
  void check(const tailrace::Chunk& chunk) {
    const tailrace::Result<tailrace::Table> rows = chunk.read({"volts"});
    if (!rows.ok()) throw std::runtime_error(rows.status().message());
    for (int64_t i = 0; i < rows->row_count(); ++i) {
      const tailrace::Value row = (*rows)[i];
      const std::optional<double> volts = row["volts"].number();
      if (!volts || (*volts < threshold_) == is_low_) continue;
      is_low_ = !is_low_;
      ++crossings_;
      std::cout << (is_low_ ? "low" : "recovered") << " at frame " << row["frame"].text() << '\n';
    }
  }

  double threshold_;
  bool is_low_ = false;
  int crossings_ = 0;
};

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  // To watch another program instead, open its file with {.follow = true}.
  tailrace::Database database = *tailrace::Database::open({}, {.memory_limit = "64MiB"});
  const auto trigger = database.subscribe(std::make_shared<Trigger>(22.52));

  tailrace::Recording recording("rover");
  if (!recording.add_sink(database.sink()).ok()) return 1;
  for (int frame = 0; frame < 100; ++frame) {
    recording.set_time("frame", frame);
    recording.log("/battery", Battery{22 + 0.05 * std::abs(frame - 60)});
  }
  if (!recording.close().ok()) return 1;

  const int crossings = trigger.lock()->crossings();
  std::cout << crossings << " crossings\n";
}
