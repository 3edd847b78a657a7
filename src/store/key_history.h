#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/keys.h"
#include "store/statics.h"

/// Keyed state in two forms that are worth keeping: what one chunk does, and what many leave.
namespace tailrace::store {

/// A scope, and a key in it.
using ScopedKey = std::pair<std::string, std::string>;

/// A Change, less its names, and where it comes from.
struct KeyEvent {
  Rank rank;
  uint32_t index = 0;  ///< Among its row's changes.
  uint32_t chunk = 0;  ///< As given to LastEvents::add().
  uint32_t row = 0;
  uint32_t chunk_rows = 0;  ///< `row` means nothing once its chunk loads with another number.
  uint32_t item = 0;
  Time lifetime = 0;
  bool sets = false;

  bool precedes(const KeyEvent& other) const {
    return std::tie(rank, index) < std::tie(other.rank, other.index);
  }
};

/// Which of a topic's temporal rows count.
struct RowFilter {
  std::string_view timeline;
  std::optional<RowId> lowest_id;
  const Statics& statics;

  /// The same for filters that pass the same rows.
  std::string spell() const;
};

/// All that a chunk's rows do to each key, by ascending rank.
struct KeyHistory {
  static Result<KeyHistory> of(const Chunk& chunk, const RowFilter& filter);

  std::map<ScopedKey, std::vector<KeyEvent>> keys;
  std::map<std::string, std::vector<KeyEvent>> wipes;  ///< By scope.

  /// Of the last row at or before `at` that deletes every key.
  std::optional<Rank> last_wipe(Time at) const;
  size_t bytes() const;
};

/// The last event of each key in some chunks, which may be added in any order.
class LastEvents {
 public:
  /// Takes the events at or before `at`.
  void add(const KeyHistory& history, uint32_t chunk, Time at);
  /// Forgets what has ended before `horizon`. From then on, no event may be added and no state
  /// asked for that is earlier. With min_time for `aged_until`, no lifetime has run out.
  void settle(Time horizon, Time aged_until);

  /// The keys that are set, and have not outlived their lifetimes at `time`.
  std::vector<std::pair<const ScopedKey*, const KeyEvent*>> alive(Time time) const;
  std::optional<Rank> last_wipe() const;

  size_t size() const { return keys_.size() + wipes_.size(); }
  size_t bytes() const;

 private:
  bool is_alive(const ScopedKey& key, const KeyEvent& event, Time time) const;

  std::map<ScopedKey, KeyEvent> keys_;
  std::map<std::string, KeyEvent> wipes_;
};

}  // namespace tailrace::store
