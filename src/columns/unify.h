#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "columns/column.h"
#include "tailrace/status.h"

/// Brings columns of different schemas into one table. These functions take the types that
/// decoders produce: null, bool, integers, float, double, utf8, binary, and lists and structs of
/// them. A type that needs no change is returned as the same pointer.
namespace tailrace::columns {

/// The narrowest type that holds the values of both. Null gives way to anything; numbers widen;
/// lists unify their items; structs unite their fields; any other pair becomes utf8. The order
/// in which types are unified changes nothing but the order of a struct's fields.
ColumnType unify(const ColumnType& a, const ColumnType& b);

/// The fields of `a`, then those that only `b` has, matched by name.
Fields unite(const Fields& a, const Fields& b);

/// `column` as `type`, which unify() gave for the column's type and others. A missing struct field
/// is null. A value that becomes utf8 is spelled as append_text() does.
Result<Column> conform(const Column& column, const ColumnType& type);

Result<Column> nulls(const ColumnType& type, int64_t length);

/// `length` rows of the source numbered `source`, from `offset`; or as many nulls.
struct Piece {
  static constexpr int32_t null_source = -1;
  int32_t source = null_source;
  int64_t offset = 0;
  int64_t length = 0;
};

/// Adds one row, to the last piece if it follows on from that.
inline void append_row(std::vector<Piece>& pieces, int32_t source, int64_t row) {
  if (pieces.empty() || pieces.back().source != source ||
      pieces.back().offset + pieces.back().length != row) {
    pieces.push_back({source, row, 0});
  }
  ++pieces.back().length;
}

/// The pieces, end to end. Every source has the type `type`.
Result<Column> gather(const ColumnType& type, std::span<const Column> sources,
                      std::span<const Piece> pieces);

}  // namespace tailrace::columns
