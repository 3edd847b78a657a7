#pragma once

#include <optional>
#include <span>
#include <stop_token>
#include <string>

#include "base/progress.h"
#include "columns/column.h"
#include "tailrace/table.h"

namespace tailrace::store {
class StoreSet;
}

/// DuckDB over the stores. Each topic is a table that spans all recordings.
namespace tailrace::sql {

struct Options {
  /// Trusted SQL may use files and any statement. Other SQL may only select from the topics.
  bool trusted = false;
  std::optional<size_t> memory_bytes;  ///< For DuckDB. By default, most of the machine's.
  Progress* progress = nullptr;        ///< Counts chunks.
  std::stop_token stop;
};

/// Receives a result as it is computed.
class ResultSink {
 public:
  virtual ~ResultSink() = default;

  /// Called once, first. The names are distinct.
  virtual Status begin(const Fields& fields) = 0;
  virtual Status write(std::span<const Column> columns, int64_t rows) = 0;
  /// Whether the query may stop here.
  virtual bool has_enough() const { return false; }
  /// Called before end() if the query met collected rows, and so may be incomplete.
  virtual void note_collected(const std::vector<CollectedSpan>& /*spans*/) {}
  /// Called once, last, unless the query failed.
  virtual Status end() = 0;
};

/// Runs the statements in `sql`, and gives `sink` the result of the last. Each call has a database
/// of its own, so nothing carries over from one to the next.
Status query(const store::StoreSet& stores, const std::string& sql, const Options& options,
             ResultSink& sink);

/// Writes the result of one SELECT to a Parquet file. Needs a trusted caller.
Status query_to_parquet(const store::StoreSet& stores, const std::string& sql,
                        const Options& options, const std::string& path);

}  // namespace tailrace::sql
