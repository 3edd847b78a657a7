#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "sql/outline.h"
#include "sql/scan.h"
#include "store/store_set.h"

namespace tailrace::sql {

/// A database in which the topics are tables, set up for one query.
class Session {
 public:
  Session(const store::StoreSet& stores, Database database, Progress* progress,
          std::stop_token stop);

  /// Prepares the tables for running `sql`, and no other query: they may lack rows that it skips.
  /// `tree` is from Database::parse(), or empty.
  Status admit(const std::string& sql, const std::string& tree);

  const Database& database() const { return database_; }
  /// Where the tables that it has used lack rows.
  std::vector<CollectedSpan> collected() const;
  /// The error to give for a failure that DuckDB reported as `error`.
  Status explain(const Status& error);

 private:
  /// The times on one timeline that a condition lets pass.
  struct Limit {
    std::string timeline;
    TimeRange range;
  };

  Result<std::shared_ptr<const Table>> find_table(const std::string& topic);
  std::optional<Limit> limit_of(const Table& table, const Condition& condition) const;
  Status create_views(const Outline& outline, const std::vector<std::string>& topics);

  const store::StoreSet& stores_;
  const std::stop_token stop_;
  /// While a query is admitted, so that its tables are of one moment. Keeping them any longer would
  /// keep the collected rows of other topics in memory.
  std::optional<std::vector<store::SnapshotPtr>> snapshots_;
  std::set<std::string> mentioned_;
  /// Kept, so that all scans of a topic see the same moment of a growing recording.
  std::map<std::string, std::shared_ptr<Table>> tables_;
  Catalog catalog_;
  Database database_;  ///< Last, so that it stops using the rest first.
};

}  // namespace tailrace::sql
