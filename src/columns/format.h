#pragma once

#include <cstdint>
#include <string>

#include "base/json_writer.h"
#include "columns/column.h"

/// Spells single values, of every type that a decoder or DuckDB produces.
namespace tailrace::columns {

/// Structs and maps are objects, lists are arrays, blobs are base64, decimals are exact numbers,
/// and timestamps, dates, times and intervals are ISO 8601 strings. A timestamp is spelled in UTC,
/// and one with no zone is taken to be in it.
void write_json(JsonWriter& json, const arrow::ArrayData& column, int64_t row);

/// As write_json(), except that a value that would be a JSON string has no quotes or escapes, and
/// null appends nothing.
void append_text(std::string& out, const arrow::ArrayData& column, int64_t row);

}  // namespace tailrace::columns
