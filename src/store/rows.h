#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/time.h"
#include "columns/column.h"

/// What a source gives the store for each format that it reads.
namespace tailrace::store {

/// Orders rows that have the same time, in a way that does not depend on when they arrived.
struct RowId {
  Time order = 0;         ///< The writer's call order; for other programs' rows, the log time.
  uint64_t origin = 0;    ///< The writer; or the file's place in its folder.
  uint64_t position = 0;  ///< The sequence number; or the place in the file.

  auto operator<=>(const RowId&) const = default;
};

/// Where a row stands on one timeline.
struct Rank {
  Time time = 0;
  RowId id;

  auto operator<=>(const Rank&) const = default;
};

using FieldNames = std::vector<std::string>;

struct Row {
  RowId id;
  Time log_time = 0;
  Time publish_time = 0;
  uint64_t sequence = 0;
  uint64_t arrival = 0;  ///< Ascends through a file.
  Bytes payload;
  const FieldNames* written = nullptr;  ///< What a partial row writes. Null for a whole row.

  Rank rank() const { return {log_time, id}; }
};

/// The rows of one topic that share an encoding and a schema.
class Channel {
 public:
  Channel(std::string topic_name, std::string schema, std::string message_encoding)
      : topic(std::move(topic_name)),
        schema_name(std::move(schema)),
        encoding(std::move(message_encoding)) {}
  virtual ~Channel() = default;

  /// Nothing if only the rows themselves can tell. An error if they cannot be decoded at all.
  virtual Result<std::optional<Fields>> fields() const = 0;

  const std::string topic;
  const std::string schema_name;
  const std::string encoding;
};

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

/// The index of the field called `name`, if there is one.
std::optional<int> find_field(const Fields& fields, std::string_view name);

}  // namespace tailrace::store
