#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "columns/column.h"
#include "tailrace/status.h"

namespace tailrace::sql {

enum class TypeSyntax { duckdb, trino };

/// The SQL type that ParquetWriter stores a type as. Trino has no unsigned integers, so each
/// becomes the next signed type that holds it.
std::string stored_type(const arrow::DataType& type, TypeSyntax syntax);

/// Writes zstd-compressed Parquet files that Trino can read. For one thread.
class ParquetWriter {
 public:
  /// Columns of one length, one for each field.
  using Batch = std::vector<Column>;

  /// The columns' types may differ from the fields' only in the names of structs' members.
  Status write(const Fields& fields, std::span<const Batch> batches, const std::string& path);
  /// Copies a file with these fields cast to their types, and as nulls where it lacks them.
  Status convert(const std::string& from, const Fields& fields, const std::string& path);

 private:
  struct State;

  Status open();

  std::shared_ptr<State> state_;  ///< Null until the first file.
};

}  // namespace tailrace::sql
