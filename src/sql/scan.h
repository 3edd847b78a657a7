#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "sql/database.h"
#include "sql/table.h"

namespace tailrace::sql {

/// Where the scans of one database get their tables. It must outlive the database's queries.
struct Catalog {
  std::function<Result<std::shared_ptr<const Table>>(const std::string& topic)> find;
  Progress* progress = nullptr;
  /// The first error that was ours, without what DuckDB wraps around it.
  Status failure;
  std::mutex mutex;  ///< Guards `failure`.
};

/// The table function that scans a topic on all cores: tailrace_topic('/imu').
inline constexpr const char* scan_function = "tailrace_topic";

/// Registers that function, and makes it stand in for any table that DuckDB does not know.
Status register_scan(const Database& database, Catalog& catalog);

}  // namespace tailrace::sql
