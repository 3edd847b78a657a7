#pragma once

#include <vector>

#include "store/snapshot.h"
#include "store/update.h"

namespace tailrace::store {

/// Makes the next snapshot of a store from the last, with an event for each step. Nobody sees any
/// of it before the store publishes it.
class Editor {
 public:
  explicit Editor(Snapshot last) : next_(std::move(last)) {}

  /// With the steps so far. A step may invalidate any reference into it.
  const Snapshot& content() const { return next_; }

  /// As Update::recording.
  void describe(const RecordingInfo& recording);
  /// Does nothing if it is there already.
  void add(const ChannelPtr& channel);
  /// Adds its channel too, and removes what it overwrites or hides. Does nothing if it is itself
  /// overwritten or hidden.
  void add(const ChunkPtr& chunk);
  void add(Clear clear);

  bool contains(const ChunkPtr& chunk) const;
  /// Does nothing unless all that it replaces is there.
  void replace(const Replacement& replacement);
  /// It must be there.
  void remove(const ChunkPtr& chunk, Reason reason);
  /// With its channels. The clears that cover it stay.
  void remove_topic(const std::string& name, Reason reason);
  /// Removes everything, and ends the store.
  void close();

  /// As Clears::collect().
  bool collect(const ClearPtr& clear, const RowId& newest);
  /// The topic must have had a temporal row on the timeline.
  Gap& gap(const std::string& topic, const std::string& timeline);
  void forget_gaps(const std::string& topic);
  void note_unloaded(const ChunkPtr& chunk);

  struct Outcome {
    Snapshot next;
    std::vector<Event> events;
  };
  Outcome finish() && { return {std::move(next_), std::move(events_)}; }

 private:
  Topic& edit(const std::string& topic) { return next_.topics[topic].edit(); }
  void add_temporal(const ChunkPtr& chunk);
  void add_static(const ChunkPtr& chunk);
  void index(const ChunkPtr& chunk);

  void emit(Event event);
  void emit(EventKind kind, Reason reason, const ChunkPtr& chunk);

  Snapshot next_;
  std::vector<Event> events_;
};

}  // namespace tailrace::store
