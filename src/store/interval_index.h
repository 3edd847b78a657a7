#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "base/time.h"
#include "store/cow.h"

namespace tailrace::store {

/// Finds values by their ranges of time, which may overlap in any way. Among those that start
/// together, the member `Order` of what they point to decides.
///
/// Entries lie in leaves that copies of the index share, so a copy costs a pointer for each leaf.
template <typename Pointer, auto Order>
class IntervalIndex {
 public:
  struct Entry {
    TimeRange bounds;
    Time reach;  ///< The greatest bounds.max up to here in its leaf.
    Pointer value;
  };

  bool empty() const { return leaves_.empty(); }
  /// From the first start to the last end.
  TimeRange bounds() const {
    return empty() ? TimeRange() : TimeRange{leaves_.front().start, leaves_.back().reach};
  }

  void insert(Pointer value, TimeRange bounds) {
    if (empty()) leaves_.emplace_back();
    const Key key = key_of(bounds, value);
    const size_t leaf = leaf_for(key);
    std::vector<Entry>& entries = leaves_[leaf].entries.edit();
    const auto place = std::ranges::upper_bound(entries, key, {}, key_of_entry);
    const bool appends = place == entries.end() && leaf + 1 == leaves_.size();
    entries.insert(place, {bounds, bounds.max, std::move(value)});
    // Data that comes in order leaves full leaves behind.
    if (entries.size() > leaf_size) split(leaf, appends ? leaf_size : leaf_size / 2);
    refresh(leaf);
  }

  /// Whether it was there.
  bool erase(const Pointer& value, TimeRange bounds) {
    if (!contains(value, bounds)) return false;
    const size_t leaf = leaf_for(key_of(bounds, value));
    std::vector<Entry>& entries = leaves_[leaf].entries.edit();
    entries.erase(std::ranges::find(entries, value, &Entry::value));
    if (entries.empty()) leaves_.erase(leaves_.begin() + leaf);
    refresh(leaf);
    return true;
  }

  bool contains(const Pointer& value, TimeRange bounds) const {
    return !empty() && std::ranges::count(*leaves_[leaf_for(key_of(bounds, value))].entries, value,
                                          &Entry::value) > 0;
  }

  /// Calls `visit` with each entry that overlaps `range`, by ascending start, while it returns
  /// true.
  void visit_overlapping(TimeRange range, const auto& visit) const {
    for (auto leaf = std::ranges::lower_bound(leaves_, range.min, {}, &Leaf::reach);
         leaf != leaves_.end() && leaf->start <= range.max; ++leaf) {
      if (leaf->end < range.min) continue;
      for (const Entry& entry : *leaf->entries) {
        if (entry.bounds.overlaps(range) && !visit(entry)) return;
      }
    }
  }

  std::vector<Pointer> overlapping(TimeRange range) const {
    std::vector<Pointer> found;
    visit_overlapping(range, [&](const Entry& entry) {
      found.push_back(entry.value);
      return true;
    });
    return found;
  }

  /// Calls `visit` with each entry that overlaps the times from `floor` to `time`, by descending
  /// start. It may raise `floor`, and ends the search by returning false.
  void visit_backwards(Time time, const Time& floor, const auto& visit) const {
    for (auto leaf = std::ranges::upper_bound(leaves_, time, {}, &Leaf::start);
         leaf != leaves_.begin() && std::prev(leaf)->reach >= floor;) {
      if ((--leaf)->end < floor) continue;
      const std::vector<Entry>& entries = *leaf->entries;
      for (auto entry = std::ranges::upper_bound(entries, time, {}, start_of);
           entry != entries.begin() && std::prev(entry)->reach >= floor;) {
        --entry;
        if (entry->bounds.max >= floor && !visit(*entry)) return;
      }
    }
  }

 private:
  static constexpr size_t leaf_size = 64;

  struct Leaf {
    Time start = 0;
    Time end = 0;
    Time reach = 0;  ///< The greatest end up to here. It ascends, and so can be searched.
    Cow<std::vector<Entry>> entries;
  };
  using Key = std::pair<Time, std::decay_t<std::invoke_result_t<decltype(Order), Pointer>>>;

  static Key key_of(TimeRange bounds, const Pointer& value) {
    return {bounds.min, std::invoke(Order, value)};
  }
  static constexpr auto key_of_entry = [](const Entry& entry) {
    return key_of(entry.bounds, entry.value);
  };
  static constexpr auto start_of = [](const Entry& entry) { return entry.bounds.min; };

  /// The last leaf that starts at or before `key`, or else the first.
  size_t leaf_for(const Key& key) const {
    const auto first_key = [](const Leaf& leaf) { return key_of_entry(leaf.entries->front()); };
    return std::ranges::upper_bound(leaves_.begin() + 1, leaves_.end(), key, {}, first_key) -
           leaves_.begin() - 1;
  }

  void split(size_t leaf, size_t kept) {
    std::vector<Entry>& entries = leaves_[leaf].entries.edit();
    Leaf upper;
    upper.entries.edit().assign(std::make_move_iterator(entries.begin() + kept),
                                std::make_move_iterator(entries.end()));
    entries.resize(kept);
    entries.shrink_to_fit();
    measure(upper);
    leaves_.insert(leaves_.begin() + leaf + 1, std::move(upper));
  }

  static void measure(Leaf& leaf) {
    leaf.start = leaf.entries->front().bounds.min;
    leaf.end = min_time;
    for (Entry& entry : leaf.entries.edit())
      entry.reach = leaf.end = std::max(leaf.end, entry.bounds.max);
  }

  /// After a change to the leaf at `first`, or its removal.
  void refresh(size_t first) {
    if (first < leaves_.size()) measure(leaves_[first]);
    for (size_t i = first; i < leaves_.size(); ++i) {
      const Time reach = std::max(leaves_[i].end, i == 0 ? min_time : leaves_[i - 1].reach);
      if (i > first + 1 && reach == leaves_[i].reach) break;
      leaves_[i].reach = reach;
    }
  }

  std::vector<Leaf> leaves_;  ///< None is empty.
};

}  // namespace tailrace::store
