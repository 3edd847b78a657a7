// Keeps an index of which recordings have each topic, for every database in the process.
// Usage: recording_index SOURCE...

#include <tailrace/database.h>

#include <iostream>
#include <list>
#include <map>

namespace {

class RecordingIndex final : public tailrace::Subscriber {
 public:
  std::string name() const override { return "recording index"; }

  void on_events(const tailrace::EventBatch& batch) override {
    using enum tailrace::EventKind;
    for (const tailrace::Event& event : batch.events) {
      if (event.kind == reset) rows_.clear();  // The present content follows.
      if (event.kind != chunk_added && event.kind != chunk_removed) continue;
      const std::pair key(event.chunk.topic(), batch.recording.name);
      uint64_t& rows = rows_[key];
      const uint64_t count = event.chunk.row_count();
      rows = event.kind == chunk_added ? rows + count : rows - count;
      if (rows == 0) rows_.erase(key);
    }
  }

  void print() const {
    for (const auto& [key, rows] : rows_)
      std::cout << key.first << " in " << key.second << ": " << rows << '\n';
  }

 private:
  std::map<std::pair<std::string, std::string>, uint64_t> rows_;  // By topic and recording.
};

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const auto index = tailrace::default_hub().subscribe(std::make_shared<RecordingIndex>());

  std::list<tailrace::Database> databases;
  for (const char* source : std::span(argv + 1, argc - 1)) {
    auto database = tailrace::Database::open({source});
    if (!database.ok()) {
      std::cerr << database.status().message() << '\n';
      return 1;
    }
    databases.push_back(*std::move(database));
  }
  index.lock()->print();

  if (databases.empty()) return 0;
  databases.pop_front();
  std::cout << "after closing the first:\n";
  index.lock()->print();
}
