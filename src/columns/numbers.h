#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>

namespace tailrace::columns {

/// Calls `visit` with a zero of the C++ type that a numeric column holds. For any other column,
/// returns false.
bool visit_number_type(arrow::Type::type id, const auto& visit) {
  switch (id) {
    case arrow::Type::INT8: visit(int8_t{}); return true;
    case arrow::Type::INT16: visit(int16_t{}); return true;
    case arrow::Type::INT32: visit(int32_t{}); return true;
    case arrow::Type::INT64: visit(int64_t{}); return true;
    case arrow::Type::UINT8: visit(uint8_t{}); return true;
    case arrow::Type::UINT16: visit(uint16_t{}); return true;
    case arrow::Type::UINT32: visit(uint32_t{}); return true;
    case arrow::Type::UINT64: visit(uint64_t{}); return true;
    case arrow::Type::FLOAT: visit(float{}); return true;
    case arrow::Type::DOUBLE: visit(double{}); return true;
    default: return false;
  }
}

}  // namespace tailrace::columns
