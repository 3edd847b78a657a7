#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "metrics/connector.h"
#include "metrics/workspace.h"

namespace tailrace::metrics {

/// Reads local files, with a new DuckDB for each statement, so that it holds and locks none.
class FileConnector final : public Connector {
 public:
  enum class Format : uint8_t { parquet, csv, duckdb };

  /// `path` is DuckDB's file, or else the folder that relative paths start from.
  FileConnector(Format format, std::filesystem::path path, TakeTurn take_turn)
      : format_(format), path_(std::move(path)), take_turn_(std::move(take_turn)) {}

  const Dialect& dialect() const override { return duckdb_dialect(); }
  /// Of Parquet and CSV, a table is a file, a glob, or a folder and all below it.
  std::string table_sql(std::string_view table) const override;
  Result<Rows> run(const Statement& statement, const std::stop_token& stop) override;

  /// Fails if a relative path also names another file in the working folder, where DuckDB looks
  /// first.
  Status check_unshadowed(const std::set<std::string>& tables) const;
  /// Changes whenever a file behind these tables or paths is written, added, replaced or removed.
  std::string stamp(const std::set<std::string>& tables, const std::stop_token& stop) const;

 private:
  const Format format_;
  const std::filesystem::path path_;
  const TakeTurn take_turn_;
};

}  // namespace tailrace::metrics
