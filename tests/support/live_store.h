#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "source/live_sink.h"
#include "store/store_set.h"

namespace tailrace::test {

/// A JSON message, as a recording would give it to a sink.
struct LiveRow {
  std::string json;
  Time time = 0;
  std::optional<Time> frame;
  std::optional<Time> order;        ///< By default, later than any before.
  std::vector<std::string> fields;  ///< Makes it partial.
  uint64_t key = 0;
  bool is_static = false;
};

/// The stores of one recording, filled through the real live sink, with no upkeep of their own.
class LiveStore {
 public:
  explicit LiveStore(size_t limit = size_t{1} << 30, const Hub& hub = Hub());

  /// Before the topic's first row. By default it has no schema.
  void declare(const std::string& topic, Schema schema, uint32_t latch = 0);

  /// The rows since the last flush() arrive as one batch.
  RowId write(const std::string& topic, const LiveRow& row);
  void flush();
  /// Logs {"a": value}, and flushes.
  void log(const std::string& topic, Time time, int64_t value, bool is_static = false);
  /// Flushes too. `stamp` gives the times and the order.
  RowId clear(const std::string& topic, bool recursive, const LiveRow& stamp);

  void change(const std::function<void(store::Editor&)>& edit);
  store::SnapshotPtr snapshot() const { return stores.snapshots().at(0); }
  uint64_t id() const { return snapshot()->store_id; }

  const std::shared_ptr<store::Residency> residency;
  store::StoreSet stores;

 private:
  struct Channel {
    ChannelInfo info;
    uint64_t next_sequence = 0;
  };

  source::LiveSink sink_;
  std::map<std::string, std::pair<Schema, uint32_t>> declared_;
  std::map<std::pair<std::string, bool>, Channel> channels_;
  Time last_order_ = 0;
};

}  // namespace tailrace::test
