#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "columns/column.h"

namespace tailrace::columns {

/// A view of one value in a column. Asking for what it lacks gives null or nothing, since a
/// schema's name proves nothing about its content.
class Cell {
 public:
  Cell() = default;
  Cell(const arrow::ArrayData& column, int64_t row);

  bool is_null() const { return column_ == nullptr; }
  /// Null if the value is.
  const arrow::ArrayData* column() const { return column_; }
  int64_t row() const { return row_; }

  Cell operator[](std::string_view member) const;
  /// A list's elements: `count` rows of `column`, from `first`.
  struct Elements {
    const arrow::ArrayData* column = nullptr;
    int64_t first = 0;
    int64_t count = 0;
  };
  Elements elements() const;
  std::vector<Cell> items() const;
  Cell element(int64_t index) const;

  /// Of any number, and of a boolean as 0 or 1.
  std::optional<double> number() const;
  /// Of an integer that fits, and of a timestamp as nanoseconds.
  std::optional<int64_t> integer() const;
  /// Of a blob or a string.
  Bytes bytes() const;
  /// As append_text() spells it.
  std::string text() const;

 private:
  const arrow::ArrayData* column_ = nullptr;
  int64_t row_ = 0;
};

/// The index of the field called `name`, if there is one.
std::optional<int> find_field(const Fields& fields, std::string_view name);

/// `length` structs, none of them null, with a member for each column.
Column make_struct(const Fields& fields, std::vector<Column> columns, int64_t length);

/// `type` is one that has 64 bits.
Column make_integers(ColumnType type, std::span<const std::optional<int64_t>> values);

/// One string or blob.
Column make_text(std::string_view text);
Column make_blob(Bytes bytes);

}  // namespace tailrace::columns
