#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "store/residency.h"
#include "store/rows.h"
#include "store/time_order.h"

namespace tailrace::store {

/// What is known of a chunk without loading it.
struct ChunkInfo {
  /// A static chunk holds this one row, which is on no timeline.
  struct StaticRow {
    RowId id;
    Time logged_at = 0;
    uint64_t key = 0;  ///< It replaces only rows of the same key.
  };

  ChannelPtr channel;
  uint64_t row_count = 0;
  /// Every timeline of the user's that a row is on. A built-in one is missing if its bounds are
  /// unknown.
  std::vector<TimelineBounds> timelines;
  /// All that its rows write, if each is known to be partial. Otherwise null.
  std::shared_ptr<const FieldNames> written;
  std::shared_ptr<const StaticRow> static_row;  ///< Null for a temporal chunk.
  bool is_remnant = false;                      ///< It holds what a collection spared.

  /// Takes in the rows of another temporal chunk of the channel.
  void include(const ChunkInfo& other);
};

/// What `rows` write, as ChunkInfo::written.
std::shared_ptr<const FieldNames> written_by(std::span<const Row> rows);

ChunkInfo describe_static(ChannelPtr channel, const Row& row);

/// Where a chunk's rows are while it is not loaded.
struct Backing {
  /// The memory that it holds them in. Nothing if a file does.
  std::optional<size_t> live_bytes;
  /// Ascends with the arrival of its newest row. By default, now.
  std::optional<uint64_t> arrival;
};

/// Ascends in the whole process.
uint64_t next_serial();

/// An immutable run of one channel's rows, which load on request. Thread-safe.
class Chunk : public std::enable_shared_from_this<Chunk> {
 public:
  Chunk(ChunkInfo info, std::shared_ptr<Residency> residency, Backing backing = {});
  virtual ~Chunk() = default;

  uint64_t id() const { return id_; }
  uint64_t arrival() const { return arrival_; }
  const ChunkInfo& info() const { return info_; }
  const std::string& topic() const { return info_.channel->topic; }
  bool is_static() const { return info_.static_row != nullptr; }
  bool is_live() const { return is_live_; }
  /// What it costs while it is in a store, with its places in the indexes.
  size_t bytes() const { return charge_.bytes(); }
  const std::shared_ptr<Residency>& residency() const { return resident_.residency(); }

  /// Holds the time of every row on the timeline: empty if none is on it, all times if unknown.
  TimeRange bounds(std::string_view timeline) const;
  /// Whether some row may write the field.
  bool may_write(std::string_view field) const {
    return !info_.written || has_field(*info_.written, field);
  }

  virtual Result<std::shared_ptr<const Rows>> load(Keep keep) const = 0;
  /// Whether load() would read no file.
  virtual bool is_at_hand() const { return is_live_; }
  /// Of a live chunk's payloads, before any compression.
  virtual size_t unpacked_bytes() const { return 0; }
  /// Stands for the file behind it. Null for a live chunk.
  virtual const void* file() const { return nullptr; }
  /// As Rows::fields(). Loads the rows at most once, and only if the channel cannot tell.
  virtual Result<Fields> fields() const = 0;

  // These load when first asked, and then stay in memory as the budget allows.

  Result<std::shared_ptr<const TimeOrder>> order(std::string_view timeline) const;
  /// Null if the rows have no such field.
  Result<Column> column(std::string_view field) const;

 protected:
  const Residency::Owner& resident() const { return resident_; }

 private:
  friend class Derived;

  const Residency::Owner resident_;
  const uint64_t id_ = next_serial();
  const ChunkInfo info_;
  const uint64_t arrival_;
  const bool is_live_;
  const Budget::Charge charge_;
};

/// Calls `visit` with the name and the kind of each timeline that the chunk's rows may be on.
void for_each_timeline(const Chunk& chunk, const auto& visit) {
  for (const auto name : built_in_timelines) visit(std::string(name), TimelineKind::timestamp);
  for (const TimelineBounds& timeline : chunk.info().timelines) {
    if (!is_built_in_timeline(timeline.name)) visit(timeline.name, timeline.kind);
  }
}

inline Status file_changed() { return damaged("a file changed while it was open"); }

}  // namespace tailrace::store
