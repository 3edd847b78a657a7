#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "columns/column.h"

namespace tailrace::store {

/// A struct member's name, or a list element's index.
using PathStep = std::variant<std::string, int64_t>;
using FieldPath = std::vector<PathStep>;

/// Reads the number or boolean at one path inside each row of a column, which must outlive it.
class NumberReader {
 public:
  NumberReader(const arrow::ArrayData& column, std::span<const PathStep> path);

  /// Nothing if the path leads to no number, or meets a null or a list that is too short.
  std::optional<double> at(int64_t row) const;

 private:
  struct Hop {
    const arrow::ArrayData* parent;
    std::optional<int64_t> element;  ///< Nothing for a struct.
  };

  std::vector<Hop> hops_;
  const arrow::ArrayData* leaf_;  ///< Null if the type has no such path.
};

/// The path to a header's seconds and nanoseconds, from the field `header`, if `type` is a header.
struct StampPaths {
  FieldPath seconds;
  FieldPath nanos;
};
std::optional<StampPaths> find_stamp(const arrow::DataType& type);

}  // namespace tailrace::store
