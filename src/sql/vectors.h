#pragma once

#include <cstdint>
#include <string_view>

#include "columns/column.h"
#include "sql/handle.h"

/// Carries the types and columns of a table from Arrow to DuckDB.
namespace tailrace::sql {

/// DuckDB has no struct without members, so that becomes the text '{}'; and no column of unknown
/// type, so that becomes an integer.
LogicalType to_duckdb(const arrow::DataType& type);

/// Copies `count` rows, from `first`, to the start of `vector`, whose type to_duckdb() gave.
void copy_rows(const arrow::ArrayData& column, int64_t first, int64_t count, duckdb_vector vector);

void set_null(duckdb_vector vector, int64_t row);
/// For text, which must be valid UTF-8, and for blobs.
void set_bytes(duckdb_vector vector, int64_t row, std::string_view bytes);

}  // namespace tailrace::sql
