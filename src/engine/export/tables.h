#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/export/batch.h"
#include "engine/export/lake.h"

namespace tailrace::engine::exporting {

/// The columns of one topic's files. A column never leaves, and never changes its name.
struct Table {
  struct Entry {
    ColumnKey key;
    std::string name;
    ColumnType type;  ///< As decoded. See sql::stored_type().
  };
  struct Change {
    std::vector<Entry> added;
    /// As stored(): the columns whose type in the files so far is no longer the table's.
    Fields retyped;
  };

  /// Adds and widens columns, so that the batches fit.
  Change include(const std::vector<Batch>& batches);
  /// With names that Trino takes, in structs too.
  Fields stored() const;
  /// One for each of its columns. The batch must fit.
  Result<std::vector<Column>> arrange(const Batch& batch) const;

  std::string name;  ///< In Trino.
  std::vector<Entry> columns;
  bool was_altered = false;  ///< Whether an earlier definition of it had other columns.
};

/// All that the table definitions are made of.
struct Tables {
  /// Empty if nothing has been exported.
  static Result<Tables> read(const Lake& lake);
  /// Stages them, and the definitions for Trino.
  Status stage(Lake& lake) const;

  Table& find_or_add(const std::string& topic);

  std::map<std::string, Table> by_topic;
  std::string trino_location;  ///< If empty, the folder's path.
  std::string trino_schema = "tailrace";
};

}  // namespace tailrace::engine::exporting
