#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tailrace/recording_info.h"
#include "tailrace/table.h"

/// Stores, and the events that describe each change to them. Link tailrace::engine.
namespace tailrace {

namespace store {
class Chunk;
class Store;
}  // namespace store

/// Orders rows that have the same time, in a way that does not depend on when they arrived.
struct RowId {
  Time order = 0;         ///< The writer's call order; for other programs' rows, the log time.
  uint64_t origin = 0;    ///< The writer; or the file's place in its folder.
  uint64_t position = 0;  ///< The sequence number; or the place in the file.

  auto operator<=>(const RowId&) const = default;
};

/// Hides from latest-at what ranks below it on a topic.
struct Clear {
  std::string topic;
  bool recursive = false;  ///< Covers the topic's descendants too.
  RowId id;
  /// Its time on each of its timelines. A static clear has none, and hides every row, static or
  /// not, with a lower id.
  std::map<std::string, Time, std::less<>> times;

  bool covers(std::string_view other_topic) const;
};

/// One way in which a topic's messages are encoded. A topic may have several.
struct ChannelFormat {
  std::string topic;
  std::string schema_name;
  std::string encoding;
};

/// A message for Chunk::from_json().
struct JsonRow {
  Time log_time = 0;
  std::string json;
};

/// An immutable run of one topic's rows, or one static row. Holding it keeps its memory in use, so
/// keep its id instead where that will do. Any thread may use it, and references from it are valid
/// while it lives. It may outlive its store, but reading it can then fail if its file has gone.
class Chunk {
 public:
  /// No chunk. Its members may not be called.
  Chunk() = default;
  /// A chunk that belongs to no store, for feeding a subscriber by hand.
  static Result<Chunk> from_json(const std::string& topic, const std::vector<JsonRow>& rows);

  explicit operator bool() const { return chunk_ != nullptr; }

  /// Unique in the process.
  uint64_t id() const;
  const std::string& topic() const;
  uint64_t row_count() const;
  /// The memory that it takes while it is in the store. A file holds the rows of most.
  size_t bytes() const;
  bool is_static() const;
  /// Whether it holds its rows itself, with no file behind it.
  bool is_live() const;
  /// Bounds that hold its rows' times, as far as they are known without reading the rows.
  const std::vector<TimelineBounds>& timelines() const;

  /// Its rows by log time, with a column for each timeline and then for each of these fields that
  /// they have, by default all. A field that has a timeline's name gets a suffix.
  Result<Table> read(const std::vector<std::string>& fields = {}) const;

 private:
  friend struct detail::Handles;

  std::shared_ptr<const store::Chunk> chunk_;
};

/// A topic's fields at one time. With partial rows, they may come from several.
struct LatestRow {
  /// A struct. For a message that cannot be decoded it has `_error` and `_raw`.
  Value fields;
  std::optional<Time> time;  ///< Of the newest temporal row; nothing if all are static.

  Value operator[](std::string_view field) const { return fields[field]; }
};

/// The last that a topic said about one key.
struct KeyedValue {
  /// A child frame, a scene entity's id, or a marker's "namespace/id". Of a key that was given to a
  /// log call, only the hash is stored: this is then 16 hexadecimal digits. Empty for none.
  std::string key;
  Value value;               ///< The transform, entity or marker; otherwise the whole message.
  std::optional<Time> time;  ///< Nothing if it is static.
};

// NOLINTBEGIN(readability-redundant-member-init): lets callers name only some under -Wextra.

struct AtOptions {
  std::string timeline = "log_time";
  Time at = max_time;
  std::string recording{};  ///< For a Database in which several recordings have the topic.
};

struct RangeOptions {
  std::string timeline = "log_time";
  Time start = min_time;  ///< Both ends count.
  Time end = max_time;
  std::vector<std::string> fields{};  ///< By default, all.
  std::string recording{};            ///< As in AtOptions.
};

// NOLINTEND(readability-redundant-member-init)

struct EventBatch;

/// One recording's data. Each call sees it as of one moment, and never waits for a change.
/// Thread-safe. Once its recording has left, it is empty.
class Store {
 public:
  /// An empty store, whose id is 0.
  Store() = default;

  /// Unique in the process. Two stores may be of the same recording.
  uint64_t id() const;
  RecordingInfo recording() const;
  std::vector<std::string> topics() const;

  // These fail on an unknown topic or timeline.

  /// For each field, the top-ranked row that wrote it at or before a time. Nothing if no row shows.
  /// Fails with StatusCode::collected if that row may be gone.
  Result<std::optional<LatestRow>> latest_at(std::string_view topic,
                                             const AtOptions& options = {}) const;
  /// The last row of each key, by key, with deletions and lifetimes honoured. Fails likewise.
  Result<std::vector<KeyedValue>> state_at(std::string_view topic,
                                           const AtOptions& options = {}) const;
  /// The timeline and the fields of the rows between two times, by rank. A static field has its
  /// value in a first row that has no time.
  Result<Table> range(std::string_view topic, const RangeOptions& options = {}) const;

  /// The present content, as events with the reason `replayed`.
  EventBatch replay() const;

 private:
  friend struct detail::Handles;

  std::shared_ptr<const store::Store> store_;
};

/// Later releases may add kinds, so ignore those that you do not know.
enum class EventKind : uint8_t {
  recording_added,    ///< The first event of a store.
  recording_changed,  ///< Its name or its labels.
  recording_removed,  ///< The last event of a store, once all else has been removed.
  channel_added,
  channel_removed,
  chunk_added,
  chunk_removed,
  /// Its rows left memory, and will be read from their file again when they are needed.
  chunk_unloaded,
  clear_added,
  clear_removed,
  /// This subscriber fell too far behind, and missed events. It should forget every store: their
  /// present content follows, as replayed events.
  reset,
};

enum class Reason : uint8_t {
  logged,       ///< New to the store.
  replayed,     ///< It was there before the subscriber heard of it.
  overwritten,  ///< A newer static row or static clear takes its place.
  hidden,       ///< Static data hides all of its fields.
  collected,    ///< Given up for the memory limit, or because its file was deleted.
  dropped,      ///< By the user.
  closed,       ///< Its database was closed, or its file rewritten.
  /// Chunks were joined, split or copied. Those added for this reason hold the same rows as those
  /// removed for it.
  compacted,
  unloaded,
};

std::string_view name_of(EventKind kind);
std::string_view name_of(Reason reason);

struct Event {
  /// Counts from 0 in each store, with no gaps. A replayed event has the number of the last event
  /// that came before the replay.
  uint64_t number = 0;
  EventKind kind = EventKind::chunk_added;
  Reason reason = Reason::logged;

  // An event has the one that its kind names.
  Chunk chunk{};                                   // NOLINT(readability-redundant-member-init)
  std::shared_ptr<const ChannelFormat> channel{};  // NOLINT(readability-redundant-member-init)
  std::shared_ptr<const Clear> clear{};            // NOLINT(readability-redundant-member-init)

  /// Of its chunk, channel or clear, and valid while the event lives. Otherwise empty.
  std::string_view topic() const;
  /// False for compaction and unloading, which change no answer.
  bool changes_content() const { return reason != Reason::compacted && reason != Reason::unloaded; }
};

/// One atomic change to one store. Adding up all its events gives the store's chunks, and adding up
/// those that change content gives its rows.
struct EventBatch {
  Store store;  ///< It may have changed again by the time that a queued subscriber looks.
  RecordingInfo recording;
  std::vector<Event> events;
};

}  // namespace tailrace
