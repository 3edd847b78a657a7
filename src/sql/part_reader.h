#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sql/handle.h"
#include "sql/table.h"

namespace tailrace::sql {

/// One chunk of a table, loaded and decoded for the columns that a query uses.
class PartReader {
 public:
  /// The table and `columns` must outlive the reader.
  static Result<PartReader> open(const Table& table, const Table::Part& part,
                                 std::span<const TableColumn* const> columns);

  bool done() const { return next_row_ == std::ssize(rows_->rows()); }
  /// Fills `output` with the next rows.
  void read(duckdb_data_chunk output);

 private:
  /// What one column of the output is copied from.
  struct Input {
    const TableColumn* column = nullptr;
    Column field;
    std::vector<std::optional<Time>> times;
  };

  Status decode_fields(const Table::Part& part);
  void fill(const Input& input, int64_t count, duckdb_vector vector) const;
  std::optional<std::string_view> bytes_at(const TableColumn& column, size_t row) const;

  const Table::Recording* recording_ = nullptr;
  std::shared_ptr<const store::Rows> rows_;
  std::vector<Input> inputs_;
  std::vector<store::DecodeFailure> failures_;
  int64_t next_row_ = 0;
};

}  // namespace tailrace::sql
