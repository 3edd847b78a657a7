#pragma once

#include <vector>

#include "columns/column.h"
#include "metrics/rows.h"
#include "sql/query.h"

namespace tailrace::sql {
class Database;
}

/// Carries rows between Arrow's columns and our own types.
namespace tailrace::metrics {

/// Runs a SELECT, which `stop` interrupts.
Result<Rows> fetch_rows(const sql::Database& database, const std::string& sql,
                        const std::stop_token& stop);

struct Columns {
  Fields fields;
  std::vector<Column> columns;
  int64_t row_count = 0;
};

/// Every kind of time becomes a timestamp of nanoseconds.
Columns to_columns(const Rows& rows);
size_t bytes_of(const Columns& columns);

}  // namespace tailrace::metrics
