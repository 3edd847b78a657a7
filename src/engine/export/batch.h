#pragma once

#include <string>
#include <vector>

#include "store/chunk.h"

namespace tailrace::engine::exporting {

/// Where a column's values come from. Columns of two batches are one column if this is equal.
struct ColumnKey {
  /// In the order in which they get their names, which is that of SQL over recordings.
  enum class Kind { timestamps, steps, recording, label, field, extra };

  Kind kind = Kind::field;
  std::string name;

  bool operator==(const ColumnKey&) const = default;
};

/// Decoded rows of one topic.
struct Batch {
  struct Entry {
    ColumnKey key;
    Column values;
  };

  /// `rows` are some of the chunk's, and at least one.
  static Result<Batch> decode(const store::Chunk& chunk, const store::Rows& rows,
                              const RecordingInfo& recording);

  int64_t length() const;
  /// About the memory that it holds.
  size_t bytes() const;

  std::vector<Entry> columns;
};

}  // namespace tailrace::engine::exporting
