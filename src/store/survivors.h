#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/keys.h"

/// The rules for which of a topic's past rows still count. Each takes rows in any order, and holds
/// only references to them.
namespace tailrace::store {

struct Candidate {
  Rank rank;
  uint64_t chunk_id = 0;
  uint32_t row = 0;                   ///< In that chunk.
  std::optional<FieldNames> written;  ///< Nothing for a whole row.
  /// It takes a place among the last rows, but is not carried for it.
  bool only_displaces = false;
};

/// The last rows, and the earlier ones whose fields those do not write.
class LastRows {
 public:
  explicit LastRows(uint32_t count = 1) : count_(count) {}

  void add(Candidate row);
  /// By descending rank.
  const std::vector<Candidate>& rows();
  /// Whether no row at `time` or before could count.
  bool is_settled_after(Time time);

 private:
  uint32_t count_;
  std::vector<Candidate> rows_;
  size_t trimmed_size_ = 0;
};

/// A video's frames, from the last keyframe.
class LastFrames {
 public:
  void add(Candidate frame, bool is_keyframe);
  /// By ascending rank. None if no keyframe came.
  std::vector<Candidate> rows() const;
  bool is_settled_after(Time time) const { return keyframe_ && keyframe_->time > time; }

 private:
  std::optional<Rank> keyframe_;
  std::map<Rank, Candidate> frames_;
};

/// The last row of each key, with deletions and lifetimes honoured.
class KeyedRows {
 public:
  void add(Candidate row, std::vector<Change> changes);
  /// The rows that give the state at `time`, when they are applied in order.
  std::vector<Candidate> rows(Time time) const;

  struct Alive {
    Candidate row;
    Change change;
  };
  /// By scope and key.
  std::vector<Alive> state(Time time) const;

  struct Kept {
    std::vector<Candidate> rows;
    std::optional<Time> deletions_until;  ///< As in Gap.
  };
  /// As rows(), and with the rows that ended the last `ended_keys` keys, which would otherwise let
  /// an older row that comes late bring them back.
  Kept rows_for_later(Time time, size_t ended_keys) const;

 private:
  struct Message {
    Candidate row;
    std::vector<Change> changes;
  };
  struct Event {
    std::shared_ptr<const Message> message;
    size_t index = 0;

    const Change& change() const { return message->changes[index]; }
    bool precedes(const Event& other) const;
  };

  const Event& last_event(const Change& of) const;
  bool is_alive(const Event& event, Time time) const;
  /// The messages of these events, and of those that they need.
  std::vector<Candidate> close_over(std::vector<const Event*> events) const;

  std::map<std::pair<std::string, std::string>, Event> by_key_;  ///< With its scope.
  std::map<std::string, Event> wipes_;                           ///< By scope.
};

}  // namespace tailrace::store
