#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/store_set.h"

namespace tailrace::test {

/// A row of a topic whose fields are the integers a, b and c.
struct TestRow {
  RowId id;
  Time log_time = 0;
  std::optional<Time> frame;
  std::map<std::string, int64_t> values;
  bool partial = false;
};

/// Fills a hub with chunks held in memory, and counts what is asked of them.
class TestSource {
 public:
  struct Counts {
    std::atomic<int> loads = 0;
    std::array<std::atomic<int>, 3> decodes{};  ///< For a, b and c.
    /// Called as a chunk loads, or tells its fields.
    std::function<void()> on_read = [] {};
  };

  void add(const std::string& topic, std::vector<TestRow> rows);
  void add_static(const std::string& topic, TestRow row);
  void add(Clear clear);

  store::SnapshotPtr snapshot() const { return stores.snapshots().at(0); }

  Counts counts;
  bool has_schemas = true;  ///< For the topics that are added from now on.
  store::StoreSet stores;

 private:
  void apply(const std::string& topic, store::ChunkInfo info, std::vector<TestRow> rows);

  // With no budget, every use of a chunk shows as a load.
  std::shared_ptr<store::Residency> residency_ = std::make_shared<store::Residency>(0);
  std::map<std::string, std::shared_ptr<const store::Channel>> channels_;
};

}  // namespace tailrace::test
