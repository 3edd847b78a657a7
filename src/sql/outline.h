#pragma once

#include <map>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "sql/database.h"

namespace tailrace::sql {

/// A comparison between a column and a constant, which every row that the query uses passes.
struct Condition {
  std::string column;        ///< In lower case.
  bool as_epoch_ns = false;  ///< The comparison is with epoch_ns(column).
  bool is_lower_bound = false;
  bool is_upper_bound = false;
  std::string constant;  ///< As SQL.
};

/// What the text of a query reveals before it runs. Empty for anything but SELECT statements.
struct Outline {
  std::set<std::string> tables;
  bool lists_tables = false;  ///< As SHOW TABLES does.
  /// By table. Only for one that is scanned once, alone in its FROM, with these in the top-level
  /// AND of that SELECT's WHERE: leaving out the rows that fail them cannot change the result.
  /// Of a query with very many, only the first.
  std::map<std::string, std::vector<Condition>> conditions;
};

/// Reads the JSON of Database::parse(), since DuckDB's C API pushes down no filters.
/// Fails only on `stop`.
Result<Outline> outline(const Database& database, const std::string& tree,
                        const std::stop_token& stop);

}  // namespace tailrace::sql
