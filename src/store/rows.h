#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/time.h"
#include "columns/cell.h"
#include "store/field_sets.h"
#include "tailrace/events.h"

/// What a source gives the store for each format that it reads.
namespace tailrace::store {

/// Where a row stands on one timeline.
struct Rank {
  Time time = 0;
  RowId id;

  auto operator<=>(const Rank&) const = default;
};

struct Row {
  RowId id;
  Time log_time = 0;
  Time publish_time = 0;
  uint64_t sequence = 0;
  uint64_t arrival = 0;  ///< Ascends through a file.
  Bytes payload;
  const FieldNames* written = nullptr;  ///< What a partial row writes. Null for a whole row.
  uint64_t key = 0;                     ///< As Message::key.

  Rank rank() const { return {log_time, id}; }
};

using ChunkPtr = std::shared_ptr<const Chunk>;

/// Some of a chunk's rows.
struct Portion {
  ChunkPtr chunk;
  std::optional<std::vector<uint32_t>> rows;  ///< Ascending. By default, all.
};

/// As ChunkInfo::is_remnant.
enum class Remnant : bool { no, yes };

/// The rows of one topic that share an encoding and a schema.
class Channel : public ChannelFormat {
 public:
  Channel(std::string topic_name, std::string schema, std::string message_encoding)
      : ChannelFormat{std::move(topic_name), std::move(schema), std::move(message_encoding)} {}
  virtual ~Channel() = default;

  /// Nothing if only the rows themselves can tell. An error if they cannot be decoded at all.
  virtual Result<std::optional<Fields>> fields() const = 0;
  /// Copies rows of this channel's chunks, or its one static row, into a live chunk. There must be
  /// a row.
  virtual Result<ChunkPtr> pack(std::span<const Portion> portions, Remnant remnant) const = 0;

  /// What of its past its writers ask to keep. These only grow, as more of them are met.
  mutable std::atomic<uint32_t> latch = 0;
  mutable std::atomic<bool> is_video = false;
};

using ChannelPtr = std::shared_ptr<const Channel>;

struct DecodeFailure {
  size_t row = 0;
  std::string reason;
};

struct Decoded {
  std::vector<Column> columns;
  std::vector<DecodeFailure> failures;  ///< By ascending row. These rows are null in every column.
};

/// One row's fields, each in a column of length one; or why it has none.
struct DecodedRow {
  Fields fields;
  std::vector<Column> columns;
  std::optional<std::string> failure;
};

/// A chunk's content, held in memory for as long as this object lives. Thread-safe.
class Rows {
 public:
  virtual ~Rows() = default;

  /// By ascending rank on log_time. Fewer than the chunk declares if the file is damaged.
  virtual std::span<const Row> rows() const = 0;
  /// Each row's time on the timeline, if it has one.
  virtual Result<std::vector<std::optional<Time>>> times(std::string_view timeline) const = 0;

  /// None if the channel cannot be decoded.
  virtual const Fields& fields() const = 0;
  /// Decodes only the fields at these indexes. A field that a row does not write is null.
  virtual Result<Decoded> decode(std::span<const int> wanted) const = 0;
  virtual Result<DecodedRow> decode_row(size_t row) const = 0;
};

using columns::find_field;

}  // namespace tailrace::store
