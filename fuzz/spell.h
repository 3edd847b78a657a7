#pragma once

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>

#include "columns/format.h"
#include "target.h"

namespace tailrace::fuzz {

/// Each value as JSON, of a column that must be sound Arrow.
inline std::vector<std::string> spell(const Column& column) {
  const arrow::Status status = arrow::MakeArray(column)->ValidateFull();
  require(status.ok(), "a column is sound: " + status.ToString());
  std::vector<std::string> values(column->length);
  for (int64_t row = 0; row < column->length; ++row) {
    JsonWriter json(values[row]);
    columns::write_json(json, *column, row);
  }
  return values;
}

}  // namespace tailrace::fuzz
