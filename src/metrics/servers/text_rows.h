#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/connector.h"

namespace tailrace::metrics {

/// Makes Rows of values as PostgreSQL and Trino spell them.
class TextRows {
 public:
  using Cell = std::optional<std::string_view>;

  explicit TextRows(const Statement& statement) : keeps_text_(statement.as_exact_text) {}

  /// Give Type::integer for exact decimals too: it becomes real if some value needs that.
  void add_heading(std::string name, Type type);
  size_t width() const { return rows_.headings.size(); }
  /// One cell for each heading. Fails past max_rows.
  Status add_row(std::span<const Cell> cells);
  Rows take() { return std::move(rows_); }

 private:
  Result<Datum> read(size_t column, std::string_view text);

  bool keeps_text_;
  Rows rows_;
};

}  // namespace tailrace::metrics
