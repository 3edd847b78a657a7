#pragma once

#include <memory>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "store/snapshot.h"
#include "store/topic_schema.h"

namespace tailrace::sql {

struct TableColumn {
  enum class Kind { timeline, recording, label, field, sequence, raw, error };

  std::string name;  ///< In SQL.
  Kind kind = Kind::field;
  std::string key;  ///< The timeline's, label's or field's own name.
  ColumnType type;
};

/// One topic in all recordings, as of one moment.
struct Table {
  struct Recording {
    RecordingInfo info;
    store::Statics statics;
    /// The times of its collected rows, by timeline. None if pruning left them all out.
    std::map<std::string, TimeRange, std::less<>> gaps;
  };
  struct Part {
    store::ChunkPtr chunk;
    size_t recording = 0;
  };

  std::vector<TableColumn> columns;
  std::vector<Recording> recordings;
  std::vector<Part> parts;  ///< Static rows first, then by ascending start.
  /// If set, a scan gives only the temporal rows whose log time is in it.
  std::optional<TimeRange> window;

  /// Drops the parts that have no row in `range` on the timeline.
  void prune(std::string_view timeline, TimeRange range);
  /// Puts the chunks of each store::Bundle in its place, which a scan needs. Prune before it, to
  /// open fewer, and again after it.
  void open_bundles();
};

/// `mentioned` holds the names in the query, in lower case. The columns _sequence, _raw and _error
/// exist only if they are among them, or if some channel cannot be decoded.
Result<Table> make_table(std::span<const store::SnapshotPtr> snapshots, std::string_view topic,
                         const std::set<std::string>& mentioned, const std::stop_token& stop);

/// The columns that make_table() gives a topic of this schema, in recordings with these labels.
std::vector<TableColumn> make_columns(const store::TopicSchema& schema,
                                      const std::set<std::string>& labels,
                                      const std::set<std::string>& mentioned);

/// The words of `sql` that start with an underscore, in lower case, to pass as `mentioned`.
std::set<std::string> underscored_words(const std::string& sql);

/// A name that DuckDB accepts for a column or a struct's member.
std::string column_name(std::string_view name, UniqueNames& taken);

}  // namespace tailrace::sql
