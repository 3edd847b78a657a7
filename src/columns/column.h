#pragma once

#include <arrow/type_fwd.h>

#include <memory>

namespace tailrace {

/// An immutable Arrow array.
using Column = std::shared_ptr<arrow::ArrayData>;
using ColumnType = std::shared_ptr<arrow::DataType>;
using Fields = arrow::FieldVector;

}  // namespace tailrace
