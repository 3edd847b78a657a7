#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "store/rows.h"

namespace tailrace::test {

using Values = std::map<std::string, int64_t>;
using Samples = std::multiset<std::pair<Time, int64_t>>;

struct Marker {
  enum Action : uint8_t { add = 0, remove = 2, remove_all = 3 };

  std::string ns;
  int64_t id = 0;
  Action action = add;
  Time lifetime = 0;
  int64_t value = 0;
};

/// The data model's rules, applied to plain lists in the slowest and clearest way. It never forgets
/// a collected row, so it knows what the answer would have been.
class Twin {
 public:
  struct Row {
    std::string topic;
    RowId id;
    Time log_time = 0;
    std::optional<Time> frame;
    Values values;
    bool is_partial = false;
    bool is_static = false;
    uint64_t key = 0;
    std::vector<Marker> markers;
    bool is_collected = false;

    bool writes(const std::string& field) const { return !is_partial || values.contains(field); }
    std::optional<Time> time(const std::string& timeline) const {
      if (is_static) return std::nullopt;
      return timeline == "frame" ? frame : log_time;
    }
  };
  struct Wipe : Clear {
    bool is_collected = false;
  };
  struct Place {
    std::string topic;
    std::string timeline;
  };
  /// For each key, its time, if it is not static, and its values.
  using State = std::map<std::string, std::pair<std::optional<Time>, Values>>;

  Values latest(const Place& place, Time at) const;
  State state(const Place& place, Time at) const;
  /// Of the rows that are held.
  Samples between(const Place& place, const std::string& field, TimeRange times) const;
  /// The span of the collected rows and clears.
  TimeRange lost(const Place& place) const;
  bool lost_any(const Place& place, TimeRange times) const;

  const Row* static_writer(const std::string& topic, const std::string& field) const;
  /// Whether static rows hide all that a temporal row writes, or overwrite all that a static one
  /// does.
  bool is_superseded(const Row& row) const;

  /// What it knows of a topic, for the message of a failure.
  std::string spell(const std::string& topic) const;

  std::vector<Row> rows;
  std::vector<Wipe> clears;

 private:
  bool is_cleared(const Row& row, const std::string& timeline, Time at) const;
  /// The temporal rows up to `at` that no clear hides, by ascending rank.
  std::vector<const Row*> history(const Place& place, Time at) const;
  std::vector<Time> lost_times(const Place& place) const;
};

}  // namespace tailrace::test
