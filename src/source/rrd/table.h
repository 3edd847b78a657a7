#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "store/chunk.h"

namespace tailrace::source::rrd {

/// One channel's rows in memory, all of them partial.
struct Table {
  struct Timeline {
    std::string name;
    TimelineKind kind = TimelineKind::sequence;
    std::vector<std::optional<Time>> times;
  };

  using FieldSet = std::shared_ptr<const store::FieldNames>;
  struct ByNames {
    using is_transparent = void;
    bool operator()(const FieldSet& a, const FieldSet& b) const { return *a < *b; }
    bool operator()(const FieldSet& a, const store::FieldNames& b) const { return *a < b; }
    bool operator()(const store::FieldNames& a, const FieldSet& b) const { return a < *b; }
  };

  bool is_static = false;
  std::vector<store::Row> rows;
  std::vector<Timeline> timelines;  ///< The user's.
  Fields fields;
  std::vector<Column> columns;
  std::set<FieldSet, ByNames> field_sets;  ///< Of Row::written.

  /// Sets the row's `written`, to a set that the table keeps.
  void set_written(store::Row& row, const store::FieldNames& written);
  size_t bytes() const;
};

/// Some of a table's rows, which may be in any order.
struct Selection {
  const Table* table = nullptr;
  std::optional<std::vector<uint32_t>> rows;  ///< By default, all.
};

/// The selected rows of one or more tables with the same fields, by ascending rank on log_time.
Result<Table> join(std::span<const Selection> selections);

/// Gives the columns memory of their own, so that they hold on to no more than their rows.
Status detach(Table& table);

// These take a table that join() made.

/// For a static table, of its first row.
store::ChunkInfo describe(store::ChannelPtr channel, const Table& table);
std::shared_ptr<const store::Rows> to_rows(std::shared_ptr<const Table> table);

/// All of a chunk of an entity's channel.
Result<Table> to_table(const store::Chunk& chunk);

}  // namespace tailrace::source::rrd
